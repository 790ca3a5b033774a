/* SPDX-License-Identifier: MIT */
/* Which rows a report has, and in what order. A zeroed view is every thread, by the first event. */
#ifndef BPFSTAT_MODEL_ROWS_VIEW_H
#define BPFSTAT_MODEL_ROWS_VIEW_H

#include <stdbool.h>
#include <stddef.h>

#include "model/rows/row.h"

enum view_kind {
	VIEW_THREAD,
	VIEW_PROCESS,
	VIEW_COMM,
	VIEW_CGROUP, /* each without its children */
	VIEW_CPU,    /* each without its idle and unattributed parts, which have their own rows */

	/* perf's splits. Their rows come in a fixed order, unless `is_sorted`. */
	VIEW_WHOLE_CPU, /* -A: all that the CPU did, so there is no idle or unattributed row */
	VIEW_CORE,      /* --per-core, likewise */
	VIEW_SOCKET,    /* --per-socket, likewise */
	VIEW_SUBTREES, /* --for-each-cgroup: each of `cgroups` with those below it; they may overlap
			*/
	VIEW_TOTAL,    /* no rows: -x and -j without a split */
};

/* What it points to must outlive the accumulator and its reports. */
struct view {
	enum view_kind kind;
	bool fold;             /* VIEW_COMM: each run of digits is one '*' */
	const char *comm_glob; /* NULL for all; no effect on the views of CPUs */
	size_t sort_event;     /* an index; the largest value comes first */
	bool is_sorted;        /* --sort was given */
	size_t limit;          /* 0 for all rows */
	bool no_scale;         /* a scaled value is its bare count */
	/* VIEW_THREAD: a live thread has a row even if it did not run, as in perf's --per-thread.
	 */
	bool with_sleepers;

	/* VIEW_CORE, VIEW_SOCKET: the topology. A CPU that is not listed is a core alone. */
	const struct cpu_place *places;
	size_t place_count;

	/* VIEW_SUBTREES: as in struct run_info. */
	const char *const *cgroups;
	const char *const *cgroup_labels;
	size_t cgroup_count;
};

bool view_is_of_cpus(const struct view *view);
bool view_is_of_cgroups(const struct view *view);
/* Whether the glob, if there is one, matches the name of the thread or of its process. */
bool view_keeps_thread(const struct view *view, const struct thread_identity *identity);

/* "pool-2-thread-1" becomes "pool-*-thread-*". `folded` is padded with zeros. */
void comm_fold(char folded[THREAD_NAME_SIZE], const char *comm);

#endif
