/* SPDX-License-Identifier: MIT */
/* bpfstat's JSON Lines, read back. Rows and readings are jansson objects; sets are arrays. */
#ifndef BPFSTAT_SUPPORT_REPORT_H
#define BPFSTAT_SUPPORT_REPORT_H

#include <jansson.h>
#include <sys/types.h>

#include "support/test.h"

struct report {
	json_t *lines; /* all but `run` */
	json_t *run;
	size_t intervals; /* how many totals there are, the summary's aside */
};

/* Members left out match anything, but `summary`: rows are of the summary or of the intervals. */
struct row_filter {
	const char *type;
	const char *comm; /* a glob */
	const char *cgroup;
	const char *label; /* "KEY=GLOB" */
	pid_t pid;
	pid_t tid;
	pid_t ppid;
	pid_t except_tid;
	size_t interval; /* from 1 */
	bool summary;
};

/*
 * Fails unless every line is an object, `run` is last, each reading agrees with its status, and
 * in every interval the rows' count, enabled_ns and running_ns add up to the total's.
 */
struct report *report_parse(const char *text);

/* As in report_rows(report, .pid = pid, .comm = "worker*"). */
#define report_rows(report, ...) report_select(report, &(struct row_filter){ __VA_ARGS__ })
/* There must be exactly one. If there is none but a misnamed one, the test is repeated. */
#define report_row(report, ...) report_select_one(report, &(struct row_filter){ __VA_ARGS__ })
#define report_total(report) report_row(report, .type = "total")

json_t *report_select(const struct report *report, const struct row_filter *filter);
json_t *report_select_one(const struct report *report, const struct row_filter *filter);
/* Of the whole host, so it excuses nothing. */
uint64_t report_missed_switches(const struct report *report);

/*
 * A thread that a missed switch touches has a row all the same, which is marked `missed-switch`.
 * If its renaming was lost, the row is misnamed. A row may be so if it is marked, has the ids that
 * were asked for, and either was asked for by tid or still has the name that it inherited.
 */
/* How many rows that the filter selects are marked, or may be misnamed. */
size_t report_count_marked(const struct report *report, const struct row_filter *filter);
/* How many rows may be misnamed members of the array `rows`. */
size_t report_misnamed_peers(const struct report *report, const json_t *rows);

/* These fail if the member is missing or of another type. */
uint64_t member_integer(const json_t *object, const char *key);
const char *member_string(const json_t *object, const char *key);
bool member_boolean(const json_t *object, const char *key);
/* NULL if it is null. */
const char *row_label(const json_t *row, const char *key);
json_t *row_reading(const json_t *row, const char *event);
const char *row_status(const json_t *row, const char *event);

/* From here on, `rows` is one row or an array of them. */
uint64_t rows_sum(const json_t *rows, const char *event, const char *field);
/* The sum of the raw counts. */
uint64_t rows_count(const json_t *rows, const char *event);
/* How many of the event's readings are marked. */
size_t rows_marked(const json_t *rows, const char *event);
/* Whether any reading is. */
bool rows_missed_switch(const json_t *rows);

/*
 * The rows are `exact` and add up to `expected`. Some kernels lose a few switches: if the sum is
 * wrong and one of its readings is marked, the test is repeated.
 */
#define assert_exact(rows, event, expected) check_exact(rows, event, expected, __FILE__, __LINE__)
/* The same for a sum that is only known to lie in a range. */
#define assert_count_between(rows, event, low, high) \
	check_count(rows, event, (uint64_t)(low), (uint64_t)(high), __FILE__, __LINE__)
/* There are that many rows. Repeats the test if misnamed ones make up for a shortfall. */
#define assert_row_count(report, rows, expected) \
	check_row_count(report, rows, expected, __FILE__, __LINE__)
/* Both are learnt at a switch: these repeat the test if they fail on a marked row. */
#define assert_named(row, name) check_named(row, name, __FILE__, __LINE__)
#define assert_exited(row) check_exited(row, __FILE__, __LINE__)
/* Each row on its own is exact, but for those marked: no more of them than the losses explain. */
#define assert_each_exact(report, rows, event, expected) \
	check_each_exact(report, rows, event, expected, __FILE__, __LINE__)
/*
 * For runs so long that few attempts would be free of missed switches; it never repeats. If a
 * reading is marked, the sum may lack `most_lost`, which follows from the rows that are marked.
 */
#define assert_exact_but_for_misses(rows, event, expected, most_lost) \
	check_exact_but_for_misses(rows, event, expected, most_lost, __FILE__, __LINE__)

void check_exact_but_for_misses(const json_t *rows, const char *event, uint64_t expected,
				uint64_t most_lost, const char *file, int line);
void check_exact(const json_t *rows, const char *event, uint64_t expected, const char *file,
		 int line);
void check_count(const json_t *rows, const char *event, uint64_t low, uint64_t high,
		 const char *file, int line);
void check_row_count(const struct report *report, const json_t *rows, size_t expected,
		     const char *file, int line);
void check_named(const json_t *row, const char *name, const char *file, int line);
void check_exited(const json_t *row, const char *file, int line);
void check_each_exact(const struct report *report, const json_t *rows, const char *event,
		      uint64_t expected, const char *file, int line);

/* Any JSON text, which must be valid; and a value as text, for messages. */
json_t *test_parse_json(const char *text);
const char *test_show_json(const json_t *value);
/* As jansson judges it: no overlong forms, no surrogates, nothing above U+10FFFF. */
bool test_is_utf8(const char *text);

#endif
