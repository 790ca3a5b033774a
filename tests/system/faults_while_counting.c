// SPDX-License-Identifier: MIT
/* Faults of the output and of bpfstat itself, once it counts. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/residue.h"
#include "support/scratch.h"
#include "support/stepper.h"

#define WORKER "say=ready repeat [ wait thread=4 [ name=worker calls=25 ] join say=worked ]"
#define CALLS_PER_STEP 100
#define JSONL "bpfstat --format jsonl -e " ORACLE

#ifdef SYS_poll
#define POLL_CALL SYS_poll
#else
#define POLL_CALL SYS_ppoll
#endif

/* A FIFO of one page, for bpfstat's -o, that the test reads when it likes. */
struct reader {
	const char *path;
	int fd;
};

static void reader_close(void *subject)
{
	struct reader *reader = subject;

	if (reader->fd >= 0)
		close(reader->fd);
	reader->fd = -1;
}

static struct reader *reader_new(void)
{
	struct reader *reader = test_own(calloc(1, sizeof(*reader)));

	require_root();
	reader->path = scratch_path("fifo");
	assert_ok(mkfifo(reader->path, 0600));
	reader->fd = open(reader->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	test_defer(reader_close, reader);
	assert_ok(fcntl(reader->fd, F_SETPIPE_SZ, getpagesize()));
	return reader;
}

static const char *reader_read_to_end(const struct reader *reader)
{
	char *text = NULL;
	char chunk[BUFSIZ];
	size_t size;
	FILE *all = memory_check(open_memstream(&text, &size));
	ssize_t length;

	do {
		process_await_fd(reader->fd);
		length = read(reader->fd, chunk, sizeof(chunk));
		assert_ok(length);
		fwrite(chunk, 1, (size_t)length, all);
	} while (length);
	fclose(all);
	return test_own(text);
}

/* The session's loop polls several descriptors; only a write that waits for room polls one. */
static bool is_stalled(void *process)
{
	char *call = file_read("/proc/%d/syscall", ((struct process *)process)->pid);
	char *arguments = call ? strchr(call, ' ') : NULL;
	bool polls_one_descriptor;

	if (arguments)
		arguments = strchr(arguments + 1, ' ');
	polls_one_descriptor = arguments && strtoul(arguments, NULL, 0) == 1 &&
			       strtol(call, NULL, 10) == POLL_CALL;
	free(call);
	return polls_one_descriptor;
}

static struct process *start_until_stalled(const struct reader *reader,
					   const struct process *target)
{
	struct process *bpfstat =
		process_start(JSONL " -I 10 -o %s -p %d", reader->path, target->pid);

	process_await_fd(reader->fd);
	process_await_condition(is_stalled, bpfstat, "bpfstat to wait for its reader");
	return bpfstat;
}

static void assert_unharmed(struct process *worker)
{
	assert_string_equal(actor_step(worker), "worked");
}

static void full_disk_is_an_error(void)
{
	require_root();
	struct process *worker = actor_start(WORKER);
	struct stepper stepper =
		stepper_start(residue_new(), NULL, JSONL " -o /dev/full -I 10 -p %d", worker->pid);

	assert_int_equal(stepper_finish(&stepper), 1);
	assert_contains(stepper.process->err.text, "'/dev/full': No space left on device");
	assert_gone(stepper.residue);
	assert_unharmed(worker);
}

static void full_disk_is_an_error_in_every_format(void)
{
	static const char *const formats[] = { "--format table", "--format csv", "-x,", "-j" };

	require_root();
	for (size_t i = 0; i < (machine_is_guest() ? 1 : ARRAY_SIZE(formats)); i++) {
		struct process *bpfstat = process_run("bpfstat %s -o /dev/full actor", formats[i]);

		assert_status(bpfstat, 125);
		assert_contains(bpfstat->err.text, "No space left on device");
	}
}

static void limit_on_file_size_is_an_error_and_no_signal(void)
{
	require_root();
	const struct limit limit = { RLIMIT_FSIZE, { 1000, 1000 } };
	struct stepper stepper = stepper_start(residue_new(), &limit, JSONL " -o %s -I 10 -a",
					       scratch_path("report"));

	assert_int_equal(stepper_finish(&stepper), 1);
	assert_contains(stepper.process->err.text, "ulimit -f");
	assert_gone(stepper.residue);
}

static void closed_pipe_is_an_error(void)
{
	struct reader *reader = reader_new();
	struct process *worker = actor_start(WORKER);
	struct process *bpfstat = start_until_stalled(reader, worker);
	struct residue *residue = residue_of(bpfstat);

	reader_close(reader);

	assert_status(bpfstat, 1);
	assert_contains(bpfstat->err.text, "Broken pipe");
	assert_gone(residue);
	assert_unharmed(worker);
}

static void command_runs_on_after_bpfstat_has_failed(void)
{
	struct reader *reader = reader_new();
	struct process *bpfstat = process_start(JSONL " -I 10 -o %s actor " WORKER, reader->path);
	struct residue *residue;

	process_await(bpfstat, &bpfstat->out, "ready");
	residue = residue_of(bpfstat);
	reader_close(reader);

	assert_status(bpfstat, 125);
	assert_contains(bpfstat->err.text, "runs on, uncounted");
	assert_gone(residue);
	assert_unharmed(bpfstat);
}

static void command_runs_on_after_bpfstat_is_killed(void)
{
	require_root();
	struct process *bpfstat = process_start(JSONL " actor " WORKER);
	struct residue *residue;

	process_await(bpfstat, &bpfstat->out, "ready");
	residue = residue_of(bpfstat);
	process_signal(bpfstat, SIGKILL);

	assert_status(bpfstat, 128 + SIGKILL);
	assert_gone(residue);
	assert_unharmed(bpfstat);
}

static void stalled_reader_delays_the_report_and_loses_nothing(void)
{
	struct reader *reader = reader_new();
	struct process *worker = actor_start(WORKER);
	struct process *bpfstat = start_until_stalled(reader, worker);
	struct residue *residue = residue_of(bpfstat);
	struct report *report;

	for (int i = 0; i < 10; i++)
		assert_unharmed(worker);
	process_finish(worker);
	report = report_parse(reader_read_to_end(reader));

	assert_status(bpfstat, 0);
	assert_exact(report_rows(report, .type = "total"), ORACLE, 10 * CALLS_PER_STEP);
	assert_gone(residue);
}

static void signal_ends_bpfstat_although_its_reader_stalls(void)
{
	struct reader *reader = reader_new();
	struct process *worker = actor_start(WORKER);
	struct process *bpfstat = start_until_stalled(reader, worker);
	struct residue *residue = residue_of(bpfstat);

	process_signal(bpfstat, SIGTERM);

	assert_status(bpfstat, 1);
	assert_contains(bpfstat->err.text, "the report is incomplete");
	assert_gone(residue);
	assert_unharmed(worker);
}

static bool is_stopped(void *process)
{
	char *status = file_read("/proc/%d/status", ((struct process *)process)->pid);
	const bool stopped = status && strstr(status, "(stopped)");

	free(status);
	return stopped;
}

static void stopped_bpfstat_holds_nobody_up_and_catches_up(void)
{
	struct process *worker = actor_start(WORKER);
	struct counting *counting = counting_start("-e " ORACLE " -I 20 -p %d", worker->pid);
	struct residue *residue = residue_of(counting->process);
	struct report *report;

	for (int i = 0; i < 3; i++) {
		process_signal(counting->process, SIGSTOP);
		process_await_condition(is_stopped, counting->process, "bpfstat to stop");
		assert_unharmed(worker);
		process_signal(counting->process, SIGCONT);
		assert_unharmed(worker);
	}
	report = counting_stop(counting);

	assert_exact(report_rows(report, .type = "total"), ORACLE, 6 * CALLS_PER_STEP);
	assert_gone(residue);
}

static void several_bpfstat_count_the_same_target(void)
{
	struct process *worker = actor_start(WORKER);
	struct counting *countings[] = {
		counting_start("-e " ORACLE " -p %d", worker->pid),
		counting_start("-e " ORACLE " -I 10 -p %d", worker->pid),
		counting_start("-e " ORACLE " -a"),
	};
	struct counting *victim = counting_start("-e " ORACLE " -p %d", worker->pid);
	struct residue *residue = residue_of(victim->process);

	assert_unharmed(worker);
	process_signal(victim->process, SIGKILL);
	assert_gone(residue);
	assert_unharmed(worker);

	for (size_t i = 0; i < ARRAY_SIZE(countings); i++) {
		residue = residue_of(countings[i]->process);
		assert_exact(report_rows(counting_stop(countings[i]), .pid = worker->pid), ORACLE,
			     2 * CALLS_PER_STEP);
		assert_gone(residue);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(full_disk_is_an_error),
		TEST(full_disk_is_an_error_in_every_format),
		TEST(limit_on_file_size_is_an_error_and_no_signal),
		TEST(closed_pipe_is_an_error),
		TEST(command_runs_on_after_bpfstat_has_failed),
		TEST(command_runs_on_after_bpfstat_is_killed),
		TEST(stalled_reader_delays_the_report_and_loses_nothing),
		TEST(signal_ends_bpfstat_although_its_reader_stalls),
		TEST(stopped_bpfstat_holds_nobody_up_and_catches_up),
		TEST(several_bpfstat_count_the_same_target),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
