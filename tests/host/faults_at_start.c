// SPDX-License-Identifier: MIT
/*
 * Faults that strike between two system calls of bpfstat's, and limits that it starts under.
 * On the host only: stepping through so many starts takes minutes under emulation.
 */
#include <signal.h>
#include <sys/syscall.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/stepper.h"

#define MEGABYTE ((rlim_t)1 << 20)
#define TARGET "say=ready repeat [ wait calls=5 say=alive ]"
#define SHORT_RUN "bpfstat --format jsonl -o - -e " ORACLE " -I 10 --interval-count 2"

struct landmarks {
	size_t fork;
	size_t end;
};

/* Counts the system calls of an undisturbed run. */
static struct landmarks survey(const char *command)
{
	struct stepper stepper = stepper_start(residue_new(), NULL, "%s", command);
	struct landmarks landmarks = { 0 };

	if (stepper_run_to_call(&stepper, SYS_clone)) {
		landmarks.fork = stepper.calls;
		stepper_finish(&stepper);
	}
	assert_status(stepper.process, 0);
	landmarks.end = stepper.calls;
	return landmarks;
}

static bool output_has_ended(void *process)
{
	return ((struct process *)process)->out.fd < 0;
}

/* A child of bpfstat's that hung would keep the pipe open. */
static void await_children(struct process *bpfstat)
{
	process_close_input(bpfstat);
	process_await_condition(output_has_ended, bpfstat, "the COMMAND to end");
}

static void kill_after(const char *command, size_t calls, struct residue *residue)
{
	struct stepper stepper = stepper_start(residue, NULL, "%s", command);

	if (stepper_run_to(&stepper, calls))
		assert_int_equal(stepper_kill(&stepper), 128 + SIGKILL);
	else
		assert_status(stepper.process, 0);
	await_children(stepper.process);
	process_release(stepper.process);
}

static void sigkill_at_any_moment_leaves_nothing_behind(void)
{
	require_root();
	struct process *target = actor_start(TARGET);
	const char *command = test_format(SHORT_RUN " -p %d -- actor wait", target->pid);
	const struct landmarks landmarks = survey(command);
	const size_t stride = landmarks.end / 25;
	struct residue *residue = residue_new();

	for (size_t calls = stride; calls < landmarks.end; calls += stride)
		kill_after(command, calls, residue);
	/* While the COMMAND is held, and just after. */
	for (size_t calls = 0; calls < 16; calls++)
		kill_after(command, landmarks.fork + calls, residue);

	assert_gone(residue);
	assert_string_equal(actor_step(target), "alive");
}

static void held_command_never_runs_if_bpfstat_dies(void)
{
	require_root();
	struct stepper stepper =
		stepper_start(residue_new(), NULL, "bpfstat -e " ORACLE " actor say=ran");

	assert_true(stepper_run_to_call(&stepper, SYS_clone));
	stepper_kill(&stepper);
	await_children(stepper.process);
	assert_string_equal(stepper.process->out.text, "");
	assert_gone(stepper.residue);
}

static void held_command_that_is_killed_is_reported_as_killed(void)
{
	require_root();
	struct stepper stepper =
		stepper_start(residue_new(), NULL, "bpfstat -e " ORACLE " actor say=ran");

	assert_true(stepper_run_to_call(&stepper, SYS_clone));
	assert_ok(kill((pid_t)stepper.last_result, SIGKILL));
	assert_int_equal(stepper_finish(&stepper), 128 + SIGKILL);
	assert_string_equal(stepper.process->out.text, "");
}

static void signal_during_start_keeps_the_command_from_running(void)
{
	require_root();
	struct stepper stepper =
		stepper_start(residue_new(), NULL, "bpfstat -e " ORACLE " actor say=ran");

	while (stepper.last_call != SYS_bpf)
		assert_true(stepper_step(&stepper));
	process_signal(stepper.process, SIGTERM);
	assert_int_equal(stepper_finish(&stepper), 128 + SIGTERM);
	assert_string_equal(stepper.process->out.text, "");
	assert_gone(stepper.residue);
}

/* Returns bpfstat's exit status. It has no time limit, so it must notice the death. */
static int lose_target_after(size_t calls, struct residue *residue)
{
	struct process *target = actor_start("thread=3 [ hold ] gather=3 say=ready wait");
	struct stepper stepper = stepper_start(
		residue, NULL, "bpfstat --format jsonl -e " ORACLE " -p %d", target->pid);

	/* Once it waits in its loop, the attach is over. */
	while (stepper.calls < calls && stepper.last_call != SYS_timerfd_settime)
		assert_true(stepper_step(&stepper));
	process_release(target);

	if (stepper_finish(&stepper)) {
		assert_status(stepper.process, 1);
		assert_contains(stepper.process->err.text, test_format("%d", target->pid));
		assert_contains(stepper.process->err.text, "hint: ");
	} else {
		report_total(report_parse(stepper.process->out.text));
	}
	process_release(stepper.process);
	return stepper.process->status;
}

static void target_dying_during_attach_gives_an_error_or_a_report(void)
{
	require_root();
	const size_t end = survey(test_format(SHORT_RUN " -p %d", actor_start(TARGET)->pid)).end;
	const size_t stride = end / 30;
	struct residue *residue = residue_new();

	assert_int_equal(lose_target_after(1, residue), 1);
	for (size_t calls = stride; calls < end; calls += stride)
		lose_target_after(calls, residue);
	assert_int_equal(lose_target_after(SIZE_MAX, residue), 0);
	assert_gone(residue);
}

/* True if it worked. If not, it has said why, and the COMMAND has not run. */
static bool runs_under(const struct limit *limit, const char *options, const char *complaint,
		       struct residue *residue)
{
	struct stepper stepper = stepper_start(
		residue, limit, "bpfstat --format jsonl -e " ORACLE " %s actor calls=7 say=ran",
		options);
	struct process *bpfstat = stepper.process;

	if (stepper_finish(&stepper)) {
		assert_status(bpfstat, 125);
		assert_contains(bpfstat->err.text, complaint);
		assert_string_equal(bpfstat->out.text, "");
	} else {
		assert_string_equal(bpfstat->out.text, "ran\n");
		assert_exact(report_total(report_parse(bpfstat->err.text)), ORACLE, 7);
	}
	process_release(bpfstat);
	return !bpfstat->status;
}

static void low_hard_descriptor_limit_is_named(void)
{
	const rlim_t stride = 1 + (rlim_t)machine_online_cpus() / 8;
	struct limit limit = { .resource = RLIMIT_NOFILE };
	struct residue *residue = residue_new();
	/* The dynamic loader needs one beside the standard three. */
	rlim_t files = 4;

	require_root();
	for (;; files += stride) {
		limit.values = (struct rlimit){ files, files };
		if (runs_under(&limit, "", test_format("limit on open files is %d", (int)files),
			       residue))
			break;
	}
	assert_true(files > 4);
	assert_gone(residue);
}

static void low_soft_descriptor_limit_is_raised(void)
{
	struct limit limit = { .resource = RLIMIT_NOFILE };

	require_root();
	assert_ok(getrlimit(RLIMIT_NOFILE, &limit.values));
	limit.values.rlim_cur = 8;
	assert_true(runs_under(&limit, "", "", residue_new()));
}

static void low_memory_limit_is_named(void)
{
	struct limit limit = { .resource = RLIMIT_AS };
	struct residue *residue = residue_new();
	int failures = 0;

	require_root();
	if (test_setting("BPFSTAT_TEST_SANITIZED", 0))
		test_skip("AddressSanitizer cannot start under a limit on address space");
	for (rlim_t size = 8 * MEGABYTE;; size += size / 6) {
		limit.values = (struct rlimit){ size, size };
		if (runs_under(&limit, "--max-threads 100000", "memory limit", residue))
			break;
		failures++;
	}
	assert_true(failures > 0);
	assert_gone(residue);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(sigkill_at_any_moment_leaves_nothing_behind),
		TEST(held_command_never_runs_if_bpfstat_dies),
		TEST(held_command_that_is_killed_is_reported_as_killed),
		TEST(signal_during_start_keeps_the_command_from_running),
		TEST(target_dying_during_attach_gives_an_error_or_a_report),
		TEST(low_hard_descriptor_limit_is_named),
		TEST(low_soft_descriptor_limit_is_raised),
		TEST(low_memory_limit_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
