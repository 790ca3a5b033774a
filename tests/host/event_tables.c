// SPDX-License-Identifier: MIT
/* The commands with tables from a file, from a made-up perf, and from the installed one. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/scratch.h"
#include "support/tables.h"

/* libpfm4 has another code for this name. */
#define EVENT "l1d.replacement"
#define TABLE \
	"[{\"Unit\":\"cpu\",\"EventName\":\"" EVENT "\",\"Encoding\":\"cpu/event=0x77/\"," \
	"\"BriefDescription\":\"Made\\u001b up\"}," \
	"{\"Unit\":\"cpu\",\"EventName\":\"old\",\"Encoding\":\"cpu/event=1/\",\"Deprecated\":\"1\"}," \
	"{\"Unit\":\"uncore_imc\",\"EventName\":\"unc.reads\",\"Encoding\":\"uncore_imc/event=1/\"}," \
	"{\"MetricName\":\"reads\",\"MetricExpr\":\"unc.reads\",\"MetricGroup\":\"Memory\"}," \
	"{\"MetricName\":\"twice\",\"MetricExpr\":\"2 * " EVENT "\",\"MetricGroup\":\"Made\"}]"
#define DETAILS "  " EVENT "\n       [Made up]\n        cpu/event=0x77/ \n\nMetric Groups:\n"

/* The code that the table gives counts nothing, and any other counts a clock. */
#define MACHINE "fake_pmu %s mutes=0x77 -- env LIBPFM_FORCE_PMU=skl PERF_CPUID=GenuineIntel-6-5E-3 "

static const char *sysfs(void)
{
	require_root();
	return sysfs_of_core(CORE_SKYLAKE);
}

static const char *table_file(void)
{
	const char *path = scratch_path("table.json");

	scratch_write(path, TABLE);
	return path;
}

/* Returns its folder. It notes each run there, in the file "runs". */
static const char *made_up_perf(const char *script)
{
	const char *folder = scratch_folder(), *path = test_format("%s/perf", folder);

	scratch_write(test_format("%s/runs", folder), "");
	scratch_write(path, test_format("#!/bin/sh\necho \"$2\" >>%s/runs\n%s\n", folder, script));
	assert_ok(chmod(path, 0755));
	return folder;
}

static const char *runs_of(const char *folder)
{
	return scratch_read(test_format("%s/runs", folder));
}

static struct process *run_beside(const char *folder, const char *arguments)
{
	return process_run(MACHINE "'PATH=%s:%s' bpfstat %s", sysfs(), folder, getenv("PATH"),
			   arguments);
}

static bool has_the_tables_code(const char *folder, const char *options)
{
	struct process *bpfstat =
		run_beside(folder, test_format("%s -x, -o - -e " EVENT " true", options));

	assert_status(bpfstat, 0);
	assert_contains(bpfstat->out.text, EVENT);
	return !strtol(bpfstat->out.text, NULL, 10);
}

static void table_outranks_libpfm_and_the_installed_perf(void)
{
	const char *folder = made_up_perf("exit 1");

	assert_true(has_the_tables_code(folder, test_format("--event-tables %s", table_file())));
	assert_string_equal(runs_of(folder), "");
	if (HAVE_LIBPFM)
		assert_false(has_the_tables_code(folder, ""));
}

static void perf_is_asked_once_and_only_for_an_unknown_name(void)
{
	const char *folder = made_up_perf("cat <<'END'\n" TABLE "\nEND");

	assert_status(run_beside(folder, "true"), 0);
	assert_status(run_beside(folder, "-e cycles,r11,cpu/instructions,edge/," ORACLE " true"),
		      0);
	assert_status(run_beside(folder, "list software"), 0);
	assert_string_equal(runs_of(folder), "");
	assert_true(has_the_tables_code(folder, "--reference " EVENT));
	assert_string_equal(runs_of(folder), "--json\n");
}

static void perf_without_json_is_asked_for_its_details(void)
{
	const char *folder = made_up_perf("[ $2 = --details ] && echo '" DETAILS "'");

	assert_true(has_the_tables_code(folder, ""));
	assert_string_equal(runs_of(folder), "--json\n--details\n");
}

static void perf_runs_without_capabilities_and_not_from_the_working_directory(void)
{
	const char *folder = made_up_perf("grep CapPrm /proc/self/status >${0%/*}/runs");

	run_beside(test_format("../../../../../../../../..%s", folder), "list vendor");
	assert_string_equal(runs_of(folder), "");
	run_beside(folder, "list vendor");
	assert_string_equal(runs_of(folder), "CapPrm:\t0000000000000000\n");
}

static void perf_that_misbehaves_gives_no_table(void)
{
	static const char *const scripts[] = { "yes", "echo '[{'",
					       "echo '" DETAILS "'; kill -TERM $$; sleep 9" };

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		struct process *bpfstat =
			run_beside(made_up_perf(scripts[i]), "-v -e nonsense true");

		assert_status(bpfstat, 2);
		assert_contains(bpfstat->err.text, "no event tables: ");
		assert_contains(bpfstat->err.text, "unknown event 'nonsense'");
	}
}

static void installed_perf_gives_its_tables_unasked(void)
{
	const char *pmus = sysfs(), *listed, *ours;

	require_program("perf");
	listed = process_output(MACHINE "perf list --details " EVENT, pmus);
	if (!strstr(listed, "event=0x51"))
		test_skip("this perf has no table for x86");
	ours = process_output("fake_pmu %s -- env LIBPFM_FORCE_PMU=none "
			      "PERF_CPUID=GenuineIntel-6-5E-3 bpfstat list " EVENT,
			      pmus);
	assert_contains(ours, EVENT);
	assert_contains(listed, test_format("[%.20s", ours + strlen("Vendor events:\n") + 34));
}

static const char *list(const char *arguments)
{
	return process_output("fake_pmu %s -- env LIBPFM_FORCE_PMU=none bpfstat list "
			      "--event-tables %s %s",
			      sysfs(), table_file(), arguments);
}

static void list_shows_the_events_metrics_and_groups_that_can_be_counted(void)
{
	assert_string_equal(list("vendor"),
			    "Vendor events:\n  " EVENT "                 Made\\x1b up\n");
	assert_contains(list("--names metric"), "\nipc\n");
	assert_contains(list("--names metric"), "_miss_rate\ntwice\n");
	assert_string_equal(list("--names metricgroup"), "Made\n");
	assert_contains(list(""), "\n  twice\n\nMetric groups:\n  Made\n");
	assert_lacks(list("--names"), "twice");
}

static const char *metric_of_so_many_events(const char *name, int count)
{
	const char *sum = "0";

	for (int i = 1; i <= count; i++)
		sum = test_format("%s + r%x", sum, i);
	return test_format("{\"MetricName\":\"%s\",\"MetricExpr\":\"%s\"}", name, sum);
}

static void list_leaves_out_a_metric_with_more_events_than_a_run_holds(void)
{
	const char *path = scratch_path("table.json");

	scratch_write(path, test_format("[%s,%s]", metric_of_so_many_events("sum_fits", 64),
					metric_of_so_many_events("sum_is_too_long", 65)));
	assert_string_equal(
		process_output(MACHINE "bpfstat list --event-tables %s sum_", sysfs(), path),
		"Metrics:\n  sum_fits\n");
}

static void every_command_takes_the_tables(void)
{
	static const char *const commands[] = { "stat -a", "top", "serve --listen 127.0.0.1:0" };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct process *bpfstat = process_run("bpfstat %s --event-tables %s -e unc.reads",
						      commands[i], table_file());

		assert_status(bpfstat, 2);
		assert_contains(bpfstat->err.text, "'unc.reads' is an uncore event");
	}
	assert_status(process_run("bpfstat --event-tables %s true", scratch_path("none")), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(table_outranks_libpfm_and_the_installed_perf),
		TEST(perf_is_asked_once_and_only_for_an_unknown_name),
		TEST(perf_without_json_is_asked_for_its_details),
		TEST(perf_runs_without_capabilities_and_not_from_the_working_directory),
		TEST(perf_that_misbehaves_gives_no_table),
		TEST(installed_perf_gives_its_tables_unasked),
		TEST(list_shows_the_events_metrics_and_groups_that_can_be_counted),
		TEST(list_leaves_out_a_metric_with_more_events_than_a_run_holds),
		TEST(every_command_takes_the_tables),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
