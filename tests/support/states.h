/* SPDX-License-Identifier: MIT */
/* Checks on the waits in a report. `rows` is one row or an array of them. */
#ifndef BPFSTAT_SUPPORT_STATES_H
#define BPFSTAT_SUPPORT_STATES_H

#include "support/bpfstat.h"

/* Time on a CPU, and every wait. */
uint64_t states_sum(const json_t *rows);
/* Of the period with that number, from 1. */
uint64_t report_counted_ns(const struct report *report, size_t interval);

/* In every period, the thread's states add up to all that was counted. */
void assert_adds_up(const struct report *report, pid_t tid);
/* It has no sleep but this event, which may be NULL. Repeats the test if a marked row has. */
void assert_sleeps_only_in(const json_t *row, const char *event);

/* The part of the row's `waited_for` that this holder has. The list must add up, largest first. */
double blame_share(const json_t *row, const char *holder);

/* One busy thread under a quota, on its cgroup or above, against cpu.stat. */
void check_throttling(bool quota_is_above);

#endif
