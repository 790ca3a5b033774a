/* SPDX-License-Identifier: MIT */
/* Checks on one event of one row, for readings that may be less than exact. */
#ifndef BPFSTAT_SUPPORT_READING_H
#define BPFSTAT_SUPPORT_READING_H

#include "support/report.h"

/* `reason` is NULL for none. Repeats the test if the reading is marked `missed-switch` instead. */
#define assert_reading(row, event, status, reason) \
	check_reading(row, event, status, reason, __FILE__, __LINE__)
/* The value is `truth`, give or take that percentage of it. */
#define assert_value_near(row, event, truth, percent) \
	assert_between(rows_sum(row, event, "value"), (double)(truth) * (100 - (percent)) / 100, \
		       (double)(truth) * (100 + (percent)) / 100)

void check_reading(const json_t *row, const char *event, const char *status, const char *reason,
		   const char *file, int line);
/* Whether the value, give or take its margin and `slack`, is the truth. A null margin is not. */
bool row_margin_holds(const json_t *row, const char *event, uint64_t truth, uint64_t slack);
#define assert_margin_holds(row, event, truth) check_margin(row, event, truth, __FILE__, __LINE__)
void check_margin(const json_t *row, const char *event, uint64_t truth, const char *file, int line);

bool row_value_is_null(const json_t *row, const char *event);
/* Running over enabled. */
double row_coverage(const json_t *row, const char *event);
/* Of the value. */
double row_margin_percent(const json_t *row, const char *event);

/* NULL if the row has no number for it. */
const json_t *row_metric(const json_t *row, const char *name);
/* A metric that was asked for is exact, and has that value. */
#define assert_metric(row, name, value) check_metric(row, name, value, __FILE__, __LINE__)
void check_metric(const json_t *row, const char *name, double value, const char *file, int line);

#endif
