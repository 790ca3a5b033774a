/* SPDX-License-Identifier: MIT */
/* Which rows a report has, and in what order. A zeroed view is every thread, by the first event. */
#ifndef BPFSTAT_MODEL_ROWS_VIEW_H
#define BPFSTAT_MODEL_ROWS_VIEW_H

#include <stdbool.h>
#include <stddef.h>

#include "model/rows/condition.h"
#include "model/rows/row.h"

enum view_kind {
	VIEW_THREAD,
	VIEW_PROCESS,
	VIEW_COMM,
	VIEW_CGROUP, /* each without its children */
	VIEW_CPU,    /* each without its idle and unattributed parts, which have their own rows */

	/* perf's splits. Their rows come in a fixed order, unless `is_sorted`. */
	VIEW_WHOLE_CPU, /* all that the CPU did, so there is no idle or unattributed row */
	VIEW_CORE,      /* likewise, as are the other groups of CPUs */
	VIEW_SOCKET,
	VIEW_DIE,
	VIEW_NODE,
	VIEW_CLUSTER,
	VIEW_CACHE,
	VIEW_SUBTREES, /* each of `cgroups` with those below it; they may overlap */
	VIEW_TOTAL,    /* no rows: perf's formats without a split */
	VIEW_GROUP,    /* by `dimensions`, of threads */
};

/* Time on a CPU, waiting for one, and in sleeps that nobody chose. */
#define SORT_BY_DEMAND EVENT_LIMIT
/* Plus the index of one of the report's ratios. */
#define SORT_BY_RATIO (SORT_BY_DEMAND + 1)

/* What it points to must outlive the accumulator and its reports. */
struct view {
	enum view_kind kind;
	struct dimension_list dimensions; /* VIEW_GROUP */
	struct dimension_list shown;      /* labels that rows of threads and processes have too */
	enum fold fold;
	/* A thread must meet all of these. They have no effect on the views of CPUs. */
	const char *comm_glob; /* for its name or its process's; NULL for any */
	const struct condition *conditions;
	size_t condition_count;
	size_t sort_event;   /* an index, or a SORT_BY_ above; the largest value comes first */
	bool is_sorted;      /* the user chose that event */
	size_t limit;        /* 0 for all rows */
	bool no_scale;       /* a scaled value is its bare count */
	bool metric_only;    /* formats show the ratios, and not the events */
	bool is_of_region;   /* as measurements_judge_region() */
	bool with_sleepers;  /* VIEW_THREAD: a live thread has a row even if it did not run */
	bool with_waiters;   /* the same in any view of threads */
	bool with_lifetimes; /* VIEW_PROCESS: a table has them, and goes by them for CPU% */
	bool blames;
	struct dimension_list blamed; /* what names a holder, if not what names a row */
	bool hides_idle;   /* its format has nothing of the idle task, or of what is unattributed */
	bool counts_alive; /* rows have `alive_change` */
	bool has_raw_rows; /* they are only added up further, so neither judged nor sorted */
	bool packs_rows;   /* to save memory; reports may then have no `rows`. Not with runs */

	/* Groups of CPUs: the topology. A CPU that is not listed is a core alone. */
	const struct cpu_place *places;
	size_t place_count;
	int cache_level; /* VIEW_CACHE: from 1, or 0 for the last that each CPU has */

	/* VIEW_SUBTREES: as in struct run_info. A snapshot's matches get rows too. */
	const struct subtree *cgroups;
	size_t cgroup_count;
};

/* The first event, unless that is likely to be 0 in every row. */
size_t view_default_sort(const struct event_set *events);

/* Sets its topology and its cgroups. */
void view_take_run(struct view *view, const struct run_info *run);

enum row_kind view_row_kind(const struct view *view);
const struct dimension_list *view_dimensions(const struct view *view);
/* What its source must gather: a set of enum source_need. */
unsigned int view_needs(const struct view *view);
/* How finely its source must divide what the counters advance. */
enum grain view_grain(const struct view *view);
bool view_is_of_cpus(const struct view *view);
/* The labels that its rows are printed with: the keys of a group, or those that are shown. */
const struct dimension_list *view_labels(const struct view *view);
/* Whether what a thread earned in two cgroups can end up in two rows. */
bool view_splits_by_cgroup(const struct view *view);
/* The labels, a bit for each, whose change within one cgroup can take a thread to another row. */
unsigned int view_splitting_labels(const struct view *view);
/* Whether it has a glob or a condition that can hide a thread. */
bool view_selects(const struct view *view);
enum match view_judge(const struct view *view, const struct labels *labels);

#endif
