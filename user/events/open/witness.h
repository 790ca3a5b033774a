/* SPDX-License-Identifier: MIT */
/*
 * Tells whether a CPU has been offline, which ends its events for good and without any error.
 *
 * Their clock stops, but so does an unstable sched_clock between two ticks. What is certain is
 * that the kernel also takes the CPU's groups apart. A witness is a group of two events that are
 * never enabled, so it costs nothing, and asking it interrupts no CPU.
 */
#ifndef BPFSTAT_EVENTS_OPEN_WITNESS_H
#define BPFSTAT_EVENTS_OPEN_WITNESS_H

#include <stdbool.h>

#define WITNESS_DESCRIPTORS 2
#define NO_WITNESS ((struct witness){ -1, -1 })

struct witness {
	int leader;
	int member;
};

/* Returns 0, or an errno and NO_WITNESS. ENODEV means that the CPU is offline. */
int witness_open(struct witness *witness, int cpu);
void witness_close(struct witness *witness);

/* NO_WITNESS has seen nothing. */
bool witness_saw_offline(const struct witness *witness);

#endif
