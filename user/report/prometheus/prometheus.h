/* SPDX-License-Identifier: MIT */
/* The exporter's page, in Prometheus's text format or in OpenMetrics. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_PROMETHEUS_H
#define BPFSTAT_REPORT_PROMETHEUS_PROMETHEUS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "report/prometheus/page.h"

const char *prometheus_content_type(enum dialect dialect);

/*
 * Sets the room and the sizes of rows in `options`, whose levels are chosen, so that no page has
 * more than `max_series` samples. Returns the least `max_series` for which that can be done.
 */
size_t prometheus_plan(struct series_options *options, const struct event_set *events,
		       size_t max_series);

/* The counters of series born after `born_by` are 0. Write errors are left in the stream. */
void prometheus_write(FILE *out, enum dialect dialect, const struct series *series,
		      const struct page_facts *facts, uint64_t born_by);

#endif
