// SPDX-License-Identifier: MIT
/* Any text as a table, as its architecture's file, and as a mapfile, on a hybrid CPU and without.
 */
#include <math.h>

#include "events/tables/encode.h"
#include "events/tables/mapfile.h"
#include "events/tables/reader.h"
#include "fuzz/fuzz.h"

static void check_event(const struct table *table, const struct table_event *event,
			const struct pmus *pmus)
{
	assert(*event->name && strlen(event->name) <= TABLE_NAME_LIMIT);
	assert(table_find_event(table, event->name) == event);
	for (const struct pmu *pmu = NULL; (pmu = pmus_next_core(pmus, pmu));) {
		struct pmu_event encoded;
		struct error error;

		if (table_event_encode(&encoded, event, pmus, pmu, &(struct terms){ 0 }, &error)) {
			assert(error.cause[0] && error.hint[0]);
			continue;
		}
		assert(event->namesake || (!event->is_uncore && !event->flaw));
		assert(encoded.scale > 0 && isfinite(encoded.scale * (double)UINT64_MAX));
		free(encoded.canonical);
	}
}

static void check_metric(const struct metric_definition *metric)
{
	const char *groups = metric->groups;

	assert(*metric->name && *metric->expression);
	assert(metric->scale >= 0 && isfinite(metric->scale));
	assert(!groups || (*groups && *groups != ';' && !strstr(groups, ";;") &&
			   strlen(groups) <= TABLE_GROUPS_LIMIT));
}

static void check_table(const char *text, const struct pmus *pmus)
{
	struct table table = { 0 };
	struct error error;
	const struct table_reader reader = {
		.table = &table,
		.pmus = pmus,
		.origin = "input",
		.standard = json_object(),
		.error = &error,
	};

	table_read_standard(&reader, text);
	if (table_read_text(&reader, text))
		assert(error.cause[0] && error.hint[0]);
	for (size_t i = 0; i < table.event_count; i++)
		check_event(&table, table.events[i], pmus);
	for (size_t i = 0; i < table.metric_count; i++)
		check_metric(&table.metrics[i]);
	json_decref(reader.standard);
	table_free(&table);
}

static void check_mapfile(const char *text, const char *cpuid)
{
	struct mapfile_matches matches;

	mapfile_match(&matches, text, cpuid);
	for (size_t i = 0; i < matches.count; i++)
		assert(!strpbrk(matches.items[i].path, ",\r\n"));
	mapfile_matches_free(&matches);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct pmus none;
	static struct pmus *hybrid;
	char *text = fuzz_text(data, size);

	if (!hybrid)
		hybrid = pmus_discover("tests/fuzz/machine/pmus");
	check_table(text, hybrid);
	check_table(text, &none);
	check_mapfile(text, "GenuineIntel-6-F0-2");
	check_mapfile(text, "0x00000000420ff001");
	free(text);
	return 0;
}
