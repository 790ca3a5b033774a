/* SPDX-License-Identifier: MIT */
/*
 * Threads that run in the same turn are counted or missed together. If they also do alike then,
 * their errors do not cancel. Each CPU's own pieces show by how much: an event's factor is the
 * variance that those give, over that of the same threads taken one by one.
 */
#ifndef BPFSTAT_MODEL_ROWS_CLUSTERING_H
#define BPFSTAT_MODEL_ROWS_CLUSTERING_H

#include "model/rows/row.h"

/* A zeroed struct is empty, and stays so unless events take turns. */
struct clustering {
	struct row *cpus;
	struct samples *threads;
	double *factors; /* once judged: at least 1; NAN where the CPUs have no margin */
};

void clustering_add_thread(struct clustering *clustering, const struct usage *usage);
/* What the threads did on one CPU, without the idle task. */
void clustering_add_cpu(struct clustering *clustering, const struct usage *usage);
void clustering_add(struct clustering *sum, const struct clustering *other);
void clustering_judge(struct clustering *clustering, const struct event_set *events);
void clustering_free(struct clustering *clustering);

#endif
