/* SPDX-License-Identifier: MIT */
/* What one thread has earned so far in a period, before it goes into a row. */
#ifndef BPFSTAT_MODEL_ROWS_THREAD_TALLY_H
#define BPFSTAT_MODEL_ROWS_THREAD_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/snapshot.h"

/* What it earned in one cgroup, or in all of them if the view does not tell them apart. */
struct share {
	struct share *next;
	char *cgroup; /* NULL unless cgroups are tracked */
	struct usage usage;
	struct reading readings[];
};

struct thread_tally {
	struct thread_identity identity;
	bool exited;
	bool ends_process;
	uint64_t current_in;  /* the last snapshot that showed its newest account; 0 if none did */
	struct share *shares; /* at least one, once a sample was added */
	struct thread_tally *next_exited;
};

/* `snapshot_number` starts at 1. `by_cgroup` keeps a share for each cgroup. */
void thread_tally_add(struct thread_tally *thread, const struct thread_sample *sample,
		      uint64_t snapshot_number, bool by_cgroup, size_t event_count);
/* Keeps who and where the thread is. */
void thread_tally_zero(struct thread_tally *thread, size_t event_count);
void thread_tally_free(struct thread_tally *thread);

#endif
