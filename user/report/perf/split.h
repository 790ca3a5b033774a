/* SPDX-License-Identifier: MIT */
/* perf's aggregations: how each names a row, and how wide the text makes that name. */
#ifndef BPFSTAT_REPORT_PERF_SPLIT_H
#define BPFSTAT_REPORT_PERF_SPLIT_H

#include <stdbool.h>

#include "model/rows/row.h"

#define PERF_ID_SIZE 64

struct perf_split {
	void (*identify)(char *id, size_t size, const struct row *row);
	const char *prefix;  /* of an id, except in -j; or NULL */
	const char *heading; /* under -I */
	const char *field;   /* the heading in -x */
	enum row_kind kind;  /* its name is the key in -j */
	int stem_width;      /* of an id up to its last number */
	int number_width;    /* of that number */
	int counts_width;    /* of the heading "counts" */
	int metrics_indent;  /* of the headings, where there are only metrics */
	bool has_cpus;       /* the number of CPUs follows the id */
};

/* For rows that have no id, as a total or a cgroup, one without `identify`. */
const struct perf_split *perf_split_of(enum row_kind kind);

#endif
