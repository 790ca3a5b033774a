/* SPDX-License-Identifier: MIT */
/*
 * Runs bpfstat one system call at a time, so that a fault can strike at a chosen moment. While it
 * is stopped between two of them, the waits of process.h are for other programs only.
 */
#ifndef BPFSTAT_SUPPORT_STEPPER_H
#define BPFSTAT_SUPPORT_STEPPER_H

#include <sys/resource.h>

#include "support/process.h"
#include "support/residue.h"

struct stepper {
	struct process *process;
	struct residue *residue; /* gets each BPF object and perf event as it is made */
	size_t calls;            /* how many have returned */
	long last_call;          /* its number, as in SYS_read */
	long last_result;
};

struct limit {
	int resource;
	struct rlimit values;
};

/* `limit` may be NULL. */
struct stepper stepper_start(struct residue *residue, const struct limit *limit,
			     const char *command_format, ...) PRINTF_LIKE(3, 4);

/* Runs until the next system call has returned. False if the program has exited instead. */
bool stepper_step(struct stepper *stepper);
/* The same until so many have. */
bool stepper_run_to(struct stepper *stepper, size_t calls);
/* The same until that call has returned once more. */
bool stepper_run_to_call(struct stepper *stepper, long call);

/* Lets it run on by itself. */
void stepper_release(const struct stepper *stepper);

/* These return the exit status. */
int stepper_finish(struct stepper *stepper);
int stepper_kill(struct stepper *stepper);

#endif
