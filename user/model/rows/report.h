/* SPDX-License-Identifier: MIT */
/* What happened in one period, ready to print: the model's product and the formats' input. */
#ifndef BPFSTAT_MODEL_ROWS_REPORT_H
#define BPFSTAT_MODEL_ROWS_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/metrics/evaluation.h"
#include "model/readings/measurement.h"
#include "model/rows/clustering.h"
#include "model/rows/packed_rows.h"
#include "model/rows/row.h"
#include "model/rows/view.h"
#include "model/snapshot.h"

#define WORST_HIT_LIMIT 3

/* A thread, and the event that covered the least of its time. */
struct gap_victim {
	struct thread_identity identity;
	size_t event;
	struct reading reading;
};

/* Counts that belong in some row, but nobody knows which. */
enum doubt_kind {
	DOUBT_UNATTRIBUTED, /* of threads without an account */
	DOUBT_UNNAMED,      /* of those for which a dimension of the view is unknown */
	DOUBT_UNDECIDED,    /* or a label of its conditions. They are in `other` */
	DOUBT_COUNT,
};

struct report {
	struct event_set events;
	struct view view;
	struct ratio *ratios;
	size_t ratio_count;

	uint64_t time_ns;     /* of the period's end, since counting began */
	uint64_t realtime_ns; /* the same, by CLOCK_REALTIME */
	uint64_t uptime_ns;   /* these two are as in a snapshot */
	uint64_t booted_ns;
	uint64_t period_ns;
	uint64_t counted_ns; /* the part of the period that was not paused */
	uint64_t runs;       /* with -r, how many: every figure is their sum. Otherwise 0 */
	bool is_summary;     /* for the caller to set: the whole run, after its intervals */
	bool is_cumulative;  /* a sum of periods, so `threads` has a thread once for each */

	uint64_t *run_periods_ns; /* one for each of `runs` */
	size_t run_capacity;
	struct command_times command_times; /* for the caller to set */

	/* Read them with report_row_at(): if the view packs rows, they may all be in `packed`. */
	struct row **rows;
	struct packed_rows *packed;
	size_t row_count;
	size_t rows_over_limit;
	struct row *other;        /* what the limit or a condition hides; NULL if nothing */
	struct row *idle;         /* NULL unless the target has one */
	struct row *unattributed; /* NULL if empty */
	struct row *total;
	struct row
		*matched; /* the sum of what is not hidden so, a ROW_TOTAL, if the view selects */

	struct usage doubts[DOUBT_COUNT]; /* as margins; see usage_doubt() */
	struct clustering clustering;

	/* Among all threads, shown or not: the lowest coverage first, then the longest gap. */
	struct gap_victim worst_hit[WORST_HIT_LIMIT];
	size_t worst_hit_count;

	/* As in the period's last snapshot; losses and overhead are since counting began. */
	size_t cpu_count;
	struct losses losses;
	struct overhead overhead;
	uint32_t slots_used;
	uint32_t slots_total;
};

/* An empty report. */
struct report *report_new(const struct event_set *events, const struct view *view);
void report_free(struct report *report);

/* Also for a sum of its rows. `row` may be NULL. */
void report_judge_row(const struct report *report, struct row *row);
/* Once the rows are complete: judges them, and puts them in the view's order. */
void report_judge(struct report *report);
/* Then adds the rows past the view's limit to `other`. */
void report_apply_limit(struct report *report);

struct ratio_period report_period(const struct report *report);
struct ratio_result report_ratio(const struct report *report, const struct row *row,
				 const struct ratio *ratio);
/* Whether metrics were asked for, so that a format which has no ratios otherwise must show them. */
bool report_wants_ratios(const struct report *report);

/* Of a report that has runs. */
struct spread_summary report_mean_period(const struct report *report);

/* For a row of a process: when it was forked, by CLOCK_REALTIME. */
uint64_t report_started_ns(const struct report *report, const struct row *row);
/* And for how long it had lived when it exited or went on to another program, or the period ended.
 */
uint64_t report_lifetime_ns(const struct report *report, const struct row *row);

/* 0 for a wait that is not counted. The second is the wait for a CPU that no quota explains. */
uint64_t report_wait_ns(const struct report *report, const struct row *row, enum wait wait);
uint64_t report_contended_ns(const struct report *report, const struct row *row);
/* The time that the row's threads were on a CPU; and that with all waits that are counted. */
uint64_t report_running_ns(const struct report *report, const struct row *row);
uint64_t report_lived_ns(const struct report *report, const struct row *row);
/* Whom the row waited for, as blame_list(). They add up to its wait for a CPU, less throttling. */
size_t report_holders(const struct report *report, const struct row *row,
		      struct holder list[HOLDER_LIMIT + 1]);

/* To people: not one of many tracepoints that did not fire. */
bool report_shows_event(const struct report *report, size_t event);

/* If rows are packed, this is valid only until the next is asked for. */
const struct row *report_row_at(const struct report *report, size_t index);

/*
 * The rows, then other, idle, unattributed and total, as far as they exist; then NULL.
 * `cursor` starts at 0.
 */
const struct row *report_next_row(const struct report *report, size_t *cursor);

/* The rows' indexes, for the caller to free: the largest value first, nulls last. `event` is as a
 * view's `sort_event`. */
uint32_t *report_order(const struct report *report, size_t event);
/* Puts the rows in that order. */
void report_sort(struct report *report, size_t event);

/*
 * For --min-coverage: the total's lowest coverage, from 0 to 1, and the event that has it.
 * An event without a value, or whose coverage is unknown, has 0.
 */
double report_lowest_coverage(const struct report *report, size_t *event);
/*
 * For --max-margin: the total's largest margin as a part of its value, and the event that has it.
 * It is infinite for an event without a value, or whose margin is unknown.
 */
double report_largest_margin(const struct report *report, size_t *event);

#endif
