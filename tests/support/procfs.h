/* SPDX-License-Identifier: MIT */
/* The kernel's own accounts in /proc: a truth that owes nothing to bpfstat or to perf events. */
#ifndef BPFSTAT_SUPPORT_PROCFS_H
#define BPFSTAT_SUPPORT_PROCFS_H

#include <sys/types.h>

#include "support/test.h"

struct thread_account {
	uint64_t on_cpu_ns;
	uint64_t runqueue_wait_ns;
	uint64_t voluntary_switches;
	uint64_t involuntary_switches;
};

/* Waits until the thread is asleep and off its CPU, so that the figures stand still. */
struct thread_account procfs_sleeping_thread(pid_t tid);
/* The same, and it is in the system call with that number. */
void procfs_await_syscall(pid_t tid, int number);
/* Waits until the kernel has let go of an exiting thread. */
void procfs_await_gone(pid_t tid);
void procfs_await_zombie(pid_t tid);

/* These move in steps of PROCFS_TICK_NS. */
struct cpu_account {
	uint64_t idle_ns;
	uint64_t interrupted_ns; /* by interrupts and by the hypervisor */
};

#define PROCFS_TICK_NS UINT64_C(10000000)

struct cpu_account procfs_cpu(int cpu);

#endif
