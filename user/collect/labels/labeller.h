/* SPDX-License-Identifier: MIT */
/* Gives each sample of a snapshot the labels that are wanted, in a run that wants any. */
#ifndef BPFSTAT_COLLECT_LABELS_LABELLER_H
#define BPFSTAT_COLLECT_LABELS_LABELLER_H

#include "collect/labels/cgroup_labels.h"
#include "collect/labels/name_rules.h"
#include "collect/loading/programs.h"
#include "model/snapshot.h"

struct labeller;

/*
 * `wanted` has a bit for each label. Its ring is added to `epoll_fd`. The rules, the programs and
 * the maps must outlive it. NULL on failure.
 */
struct labeller *labeller_open(unsigned int wanted, const struct name_rule *rules,
			       const struct programs *programs, const struct maps *maps,
			       int epoll_fd, struct error *error);
void labeller_close(struct labeller *labeller);
/* See collector_abandon(). */
void labeller_abandon(struct labeller *labeller, bool is_inherited);

static inline bool labels_need_commands(unsigned int wanted)
{
	return wanted & LABELS_OF_PROCESS;
}

/* Where commands are needed: reads the titles of the targets that exist already. */
int labeller_meet_running(struct labeller *labeller, struct error *error);
/* Empties the ring of processes. */
void labeller_attend(struct labeller *labeller);

/* For each snapshot: before its drain, for each slot that is drained, and after it. */
void labeller_prepare(struct labeller *labeller);
/* `owners` is NULL if the cgroup's name was lost, and must last until the labelling. */
void labeller_note_slot(struct labeller *labeller, uint32_t slot,
			const struct cgroup_labels *owners);
/* It may wait a little, as errands_await() does. The counts are safe by then. */
void labeller_label(struct labeller *labeller, struct thread_sample *samples,
		    struct snapshot *snapshot);

#endif
