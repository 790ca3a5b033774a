// SPDX-License-Identifier: MIT
/* The command line as people type it, and where the report goes. */
#include <string.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"

#define PRECIOUS "yesterday's report, which is longer than today's will be\n"
#define TARGET "say=ready wait calls=%d say=done wait"
/* The largest id that a kernel can hand out is one less. */
#define NO_SUCH_ID "4194304"

static void help_and_version_go_to_standard_output(void)
{
	const char *help = process_output("bpfstat --help");

	assert_contains(help, "Usage: bpfstat");
	assert_string_equal(process_output("bpfstat stat -a -h"), help);
	assert_string_equal(process_output("bpfstat --version"), "bpfstat " BPFSTAT_VERSION "\n");
	for (const char *line = help; *line; line = strchr(line, '\n') + 1)
		assert_between(strcspn(line, "\n"), 0, 80);
	assert_status(process_run("sh -c 'bpfstat --help >/dev/full'"), 1);
}

/* Runs it with -o on a file that exists and on one that does not; neither may change. */
static void assert_refused(const char *arguments, int status, const char *complaint)
{
	const char *existing = scratch_path("existing"), *missing = scratch_path("missing");
	const char *const paths[] = { existing, missing };

	scratch_write(existing, PRECIOUS);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct process *bpfstat = process_run("bpfstat -o %s %s", paths[i], arguments);

		assert_status(bpfstat, status);
		assert_contains(bpfstat->err.text, complaint);
		assert_contains(bpfstat->err.text, "\nhint: ");
		assert_string_equal(bpfstat->out.text, "");
	}
	assert_string_equal(scratch_read(existing), PRECIOUS);
	assert_int_equal(access(missing, F_OK), -1);
}

static void wrong_usage_gives_2_and_touches_nothing(void)
{
	assert_refused("", 2, "nothing to count");
	assert_refused("-I 0 -a", 2, "-I takes a time from 1ms");
	assert_refused("-I 0 actor say=ran", 2, "-I takes a time from 1ms");
	assert_refused("-e page-fualts actor say=ran", 2, "page-faults");
	assert_refused("--smi-cost actor say=ran", 2, "--smi-cost is not supported");
	assert_refused("--sort cs -e task-clock actor say=ran", 2, "--sort");
	assert_refused("--fold actor say=ran", 2, "--fold needs --by comm");
}

static void failure_to_start_gives_1_or_125_and_touches_nothing(void)
{
	require_root();
	assert_refused("-p " NO_SUCH_ID, 1, NO_SUCH_ID);
	assert_refused("-t " NO_SUCH_ID " actor say=ran", 125, NO_SUCH_ID);
	assert_refused("-G no-such-cgroup", 1, "cgroup");
	assert_refused("--control fifo:/no/such/fifo actor say=ran", 125, "/no/such/fifo");
	assert_refused("--control fifo:/dev/null -a", 1, "is not a FIFO");
	assert_refused("--control fd:3 -a", 1, "descriptor 3 is not open");
	assert_refused("no-such-program-anywhere", 127, "cannot run");
}

static void output_that_cannot_be_opened_keeps_the_command_from_running(void)
{
	static const char *const outputs[] = { "-o /no/such/folder/report", "-o /", "--log-fd 3",
					       "--log-fd 0" };

	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		struct process *bpfstat = process_run("bpfstat %s actor say=ran", outputs[i]);

		assert_status(bpfstat, 125);
		assert_contains(bpfstat->err.text, "\nhint: ");
		assert_string_equal(bpfstat->out.text, "");
	}
	assert_status(process_run("sh -c 'bpfstat -a >&-'"), 1);
}

static void assert_report_on(const char *arguments, bool on_stdout)
{
	struct process *bpfstat = process_run("bpfstat -e task-clock %s", arguments);

	assert_status(bpfstat, 0);
	assert_contains(on_stdout ? bpfstat->out.text : bpfstat->err.text, "task-clock");
	assert_lacks(on_stdout ? bpfstat->err.text : bpfstat->out.text, "task-clock");
}

static void report_goes_to_standard_error_with_a_command_or_a_perf_format(void)
{
	require_root();
	assert_report_on("--format csv -a --duration 1ms", true);
	assert_report_on("--format csv actor", false);
	assert_report_on("-x, -a --duration 1ms", false);
	assert_report_on("-j -a --duration 1ms", false);
	assert_report_on("-x, -o - actor", true);
	assert_report_on("-x, --log-fd 1 actor", true);
}

static void output_file_is_replaced_or_appended_to(void)
{
	const char *path = scratch_path("report");
	const char *first;

	require_root();
	scratch_write(path, test_format("%100000s", PRECIOUS));
	process_output("bpfstat --format jsonl -o %s actor", path);
	first = scratch_read(path);
	report_total(report_parse(first));

	process_output("bpfstat --format jsonl -o %s --append actor", path);
	assert_memory_equal(scratch_read(path), first, strlen(first));
	report_total(report_parse(scratch_read(path) + strlen(first)));
}

static void report_follows_the_commands_output_in_a_file_that_they_share(void)
{
	const char *path = scratch_path("both");

	require_root();
	process_output("sh -c 'bpfstat --format jsonl -o /proc/self/fd/1 actor say=first >%s'",
		       path);
	assert_memory_equal(scratch_read(path), "first\n", 6);
	report_total(report_parse(scratch_read(path) + 6));
}

static void pids_are_taken_as_pidof_and_pgrep_print_them(void)
{
	static const char *const forms[][3] = {
		{ "", " ", "" },      /* -p $(pidof x) */
		{ "'", " ", "'" },    /* -p "$(pidof x)" */
		{ "'", "\n", "\n'" }, /* -p "$(pgrep x)" */
		{ "", ", ", "" },     /* unquoted, with a space after the comma */
		{ "", " -p ", "" },
	};

	for (size_t i = 0; i < (machine_is_guest() ? 1 : ARRAY_SIZE(forms)); i++) {
		struct process *one = actor_start(TARGET, 1), *other = actor_start(TARGET, 20);
		struct counting *counting =
			counting_start("-p %s%d%s%d%s -e task-clock, " ORACLE, forms[i][0],
				       other->pid, forms[i][1], one->pid, forms[i][2]);

		actor_step(one);
		actor_step(other);
		assert_exact(report_total(counting_stop(counting)), ORACLE, 21);
	}
}

static void thread_id_given_to_p_stands_for_its_process(void)
{
	struct process *actor = process_start(
		"actor thread [ tid hold calls=1 ] gather=1 wait calls=20 release join say=done wait");
	struct counting *counting =
		counting_start("-e " ORACLE " -p %s", process_read_line(actor, &actor->out));

	actor_step(actor);
	assert_exact(report_rows(counting_stop(counting), .pid = actor->pid), ORACLE, 21);
}

static void heading_takes_no_name_from_another_namespaces_proc(void)
{
	require_root();
	assert_contains(
		process_output("unshare -pf sh -c 'actor hold & bpfstat -p $! --duration 1ms; :'"),
		"process 2 for");
}

static void min_coverage_gives_3_only_when_all_else_went_well(void)
{
	/* No kernel has a software event of that number, so it covers nothing. */
	const char *uncovered = "bpfstat -e task-clock,software/config=99/ --min-coverage 50";
	struct process *bpfstat;

	require_root();
	assert_status(process_run("bpfstat -e task-clock,page-faults --min-coverage 100 actor"), 0);
	bpfstat = process_run("%s actor", uncovered);
	assert_status(bpfstat, 3);
	assert_contains(bpfstat->err.text, "less than --min-coverage 50");
	assert_status(process_run("%s actor exit=9", uncovered), 9);
}

static void only_verbose_shows_how_events_are_opened(void)
{
	require_root();
	assert_contains(process_run("bpfstat -v -o /dev/null actor")->err.text, "perf_event_open");
	assert_lacks(process_run("bpfstat -o /dev/null actor")->err.text, "perf_event_open");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(help_and_version_go_to_standard_output),
		TEST(wrong_usage_gives_2_and_touches_nothing),
		TEST(failure_to_start_gives_1_or_125_and_touches_nothing),
		TEST(output_that_cannot_be_opened_keeps_the_command_from_running),
		TEST(report_goes_to_standard_error_with_a_command_or_a_perf_format),
		TEST(output_file_is_replaced_or_appended_to),
		TEST(report_follows_the_commands_output_in_a_file_that_they_share),
		TEST(pids_are_taken_as_pidof_and_pgrep_print_them),
		TEST(thread_id_given_to_p_stands_for_its_process),
		TEST(heading_takes_no_name_from_another_namespaces_proc),
		TEST(min_coverage_gives_3_only_when_all_else_went_well),
		TEST(only_verbose_shows_how_events_are_opened),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
