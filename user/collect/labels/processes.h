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
	bool is_fork;             /* so the program may be its parent's */
	bool is_being_read;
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
};

/* From the ring of processes. */
void processes_take_record(struct processes *processes, const struct process_record *record,
			   size_t size);
/* Asks for the title at once, so that it is known even if the process exits before a snapshot. */
void processes_take_listed(struct processes *processes, const struct task_record *task,
			   uint64_t now_ns);

/* Made if need be. Valid until the next sweep. */
struct process *processes_find(struct processes *processes, const struct process_key *key);
/* Follows what the sample says, and asks for the title if that was last done before `due_ns`. */
void processes_take_sample(struct processes *processes, const struct thread_sample *sample,
			   uint64_t due_ns, uint64_t now_ns);

/* Before each snapshot. Now and then it forgets the processes that have no account. */
void processes_sweep(struct processes *processes, const struct maps *maps);
void processes_free(struct processes *processes);

#endif
