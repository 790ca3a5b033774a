/* SPDX-License-Identifier: MIT */
/* Puts each thread's and each CPU's sums for a period into the rows of a view. */
#ifndef BPFSTAT_MODEL_ROWS_GROUPING_H
#define BPFSTAT_MODEL_ROWS_GROUPING_H

#include <stdbool.h>
#include <stdint.h>

#include "model/rows/report.h"
#include "model/rows/row_index.h"
#include "model/rows/thread_tally.h"
#include "model/snapshot.h"

struct grouping {
	struct row_index index;
	uint64_t members;         /* threads added so far */
	struct indexed_row other; /* its `row` is NULL until needed */
	struct row *cpu_totals;   /* the total as the kernel kept it */
};

void grouping_open(struct grouping *grouping, const struct event_set *events,
		   const struct view *view);
/* Each thread and each CPU once. */
void grouping_add_thread(struct grouping *grouping, const struct thread_tally *thread);
void grouping_add_cpu(struct grouping *grouping, const struct cpu_sample *cpu, bool has_idle);
/* Hands the report to the caller, not yet judged. */
struct report *grouping_close(struct grouping *grouping);

#endif
