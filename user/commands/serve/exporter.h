/* SPDX-License-Identifier: MIT */
/* The series, shared between the thread that counts and the one that answers scrapes. */
#ifndef BPFSTAT_COMMANDS_SERVE_EXPORTER_H
#define BPFSTAT_COMMANDS_SERVE_EXPORTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "report/prometheus/prometheus.h"
#include "report/prometheus/series.h"

/* Snapshots come about a second apart, whatever the interval is. */
#define EXPORTER_STALL_SECONDS 5

struct rendered_page {
	char *bytes; /* for the caller to free */
	size_t size;
	uint64_t edition;
};

struct exporter;

/* NULL, with a usage error, if the fixed part of the page has more than `max_series`. */
struct exporter *exporter_new(const struct series_options *options, const struct event_set *events,
			      size_t max_series, struct error *error);
void exporter_free(struct exporter *exporter);

void exporter_add(struct exporter *exporter, const struct snapshot *snapshot, bool ends_interval);

/* Makes the page, which then counts as served. Counting waits for that and for nothing else. */
struct rendered_page exporter_render(struct exporter *exporter, enum dialect dialect);

/* These two never wait. A page is current for as long as its edition is. */
uint64_t exporter_edition(const struct exporter *exporter);
bool exporter_is_stalled(const struct exporter *exporter);

#endif
