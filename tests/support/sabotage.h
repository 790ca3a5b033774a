/* SPDX-License-Identifier: MIT */
/*
 * Making a running bpfstat lose things. No kernel drops a switch on demand, so the test stays on
 * one CPU and writes to that CPU's state in bpfstat's maps.
 */
#ifndef BPFSTAT_SUPPORT_SABOTAGE_H
#define BPFSTAT_SUPPORT_SABOTAGE_H

#include "bpf/abi.h"
#include "support/process.h"

/* An entry of one of its arrays. A forked child shares the mapping. */
void *sabotage_entry(const struct process *bpfstat, const char *array, uint32_t index);
/* Keeps the test on the CPU until it ends, so that no hook runs there while it writes. */
void sabotage_stay_on(int cpu);

/* As if a hook had been preempted there: switches go unseen until it goes on. */
void sabotage_stall_hook(struct cpu_state *state);
void sabotage_resume_hook(void *state);

/* The hooks take the cgroup for announced, as if the ring had been full. */
void sabotage_lose_name(const struct process *bpfstat, const char *folder);

#endif
