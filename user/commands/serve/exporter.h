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
};

struct exporter;

/* NULL, with a usage error, if the fixed part of the page has more than `max_series`. */
struct exporter *exporter_new(const struct series_options *options, const struct event_set *events,
			      size_t max_series, struct error *error);
void exporter_free(struct exporter *exporter);

void exporter_add(struct exporter *exporter, const struct snapshot *snapshot, bool ends_interval);

/*
 * Which page that scraper gets, which then counts as served; with NULL, the true values, which do
 * not. Equal pages have equal versions. Counting waits until the page is closed.
 */
struct page_version exporter_open_page(struct exporter *exporter, const struct scraper_id *scraper);
struct rendered_page exporter_render(const struct exporter *exporter, struct page_version version,
				     enum dialect dialect);
void exporter_close_page(struct exporter *exporter);

void exporter_note_closed(struct exporter *exporter, uint64_t connection);

/* Never waits. */
bool exporter_is_stalled(const struct exporter *exporter);

#endif
