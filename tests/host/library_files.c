// SPDX-License-Identifier: MIT
/* The library's files as a linker and a compiler see them. What is held here may only grow. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "lib/bpfstat.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/scratch.h"

#define HEADER "user/lib/bpfstat.h"
#define STRICT "-pedantic -Wall -Wextra -Werror"

/* In the order of nm. */
static const struct {
	const char *name;
	const char *version;
} calls[] = {
	{ "bpfstat_close", "0.1" },
	{ "bpfstat_error", "0.1" },
	{ "bpfstat_event_count", "0.1" },
	{ "bpfstat_event_find", "0.1" },
	{ "bpfstat_event_name", "0.1" },
	{ "bpfstat_event_unit", "0.1" },
	{ "bpfstat_fd", "0.1" },
	{ "bpfstat_list_events", "0.1" },
	{ "bpfstat_open", "0.1" },
	{ "bpfstat_region_begin", "0.1" },
	{ "bpfstat_region_elapsed_ns", "0.1" },
	{ "bpfstat_region_end", "0.1" },
	{ "bpfstat_region_free", "0.1" },
	{ "bpfstat_region_lap", "0.1" },
	{ "bpfstat_region_new", "0.1" },
	{ "bpfstat_region_print", "0.1" },
	{ "bpfstat_region_reading", "0.1" },
	{ "bpfstat_region_reset", "0.1" },
	{ "bpfstat_region_row", "0.1" },
	{ "bpfstat_region_row_count", "0.1" },
	{ "bpfstat_region_set_name", "0.1" },
	{ "bpfstat_region_text", "0.1" },
	{ "bpfstat_region_value", "0.1" },
	{ "bpfstat_row_label", "0.1" },
	{ "bpfstat_row_reading", "0.1" },
	{ "bpfstat_status_name", "0.1" },
	{ "bpfstat_version", "0.1" },
};

/* The test is BUILD/tests/host/NAME. */
static const char *built(const char *name)
{
	return test_format("%s/../../%s", dirname(test_own(realpath("/proc/self/exe", NULL))),
			   name);
}

static const char *global_symbols(const char *option, const char *file)
{
	return process_output("env LC_ALL=C nm --defined-only --format=just-symbols %s %s", option,
			      built(file));
}

static void shared_library_exports_exactly_the_calls(void)
{
	const char *expected = "BPFSTAT_0.1\n";

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		expected = test_format("%s%s@@BPFSTAT_%s\n", expected, calls[i].name,
				       calls[i].version);
	assert_string_equal(global_symbols("--dynamic", "libbpfstat.so"), expected);
}

static void static_library_has_no_other_global_symbol(void)
{
	const char *expected = "";

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		expected = test_format("%s%s\n", expected, calls[i].name);
	assert_string_equal(global_symbols("--extern-only", "libbpfstat.a"), expected);
}

/* Every call is declared in the text, and nothing else is. */
static void assert_declares_the_calls(const char *text)
{
	const char *names = "";

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		const char *name = test_format("%s(", calls[i].name);

		assert_contains(text, name);
		names = test_format("%s%s", names, name);
	}
	for (const char *at = text; (at = strstr(at, "bpfstat_")); at++) {
		const int length = (int)strspn(at, "abcdefghijklmnopqrstuvwxyz_");

		if (at[length] == '(')
			assert_contains(names, test_format("%.*s(", length, at));
	}
}

static void header_declares_the_calls(void)
{
	assert_declares_the_calls(process_output("cc -E -P " HEADER));
}

static void man_page_declares_and_describes_the_calls(void)
{
	struct process *man;
	char *description;

	require_program("man");
	man = process_run("env MANWIDTH=200 LC_ALL=C man --warnings -l packaging/libbpfstat.3");
	assert_status(man, 0);
	assert_string_equal(man->err.text, "");
	description = strstr(man->out.text, "\nDESCRIPTION\n");
	assert_non_null(description);
	*description++ = '\0';
	assert_declares_the_calls(man->out.text);
	assert_declares_the_calls(description);
}

static void shared_library_has_its_soname_and_stays_mapped(void)
{
	const char *section = process_output("env LC_ALL=C readelf -d %s", built("libbpfstat.so"));

	assert_contains(section, "Library soname: [libbpfstat.so.0]");
	assert_contains(section, "NODELETE");
	assert_lacks(section, "TEXTREL");
	assert_lacks(section, "PATH)");
}

static void shared_library_needs_only_what_is_documented(void)
{
	/* The parts of glibc vary, and SANITIZE=1 adds the last two. */
	const char *allowed =
		" libbpf libcap libjansson libc libm libdl libpthread libasan libubsan ";
	const char *section = process_output("env LC_ALL=C readelf -d %s", built("libbpfstat.so"));

	assert_contains(section, "Shared library: [libbpf.so");
	for (const char *at = section; (at = strstr(at, "Shared library: ["));) {
		at = strchr(at, '[') + 1;
		if (strncmp(at, "ld", 2) != 0)
			assert_contains(allowed, test_format(" %.*s ", (int)strcspn(at, "."), at));
	}
}

static void header_compiles_alone_as_c99_and_as_cxx(void)
{
	static const char *const compilers[] = { "gcc -x c -std=c99", "clang -x c -std=c99",
						 "g++ -x c++ -std=c++11",
						 "clang++ -x c++ -std=c++11" };
	const char *source = scratch_path("alone");

	require_program("g++");
	/* Twice, for its guard. */
	scratch_write(source, "#include <bpfstat.h>\n#include <bpfstat.h>\n");
	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++)
		process_output("%s " STRICT " -Iuser/lib -fsyntax-only %s", compilers[i], source);
}

static void cxx_program_links_and_runs(void)
{
	const char *source = scratch_path("version.cc"), *program = scratch_path("version");

	require_program("g++");
	scratch_write(source, "#include <bpfstat.h>\n"
			      "int main() { return puts(bpfstat_version()) < 0; }\n");
	process_output("g++ -Iuser/lib -o %s %s -L%s -lbpfstat", program, source, built(""));
	assert_string_equal(process_output("env LD_LIBRARY_PATH=%s %s", built(""), program),
			    BPFSTAT_VERSION "\n");
}

static void constants_keep_their_values(void)
{
	assert_int_equal(BPFSTAT_LABEL_CGROUP, 1);
	assert_int_equal(BPFSTAT_LABEL_COMMAND, 2);
	assert_int_equal(BPFSTAT_LABEL_APP, 4);
	assert_int_equal(BPFSTAT_LABEL_USER, 8);
	assert_int_equal(BPFSTAT_LABEL_SERVICE, 16);
	assert_int_equal(BPFSTAT_LABEL_CONTAINER, 32);
	assert_int_equal(BPFSTAT_LABEL_POD, 64);
	assert_int_equal(BPFSTAT_LABEL_NAMESPACE, 128);

	assert_int_equal(BPFSTAT_THREAD, 0);
	assert_int_equal(BPFSTAT_ALL, 1);

	assert_int_equal(BPFSTAT_EXACT, 0);
	assert_int_equal(BPFSTAT_SCALED, 1);
	assert_int_equal(BPFSTAT_APPROXIMATE, 2);
	assert_int_equal(BPFSTAT_NOT_COUNTED, 3);
	assert_int_equal(BPFSTAT_NOT_SUPPORTED, 4);
	assert_int_equal(BPFSTAT_SUSPECT, 5);

	assert_int_equal(BPFSTAT_ROW_THREAD, 0);
	assert_int_equal(BPFSTAT_ROW_IDLE, 1);
	assert_int_equal(BPFSTAT_ROW_UNATTRIBUTED, 2);

	assert_int_equal(BPFSTAT_UNKNOWN, 0xffffffffffffffff);
}

#define assert_member(type, member, offset, size) \
	do { \
		assert_int_equal(offsetof(struct type, member), offset); \
		assert_int_equal(sizeof(((struct type *)NULL)->member), size); \
	} while (0)

/* As on x86-64 and arm64. Options and rows may grow at their ends. */
static void structs_keep_their_layout(void)
{
	assert_member(bpfstat_options, size, 0, 8);
	assert_member(bpfstat_options, events, 8, 8);
	assert_member(bpfstat_options, pids, 16, 8);
	assert_member(bpfstat_options, pid_count, 24, 8);
	assert_member(bpfstat_options, cgroup, 32, 8);
	assert_member(bpfstat_options, whole_host, 40, 4);
	assert_member(bpfstat_options, with_descendants, 44, 4);
	assert_member(bpfstat_options, labels, 48, 4);
	assert_member(bpfstat_options, max_threads, 52, 4);
	assert_member(bpfstat_options, interval_ns, 56, 8);
	assert_member(bpfstat_options, reference, 64, 8);

	assert_member(bpfstat_row, kind, 0, 4);
	assert_member(bpfstat_row, exited, 4, 4);
	assert_member(bpfstat_row, pid, 8, 4);
	assert_member(bpfstat_row, tid, 12, 4);
	assert_member(bpfstat_row, serial, 16, 8);
	assert_member(bpfstat_row, comm, 24, 8);
	assert_member(bpfstat_row, process_comm, 32, 8);

	assert_member(bpfstat_reading, value, 0, 8);
	assert_member(bpfstat_reading, margin, 8, 8);
	assert_member(bpfstat_reading, count, 16, 8);
	assert_member(bpfstat_reading, enabled_ns, 24, 8);
	assert_member(bpfstat_reading, running_ns, 32, 8);
	assert_member(bpfstat_reading, reason, 40, 8);
	assert_member(bpfstat_reading, status, 48, 4);
	/* The library writes all of it, into the caller's memory. */
	assert_int_equal(sizeof(struct bpfstat_reading), 56);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(shared_library_exports_exactly_the_calls),
		TEST(static_library_has_no_other_global_symbol),
		TEST(header_declares_the_calls),
		TEST(man_page_declares_and_describes_the_calls),
		TEST(shared_library_has_its_soname_and_stays_mapped),
		TEST(shared_library_needs_only_what_is_documented),
		TEST(header_compiles_alone_as_c99_and_as_cxx),
		TEST(cxx_program_links_and_runs),
		TEST(constants_keep_their_values),
		TEST(structs_keep_their_layout),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
