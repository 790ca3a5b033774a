/* SPDX-License-Identifier: MIT */
/* The syntax of the exposition formats, and the two parts of the exporter's page. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_PAGE_H
#define BPFSTAT_REPORT_PROMETHEUS_PAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "report/prometheus/series.h"

#define METRIC_NAME_SIZE 80

enum dialect {
	DIALECT_PROMETHEUS,
	DIALECT_OPENMETRICS,
};

/* What the page says beyond the series. */
struct page_facts {
	size_t max_series;
	uint64_t snapshot_realtime_ns;
};

enum metric_type {
	METRIC_COUNTER,
	METRIC_GAUGE,
};

struct page {
	FILE *out;
	enum dialect dialect;
	uint64_t born_by; /* the counters of series born later are 0 */
	size_t samples;
	const char *level;           /* what the names of metrics have after bpfstat_, or NULL */
	char name[METRIC_NAME_SIZE]; /* of the samples that come next */
};

/* Starts the metric bpfstat_[LEVEL_]NAME. A counter's name is given without its _total. */
void page_metric(struct page *page, enum metric_type type, const char *name, const char *help);

/* A sample is its start, with labels that page_label() has written or "", and then one value. */
void page_sample(struct page *page, const char *labels, const char *more_labels);
void page_integer(struct page *page, series_total value);
void page_seconds(struct page *page, series_total ns);
void page_real(struct page *page, double value);

/* Writes name="value", with untrusted bytes escaped. */
void page_label(FILE *out, const char *name, const char *value);
/* The same as a string, for the caller to free. */
char *page_label_text(const char *name, const char *value);

/* threads.c: what the threads did. */
size_t page_row_size(const struct series_options *options, enum level level,
		     const struct event_set *events);
void page_write_level(struct page *page, const struct series *series, enum level level);

/* health.c: how the exporter is. It comes last, since it counts the samples. */
size_t page_health_size(const struct event_set *events);
void page_write_health(struct page *page, const struct series *series,
		       const struct page_facts *facts);

#endif
