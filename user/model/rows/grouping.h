/* SPDX-License-Identifier: MIT */
/* Puts each thread's and each CPU's sums for a period into the rows of a view. */
#ifndef BPFSTAT_MODEL_ROWS_GROUPING_H
#define BPFSTAT_MODEL_ROWS_GROUPING_H

#include <stdbool.h>
#include <stdint.h>

#include "model/rows/registry.h"
#include "model/rows/report.h"
#include "model/rows/row_index.h"
#include "model/snapshot.h"

struct grouping {
	struct row_index index;
	bool is_by_cgroup;
	unsigned int splitting_labels;
	struct usage sum;         /* room to add up in */
	uint64_t members;         /* threads added so far */
	struct indexed_row other; /* its `row` is NULL until needed */
	struct row *cpu_totals;   /* the total as the kernel kept it */
};

void grouping_open(struct grouping *grouping, const struct event_set *events,
		   const struct view *view);
/* Before any of its threads. */
void grouping_note_snapshot(struct grouping *grouping, const struct snapshot *snapshot);
/* Each thread and each CPU once. */
void grouping_add_thread(struct grouping *grouping, const struct thread *thread,
			 const struct share *shares);
void grouping_add_cpu(struct grouping *grouping, const struct cpu_sample *cpu, bool has_idle);
/* The thread, which has been added, has gone before the period's end. Its row may be complete. */
void grouping_note_exit(struct grouping *grouping, const struct thread *thread);
/* The same for any thread at the period's end, where rows are too large to keep all unpacked. */
void grouping_note_last_share(struct grouping *grouping, const struct thread *thread);
/* The thread begins (1) or ceases (-1) to be alive under its present labels. */
void grouping_count_alive(struct grouping *grouping, const struct thread *thread, int change);

/* Hands the report to the caller, not yet judged. */
struct report *grouping_close(struct grouping *grouping);

#endif
