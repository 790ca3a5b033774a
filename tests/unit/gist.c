// SPDX-License-Identifier: MIT
/* Which words of a command line survive when it is cut. */
#include "report/table/gist.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "support/random.h"
#include "support/test.h"

#define CC1 \
	"/usr/lib/gcc/x86_64-linux-gnu/12/cc1 -quiet -I user -imultiarch x86_64-linux-gnu" \
	" -MMD out/%1$s.d -MF out/%1$s.o.d -MP -MT out/%1$s.o -include config.h -D _GNU_SOURCE" \
	" src/net/%1$s.c -quiet -dumpdir out/ -dumpbase %1$s.c.c -dumpbase-ext .c -O2" \
	" -o /tmp/cc%2$s.s"

/* Of the first command; `other` may be NULL. */
static const char *gist(size_t columns, const char *command, const char *other)
{
	struct gist_peers peers = { 0 };
	char *text;

	gist_peers_add(&peers, command);
	if (other)
		gist_peers_add(&peers, other);
	text = gist_fit(&peers, command, columns);
	gist_peers_clear(&peers);
	return test_own(text);
}

static void what_fits_loses_only_the_folders_of_its_program(void)
{
	assert_string_equal(gist(20, "/bin/ls -l /etc/a.d", NULL), "ls -l /etc/a.d");
	assert_string_equal(gist(20, "kworker/u8:1-events", NULL), "kworker/u8:1-events");
	assert_string_equal(gist(20, "  ", NULL), "");
}

static void compiler_keeps_its_source_with_as_many_folders_as_fit(void)
{
	const char *tcp = test_format(CC1, "tcp", "Ab12Cd"),
		   *udp = test_format(CC1, "udp", "x9Yz01");

	assert_string_equal(gist(9, tcp, udp), "cc1 tcp.c");
	assert_string_equal(gist(16, udp, tcp), "cc1 net/udp.c …");
	assert_string_equal(gist(60, tcp, udp), "cc1 src/net/tcp.c …");
	assert_string_equal(gist(60, tcp, NULL), "cc1 src/net/tcp.c …");
	assert_int_equal(gist_least_width(tcp), strlen("cc1 tcp.c"));
}

static void assembler_keeps_its_output_and_not_the_temporary_file(void)
{
	assert_string_equal(gist(12, "as --64 -o out/tcp.o /tmp/ccAb12Cd.s",
				 "as --64 -o out/udp.o /tmp/ccx9Yz01.s"),
			    "as tcp.o …");
}

static void script_keeps_what_differs_from_its_peers(void)
{
	const char *three = "python3 -u -X dev /srv/billing.py --verbose --shard 3";
	const char *four = "python3 -u -X dev /srv/billing.py --verbose --shard 4";

	assert_string_equal(gist(22, three, four), "python3 billing.py 3 …");
	assert_string_equal(gist(30, four, three), "python3 billing.py --shard 4 …");
}

static void class_path_gives_way_to_the_class(void)
{
	const char *path = "a.jar";

	for (int i = 0; i < 150; i++)
		path = test_format("%s:/opt/lib/part-%d.jar", path, i);
	assert_string_equal(gist(24, test_format("java -cp %s com.shop.Billing", path),
				 test_format("java -cp b.jar:%s com.shop.Mail", path)),
			    "java com.shop.Billing …");
}

static void title_keeps_what_differs(void)
{
	assert_string_equal(gist(22, "postgres: 15/main: ann shop [local] SELECT",
				 "postgres: 15/main: bob shop [local] idle"),
			    "postgres: ann SELECT …");
}

static void any_bytes_come_out_safe_and_within_the_width(void)
{
	static const char *const parts[] = {
		" ",  " ",       "/",    ".",    "-",  "-o",     "a",
		".c", "\033[2J", "\xff", "\xe6", "日", "\u0301", "\n"
	};
	struct random random = random_seeded();

	for (int round = 0; round < 2000; round++) {
		const size_t columns = random_below(&random, 50);
		char command[4096] = "", *end = command;
		const char *text;

		for (size_t i = random_below(&random, round % 100 ? 40 : 1000); i; i--)
			end = stpcpy(end, parts[random_below(&random, ARRAY_SIZE(parts))]);
		text = gist(columns, command, "a a.c");
		assert_in_range(text_width(text), 0, columns);
		assert_string_equal(test_own(text_fit(text, SIZE_MAX)), text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(what_fits_loses_only_the_folders_of_its_program),
		TEST(compiler_keeps_its_source_with_as_many_folders_as_fit),
		TEST(assembler_keeps_its_output_and_not_the_temporary_file),
		TEST(script_keeps_what_differs_from_its_peers),
		TEST(class_path_gives_way_to_the_class),
		TEST(title_keeps_what_differs),
		TEST(any_bytes_come_out_safe_and_within_the_width),
	};

	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
