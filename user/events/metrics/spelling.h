/* SPDX-License-Identifier: MIT */
/* To perf, page-faults is a subtraction, and msr/tsc/ divides. People who type them mean events. */
#ifndef BPFSTAT_EVENTS_METRICS_SPELLING_H
#define BPFSTAT_EVENTS_METRICS_SPELLING_H

#include "events/metrics/scope.h"

/* The expression with known names spelt page\-faults and msr@tsc@. The caller frees it. */
char *spell_for_perf(const struct metric_scope *scope, const char *text);

#endif
