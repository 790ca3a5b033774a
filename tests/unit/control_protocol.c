// SPDX-License-Identifier: MIT
#include "session/control_protocol.h"

#include <string.h>

#include "support/test.h"

/* A letter for each command in the bytes, and '.' if some are left over. */
static const char *transcribe(const char *bytes, size_t size)
{
	static const char *const letters[] = { [CONTROL_BLANK] = "",
					       [CONTROL_ENABLE] = "E",
					       [CONTROL_DISABLE] = "D",
					       [CONTROL_PING] = "P",
					       [CONTROL_UNKNOWN] = "?" };
	const char *transcript = "";
	enum control_command command;

	for (size_t length; (length = control_parse_command(bytes, size, &command));) {
		assert_true(length <= size);
		transcript = test_format("%s%s", transcript, letters[command]);
		bytes += length;
		size -= length;
	}
	return test_format("%s%s", transcript, size ? "." : "");
}

#define assert_reads(literal, expected) \
	assert_string_equal(transcribe(literal, sizeof(literal) - 1), expected)

static void commands_end_in_any_way_that_clients_end_them(void)
{
	assert_reads("enable\ndisable\nping\n", "EDP");
	assert_reads("enable\0disable\n\0", "ED");
	assert_reads("  enable \r\n\n", "E");
	assert_reads("disable", "D");
	assert_reads("enabledisableenable", "EDE");
}

static void part_of_a_command_waits_for_the_rest(void)
{
	assert_reads("", "");
	assert_reads("ena", ".");
	assert_reads("enable\ndis", "E.");
}

static void other_lines_are_unknown_and_do_not_hide_what_follows(void)
{
	const char *long_line = test_format("%0100d\nping\n", 0);

	assert_reads("enable cycles\nping\n", "?P");
	assert_reads("enabled\nsnapshot\ndisable\n", "??D");
	assert_string_equal(transcribe(long_line, strlen(long_line)), "??P");
}

static void addresses_name_fifos_or_descriptors(void)
{
	struct control_address address;

	assert_true(control_parse_address("fifo:/run/a b, ack", &address));
	assert_string_equal(address.commands.path, "/run/a b");
	assert_string_equal(address.acks.path, "ack");
	assert_int_equal(address.commands.fd, -1);

	assert_true(control_parse_address("fd:10,11", &address));
	assert_int_equal(address.commands.fd, 10);
	assert_int_equal(address.acks.fd, 11);
	assert_string_equal(address.commands.path, "");

	assert_true(control_parse_address("fd:0", &address));
	assert_int_equal(address.acks.fd, -1);
}

static void malformed_addresses_are_refused(void)
{
	const char *const bad[] = {
		"",     "ctl",   "fifo:",    "fifo:,ack",     "fd:",
		"fd:x", "fd:-1", "fd:3,4,5", "fd:2147483648", test_format("fifo:%0*d", PATH_MAX, 0)
	};
	struct control_address address;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(control_parse_address(bad[i], &address));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(commands_end_in_any_way_that_clients_end_them),
		TEST(part_of_a_command_waits_for_the_rest),
		TEST(other_lines_are_unknown_and_do_not_hide_what_follows),
		TEST(addresses_name_fifos_or_descriptors),
		TEST(malformed_addresses_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
