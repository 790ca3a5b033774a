// SPDX-License-Identifier: MIT
#include "store/reading/decoder.h"

#include <stdlib.h>

#include "base/cpu_list.h"
#include "base/memory.h"
#include "model/readings/states.h"

#define MATCH_LIMIT (1U << 20)

/* The fields of a frame, of which those with unknown tags are passed over. */
struct fields {
	struct wire_in in;
	uint64_t tag; /* 0 after the last */
	struct wire_in part;
};

static void next_field(struct fields *fields)
{
	do {
		fields->tag = 0;
		if (!wire_has_more(&fields->in))
			return;
		fields->tag = wire_get(&fields->in);
		fields->part = wire_get_part(&fields->in);
		wire_require(&fields->in, fields->tag);
	} while (fields->tag > TAG_END);
}

static struct fields first_field(const struct wire_out *content, bool *is_bad)
{
	struct fields fields = { .in = { content->bytes, content->bytes + content->size, NULL } };

	fields.in.is_bad = is_bad;
	next_field(&fields);
	return fields;
}

/* A field that is absent is empty. */
static struct wire_in take_field(struct fields *fields, enum field_tag tag)
{
	const struct wire_in part = fields->part;

	if (fields->tag != tag)
		return (struct wire_in){ fields->in.end, fields->in.end, fields->in.is_bad };
	next_field(fields);
	return part;
}

bool decode_description(const struct wire_out *content, struct description *description)
{
	bool is_bad = false;
	struct fields fields = first_field(content, &is_bad);
	struct wire_in part = take_field(&fields, TAG_DESCRIPTION);

	description_get(&part, description);
	return !is_bad;
}

static void get_description(struct decoder *decoder, struct wire_in in)
{
	description_free(&decoder->description);
	description_get(&in, &decoder->description);
	figures_map_events(&decoder->figures, &decoder->description.run.events);
	decoder->stints.unknown_labels = ~decoder->description.needs >> NEED_LABELS_SHIFT;
}

static double get_fraction(struct wire_in *in)
{
	const double number = wire_get_real(in);

	return number < 0 ? 0 : number > 1 ? 1 : number;
}

static void get_interval(struct decoded_frame *frame, struct wire_in in)
{
	struct snapshot *snapshot = &frame->snapshot;
	struct overhead *overhead = &snapshot->overhead;
	const uint64_t flags = wire_get(&in);
	uint64_t *totals[TOTAL_COUNT];

	frame->is_whole = flags & INTERVAL_IS_WHOLE;
	snapshot->has_idle = flags & INTERVAL_HAS_IDLE;
	overhead->has_hook_estimate = flags & INTERVAL_HAS_HOOK_ESTIMATE;
	frame->run = wire_get(&in);
	frame->started_ns = wire_get(&in);
	snapshot->time_ns = wire_get(&in);
	snapshot->uptime_ns = wire_get(&in);
	snapshot->booted_ns = wire_get(&in);
	snapshot->counted_ns = wire_add_difference(snapshot->period_ns, wire_get(&in));
	snapshot->slots_used = (uint32_t)wire_get(&in);
	snapshot->slots_total = (uint32_t)wire_get(&in);
	totals_of(snapshot, totals);
	for (size_t i = 0; i < TOTAL_COUNT; i++)
		*totals[i] = wire_get(&in);
	overhead->max_rss_bytes = wire_get(&in);
	overhead->map_bytes = wire_get(&in);
	overhead->read_ns = wire_get(&in);
	overhead->peak.share = get_fraction(&in);
	overhead->peak.reading = get_fraction(&in);
	overhead->peak.of_targets = get_fraction(&in);
}

static struct thread_sample *add_sample(struct decoder *decoder, const struct known_stint *stint)
{
	struct snapshot *snapshot = &decoder->frame.snapshot;

	if (snapshot->thread_count == decoder->thread_capacity)
		decoder->threads = xreserve(decoder->threads, &decoder->thread_capacity,
					    snapshot->thread_count + 1, sizeof(*decoder->threads));
	snapshot->threads = decoder->threads;
	decoder->threads[snapshot->thread_count] = stint->sample;
	return &decoder->threads[snapshot->thread_count++];
}

static void take_entry(struct decoder *decoder, struct wire_in *in, uint64_t number, uint64_t bits)
{
	struct known_stint *stint = stints_find(&decoder->stints, number);
	const enum account_state state = bits & ENTRY_STATE_MASK;
	const uint64_t rest = bits >> ENTRY_REST_SHIFT & ENTRY_REST_MASK;
	const bool ends = state != ACCOUNT_ALIVE || bits & ENTRY_IS_RETIRED;

	/* The repetition of an end that has been heard of. */
	if (!stint && ends && !(bits & ENTRY_HAS_ROW))
		return;
	if (!stint || stint->entry_frame == decoder->frame_count || rest >= WAIT_COUNT) {
		wire_require(in, false);
		return;
	}
	stint->entry_frame = decoder->frame_count;
	stint->has_row = bits & ENTRY_HAS_ROW;
	stint->sample.rest = wait_is_sleep((enum wait)rest) ? (enum wait)rest : WAIT_NONE;
	if (stint->has_row) {
		struct thread_sample *sample = add_sample(decoder, stint);

		sample->state = state;
		sample->ends_process = bits & ENTRY_ENDS_PROCESS;
	}
	if (ends)
		stints_end(&decoder->stints, stint);
}

static void get_entries(struct decoder *decoder, struct wire_in in)
{
	uint64_t number = 0;

	while (wire_has_more(&in)) {
		number = wire_add_difference(number, wire_get(&in));
		take_entry(decoder, &in, number, wire_get(&in));
	}
	decoder->stored_threads = decoder->frame.snapshot.thread_count;
}

static void restate_stints(struct decoder *decoder)
{
	for (size_t i = 0; i < decoder->stints.capacity; i++) {
		const struct known_stint *stint = decoder->stints.by_number[i];

		if (stint && !stint->has_ended &&
		    !(stint->has_row && stint->entry_frame == decoder->frame_count))
			add_sample(decoder, stint);
	}
}

static void get_cpus(struct decoder *decoder, struct wire_in in)
{
	struct snapshot *snapshot = &decoder->frame.snapshot;

	for (uint64_t cpu = 0; wire_has_more(&in); cpu++) {
		cpu += wire_get_below(&in, CPU_LIST_LIMIT - cpu);
		decoder->cpus = xreserve(decoder->cpus, &decoder->cpu_capacity,
					 snapshot->cpu_count + 1, sizeof(*decoder->cpus));
		decoder->cpus[snapshot->cpu_count++] = (struct cpu_sample){ .cpu = (int)cpu };
	}
	snapshot->cpus = decoder->cpus;
}

static void get_holdings(struct decoder *decoder, struct wire_in in)
{
	size_t count = 0, last_row = 0;

	while (wire_has_more(&in)) {
		const size_t row = wire_get_below(&in, decoder->stored_threads);
		const size_t holder = wire_get_below(&in, decoder->stored_threads + 1);

		if (!wire_require(&in, !*in.is_bad && row >= last_row && count < HOLDING_LIMIT))
			return;
		decoder->holdings = xreserve(decoder->holdings, &decoder->holding_capacity,
					     count + 1, sizeof(*decoder->holdings));
		decoder->holdings[count++] =
			(struct holding){ holder ? &decoder->threads[holder - 1] : NULL,
					  wire_get(&in) };
		decoder->threads[row].holding_count++;
		last_row = row;
	}
	for (size_t row = 0, first = 0; first < count;
	     first += decoder->threads[row++].holding_count)
		decoder->threads[row].holdings = &decoder->holdings[first];
}

static void free_matches(struct decoder *decoder)
{
	for (size_t i = 0; i < decoder->match_count; i++) {
		free((char *)decoder->matches[i].path);
		free((char *)decoder->matches[i].label);
	}
	decoder->match_count = 0;
}

static void get_matches(struct decoder *decoder, struct wire_in in)
{
	while (wire_has_more(&in)) {
		struct subtree *match;

		decoder->matches = xreserve(decoder->matches, &decoder->match_capacity,
					    decoder->match_count + 1, sizeof(*match));
		match = &decoder->matches[decoder->match_count++];
		match->path = wire_get_text(&in);
		match->label = wire_get_text(&in);
		wire_require(&in,
			     match->path && match->label && decoder->match_count <= MATCH_LIMIT);
	}
	decoder->frame.snapshot.matches = decoder->matches;
	decoder->frame.snapshot.match_count = decoder->match_count;
}

static void get_end(struct decoded_frame *frame, struct wire_in in)
{
	frame->ends_run = wire_has_more(&in);
	if (!frame->ends_run)
		return;
	frame->end.command_status = wire_get_signed(&in);
	frame->end.is_cut_short = wire_get(&in) & 1;
	frame->end.command_times = (struct command_times){ 0 };
	if (!wire_has_more(&in))
		return;
	frame->end.command_times.are_known = wire_get(&in) & 1;
	frame->end.command_times.user_ns = wire_get(&in);
	frame->end.command_times.system_ns = wire_get(&in);
}

static void get_threads(struct decoder *decoder, struct fields *fields, bool restates)
{
	struct wire_in contexts = take_field(fields, TAG_CONTEXTS);
	struct wire_in names = take_field(fields, TAG_NAMES);

	stints_get_contexts(&decoder->stints, &contexts);
	stints_get_names(&decoder->stints, &names);
	get_entries(decoder, take_field(fields, TAG_ENTRIES));
	/* Any thread may have waited, and only a sample can say that this is unknown. */
	if (restates || decoder->figures.lacks_wait)
		restate_stints(decoder);
}

static void get_figures(struct decoder *decoder, struct fields *fields)
{
	const struct snapshot *snapshot = &decoder->frame.snapshot;
	struct figures *figures = &decoder->figures;
	struct wire_in part;

	if (!wire_require(&fields->in,
			  !*fields->in.is_bad &&
				  figures_begin(figures, snapshot, decoder->stored_threads)))
		return;
	while (fields->tag == TAG_COLUMN) {
		part = take_field(fields, TAG_COLUMN);
		figures_get_column(figures, &part, decoder->threads, decoder->stored_threads);
	}
	part = take_field(fields, TAG_FITS);
	figures_get_fits(figures, &part);
	figures_finish(figures, snapshot);
}

bool decode_frame(struct decoder *decoder, const struct frame_header *header,
		  const struct wire_out *content, bool restates)
{
	struct decoded_frame *frame = &decoder->frame;
	const uint64_t run_before = frame->run;
	bool is_bad = false;
	struct fields fields = first_field(content, &is_bad);

	decoder->frame_count++;
	stints_begin_frame(&decoder->stints);
	free_matches(decoder);
	*frame = (struct decoded_frame){ .snapshot = { .realtime_ns = header->realtime_ns,
						       .period_ns = header->period_ns } };
	if (header->flags & FRAME_IS_KEY)
		get_description(decoder, take_field(&fields, TAG_DESCRIPTION));
	get_interval(frame, take_field(&fields, TAG_INTERVAL));
	if (frame->run != run_before) {
		wire_require(&fields.in, header->flags & FRAME_IS_KEY);
		stints_forget(&decoder->stints);
	}
	get_threads(decoder, &fields, restates);
	get_cpus(decoder, take_field(&fields, TAG_CPUS));
	get_figures(decoder, &fields);
	get_holdings(decoder, take_field(&fields, TAG_HOLDINGS));
	get_matches(decoder, take_field(&fields, TAG_MATCHES));
	get_end(frame, take_field(&fields, TAG_END));
	return !is_bad && !fields.tag;
}

void decoder_free(struct decoder *decoder)
{
	figures_free(&decoder->figures);
	stints_free(&decoder->stints);
	description_free(&decoder->description);
	free_matches(decoder);
	free(decoder->matches);
	free(decoder->threads);
	free(decoder->cpus);
	free(decoder->holdings);
}
