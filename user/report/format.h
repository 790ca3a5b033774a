/* SPDX-License-Identifier: MIT */
/* The output formats. Adding one takes a file, and a row in format.c. */
#ifndef BPFSTAT_REPORT_FORMAT_H
#define BPFSTAT_REPORT_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "model/comparison/comparison.h"
#include "model/rows/report.h"

#define FIRST_LINE_SIZE 512

/* How perf's formats are to look. Zero is plain. */
struct perf_style {
	const char *subject_kind; /* in the text's title: "process id "; or NULL */
	const char *subject;      /* and between its quotes, untrusted; NULL for the run's target */
	bool follows_locale;      /* that of the environment */
	bool groups_digits;
	bool lists_runs;
	bool is_null_run;    /* no blank line is due before the elapsed time */
	bool hides_duration; /* duration_time is counted only because a run needs an event */
	bool hides_summary_field;
	bool comments_json; /* begins a file of JSON as any other */
	bool repeats;
};

/* What a format knows before the first report. What it points to must outlive the writer. */
struct format_context {
	FILE *out;        /* fully buffered, please: for standard error, a stream on a duplicate */
	bool is_stderr;   /* `out` is where diagnostics go too */
	bool is_file;     /* `out` is the file of -o, which perf gives a header */
	bool is_appended; /* `out` adds to a file that is not empty */
	char first_line[FIRST_LINE_SIZE]; /* of that file, as far as it fits and can be read */
	bool is_tty;                      /* `out` is a terminal */
	unsigned int width;               /* the terminal's columns; 0 if there is none */
	unsigned int height;              /* and its lines */
	bool clears_screen;               /* before each interval */

	struct run_info run;
	uint64_t interval_ns;         /* of -I, or 0 */
	struct dimension_list labels; /* as view_labels() of each report */
	enum row_kind row_kind;       /* as view_row_kind() of each report */
	bool shows_states;
	bool shows_blame;
	const char *baseline; /* the path of what reports are compared with, untrusted; or NULL */
	const char *region;   /* the name of a program's region, untrusted; or NULL */
	const char *repeat_option; /* for a comparison's notes to name, where it applies; or NULL */

	const char *separator;    /* of -x */
	const char *cgroup_label; /* -G as typed, for perf's cgroup column; or NULL */
	struct perf_style perf;
};

/* How the run ended. */
struct run_outcome {
	bool has_exit_status; /* there was a COMMAND, and it has ended */
	int exit_status;      /* 128 + the signal if it was killed */

	/* The writer fills in the rest, from the last report. */
	uint64_t elapsed_ns;
	uint64_t ended_ns; /* CLOCK_REALTIME */
	uint64_t runs;
	size_t cpu_count;
	struct losses losses;
	struct overhead overhead;
	uint32_t slots_total;
};

/* What a format tells the user itself. The writer warns of the rest, on standard error. */
enum format_tells {
	TELLS_LOSSES = 1 << 0,
	TELLS_FULL_TABLE = 1 << 1, /* and names --max-threads */
	TELLS_NULLS = 1 << 2,      /* suspect readings, and ratios that were left out */
	TELLS_NOTES = 1 << 3,      /* event_note and uncounted_descendants */
};

/* The writer flushes `out` and checks it for errors. Any function but `report` may be NULL. */
struct format {
	const char *name;
	bool is_perf;    /* perf's text, -x or -j */
	bool for_people; /* the others run in the C locale */
	bool has_blame;
	bool is_page; /* one document, made of intervals and their summary, which it always gets */
	unsigned int tells;   /* a set of format_tells */
	size_t default_limit; /* rows without --limit; 0 for all */
	/* Before counting: refuses a file that it could not add to. */
	int (*check)(const struct format_context *context, struct error *error);
	/* Returns the `state` of the calls that follow. */
	void *(*begin)(const struct format_context *context);
	void (*report)(void *state, const struct format_context *context,
		       const struct report *report);
	/* In place of `report`, if there is a baseline. */
	void (*compare)(void *state, const struct format_context *context,
			const struct comparison *comparison);
	/* Before the report that it lies in or ahead of. Without this, it is a warning. */
	void (*lapse)(void *state, const struct format_context *context, const struct lapse *lapse);
	void (*end)(void *state, const struct format_context *context,
		    const struct run_outcome *outcome);
	void (*free)(void *state);
};

extern const struct format format_table;
extern const struct format format_jsonl;
extern const struct format format_csv;
extern const struct format format_html;
extern const struct format format_perf_text;
extern const struct format format_perf_csv;
extern const struct format format_perf_json;
extern const struct format format_quiet;

/* For --format; NULL if there is no such format. */
const struct format *format_find(const char *name);
/* "table, jsonl, csv, html, perf", for the caller to free. */
char *format_names(void);

#endif
