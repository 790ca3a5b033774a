// SPDX-License-Identifier: MIT
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* Far above any honest wait, even under emulation on a busy host. TEST_DEADLINE overrides it. */
#define DEADLINE_SECONDS 120
#define PIPE_SIZE (1 << 20)
#define CHUNK_SIZE 65536
#define SHOWN_BYTES 2000
#define MAX_RUNNING 128
#define CONDITION_PERIOD_MS 5
#define LONGEST_POLL_MS 1000

static struct process *unreleased;

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static void output_read(struct output *output)
{
	while (output->fd >= 0) {
		ssize_t got;

		output->text = xreserve(output->text, &output->capacity,
					output->length + CHUNK_SIZE + 1, 1);
		got = read(output->fd, output->text + output->length, CHUNK_SIZE);
		if (got < 0)
			return;
		if (!got)
			close_fd(&output->fd);
		output->length += (size_t)got;
		output->text[output->length] = '\0';
	}
}

/* Returns the end for the child to write to. */
static int output_open(struct output *output)
{
	int ends[2];

	assert_ok(pipe2(ends, O_CLOEXEC));
	assert_ok(fcntl(ends[0], F_SETFL, O_NONBLOCK));
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
	*output = (struct output){ .text = xstrdup(""), .capacity = 1, .fd = ends[0] };
	return ends[1];
}

static const char *output_tail(const struct output *output)
{
	return output->text + (output->length > SHOWN_BYTES ? output->length - SHOWN_BYTES : 0);
}

static const char *describe(const struct process *process)
{
	return test_format("'%s'\n--- its output:\n%s\n--- its errors:\n%s", process->name,
			   output_tail(&process->out), output_tail(&process->err));
}

static void note_exit(struct process *process)
{
	siginfo_t info = { 0 };

	/* Only the system call gives the usage without reaping. */
	if (syscall(SYS_waitid, P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT,
		    &process->usage) ||
	    !info.si_pid || info.si_code == CLD_TRAPPED)
		return;
	process->has_exited = true;
	process->status = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
	close_fd(&process->pidfd);
}

/* Sleeps until any program writes or exits, and takes that in. True if `fd` is readable. */
static bool pump(int fd, int timeout_ms)
{
	struct pollfd polled[1 + 3 * MAX_RUNNING] = { { fd, POLLIN, 0 } };
	nfds_t count = 1;

	for (struct process *process = unreleased; process; process = process->next) {
		const int fds[] = { process->out.fd, process->err.fd, process->pidfd };

		for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
			assert_true(count < ARRAY_SIZE(polled));
			if (fds[i] >= 0)
				polled[count++] = (struct pollfd){ fds[i], POLLIN, 0 };
		}
	}
	poll(polled, count, timeout_ms);
	for (struct process *process = unreleased; process; process = process->next) {
		/* First, so that an exited program's output is complete. */
		if (!process->has_exited)
			note_exit(process);
		output_read(&process->out);
		output_read(&process->err);
	}
	return polled[0].revents != 0;
}

static void check_deadline(uint64_t started_ns, const char *what, const struct process *process)
{
	const uint64_t limit = (uint64_t)test_setting("TEST_DEADLINE", DEADLINE_SECONDS);

	if (clock_ns(CLOCK_MONOTONIC) - started_ns < limit * NS_PER_SECOND)
		return;
	if (!process)
		process = unreleased;
	test_fail("waited in vain for %s: %s", what, process ? describe(process) : "nothing runs");
}

void process_release(struct process *process)
{
	struct process **link = &unreleased;

	while (*link && *link != process)
		link = &(*link)->next;
	if (!*link)
		return;
	*link = process->next;

	/* It is not reaped yet, so neither id can be anybody else's. */
	kill(-process->pid, SIGKILL);
	kill(process->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(process->pid, NULL, 0));
	close_fd(&process->input_fd);
	close_fd(&process->out.fd);
	close_fd(&process->err.fd);
	close_fd(&process->pidfd);
}

static void destroy(void *subject)
{
	struct process *process = subject;

	process_release(process);
	free(process->out.text);
	free(process->err.text);
	free(process);
}

static void enter_child(const int streams[3])
{
	sigset_t none;

	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int fd = 0; fd < 3; fd++)
		dup2(streams[fd], fd);
	/* A test program in a shell's background starts with SIGINT ignored. */
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static const char *join_words(const char *const words[])
{
	const char *text = words[0];

	while (*++words && strlen(text) < SHOWN_BYTES)
		text = test_format("%s %s", text, *words);
	return text;
}

struct process *process_start_argv(const char *const argv[], void (*prepare)(void *context),
				   void *context)
{
	struct process *process = xcalloc(1, sizeof(*process));
	int input[2], streams[3];

	process->name = join_words(argv);
	test_defer(destroy, process);
	signal(SIGPIPE, SIG_IGN);
	assert_ok(pipe2(input, O_CLOEXEC));
	process->input_fd = input[1];
	streams[0] = input[0];
	streams[1] = output_open(&process->out);
	streams[2] = output_open(&process->err);

	process->pid = fork();
	assert_ok(process->pid);
	if (!process->pid) {
		enter_child(streams);
		if (prepare)
			prepare(context);
		execvp(argv[0], (char *const *)argv);
		perror(argv[0]);
		_exit(127);
	}
	setpgid(process->pid, process->pid);
	for (size_t i = 0; i < ARRAY_SIZE(streams); i++)
		close(streams[i]);
	process->next = unreleased;
	unreleased = process;
	process->pidfd = (int)syscall(SYS_pidfd_open, process->pid, 0);
	assert_ok(process->pidfd);
	return process;
}

const char *const *process_split(const char *command)
{
	const char **words = test_own(calloc(strlen(command) + 1, sizeof(*words)));
	char *copy = test_own(calloc(strlen(command) + 1, 1));
	size_t count = 0;

	while (*(command += strspn(command, " "))) {
		bool is_quoted = false;

		words[count++] = copy;
		for (; *command && (is_quoted || *command != ' '); command++) {
			if (*command == '\'')
				is_quoted = !is_quoted;
			else
				*copy++ = *command;
		}
		copy++;
	}
	if (!count)
		test_fail("the command line is empty");
	return words;
}

struct process *process_start(const char *command_format, ...)
{
	const char *command;

	TEST_FORMAT_ARGUMENTS(command, command_format);
	return process_start_argv(process_split(command), NULL, NULL);
}

struct process *process_run(const char *command_format, ...)
{
	struct process *process;
	const char *command;

	TEST_FORMAT_ARGUMENTS(command, command_format);
	process = process_start("%s", command);
	process_close_input(process);
	process_wait(process);
	process_release(process);
	return process;
}

const char *process_output(const char *command_format, ...)
{
	struct process *process;
	const char *command;

	TEST_FORMAT_ARGUMENTS(command, command_format);
	process = process_run("%s", command);
	assert_status(process, 0);
	return process->out.text;
}

void process_send(struct process *process, const char *text)
{
	if (write(process->input_fd, text, strlen(text)) != (ssize_t)strlen(text))
		test_fail("cannot write to %s", describe(process));
}

void process_close_input(struct process *process)
{
	close_fd(&process->input_fd);
}

void process_signal(struct process *process, int signal_number)
{
	assert_ok(syscall(SYS_pidfd_send_signal, process->pidfd, signal_number, NULL, 0));
}

static char *read_line(struct process *process, struct output *output, uint64_t started_ns,
		       const char *what)
{
	for (;;) {
		const char *start = output->text + output->consumed;
		const char *end = memchr(start, '\n', output->length - output->consumed);

		check_deadline(started_ns, what, process);
		if (end) {
			output->consumed += (size_t)(end - start) + 1;
			return test_own(strndup(start, (size_t)(end - start)));
		}
		if (output->fd < 0) {
			pump(-1, 0);
			test_fail("the output ended before %s: %s", what, describe(process));
		}
		pump(-1, LONGEST_POLL_MS);
	}
}

char *process_read_line(struct process *process, struct output *output)
{
	return read_line(process, output, clock_ns(CLOCK_MONOTONIC), "a line");
}

char *process_await(struct process *process, struct output *output, const char *part)
{
	const uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);
	char *line;

	do
		line = read_line(process, output, started_ns, part);
	while (!strstr(line, part));
	return line;
}

void process_await_fd(int fd)
{
	const uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);

	while (!pump(fd, LONGEST_POLL_MS))
		check_deadline(started_ns, "a descriptor", NULL);
}

void process_await_condition(bool (*holds)(void *context), void *context, const char *what)
{
	const uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);

	while (!holds(context)) {
		check_deadline(started_ns, what, NULL);
		pump(-1, CONDITION_PERIOD_MS);
	}
}

int process_wait(struct process *process)
{
	const uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);

	while (!process->has_exited) {
		check_deadline(started_ns, "an exit", process);
		pump(-1, LONGEST_POLL_MS);
	}
	return process->status;
}

void process_finish(struct process *process)
{
	process_close_input(process);
	assert_status(process, 0);
}

void check_status(struct process *process, int expected, const char *file, int line)
{
	if (process_wait(process) != expected)
		test_fail("%s:%d: status %d, not %d, from %s", file, line, process->status,
			  expected, describe(process));
}
