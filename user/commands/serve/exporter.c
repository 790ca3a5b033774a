// SPDX-License-Identifier: MIT
#include "commands/serve/exporter.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"

struct exporter {
	pthread_mutex_t lock; /* of the two that follow */
	struct series *series;
	struct page_facts facts;

	_Atomic uint64_t edition;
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
	pthread_mutex_lock(&exporter->lock);
	series_add(exporter->series, snapshot, ends_interval);
	if (ends_interval) {
		exporter->facts.snapshot_realtime_ns = snapshot->realtime_ns;
		exporter->edition++;
	}
	pthread_mutex_unlock(&exporter->lock);
	exporter->last_snapshot_ns = clock_ns(CLOCK_MONOTONIC);
}

struct rendered_page exporter_render(struct exporter *exporter, enum dialect dialect)
{
	struct rendered_page page = { 0 };
	FILE *out = memory_check(open_memstream(&page.bytes, &page.size));

	pthread_mutex_lock(&exporter->lock);
	prometheus_write(out, dialect, exporter->series, &exporter->facts);
	page.edition = exporter->edition;
	if (series_mark_served(exporter->series))
		exporter->edition++;
	pthread_mutex_unlock(&exporter->lock);

	/* A stream in memory fails only for want of memory. */
	if (ferror(out) || fclose(out))
		memory_check(NULL);
	return page;
}

uint64_t exporter_edition(const struct exporter *exporter)
{
	return exporter->edition;
}

bool exporter_is_stalled(const struct exporter *exporter)
{
	const uint64_t last_ns = exporter->last_snapshot_ns;

	return clock_ns(CLOCK_MONOTONIC) - last_ns > EXPORTER_STALL_SECONDS * NS_PER_SECOND;
}
