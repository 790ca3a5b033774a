/* SPDX-License-Identifier: MIT */
/* Keeps the few threads that gaps hit worst. */
#ifndef BPFSTAT_MODEL_ROWS_WORST_HIT_H
#define BPFSTAT_MODEL_ROWS_WORST_HIT_H

#include "model/rows/report.h"
#include "model/snapshot.h"

/* Lists the thread in `report->worst_hit` if it belongs there. A thread is listed once. */
void worst_hit_consider_thread(struct report *report, const struct thread_identity *identity,
			       const struct usage *usage);
void worst_hit_consider(struct report *report, const struct gap_victim *victim);

#endif
