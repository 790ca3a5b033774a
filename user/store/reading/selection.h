/* SPDX-License-Identifier: MIT */
/* Narrows recorded snapshots to some processes, threads or cgroups, as if only they were counted.
 */
#ifndef BPFSTAT_STORE_READING_SELECTION_H
#define BPFSTAT_STORE_READING_SELECTION_H

#include "collect/targets/target.h"
#include "model/source.h"

struct selection;

/* For a target of tasks or cgroups, whose ids ascend. Both must outlive it. */
struct selection *selection_new(const struct target *target, const struct event_set *events);
/* Takes NULL too. */
void selection_free(struct selection *selection);

/* The snapshot then points into the selection, until the next call. */
void selection_apply(struct selection *selection, struct snapshot *snapshot);
/* The next snapshot tells anew of every thread. */
void selection_forget(struct selection *selection);
bool selection_has_found_any(const struct selection *selection);

#endif
