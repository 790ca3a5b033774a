/* SPDX-License-Identifier: MIT */
/*
 * The parts of a thread's time, in the tallies of an epoch that has ended. WAIT_NONE stands for
 * time on a CPU. As in the hooks, whatever changes in an account changes in a CPU's total too.
 */
#ifndef BPFSTAT_COLLECT_WAITS_PARTS_H
#define BPFSTAT_COLLECT_WAITS_PARTS_H

#include "collect/cpus.h"

struct bank {
	const struct cpus *cpus;
	uint64_t epoch;
};

/* Time that was taken off one epoch, for the next. */
struct overhang {
	uint64_t ns[WAIT_COUNT];
	uint64_t system_ns; /* of that on a CPU */
};

struct tally *bank_tally(const struct bank *bank, uint32_t account);
struct wait_sums *bank_waits(const struct bank *bank, uint32_t account);
/* The total of that CPU, or of another if it has never been online. */
uint32_t bank_total(const struct bank *bank, int cpu);

/* All of them. */
uint64_t parts_sum(const struct settings *settings, struct tally *tally);
void parts_add(const struct bank *bank, uint32_t slot, int cpu, enum wait part, uint64_t ns);
void parts_add_overhang(const struct bank *bank, uint32_t slot, int cpu,
			const struct overhang *overhang);
/* Takes `ns` off the largest parts, and adds that to `overhang`. */
void parts_trim(const struct bank *bank, uint32_t slot, int cpu, uint64_t ns,
		struct overhang *overhang);
/* So much of its sleep may be of another kind, or none. */
void parts_doubt(const struct bank *bank, uint32_t slot, int cpu, uint64_t ns);

/* Fills a zeroed reading. */
void parts_read(const struct settings *settings, struct tally *tally, enum wait wait,
		struct reading *reading);

#endif
