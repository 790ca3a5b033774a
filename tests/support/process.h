/* SPDX-License-Identifier: MIT */
/*
 * Running programs. Each gets a process group, which is killed when the test ends, and pipes for
 * its three streams. Every wait reads the output of all of them, and fails at a deadline.
 *
 * A command line is split at spaces, except inside '...'. No shell is involved.
 */
#ifndef BPFSTAT_SUPPORT_PROCESS_H
#define BPFSTAT_SUPPORT_PROCESS_H

#include <sys/resource.h>
#include <sys/types.h>

#include "support/test.h"

struct output {
	char *text; /* all so far, NUL-terminated; it may move during a wait */
	size_t length;
	size_t capacity;
	size_t consumed; /* by process_read_line() and process_await() */
	int fd;
};

struct process {
	pid_t pid;
	struct output out;
	struct output err;
	bool has_exited;
	int status; /* as a shell has it: 128 + the signal if killed */
	struct rusage usage;

	const char *name;
	int input_fd;
	int pidfd;
	struct process *next;
};

struct process *process_start(const char *command_format, ...) PRINTF_LIKE(1, 2);
/* `prepare` may be NULL. It runs in the child just before exec, and must not assert. */
struct process *process_start_argv(const char *const argv[], void (*prepare)(void *context),
				   void *context);
/* The words of a command line, then NULL. */
const char *const *process_split(const char *command);

/* Runs it to its end, with empty input, and releases it. */
struct process *process_run(const char *command_format, ...) PRINTF_LIKE(1, 2);
/* The same, and it must exit 0. Returns its standard output. */
const char *process_output(const char *command_format, ...) PRINTF_LIKE(1, 2);

void process_send(struct process *process, const char *text);
void process_close_input(struct process *process);
void process_signal(struct process *process, int signal_number);

/* The next line of `output`, which is &process->out or &process->err, without its newline. */
char *process_read_line(struct process *process, struct output *output);
/* Reads lines until one contains `part`, and returns it. */
char *process_await(struct process *process, struct output *output, const char *part);
/* Waits until `fd` is readable. */
void process_await_fd(int fd);
/* For the few states that no descriptor announces: asks every few milliseconds. */
void process_await_condition(bool (*holds)(void *context), void *context, const char *what);

/* Returns its status. It stays a zombie, so that its id is safe to use, until it is released. */
int process_wait(struct process *process);
/* Closes its input and waits; it must exit 0. */
void process_finish(struct process *process);
/* Kills what is left of its group, reaps it and closes the pipes. Output and status remain. */
void process_release(struct process *process);

/* Waits for it, and shows its output if the status differs. */
#define assert_status(process, expected) check_status(process, expected, __FILE__, __LINE__)
void check_status(struct process *process, int expected, const char *file, int line);

#endif
