// SPDX-License-Identifier: MIT
/* The metrics about the exporter itself. None of their names begins with a level's. */
#include <stdlib.h>

#include "base/macros.h"
#include "base/memory.h"
#include "base/owner.h"
#include "report/prometheus/page.h"

/* All but the events' statuses. A unit test holds this to what is written. */
#define FIXED_SAMPLES 21

static void write_integer(struct page *page, enum metric_type type, const char *name,
			  uint64_t value, const char *help)
{
	page_metric(page, type, name, help);
	page_sample(page, "", "");
	page_integer(page, value);
}

static void write_seconds(struct page *page, enum metric_type type, const char *name, uint64_t ns,
			  const char *help)
{
	page_metric(page, type, name, help);
	page_sample(page, "", "");
	page_seconds(page, ns);
}

static void write_setting(struct page *page, const char *name, uint64_t value, const char *what,
			  const char *setting)
{
	char *help = xasprintf("%s: %s.", what, setting);

	write_integer(page, METRIC_GAUGE, name, value, help);
	free(help);
}

static void write_build(struct page *page)
{
	char *version = page_label_text("version", BPFSTAT_VERSION);

	page_metric(page, METRIC_GAUGE, "build_info", "The version of bpfstat; always 1.");
	page_sample(page, version, "");
	page_integer(page, 1);
	free(version);
}

static void write_statuses(struct page *page, const struct event_set *events,
			   const enum status *statuses)
{
	page_metric(page, METRIC_GAUGE, "event_status",
		    "The status of the event's total in the last interval; always 1.");
	for (size_t i = 0; i < events->count; i++) {
		char *event = page_label_text("event", events->infos[i].canonical);
		char *status = page_label_text("status", status_name(statuses[i]));

		page_sample(page, event, status);
		page_integer(page, 1);
		free(event);
		free(status);
	}
}

static void write_losses(struct page *page, const struct losses *losses)
{
	const struct {
		const char *label;
		uint64_t count;
	} kinds[] = {
		{ "kind=\"missed_switches\"", losses->missed_switches },
		{ "kind=\"recursion_misses\"", losses->recursion_misses },
		{ "kind=\"unattributed_slices\"", losses->unattributed_slices },
		{ "kind=\"failed_reads\"", losses->failed_reads },
		{ "kind=\"unnamed_cgroups\"", losses->unnamed_cgroups },
		{ "kind=\"unknown_commands\"", losses->unknown_commands },
	};

	page_metric(page, METRIC_COUNTER, "losses", "What bpfstat could not measure or attribute.");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		page_sample(page, kinds[i].label, "");
		page_integer(page, kinds[i].count);
	}
}

static void write_cost(struct page *page, const struct overhead *overhead)
{
	write_seconds(page, METRIC_COUNTER, "self_cpu_seconds", overhead->cpu_ns,
		      "User and system time of the bpfstat process.");
	write_integer(page, METRIC_GAUGE, "self_max_resident_bytes", overhead->max_rss_bytes,
		      "Peak resident memory of the bpfstat process, with the tables that it maps.");
	write_integer(page, METRIC_GAUGE, "self_map_bytes", overhead->map_bytes,
		      "The size of bpfstat's BPF maps.");
	write_integer(page, METRIC_COUNTER, "hook_switches", overhead->switches,
		      "Context switches that the hook saw, of any thread.");
	if (overhead->has_hook_estimate)
		write_seconds(page, METRIC_COUNTER, "hook_estimated_seconds",
			      overhead->hook_ns_estimate,
			      "Time in the hook, estimated by timing a sample of its runs.");
}

static void write_progress(struct page *page, const struct series_health *health,
			   const struct page_facts *facts)
{
	write_integer(page, METRIC_GAUGE, "counted_cpus", health->cpu_count,
		      "CPUs that are counted, or were before they went offline.");
	write_seconds(page, METRIC_COUNTER, "counted_seconds", health->counted_ns,
		      "Time for which bpfstat has counted.");
	write_integer(page, METRIC_COUNTER, "snapshots", health->snapshots, "Snapshots taken.");
	write_seconds(page, METRIC_GAUGE, "snapshot_timestamp_seconds", facts->snapshot_realtime_ns,
		      "When the snapshot on this page was taken.");
}

size_t page_health_size(const struct event_set *events)
{
	return FIXED_SAMPLES + events->count;
}

void page_write_health(struct page *page, const struct series *series,
		       const struct page_facts *facts)
{
	const struct series_health *health = series_health(series);

	write_build(page);
	write_statuses(page, series_events(series), health->statuses);
	write_losses(page, &health->losses);
	write_cost(page, &health->overhead);
	write_progress(page, health, facts);
	write_setting(page, "table_slots", health->slots_total, "The size of the thread table",
		      owner.names.max_threads);
	write_integer(page, METRIC_GAUGE, "table_used_slots", health->slots_used,
		      "Slots of the thread table that are in use.");
	write_setting(page, "page_max_series", facts->max_series,
		      "The most series that this page may have", owner.names.max_series);
	write_integer(page, METRIC_COUNTER, "page_evictions", health->evictions,
		      "Sets of labels that left a full page to make room for busier ones.");
	write_integer(page, METRIC_GAUGE, "page_series", page->samples + 1,
		      "The series on this page.");
}
