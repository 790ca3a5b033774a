// SPDX-License-Identifier: MIT
#include "commands/serve/exporter.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"

struct exporter {
	pthread_mutex_t lock; /* of the three that follow */
	struct series *series;
	struct page_facts facts;
	struct scrapers scrapers;

	_Atomic uint64_t last_snapshot_ns;
};

struct exporter *exporter_new(const struct series_options *options, const struct event_set *events,
			      size_t max_series, struct error *error)
{
	struct series_options planned = *options;
	const size_t least = prometheus_plan(&planned, events, max_series);
	struct exporter *exporter;

	if (max_series < least) {
		error_usage(error, "--max-series %zu is too few for these events and levels",
			    max_series);
		error_hint(error, "the host, [other] and bpfstat's own health take %zu series",
			   least);
		return NULL;
	}
	exporter = xcalloc(1, sizeof(*exporter));
	pthread_mutex_init(&exporter->lock, NULL);
	exporter->series = series_new(&planned, events);
	exporter->facts.max_series = max_series;
	return exporter;
}

void exporter_free(struct exporter *exporter)
{
	if (!exporter)
		return;
	pthread_mutex_destroy(&exporter->lock);
	series_free(exporter->series);
	free(exporter);
}

void exporter_add(struct exporter *exporter, const struct snapshot *snapshot, bool ends_interval)
{
	struct audience audience;

	pthread_mutex_lock(&exporter->lock);
	audience = scrapers_audience(&exporter->scrapers, clock_ns(CLOCK_MONOTONIC));
	series_add(exporter->series, snapshot, ends_interval, &audience);
	if (ends_interval)
		exporter->facts.snapshot_realtime_ns = snapshot->realtime_ns;
	pthread_mutex_unlock(&exporter->lock);
	exporter->last_snapshot_ns = clock_ns(CLOCK_MONOTONIC);
}

struct page_version exporter_open_page(struct exporter *exporter, const struct scraper_id *scraper)
{
	struct page_version version;

	pthread_mutex_lock(&exporter->lock);
	version.edition = version.born_by = series_edition(exporter->series);
	if (scraper)
		version = scrapers_visit(&exporter->scrapers, scraper, version.edition,
					 clock_ns(CLOCK_MONOTONIC));
	version.born_by = series_last_birth(exporter->series, version.born_by);
	return version;
}

struct rendered_page exporter_render(const struct exporter *exporter, struct page_version version,
				     enum dialect dialect)
{
	struct rendered_page page = { 0 };
	FILE *out = memory_check(open_memstream(&page.bytes, &page.size));

	prometheus_write(out, dialect, exporter->series, &exporter->facts, version.born_by);
	/* A stream in memory fails only for want of memory. */
	if (ferror(out) || fclose(out))
		memory_check(NULL);
	return page;
}

void exporter_close_page(struct exporter *exporter)
{
	pthread_mutex_unlock(&exporter->lock);
}

void exporter_note_closed(struct exporter *exporter, uint64_t connection)
{
	pthread_mutex_lock(&exporter->lock);
	scrapers_note_closed(&exporter->scrapers, connection);
	pthread_mutex_unlock(&exporter->lock);
}

bool exporter_is_stalled(const struct exporter *exporter)
{
	const uint64_t last_ns = exporter->last_snapshot_ns;

	return clock_ns(CLOCK_MONOTONIC) - last_ns > EXPORTER_STALL_SECONDS * NS_PER_SECOND;
}
