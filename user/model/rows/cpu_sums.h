/* SPDX-License-Identifier: MIT */
/* What each CPU's ledger has added up to in a period. A zeroed struct has no CPU. */
#ifndef BPFSTAT_MODEL_ROWS_CPU_SUMS_H
#define BPFSTAT_MODEL_ROWS_CPU_SUMS_H

#include "model/snapshot.h"

struct cpu_sums {
	struct cpu_sample **by_number; /* NULL for one that was not seen */
	size_t capacity;
};

void cpu_sums_add(struct cpu_sums *sums, const struct cpu_sample *sample, size_t event_count);
/* Frees all, and leaves it zeroed. */
void cpu_sums_clear(struct cpu_sums *sums);

#endif
