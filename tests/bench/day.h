/* SPDX-License-Identifier: MIT */
/* A synthetic day of a busy host, stored by the real recorder. */
#ifndef BPFSTAT_BENCH_DAY_H
#define BPFSTAT_BENCH_DAY_H

#include "base/clock.h"

#define DAY_THREADS 1000
#define DAY_APPS 50
#define DAY_INTERVAL_NS (5 * NS_PER_SECOND)
#define DAY_INTERVALS 17280
#define DAY_START_S 1772323200 /* 2026-03-01T00:00:00Z */

/* To a file or a folder. Returns the context switches that it has in all. */
uint64_t day_record(const char *path, uint64_t intervals);

#endif
