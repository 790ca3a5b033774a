// SPDX-License-Identifier: MIT
#include "support/stepper.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

static void enter_traced(void *context)
{
	const struct limit *limit = context;

	/* LeakSanitizer traces the program itself. */
	setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
	if (limit)
		setrlimit(limit->resource, &limit->values);
	ptrace(PTRACE_TRACEME, 0, NULL, NULL);
}

/* The signal that stopped it, or 0 if it has exited. Leaves the status for process_wait(). */
static int await_stop(pid_t pid)
{
	siginfo_t info = { 0 };

	assert_ok(TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT)));
	return info.si_code == CLD_TRAPPED ? info.si_status : 0;
}

struct stepper stepper_start(struct residue *residue, const struct limit *limit,
			     const char *command_format, ...)
{
	struct stepper stepper = { .residue = residue };
	const char *command;

	TEST_FORMAT_ARGUMENTS(command, command_format);
	stepper.process = process_start_argv(process_split(command), enter_traced, (void *)limit);
	assert_int_equal(await_stop(stepper.process->pid), SIGTRAP);
	assert_ok(ptrace(PTRACE_SETOPTIONS, stepper.process->pid, NULL,
			 (void *)(PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL)));
	return stepper;
}

/* To the next entry to a system call, or exit from one. */
static bool run_to_edge(pid_t pid, struct __ptrace_syscall_info *info)
{
	intptr_t stop = 0;

	do {
		assert_ok(ptrace(PTRACE_SYSCALL, pid, NULL, (void *)stop));
		stop = await_stop(pid);
		if (!stop)
			return false;
	} while (stop != SYSTEM_CALL_STOP);
	assert_ok(ptrace(PTRACE_GET_SYSCALL_INFO, pid, (void *)sizeof(*info), info));
	return true;
}

bool stepper_step(struct stepper *stepper)
{
	struct __ptrace_syscall_info info = { 0 };

	while (info.op != PTRACE_SYSCALL_INFO_EXIT) {
		if (!run_to_edge(stepper->process->pid, &info))
			return false;
		if (info.op == PTRACE_SYSCALL_INFO_ENTRY)
			stepper->last_call = (long)info.entry.nr;
	}
	stepper->calls++;
	stepper->last_result = (long)info.exit.rval;
	if ((stepper->last_call == SYS_bpf || stepper->last_call == SYS_perf_event_open) &&
	    stepper->last_result > 0)
		residue_note(stepper->residue, stepper->process, (int)stepper->last_result);
	return true;
}

bool stepper_run_to(struct stepper *stepper, size_t calls)
{
	while (stepper->calls < calls)
		if (!stepper_step(stepper))
			return false;
	return true;
}

bool stepper_run_to_call(struct stepper *stepper, long call)
{
	while (stepper_step(stepper))
		if (stepper->last_call == call)
			return true;
	return false;
}

void stepper_release(const struct stepper *stepper)
{
	assert_ok(ptrace(PTRACE_DETACH, stepper->process->pid, NULL, NULL));
}

int stepper_finish(struct stepper *stepper)
{
	stepper_run_to(stepper, SIZE_MAX);
	return process_wait(stepper->process);
}

int stepper_kill(struct stepper *stepper)
{
	process_signal(stepper->process, SIGKILL);
	assert_int_equal(await_stop(stepper->process->pid), 0);
	return process_wait(stepper->process);
}
