/* SPDX-License-Identifier: MIT */
/*
 * Which program each process runs. The hooks tell of execs and forks. /proc is asked about older
 * processes, about those whose record was lost, and for new titles.
 */
#ifndef BPFSTAT_COLLECT_LABELS_PROCESSES_H
#define BPFSTAT_COLLECT_LABELS_PROCESSES_H

#include "base/hashmap.h"
#include "collect/labels/errands.h"
#include "collect/labels/program.h"
#include "collect/maps.h"
#include "model/snapshot.h"

struct process {
	struct process_key key;
	struct program *program;
	struct label_set *labels; /* the labeller's: the last that it gave one of the threads */
	uint64_t read_ns;         /* when its title was last asked for; 0 if never */
	uint64_t ran_in;          /* the labeller's: the number of a snapshot */
	bool is_fork;             /* so the program may be its parent's */
	bool is_being_read;
	bool has_changed_title;
	bool has_execed; /* so /proc tells of another program */
	bool was_listed; /* it may sleep without an account, and is kept even so */
	bool was_missed; /* it has been counted among the unknown */
	bool in_use;
	bool is_stale;
};

/* Start from zero, with the first three. */
struct processes {
	struct naming naming;
	struct errands *errands;
	bool can_read_proc;
	struct hashmap by_key;
	size_t kept; /* by the last sweep */
	/* How long a title is trusted: one that has changed before, and one that never has. */
	uint64_t title_life_ns;
	uint64_t steady_title_life_ns;
};

/* From the ring of processes. */
void processes_take_record(struct processes *processes, const struct process_record *record,
			   size_t size);
/* Asks for the title at once, so that it is known even if the process exits before a snapshot. */
void processes_take_listed(struct processes *processes, const struct task_record *task,
			   uint64_t now_ns);

/* Made if need be. Valid until the next sweep. */
struct process *processes_find(struct processes *processes, const struct process_key *key);
/* The more processes have run since the last snapshot, the less often each title is read. */
void processes_pace_titles(struct processes *processes, size_t running);
/* Follows what a sample of the process says, and asks for the title if that is due. */
void processes_take_sample(struct processes *processes, struct process *process,
			   const struct thread_sample *sample, uint64_t now_ns);

/* Before each snapshot. Now and then it forgets the processes that have no account. */
void processes_sweep(struct processes *processes, const struct maps *maps);
void processes_free(struct processes *processes);

#endif
