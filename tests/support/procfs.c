// SPDX-License-Identifier: MIT
#include "support/procfs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/process.h"
#include "support/scratch.h"

enum {
	STAT_IDLE = 3,
	STAT_IOWAIT,
	STAT_IRQ,
	STAT_SOFTIRQ,
	STAT_STEAL
};

static const char *thread_file(pid_t tid, const char *name)
{
	return scratch_read(test_format("/proc/%d/task/%d/%s", tid, tid, name));
}

/* The number at `index`, from 0, among those that follow `label`. */
static uint64_t number_after(const char *text, const char *label, int index)
{
	char *at = strstr(text, label);
	uint64_t number = 0;

	if (!at)
		test_fail("no \"%s\" in %s", label, text);
	at += strlen(label);
	for (int i = 0; i <= index; i++)
		number = strtoull(at, &at, 10);
	return number;
}

static bool is_asleep(void *subject)
{
	const pid_t *tid = subject;

	/* The state changes before the switch; `syscall` says "running" until after it. */
	return strstr(thread_file(*tid, "status"), "\nState:\tS") &&
	       !strstr(thread_file(*tid, "syscall"), "running");
}

struct thread_account procfs_sleeping_thread(pid_t tid)
{
	const char *status, *schedstat;

	process_await_condition(is_asleep, &tid, "a thread to fall asleep");
	status = thread_file(tid, "status");
	schedstat = thread_file(tid, "schedstat");
	return (struct thread_account){
		.on_cpu_ns = number_after(schedstat, "", 0),
		.runqueue_wait_ns = number_after(schedstat, "", 1),
		.voluntary_switches = number_after(status, "\nvoluntary_ctxt_switches:", 0),
		.involuntary_switches = number_after(status, "\nnonvoluntary_ctxt_switches:", 0),
	};
}

static bool is_gone(void *path)
{
	return access(path, F_OK) != 0;
}

void procfs_await_gone(pid_t tid)
{
	process_await_condition(is_gone, test_format("/proc/%d", tid), "a thread to exit");
}

static bool is_zombie(void *tid)
{
	return strstr(thread_file(*(pid_t *)tid, "status"), "\nState:\tZ");
}

void procfs_await_zombie(pid_t tid)
{
	process_await_condition(is_zombie, &tid, "a thread to exit");
}

struct cpu_account procfs_cpu(int cpu)
{
	const char *stat = scratch_read("/proc/stat"), *label = test_format("\ncpu%d ", cpu);
	struct cpu_account account = { 0 };

	for (int field = STAT_IDLE; field <= STAT_IOWAIT; field++)
		account.idle_ns += number_after(stat, label, field) * PROCFS_TICK_NS;
	for (int field = STAT_IRQ; field <= STAT_STEAL; field++)
		account.interrupted_ns += number_after(stat, label, field) * PROCFS_TICK_NS;
	return account;
}

static bool has_prefix(void *context)
{
	const char *const *texts = context;

	return !strncmp(scratch_read(texts[0]), texts[1], strlen(texts[1]));
}

void procfs_await_syscall(pid_t tid, int number)
{
	const char *texts[] = { test_format("/proc/%d/syscall", tid), test_format("%d ", number) };

	process_await_condition(has_prefix, texts, "a system call");
}
