// SPDX-License-Identifier: MIT
/* Naming events on the real kernel, and asking it what it has: -e, list and doctor. */
#include <linux/securebits.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "events/event_list.h"
#include "support/bpfstat.h"
#include "support/doctor.h"
#include "support/machine.h"
#include "support/scratch.h"

#define PREPARATION_FAILED 99

static struct process *run_prepared(void (*prepare)(void *), void *context, const char *command)
{
	struct process *process;

	require_root();
	process = process_start_argv(process_split(command), prepare, context);
	process_close_input(process);
	process_wait(process);
	return process;
}

static void limit_descriptors(void *limit)
{
	if (setrlimit(RLIMIT_NOFILE, limit))
		_exit(PREPARATION_FAILED);
}

/* Root in name only, which can still reach the build wherever that is. */
static void drop_capabilities(void *context)
{
	(void)context;
	if (prctl(PR_SET_SECUREBITS, SECBIT_NOROOT))
		_exit(PREPARATION_FAILED);
}

static void hide_tracefs(void *then_drop_capabilities)
{
	if (unshare(CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL))
		_exit(PREPARATION_FAILED);
	while (!umount2("/sys/kernel/tracing", MNT_DETACH) ||
	       !umount2("/sys/kernel/debug", MNT_DETACH))
		;
	if (then_drop_capabilities)
		drop_capabilities(NULL);
}

static const char *copies_of(const char *event, int count)
{
	const char *text = test_format("%s/name=e0/", event);

	for (int i = 1; i < count; i++)
		text = test_format("%s,%s/name=e%d/", text, event, i);
	return text;
}

static void pattern_counts_each_tracepoint_that_it_matches(void)
{
	const json_t *total;

	require_root();
	total = report_total(bpfstat_report("-e SYSCALLS:sys_*_getitimer -- actor calls=21"));
	assert_int_equal(json_object_size(json_object_get(total, "events")), 2);
	assert_exact(total, ORACLE, 21);
	assert_exact(total, "syscalls:sys_exit_getitimer", 21);
}

static void modifiers_split_a_count_without_losing_any(void)
{
	const json_t *total;

	require_root();
	total = report_total(
		bpfstat_report("-e {faults,faults:u,faults:k},cs:u -- actor faults=500 sleep=1 "
			       "exec dd if=/dev/zero of=/dev/null bs=1M count=1"));
	assert_count_between(total, "faults:u", 500, UINT64_MAX);
	assert_count_between(total, "faults:k", 1, 499);
	assert_exact(total, "faults",
		     rows_count(total, "faults:u") + rows_count(total, "faults:k"));
	assert_exact(total, "cs:u", 0);
}

static void as_many_events_as_the_limit_all_count(void)
{
	const json_t *total;

	require_root();
	total = report_total(
		bpfstat_report("-e %s -- actor calls=13", copies_of(ORACLE, COUNTER_LIMIT)));
	for (int i = 0; i < COUNTER_LIMIT; i++)
		assert_exact(total, test_format("e%d", i), 13);
}

static void unknown_event_is_wrong_usage_and_runs_nothing(void)
{
	static const char *const cases[][2] = {
		{ "cycels", "did you mean 'cycles'" },
		{ "sched:sched_swich", "did you mean 'sched:sched_switch'" },
		{ "sched_switch", "did you mean 'sched:sched_switch'" },
		{ "sched:nothing*", "no tracepoint matches" },
		{ "*:*", "the limit is 64, and 1024 tracepoints besides" },
	};

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct process *run = process_run("bpfstat -e %s -- actor say=ran", cases[i][0]);

		assert_status(run, 2);
		assert_string_equal(run->out.text, "");
		assert_contains(run->err.text, cases[i][1]);
	}
}

static void tracefs_is_mounted_where_only_bpfstat_sees_it(void)
{
	const char *path = scratch_path("report");
	struct process *run = run_prepared(
		hide_tracefs, NULL,
		test_format(
			"sh -c 'readlink /proc/self/ns/mnt; bpfstat --format jsonl -o %s -e " ORACLE
			" -- actor calls=5 cat=/proc/mounts exec readlink /proc/self/ns/mnt; "
			"cat /proc/mounts'",
			path));
	const char *callers_namespace = process_read_line(run, &run->out);

	assert_status(run, 0);
	assert_exact(report_total(report_parse(scratch_read(path))), ORACLE, 5);
	assert_contains(run->out.text, " /proc proc ");
	assert_lacks(run->out.text, "tracefs");
	assert_contains(run->out.text + strlen(callers_namespace), callers_namespace);
}

static void tracefs_that_cannot_be_mounted_is_no_unknown_event(void)
{
	bool yes = true;
	struct process *run =
		run_prepared(hide_tracefs, &yes, "bpfstat -e " ORACLE " -a --duration 1ms");

	assert_status(run, 1);
	assert_contains(run->err.text,
			"tracefs is not mounted, and mounting it needs CAP_SYS_ADMIN");
}

/* Around the point where the counters just fit, and nothing that comes after them would. */
static void soft_limit_on_descriptors_is_raised_for_bpfstat_alone(void)
{
	const int needed = 22 * machine_online_cpus();

	for (int soft = needed - 8; soft <= needed + 16; soft += 8) {
		struct rlimit limit = { (rlim_t)soft, (rlim_t)needed + 256 };
		struct process *run = run_prepared(
			limit_descriptors, &limit,
			test_format("bpfstat --format jsonl -e %s -- sh -c 'ulimit -n'",
				    copies_of("faults", 20)));

		assert_status(run, 0);
		assert_string_equal(run->out.text, test_format("%d\n", soft));
		assert_count_between(report_total(report_parse(run->err.text)), "e19", 1,
				     UINT64_MAX);
	}
}

static void hard_limit_on_descriptors_is_named_with_one_that_works(void)
{
	const char *command = test_format("bpfstat -e %s -- actor", copies_of("faults", 40));
	const rlim_t enough = (rlim_t)machine_online_cpus() * 42 + 64;
	struct process *run = run_prepared(limit_descriptors, &(struct rlimit){ 24, 40 }, command);

	assert_status(run, 125);
	assert_contains(run->err.text, "the hard limit on open files is 40");
	assert_contains(run->err.text, test_format("raise it to %d ", (int)enough));
	assert_status(run_prepared(limit_descriptors, &(struct rlimit){ 24, enough }, command), 0);
}

static void whatever_list_shows_can_be_counted(void)
{
	static const char *const kinds[] = { "software", "scheduler", "hardware", "cache", "pmu" };

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		char *names = process_run("bpfstat list --names %s", kinds[i])->out.text;
		const char *arguments = "";
		int count = 0;

		for (char *name; count < COUNTER_LIMIT && (name = strsep(&names, "\n")) && *name;
		     count++)
			arguments = test_format("%s -e %s", arguments, name);
		/* The first two kinds are everywhere. */
		assert_true(count || i >= 2);
		if (count)
			assert_lacks(test_show_json(report_total(
					     bpfstat_report("%s -- actor", arguments))),
				     "not-supported");
	}
}

static void list_takes_a_glob_a_part_or_a_kind(void)
{
	struct process *nothing = process_run("bpfstat list no-such-event");

	require_root();
	assert_string_equal(process_output("bpfstat list --names *:SYS_E*_getitimer"),
			    ORACLE "\nsyscalls:sys_exit_getitimer\n");
	assert_string_equal(process_output("bpfstat list --names or-faults"),
			    "minor-faults\nmajor-faults\n");
	assert_contains(process_output("bpfstat list scheduler"),
			"Scheduler events:\n  voluntary-switches ");
	assert_lacks(process_output("bpfstat list scheduler"), "Tracepoints");
	assert_status(nothing, 1);
	assert_contains(nothing->err.text, "matches 'no-such-event'");
	assert_status(process_run("bpfstat list one two"), 2);
}

static void list_needs_no_privilege(void)
{
	bool yes = true;
	struct process *names = run_prepared(hide_tracefs, &yes, "bpfstat list --names");
	struct process *table = run_prepared(hide_tracefs, &yes, "bpfstat list");

	assert_status(names, 0);
	assert_contains(names->out.text, "\npage-faults\n");
	assert_string_equal(names->err.text, "");
	assert_status(table, 0);
	assert_contains(table->err.text, "cannot look up tracepoints");
}

static void doctor_passes_a_machine_that_counts(void)
{
	static const char *const checks[] = { "privileges",  "btf",   "lockdown",
					      "perf-events", "hooks", "tracepoints" };
	const json_t *findings;

	require_root();
	findings = doctor_run("", 0);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		assert_string_equal(member_string(doctor_finding(findings, checks[i]), "status"),
				    "ok");
	assert_contains(process_output("bpfstat doctor"), "bpfstat can count here");
	assert_status(process_run("bpfstat doctor --format csv"), 2);
}

static void doctor_without_privilege_says_what_is_missing(void)
{
	const json_t *findings = doctor_read(
		run_prepared(drop_capabilities, NULL, "bpfstat doctor --format jsonl"), 1);
	const json_t *privileges = doctor_finding(findings, "privileges");

	assert_string_equal(member_string(privileges, "status"), "failed");
	assert_contains(test_show_json(privileges), "CAP_BPF");
	assert_string_equal(member_string(doctor_finding(findings, "btf"), "status"), "ok");
	assert_string_equal(member_string(doctor_finding(findings, "hooks"), "status"), "unknown");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(pattern_counts_each_tracepoint_that_it_matches),
		TEST(modifiers_split_a_count_without_losing_any),
		TEST(as_many_events_as_the_limit_all_count),
		TEST(unknown_event_is_wrong_usage_and_runs_nothing),
		TEST(tracefs_is_mounted_where_only_bpfstat_sees_it),
		TEST(tracefs_that_cannot_be_mounted_is_no_unknown_event),
		TEST(soft_limit_on_descriptors_is_raised_for_bpfstat_alone),
		TEST(hard_limit_on_descriptors_is_named_with_one_that_works),
		TEST(whatever_list_shows_can_be_counted),
		TEST(list_takes_a_glob_a_part_or_a_kind),
		TEST(list_needs_no_privilege),
		TEST(doctor_passes_a_machine_that_counts),
		TEST(doctor_without_privilege_says_what_is_missing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
