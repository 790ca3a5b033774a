// SPDX-License-Identifier: MIT
#include "collect/tracepoints/firings.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/readings/measurement.h"

void firings_begin(struct firings_reader *reader, uint64_t epoch, const struct cpu_list *cpus)
{
	const uint32_t count = reader->maps->settings.tracepoint_count;
	const uint64_t lost_before = reader->lost_ever;

	if (!count)
		return;
	firings_free(reader);
	reader->without_cell = xcalloc(count, sizeof(*reader->without_cell));
	reader->counts = xcalloc(count, sizeof(*reader->counts));
	reader->epoch = epoch;
	reader->has_spans = maps_span_count(reader->maps, epoch);
	reader->lost_ever = 0;
	cpu_list_for_each(cpu, cpus) {
		struct cpu_firings *here = maps_firings(reader->maps, cpu);

		reader->lost_ever += __atomic_load_n(&here->lost, __ATOMIC_RELAXED);
		for (uint32_t i = 0; i < count; i++) {
			__u64 *sum = &here->tracepoints[i].sums[epoch & 1][FIRINGS_WITHOUT_CELL];

			reader->without_cell[i] += *sum;
			if (*sum)
				*sum = 0;
		}
	}
	reader->lost = reader->lost_ever - lost_before;
}

static void mark(struct reading *reading, enum reason reason, uint64_t margin)
{
	if (!margin)
		return;
	reading->reasons |= reason;
	reading->margin = add_saturating(reading->margin, margin);
}

/* Nobody knows whose a skipped firing was, or one without a cell: any row that ran may lack it. */
void firings_read(struct firings_reader *reader, uint32_t account, const struct doubt *doubt,
		  struct usage *usage)
{
	const struct settings *settings = &reader->maps->settings;
	const bool is_slot = account < settings->slot_count;
	const enum ledger ledger = (account - settings->slot_count) % LEDGER_COUNT;
	const bool has_run = usage->slices || doubt;
	/* What a span held is in the total, though it may have been a bystander's. */
	const bool needs_cells = is_slot || (ledger != LEDGER_UNATTRIBUTED && reader->has_spans);

	if (!settings->tracepoint_count)
		return;
	maps_take_firings(reader->maps, account, reader->epoch, reader->counts);
	for (uint32_t i = 0; i < settings->tracepoint_count; i++) {
		const struct hooked_tracepoint *tracepoint = &reader->probes->tracepoints[i];
		struct reading *reading = &usage->readings[tracepoint->event];

		reading->count = reader->counts[i] + (doubt ? doubt->firings[i].paid : 0);
		if (!has_run || !tracepoint->probe)
			continue;
		mark(reading, REASON_SKIPPED_PROBE, tracepoint->probe->skipped + reader->lost);
		if (needs_cells)
			mark(reading, REASON_TABLE_FULL, reader->without_cell[i]);
	}
}

void firings_end(const struct firings_reader *reader)
{
	const struct settings *settings = &reader->maps->settings;

	if (!settings->tracepoint_count)
		return;
	for (uint32_t cpu = 0; cpu < settings->cpu_count; cpu++)
		maps_firings(reader->maps, (int)cpu)->next_cell[reader->epoch & 1] = 0;
	__atomic_store_n(&reader->maps->shared->cells_taken[reader->epoch & 1], 0,
			 __ATOMIC_SEQ_CST);
}

void firings_free(struct firings_reader *reader)
{
	free(reader->without_cell);
	free(reader->counts);
	reader->without_cell = reader->counts = NULL;
}
