/* SPDX-License-Identifier: MIT */
/* What the table and top show where a row meets a column. */
#ifndef BPFSTAT_REPORT_TABLE_CELL_H
#define BPFSTAT_REPORT_TABLE_CELL_H

#include <stdbool.h>
#include <stddef.h>

#include "model/rows/report.h"
#include "report/table/figure.h"

#define MARK_EXITED "x"

enum field_kind {
	FIELD_PID,
	FIELD_TID,
	FIELD_NAME, /* also of the rows that are sums */
	FIELD_LABEL,
	FIELD_EXITED,
	FIELD_PROCESS, /* the name of a thread's process */
	FIELD_THREADS,
	FIELD_START, /* of a process, since counting began */
	FIELD_LIFETIME,
	FIELD_EVENT,
	FIELD_SPREAD, /* of an event, over the runs of -r */
	FIELD_RATIO,
	FIELD_COVERAGE, /* the lowest among the row's events */
	FIELD_BAR,
	FIELD_RUNNING, /* as a share of the row's time */
	FIELD_HOLDER,
};

struct field {
	enum field_kind kind;
	size_t index;  /* of the event or the ratio; for a name or a label, its dimension */
	bool is_share; /* a wait, as a share of the row's time */
};

/* Untrusted text, for the caller to free. `compact` trades digits and words for room. */
char *cell_text(const struct field *field, const struct report *report, const struct row *row,
		bool compact);

/* With each key of a group, for where a row has no columns. Untrusted, for the caller to free. */
char *cell_row_name(const struct report *report, const struct row *row);

/* Whether its cells are command lines. */
bool field_is_command(const struct field *field);

/* Its name, or words for the lack of one. Untrusted. */
const char *cell_name(const struct thread_identity *identity);

/* Whether any of its figures is marked as approximate. */
bool cell_row_shows_doubt(const struct report *report, const struct row *row);

/* Whether a ratio is shown as an estimate without a margin. */
bool cell_ratio_lacks_margin(const struct report *report, const struct row *row,
			     const struct ratio *ratio);

/* Whether this cell is a reason to show its column. */
bool cell_is_telling(const struct field *field, const struct report *report, const struct row *row);

/* "75%" if the row has a measured coverage of the event, else "". For the caller to free. */
char *cell_coverage(const struct row *row, size_t event);

#endif
