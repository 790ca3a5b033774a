/* SPDX-License-Identifier: MIT */
/* One line of a report: whose it is, and what each event did. */
#ifndef BPFSTAT_MODEL_ROWS_ROW_H
#define BPFSTAT_MODEL_ROWS_ROW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/readings/blame.h"
#include "model/readings/gaps.h"
#include "model/readings/measurement.h"
#include "model/readings/spread.h"
#include "model/rows/dimension.h"

enum row_kind {
	ROW_THREAD,
	ROW_PROCESS,
	ROW_COMM,
	ROW_CGROUP,
	ROW_CPU,
	ROW_CORE,
	ROW_SOCKET,
	ROW_DIE,
	ROW_NODE,
	ROW_CLUSTER,
	ROW_CACHE,
	ROW_GROUP,
	ROW_OTHER,
	ROW_IDLE,
	ROW_UNATTRIBUTED,
	ROW_TOTAL,
};

struct row {
	enum row_kind kind;
	/* These four are its labels, as far as its view's dimensions take them. */
	struct thread_identity identity;
	char *cgroup;          /* of a thread or a process, the last one */
	struct label_set *set; /* held. Read it through view_labels() */
	struct cpu_place place;

	char *label;          /* cgroup with those below it: its name as typed; else NULL */
	bool exited;          /* thread, process: it ended, or went on to another program */
	uint64_t ended_ns;    /* process: the uptime at which the last of its threads so far did */
	unsigned int cpus;    /* a CPU or a group of them: how many */
	uint64_t threads;     /* how many ran; see row_counts_threads() */
	uint64_t members;     /* the same, with those that only waited */
	int64_t alive_change; /* in the number of its threads that live, running or not */
	uint64_t on_cpu_ns;
	uint64_t on_cpu_margin_ns; /* of its members */
	uint64_t judged_margin_ns; /* with what it may lack besides */
	uint64_t busiest_ns; /* the most that one of its threads was on a CPU, in any cgroup */
	uint64_t slices;
	struct measurement *idle_part; /* of a row that includes the idle task; else NULL */
	unsigned int
		*cpus_without; /* for each event, `cpus` of a core type that lacks it; or NULL */
	struct gaps *gaps;     /* NULL unless events took turns */
	struct blame *blame;
	struct spread *spreads; /* one for each event if the report has runs; may be NULL even so */
	struct measurement measurements[]; /* one for each event */
};

/* "thread", "cgroup", "total": the row's type in every format. */
const char *row_kind_name(enum row_kind kind);

/* Whether `threads` means anything in this row. */
bool row_counts_threads(const struct row *row);
/* Whether it has those of view_labels(). */
bool row_has_labels(const struct row *row);
/* False for duration_time in any row but the total: leave the event out there. */
bool row_has_event(const struct row *row, const struct event_info *event);

struct row *row_new(enum row_kind kind, size_t event_count);
void row_free(struct row *row);

struct labels row_labels(const struct row *row);
void row_set_labels(struct row *row, const struct labels *labels);
/* Adds one member, which is scaled on its own. */
void row_add_usage(struct row *row, const struct usage *usage, size_t event_count);
/* Notes that `idle`, which the row already includes, was the idle task's. */
void row_note_idle(struct row *row, const struct usage *idle, size_t event_count);
/* Its `cpus_without`, made if need be. */
unsigned int *row_cpus_without(struct row *row, size_t event_count);
void row_add_row(struct row *row, const struct row *other, size_t event_count);
/* Sets every status, value and margin. `clustering` is as for gaps_judge(). */
void row_judge(struct row *row, const struct event_set *events, const double *clustering);
/* Then puts the bare counts in place of estimates. The truth is within no margin of those. */
void row_unscale(struct row *row, size_t event_count);

/* Then adds the margins of `doubt`, if it has any. They are not passed on to a sum of rows. */
void row_doubt(struct row *row, const struct usage *doubt, size_t event_count);

/* An order for rows that are otherwise equal, as for qsort(). */
int row_compare_labels(const struct row *left, const struct row *right);

#endif
