/* SPDX-License-Identifier: MIT */
/*
 * What one bpfstat has put into the kernel: BPF programs, maps, links and perf events. They are
 * followed one by one, since other programs may load and unload their own meanwhile.
 */
#ifndef BPFSTAT_SUPPORT_RESIDUE_H
#define BPFSTAT_SUPPORT_RESIDUE_H

#include "support/process.h"

struct residue;

struct residue *residue_new(void);
/* Notes what is behind one descriptor of the process, without keeping it alive. */
void residue_note(struct residue *residue, const struct process *process, int fd);
/* All that a bpfstat holds now. It must be armed, and count an event that has a counter. */
struct residue *residue_of(const struct process *process);

/* Waits until the kernel has freed all that was noted, which must be something of each kind. */
void assert_gone(struct residue *residue);

#endif
