// SPDX-License-Identifier: MIT
#include "store/writing/encoder.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "model/readings/measurement.h"
#include "model/readings/samples.h"
#include "store/format/frame.h"
#include "store/writing/columns.h"

static void put_interval(struct wire_out *out, const struct stored_interval *interval)
{
	struct snapshot *snapshot = interval->snapshot;
	const struct overhead *overhead = &snapshot->overhead;
	const size_t field = wire_begin_field(out, TAG_INTERVAL);
	uint64_t *totals[TOTAL_COUNT];

	wire_put(out, interval->is_whole * INTERVAL_IS_WHOLE |
			      snapshot->has_idle * INTERVAL_HAS_IDLE |
			      overhead->has_hook_estimate * INTERVAL_HAS_HOOK_ESTIMATE);
	wire_put(out, interval->run);
	wire_put(out, interval->started_ns);
	wire_put(out, snapshot->time_ns);
	wire_put(out, snapshot->uptime_ns);
	wire_put(out, snapshot->booted_ns);
	wire_put(out, wire_difference(snapshot->counted_ns, snapshot->period_ns));
	wire_put(out, snapshot->slots_used);
	wire_put(out, snapshot->slots_total);
	totals_of(snapshot, totals);
	for (size_t i = 0; i < TOTAL_COUNT; i++) {
		/* The hook's time is an estimate, which can go down. Live, it must not either. */
		const uint64_t increment = subtract_saturating(*totals[i], interval->totals[i]);

		wire_put(out, increment);
		*totals[i] = interval->totals[i] += increment;
	}
	wire_put(out, overhead->max_rss_bytes);
	wire_put(out, overhead->map_bytes);
	wire_put(out, overhead->read_ns);
	wire_put_real(out, overhead->peak.share);
	wire_put_real(out, overhead->peak.reading);
	wire_put_real(out, overhead->peak.of_targets);
	wire_end_part(out, field);
}

/* Whatever changes is said in two frames running, so that the loss of one costs no other. */
static bool has_entry(const struct stint *stint, bool is_key)
{
	return stint->has_row || stint->had_row || is_key;
}

static bool has_names(const struct stint *stint, bool is_key)
{
	if (!stint->has_row && stint_has_ended(stint))
		return false;
	return stint->has_new_names || stint->had_new_names || is_key;
}

/* The contexts of one frame, each of which is put when it is first used. */
struct contexts {
	struct hashmap numbers; /* by the address of the labels and the cgroup's path */
	struct wire_out key;
};

static void put_context(struct wire_out *out, const struct thread_sample *sample)
{
	const struct label_values *labels = label_set_values(sample->labels);
	const size_t part = wire_begin_part(out);

	wire_put_text(out, sample->cgroup);
	wire_put(out, labels->unknown);
	for (enum label label = 0; label < LABEL_COUNT; label++)
		wire_put_text(out, labels->texts[label]);
	wire_end_part(out, part);
}

static size_t context_number(struct contexts *contexts, struct wire_out *out,
			     const struct thread_sample *sample)
{
	struct wire_out *key = &contexts->key;
	size_t *number;

	key->size = 0;
	wire_put(key, (uintptr_t)sample->labels);
	wire_put_text(key, sample->cgroup);
	number = hashmap_get(&contexts->numbers, key->bytes, key->size);
	if (!number) {
		number = xcalloc(1, sizeof(*number));
		*number = contexts->numbers.count;
		hashmap_put(&contexts->numbers, key->bytes, key->size, number);
		put_context(out, sample);
	}
	return *number;
}

static void put_name(struct wire_out *out, const struct thread_sample *sample,
		     const struct thread_sample *before, uint64_t context)
{
	const struct thread_identity *own = &sample->identity, *other = &before->identity;
	const size_t part = wire_begin_part(out);

	wire_put(out, wire_difference(sample->slot, before->slot));
	wire_put(out, wire_difference(own->serial, other->serial));
	wire_put(out, wire_difference(sample->account, before->account));
	wire_put(out, wire_difference(own->process.start_ns, other->process.start_ns));
	wire_put(out, wire_difference(own->process.global_pid, other->process.global_pid));
	wire_put(out, wire_difference(own->process.program, other->process.program));
	wire_put_signed(out, (int64_t)own->pid - other->pid);
	wire_put_signed(out, (int64_t)own->tid - other->tid);
	wire_put_signed(out, (int64_t)own->ppid - other->ppid);
	wire_put(out, own->is_kernel_thread);
	wire_put(out, context);
	wire_put_text(out, own->comm);
	wire_put_text(out, own->process_comm);
	wire_end_part(out, part);
}

static void put_names(struct wire_out *out, const struct stored_interval *interval)
{
	static const struct thread_sample nobody;
	const struct thread_sample *before = &nobody;
	const size_t field = wire_begin_field(out, TAG_CONTEXTS);
	struct contexts contexts = { 0 };
	struct wire_out names = { 0 };
	const struct stint *stint;

	TAILQ_FOREACH(stint, interval->stints, link)
	{
		if (!has_names(stint, interval->is_key))
			continue;
		put_name(&names, &stint->sample, before,
			 context_number(&contexts, out, &stint->sample));
		before = &stint->sample;
	}
	wire_end_part(out, field);
	wire_put(out, TAG_NAMES);
	wire_put_bytes(out, names.bytes, names.size);
	hashmap_clear(&contexts.numbers, free);
	free(contexts.key.bytes);
	free(names.bytes);
}

static bool put_entries(struct wire_out *out, const struct stored_interval *interval)
{
	const size_t field = wire_begin_field(out, TAG_ENTRIES);
	const struct stint *stint;
	uint32_t before = 0;

	TAILQ_FOREACH(stint, interval->stints, link)
	{
		const struct thread_sample *sample = &stint->sample;

		if (sample->slot >= STINT_LIMIT)
			return false;
		if (!has_entry(stint, interval->is_key))
			continue;
		wire_put(out, wire_difference(sample->slot, before));
		wire_put(out, sample->state | stint->has_row * ENTRY_HAS_ROW |
				      sample->rest << ENTRY_REST_SHIFT |
				      sample->ends_process * ENTRY_ENDS_PROCESS |
				      stint->is_retired * ENTRY_IS_RETIRED);
		before = sample->slot;
	}
	wire_end_part(out, field);
	return true;
}

static void put_cpus(struct wire_out *out, const struct snapshot *snapshot)
{
	const size_t field = wire_begin_field(out, TAG_CPUS);

	for (size_t i = 0; i < snapshot->cpu_count; i++)
		wire_put(out, (uint64_t)(snapshot->cpus[i].cpu -
					 (i ? snapshot->cpus[i - 1].cpu + 1 : 0)));
	wire_end_part(out, field);
}

static bool put_fits(struct wire_out *out, const struct snapshot *snapshot)
{
	const size_t field = wire_begin_field(out, TAG_FITS);
	size_t count = 0;

	for (size_t row = 0; row < row_count_of(snapshot); row++) {
		const struct samples *samples = usage_of_row(snapshot, row)->samples;
		const size_t before = out->size;

		count += samples ? samples_fit_count(samples) : 0;
		for (size_t i = 0; samples && i < samples_fit_count(samples); i++) {
			const struct fit *fit = &samples->fits[i];

			/* Even without pieces, a row has its block, and has seen turns. */
			if (fit->enabled_ns <= 0 &&
			    (i + 1 < samples_fit_count(samples) || out->size > before))
				continue;
			wire_put(out, row);
			wire_put(out, samples->block);
			wire_put(out, i / samples->basis_count);
			wire_put(out, i % samples->basis_count);
			wire_put(out, fit->has_partner ? fit->partner + 1 : 0);
			fit_put(out, fit);
		}
	}
	wire_end_part(out, field);
	return count <= FIT_LIMIT;
}

static bool put_holdings(struct wire_out *out, const struct snapshot *snapshot)
{
	const size_t field = wire_begin_field(out, TAG_HOLDINGS);
	size_t count = 0;

	for (size_t row = 0; row < snapshot->thread_count; row++) {
		const struct thread_sample *sample = &snapshot->threads[row];

		for (size_t i = 0; i < sample->holding_count; i++, count++) {
			const struct thread_sample *holder = sample->holdings[i].holder;

			wire_put(out, row);
			wire_put(out, holder ? (uint64_t)(holder - snapshot->threads) + 1 : 0);
			wire_put(out, sample->holdings[i].ns);
		}
	}
	wire_end_part(out, field);
	return count <= HOLDING_LIMIT;
}

static void put_matches(struct wire_out *out, const struct snapshot *snapshot)
{
	const size_t field = wire_begin_field(out, TAG_MATCHES);

	for (size_t i = 0; i < snapshot->match_count; i++) {
		wire_put_text(out, snapshot->matches[i].path);
		wire_put_text(out, snapshot->matches[i].label);
	}
	wire_end_part(out, field);
}

bool encode_interval(struct wire_out *out, const struct stored_interval *interval)
{
	const struct snapshot *snapshot = interval->snapshot;
	const size_t event_count = interval->description->run.events.count;

	if (interval->is_key) {
		const size_t field = wire_begin_field(out, TAG_DESCRIPTION);

		description_put(out, interval->description);
		wire_end_part(out, field);
	}
	put_interval(out, interval);
	put_names(out, interval);
	if (!put_entries(out, interval) || row_count_of(snapshot) * event_count > READING_LIMIT)
		return false;
	put_cpus(out, snapshot);
	columns_put(out, snapshot, event_count);
	if (!put_fits(out, snapshot) || !put_holdings(out, snapshot))
		return false;
	put_matches(out, snapshot);
	/* What does not compress grows a little. */
	return ZSTD_compressBound(out->size) < FRAME_SIZE_LIMIT;
}

void encode_end(struct wire_out *out, const struct run_end *end)
{
	const size_t field = wire_begin_field(out, TAG_END);

	wire_put_signed(out, end->command_status);
	wire_put(out, end->is_cut_short);
	wire_put(out, end->command_times.are_known);
	wire_put(out, end->command_times.user_ns);
	wire_put(out, end->command_times.system_ns);
	wire_end_part(out, field);
}
