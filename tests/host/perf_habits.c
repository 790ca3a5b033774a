// SPDX-License-Identifier: MIT
/* --perf and perf's run options, beside the installed perf: text, exit statuses and streams. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "collect/collector.h"
#include "support/fields.h"
#include "support/perf_comparison.h"
#include "support/pty.h"
#include "support/scratch.h"
#include "support/sysfs.h"

#define EVENTS "-e task-clock," ORACLE
#define WORK " -- actor calls=1234 faults=50 spin=5"
#define OURS "bpfstat --perf"
#define TOLD_NOWHERE "env -u BPFSTAT_WARNINGS "
#define TABLE_IS_FULL "threads was full"
#define CLEAR_SCREEN "\033[H\033[2J"

struct both {
	struct process *perf;
	struct process *ours;
};

static struct both run_both_in(const char *wrapper, const char *arguments)
{
	struct both both;

	require_program("perf");
	both.perf = process_run("%s " PERF_STAT " %s", wrapper, arguments);
	both.ours = process_run("%s " OURS " %s", wrapper, arguments);
	assert_status(both.ours, both.perf->status);
	return both;
}

static struct both run_both(const char *arguments)
{
	return run_both_in("", arguments);
}

/* No exact event is among these, so no witness is needed. */
static void compare_streams(struct both both)
{
	perf_compare_text(both.perf->err.text, both.ours->err.text, NULL);
	assert_string_equal(both.ours->out.text, both.perf->out.text);
}

static const char *machine_with(const char *sysfs)
{
	return test_format("fake_pmu %s counters=16 --", sysfs);
}

static void default_events_that_do_not_count_keep_their_lines(void)
{
	const char *machine = machine_with(sysfs_without_core());
	const struct both both = run_both_in(machine, WORK);

	compare_streams(both);
	assert_contains(both.ours->err.text, "   <not supported>      branch-misses");
	compare_streams(run_both_in(machine, "-a" WORK));
	compare_streams(run_both_in(machine, "-ddd" WORK));
}

static void default_events_have_the_stalls_that_the_pmu_names(void)
{
	const char *sysfs = sysfs_with_core();
	const json_t *perfs, *ours;
	struct both both;

	sysfs_write(sysfs, "cpu/events/stalled-cycles-frontend", "event=0xa9");
	both = run_both_in(machine_with(sysfs), "-x," WORK);
	perfs = fields_lines(both.perf->err.text);
	ours = fields_lines(both.ours->err.text);
	for (size_t i = 0; i < 7; i++)
		assert_string_equal(fields_at(fields_split(fields_at(ours, i), ","), 2),
				    fields_at(fields_split(fields_at(perfs, i), ","), 2));
	assert_contains(both.ours->err.text, ",stalled-cycles-frontend,");
}

static void without_a_target_the_host_is_counted(void)
{
	compare_streams(run_both("-e cpu-clock --timeout 100"));
}

static void event_that_is_named_twice_has_two_lines(void)
{
	perf_compare_runs("-e " ORACLE "," ORACLE " -e task-clock,task-clock" WORK, 2);
}

static void null_run_has_only_the_times(void)
{
	perf_compare_texts("--null" WORK, 0);
	perf_compare_texts("-n -r 10 -d" WORK, 0);
	perf_compare_texts("-n " EVENTS WORK, 1);
}

static void table_lists_each_run(void)
{
	perf_compare_runs(EVENTS " -r 4 --table" WORK, 1);
}

static void options_without_effect_are_taken(void)
{
	perf_compare_runs(EVENTS " --no-big-num --sync --no-scale --scale" WORK, 1);
	perf_compare_texts(EVENTS " -B" WORK, 1);
	/* Debian's perf is built without it. */
	assert_contains(process_run(OURS " --bpf-counters -e cs" WORK)->err.text, " cs ");
}

static void compare_in_german(const char *locales, const char *option, const char *count)
{
	const char *prefix = test_format("contain env LOCPATH=%s LC_ALL=de_DE", locales);
	const char *arguments = test_format("%s -e " ORACLE WORK, option);
	const char *perfs = process_run("%s perf stat %s", prefix, arguments)->err.text;
	struct witness *witness = witness_of_commands();
	const char *ours = process_run("%s " OURS " %s", prefix, arguments)->err.text;

	perf_compare_text(perfs, ours, witness);
	assert_contains(ours, count);
	assert_contains(ours, " 0,");
}

static void numbers_follow_the_locale(void)
{
	const char *locales = scratch_folder();

	require_program("perf");
	if (access("/usr/share/i18n/locales/de_DE", R_OK))
		test_skip_outside_ci("the sources of the locales are not installed");
	process_output("localedef -i de_DE -f ISO-8859-1 %s/de_DE", locales);
	compare_in_german(locales, "", " 1.234 ");
	compare_in_german(locales, "-B", " 1.234 ");
	compare_in_german(locales, "--no-big-num", " 1234 ");
}

/* perf has metrics only from its tables, so both get a Skylake's, over two software events. */
static void compare_metrics(const char *options)
{
	const char *sysfs = sysfs_without_core(), *table = scratch_path("metrics.json");
	static const char *const files[][2] = {
		{ "cpu/type", "4" },
		{ "cpu/format/event", "config:0-7" },
		{ "cstate_core/type", "1" },
		{ "cstate_core/format/event", "config:0-7" },
		{ "cstate_core/events/c6-residency", "event=2" },
		{ "msr/type", "1" },
		{ "msr/format/event", "config:0-7" },
		{ "msr/events/tsc", "event=5" },
	};
	const char *machine, *perfs, *ours;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		sysfs_write(sysfs, files[i][0], files[i][1]);
	/* The divisor stands for page faults, so the work must run where -C 0 counts. */
	machine = test_format("taskset -c 0 %s env PERF_CPUID=GenuineIntel-6-4E-3",
			      machine_with(sysfs));
	perfs = process_run("%s " PERF_STAT " -M C6_Core_Residency %s" WORK, machine, options)
			->err.text;
	scratch_write(table, "[{\"MetricName\": \"C6_Core_Residency\", \"MetricExpr\": "
			     "\"cstate_core@c6\\\\-residency@ / msr@tsc@ * 100\"}]");
	ours = process_run("%s " OURS " --event-tables %s -M C6_Core_Residency %s" WORK, machine,
			   table, options)
		       ->err.text;
	assert_contains(ours, "C6_Core_Residency");
	perf_compare_text(perfs, ours, NULL);
}

static void named_metrics_are_placed_as_in_perf(void)
{
	require_program("perf");
#ifndef __x86_64__
	test_skip("this perf has no tables for x86");
#endif
	compare_metrics("");
	compare_metrics("-e task-clock -r 2");
	compare_metrics("-e task-clock -I 60000");
	compare_metrics("-e cpu-clock -C 0 -A");
	compare_metrics("--metric-only");
	compare_metrics("--metric-only -a --per-socket");
	compare_metrics("--metric-only -a --per-socket -I 60000");
}

static void summary_can_lack_its_field_or_its_intervals(void)
{
	perf_compare_runs(EVENTS " -I 60000 --summary --no-csv-summary" WORK, 2);
	perf_compare_runs(EVENTS " --summary" WORK, 1);
}

static void steps_surround_each_run_and_are_not_counted(void)
{
	const char *steps = " --pre 'actor calls=5 say=pre' --post 'actor calls=7 say=post'";
	const struct both both =
		run_both(test_format("-e cs -r 2%s -- actor say=run spin=20", steps));

	assert_string_equal(both.ours->out.text, "pre\nrun\npost\npre\nrun\npost\n");
	compare_streams(both);
	compare_streams(run_both(test_format("-e cs%s -- actor spin=20 exit=3", steps)));
	perf_compare_runs(test_format(EVENTS "%s" WORK, steps), 1);
}

static void sync_is_called_once_for_each_run(void)
{
	const char *text = process_run("bpfstat -x, -e syscalls:sys_enter_sync -- " OURS
				       " --quiet -S -r 2 -e cs -- actor")
				   ->err.text;

	assert_contains(test_format("\n%s", text), "\n2,,syscalls:sys_enter_sync,");
}

static void failed_step_is_no_silent_success(void)
{
	const struct process *pre = process_run("bpfstat -e cs --pre 'exit 3' -- actor say=run");
	const struct process *post = process_run("bpfstat -x, -e cs --post 'exit 4' -- actor");

	assert_int_equal(pre->status, 125);
	assert_string_equal(pre->out.text, "");
	assert_contains(pre->err.text, "'exit 3' ended with status 3");
	assert_int_equal(post->status, 125);
	assert_contains(post->err.text, "'exit 4' ended with status 4");
	assert_contains(post->err.text, ",,cs,");
}

static void signal_ends_a_step_and_starts_no_command(void)
{
	struct process *ours =
		process_start("bpfstat -e cs --pre 'exec actor say=pre pause' -- actor say=run");

	process_await(ours, &ours->out, "pre");
	process_signal(ours, SIGTERM);
	assert_status(ours, 128 + SIGTERM);
	assert_string_equal(ours->out.text, "pre\n");
}

static void quiet_prints_nothing_and_makes_no_file(void)
{
	const char *path = scratch_path("report");
	const struct both both =
		run_both(test_format("--quiet -o %s -- actor spin=20 exit=5", path));

	assert_string_equal(both.ours->err.text, both.perf->err.text);
	assert_string_equal(process_run("bpfstat --quiet -- actor")->err.text, "");
	assert_int_equal(access(path, F_OK), -1);
}

static const char *without(const char *text, const char *part)
{
	for (const char *at; (at = strstr(text, part));)
		text = test_format("%.*s%s", (int)(at - text), text, at + strlen(part));
	return text;
}

static const char *text_at_a_terminal(const char *tool)
{
	struct pty *pty = pty_new();
	struct process *process = pty_start(
		pty, false,
		"sh -c '%s -a -e cpu-clock -I 100 --interval-count 2 --interval-clear >&2; echo end >&2'",
		tool);
	const char *text = pty_read_until(pty, "end\r\n");

	process_finish(process);
	return without(text, "\r");
}

static void interval_clear_repeats_the_heading_and_needs_a_terminal(void)
{
	const char *ours;

	run_both("-a -e cs -I 100 --interval-count 1 --interval-clear");
	ours = text_at_a_terminal(OURS);
	perf_compare_text(without(text_at_a_terminal(PERF_STAT), CLEAR_SCREEN "\n"),
			  without(ours, CLEAR_SCREEN), NULL);
	assert_contains(ours, "\n" CLEAR_SCREEN "#           time");
}

static void intervals_start_anew_with_each_run(void)
{
	struct witness *witness = witness_of_commands();
	const char *text =
		process_run(OURS " -e " ORACLE " -r 3 -I 60000 --summary" WORK)->err.text;
	int counts = 0;

	for (const char *at = text; (at = strstr(at, " 1234      " ORACLE)); at++)
		counts++;
	assert_witnessed(counts, 3 + 1, witness, .comm = "actor");
	assert_contains(text, "' (3 runs):\n");
}

static void process_overrides_all_cpus(void)
{
	struct process *actor = actor_start("say=ready repeat [ wait calls=9 say=done ]");

	perf_compare_watching(actor, test_format("-e " ORACLE " -a -p %d", actor->pid), 1);
}

static void user_and_sys_are_the_commands_rusage(void)
{
	const struct process *ours = process_run(OURS " -n -- actor spin=120 kernel=40 rusage");
	const json_t *lines = fields_lines(ours->err.text),
		     *own = fields_split(ours->out.text, " ");
	const double user = strtod(fields_at(lines, 5), NULL),
		     sys = strtod(fields_at(lines, 6), NULL);
	const double own_user = strtod(fields_at(own, 0), NULL) / 1e9;
	const double own_sys = strtod(fields_at(own, 1), NULL) / 1e9;

	/* Its exit comes after its own look, and the kernel splits the time by ticks. */
	assert_between(user, own_user - 0.02, own_user + 0.02);
	assert_between(sys, own_sys - 0.02, own_sys + 0.02);
}

static void exit_statuses_are_perfs(void)
{
	const char *flag = scratch_path("flag");

	assert_int_equal(run_both("-e cs -- actor spin=20 exit=7").ours->status, 7);
	assert_int_equal(run_both("-e cs -- /no/such/program").ours->status, 255);
	assert_int_equal(run_both("-e no-such-event -- actor").ours->status, 129);
	assert_int_equal(run_both("--no-such-option").ours->status, 129);
	/* Only the first run fails. */
	run_both(test_format("-e cs -r 2 -- sh -c 'sleep 0.02; rm %s || ! touch %s'", flag, flag));
}

static void killed_command_is_named_and_no_failure(void)
{
	const struct both both = run_both("-e cs -- sh -c 'sleep 0.1; kill -9 $$'");

	compare_streams(both);
	assert_int_equal(both.ours->status, 0);
	compare_streams(run_both("-e cs --timeout 100 -- actor pause"));
}

static void interrupt_prints_the_report_and_then_kills(void)
{
	struct process *ours = process_start(OURS " -e cs -x, -I 100 --summary");

	process_await(ours, &ours->err, ",cs,");
	process_signal(ours, SIGINT);
	assert_status(ours, 128 + SIGINT);
	assert_contains(ours->err.text, "summary,");
}

/* More threads than the table has room for. */
static const char *lossy_run(void)
{
	return test_format(
		"-x, -I 100 -e cs --max-threads %d -- actor thread=%d [ hold ] gather=%d release",
		COLLECTOR_MIN_THREADS, 2 * COLLECTOR_MIN_THREADS, 2 * COLLECTOR_MIN_THREADS);
}

static void assert_is_strict_csv(const char *text)
{
	const json_t *lines = fields_lines(text);

	assert_true(json_array_size(lines) > 0);
	for (size_t i = 0; i < json_array_size(lines); i++)
		assert_int_equal(json_array_size(fields_split(fields_at(lines, i), ",")), 8);
	assert_lacks(text, "bpfstat");
}

static void losses_go_to_standard_error_if_the_report_does_not(void)
{
	const struct process *ours = process_run(TOLD_NOWHERE OURS " --log-fd 1 %s", lossy_run());

	assert_is_strict_csv(ours->out.text);
	assert_contains(ours->err.text, TABLE_IS_FULL);
}

static void losses_go_to_the_file_that_the_environment_names(void)
{
	const char *path = scratch_path("warnings");

	scratch_write(path, "earlier\n");
	assert_is_strict_csv(
		process_run("env BPFSTAT_WARNINGS=%s " OURS " %s", path, lossy_run())->err.text);
	assert_contains(scratch_read(path), "earlier\nbpfstat: warning: ");
	assert_contains(scratch_read(path), TABLE_IS_FULL);
}

static void losses_pass_a_parser_on_their_way_to_the_terminal(void)
{
	struct pty *pty = pty_new();
	struct process *ours = pty_start(
		pty, true, TOLD_NOWHERE "sh -c '" OURS " --log-fd 1 %s 2>&1'", lossy_run());

	pty_read_until(pty, TABLE_IS_FULL);
	process_finish(ours);
	assert_is_strict_csv(ours->out.text);
}

static void close_socket(void *fd)
{
	close(*(int *)fd);
}

/* In a /dev of its own, which has no terminal, and whose log is the test's socket. */
static void losses_go_to_syslog_without_a_terminal(void)
{
	static int fd;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *messages = "";
	char message[BUFSIZ];
	ssize_t length;

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", scratch_path("log"));
	assert_ok(fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
	test_defer(close_socket, &fd);
	assert_ok(bind(fd, (struct sockaddr *)&address, sizeof(address)));
	assert_is_strict_csv(process_run(TOLD_NOWHERE
					 "contain sh -c 'mount -n -t tmpfs none /dev && "
					 "ln -s %s /dev/log && " OURS " %s'",
					 address.sun_path, lossy_run())
				     ->err.text);
	while ((length = recv(fd, message, sizeof(message), 0)) > 0)
		messages = test_format("%s%.*s\n", messages, (int)length, message);
	assert_contains(messages, " bpfstat[");
	assert_contains(messages, TABLE_IS_FULL);
}

static void replay_has_the_text_of_the_run(void)
{
	const char *path = scratch_path("recording");
	const char *live =
		process_run(OURS " " EVENTS " -r 3 --table --record %s" WORK, path)->err.text;

	assert_contains(live, "# Final result:");
	assert_string_equal(process_run(OURS " --table --replay %s", path)->err.text, live);
}

static void replay_has_the_commands_times_if_they_were_recorded(void)
{
	const char *path = scratch_path("recording");
	const char *live = process_run(OURS " " EVENTS " --record %s" WORK, path)->err.text;
	const char *older = process_run(OURS " --replay "
					     "tests/recordings/format-1/multiplexed.rec")
				    ->err.text;

	assert_contains(live, " seconds user\n");
	assert_string_equal(process_run(OURS " --replay %s", path)->err.text, live);
	assert_lacks(process_run(OURS " --replay %s -p 1", path)->err.text, " seconds user");
	assert_contains(older, " seconds time elapsed");
	assert_lacks(older, " seconds user");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(default_events_that_do_not_count_keep_their_lines),
		TEST(default_events_have_the_stalls_that_the_pmu_names),
		TEST(without_a_target_the_host_is_counted),
		TEST(event_that_is_named_twice_has_two_lines),
		TEST(null_run_has_only_the_times),
		TEST(table_lists_each_run),
		TEST(options_without_effect_are_taken),
		TEST(numbers_follow_the_locale),
		TEST(named_metrics_are_placed_as_in_perf),
		TEST(summary_can_lack_its_field_or_its_intervals),
		TEST(steps_surround_each_run_and_are_not_counted),
		TEST(sync_is_called_once_for_each_run),
		TEST(failed_step_is_no_silent_success),
		TEST(signal_ends_a_step_and_starts_no_command),
		TEST(quiet_prints_nothing_and_makes_no_file),
		TEST(interval_clear_repeats_the_heading_and_needs_a_terminal),
		TEST(intervals_start_anew_with_each_run),
		TEST(process_overrides_all_cpus),
		TEST(user_and_sys_are_the_commands_rusage),
		TEST(exit_statuses_are_perfs),
		TEST(killed_command_is_named_and_no_failure),
		TEST(interrupt_prints_the_report_and_then_kills),
		TEST(losses_go_to_standard_error_if_the_report_does_not),
		TEST(losses_go_to_the_file_that_the_environment_names),
		TEST(losses_pass_a_parser_on_their_way_to_the_terminal),
		TEST(losses_go_to_syslog_without_a_terminal),
		TEST(replay_has_the_text_of_the_run),
		TEST(replay_has_the_commands_times_if_they_were_recorded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
