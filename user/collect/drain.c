// SPDX-License-Identifier: MIT
#include "collect/drain.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "model/readings/measurement.h"
#include "model/readings/sparse.h"
#include "model/readings/usage.h"

/* `tracepoint` is the event's number among those that are counted where they fire, if it is one. */
static uint64_t margin_of(const struct drain *drain, const struct doubt *doubt, size_t event,
			  size_t tracepoint)
{
	const int counter = drain->layout.counters[event];

	if (event_is_hooked(&drain->events->infos[event]))
		return doubt->firings[tracepoint].margin;
	if (drain->events->infos[event].wait)
		return doubt->time_ns;
	switch (drain->events->inputs[event]) {
	case INPUT_COUNTER:
		return counter < 0 ? 0 : doubt->counts[counter];
	case INPUT_ON_CPU_TIME:
		return doubt->time_ns;
	case INPUT_USER_TIME:
	case INPUT_SYSTEM_TIME:
		return add_saturating(doubt->time_ns, doubt->unsplit_ns);
	case INPUT_SWITCHES:
		return doubt->switches;
	case INPUT_MIGRATIONS:
		return doubt->migrations;
	case INPUT_VOLUNTARY_SWITCHES:
	case INPUT_INVOLUNTARY_SWITCHES:
		return doubt->unseen_slices;
	default:
		return doubt->lacks_totals ? MARGIN_UNKNOWN : 0;
	}
}

/* A reason in the tally has no span to size it. The model sizes that of a full table. */
static void take_doubt(const struct drain *drain, const struct tally *tally, uint32_t account,
		       bool covers_whole_cpu, struct usage *usage)
{
	const struct doubt *doubt = spans_doubt(&drain->spans, account);
	const unsigned int reasons = (tally->reasons & ~TALLY_FLAGS) | (doubt ? doubt->reasons : 0);
	const bool is_unknown = tally->reasons & REASONS_OF_LOST_SLICES;
	size_t hooked = 0;

	if (!covers_whole_cpu && (doubt || is_unknown))
		usage->on_cpu_margin_ns = is_unknown ? MARGIN_UNKNOWN : doubt->time_ns;
	for (size_t event = 0; reasons && event < drain->events->count; event++) {
		const enum event_input input = drain->events->inputs[event];
		struct reading *reading = &usage->readings[event];

		hooked += event_is_hooked(&drain->events->infos[event]);
		/* What a whole CPU's clock and counters advanced does not depend on who ran. */
		if (covers_whole_cpu && (input == INPUT_COUNTER || input == INPUT_ON_CPU_TIME))
			continue;
		reading->reasons |= reasons;
		if (doubt || is_unknown)
			reading->margin = add_saturating(
				reading->margin,
				is_unknown ? MARGIN_UNKNOWN :
					     margin_of(drain, doubt, event, hooked - 1));
	}
}

static struct samples *take_samples(struct drain *drain, uint32_t account, uint64_t epoch)
{
	struct samples *samples = piece_table_take(drain->pieces, account, epoch);

	if (!samples)
		return NULL;
	drain->samples = xreserve(drain->samples, &drain->sample_capacity, drain->sample_count + 1,
				  sizeof(struct samples *));
	drain->samples[drain->sample_count++] = samples;
	return samples;
}

static void free_samples(struct drain *drain)
{
	while (drain->sample_count)
		free(drain->samples[--drain->sample_count]);
	while (drain->sparse_count)
		free(drain->sparse[--drain->sparse_count]);
}

/* The readings may move as more are added, so point_at_readings() sets the pointer again. */
static struct usage take_tally(struct drain *drain, const struct drain_request *request,
			       uint32_t account, bool covers_whole_cpu)
{
	struct tally *tally = maps_tally(drain->maps, account, request->epoch);
	struct usage usage = { .on_cpu_ns = tally->on_cpu_ns, .slices = tally->slices };
	const struct event_list *events = drain->events;

	drain->readings = xreserve(drain->readings, &drain->reading_capacity,
				   drain->reading_count + events->count, sizeof(*drain->readings));
	usage.readings = &drain->readings[drain->reading_count];
	drain->reading_count += events->count;
	tally_read(&drain->layout, tally, request->unverified, usage.readings);
	take_doubt(drain, tally, account, covers_whole_cpu, &usage);
	firings_read(&drain->firings, account, spans_doubt(&drain->spans, account), &usage);
	maps_clear_tally(drain->maps, tally);
	if (drain->pieces->slot_count)
		usage.samples = take_samples(drain, account, request->epoch);
	return usage;
}

static struct usage take_slot(struct drain *drain, const struct drain_request *request,
			      uint32_t index)
{
	struct usage usage = take_tally(drain, request, index, false);

	if (!readings_are_many(drain->events->count))
		return usage;
	drain->sparse = xreserve(drain->sparse, &drain->sparse_capacity, drain->sparse_count + 1,
				 sizeof(struct sparse_readings *));
	usage_make_sparse(&usage, drain->events->count);
	drain->sparse[drain->sparse_count++] = usage.sparse;
	drain->reading_count -= drain->events->count;
	return usage;
}

/* Where a name is lost, the hooks still know which target the cgroup is in. */
static const char *path_of(const struct drain *drain, const struct slot *slot)
{
	const char *path;
	uint32_t target;

	if (!drain->cgroups)
		return NULL;
	path = cgroup_names_path(drain->cgroups, slot->cgroup_id);
	if (path)
		return path;
	target = maps_cgroup_facts(drain->maps, slot->cgroup_id) >> CGROUP_TARGET_SHIFT;
	return target ? drain->targets->named[target - 1].stand_in : CGROUP_UNKNOWN;
}

static bool is_in_targets(const struct drain *drain, const char *path)
{
	return *path != '/' || cgroup_targets_contain(drain->targets, path);
}

/* With patterns, the hooks count a cgroup until they are told not to. */
static bool is_target(void *context, uint32_t index)
{
	const struct drain *drain = context;

	return !drain->targets->pattern_count ||
	       is_in_targets(drain, path_of(drain, maps_slot(drain->maps, index)));
}

static enum account_state closed_state(const struct slot *slot)
{
	if (slot->state == SLOT_EXECED)
		return ACCOUNT_EXECED;
	return slot->state == SLOT_MOVED ? ACCOUNT_MOVED : ACCOUNT_EXITED;
}

/* A run can end between a thread's exit and its last switch. */
static uint64_t end_of(const struct drain *drain, uint32_t index, enum account_state state,
		       const struct snapshot *snapshot)
{
	if (!drain->maps->settings.wants_process_ends || state == ACCOUNT_ALIVE ||
	    state == ACCOUNT_MOVED)
		return 0;
	if (!__atomic_load_n(&maps_slot(drain->maps, index)->closed_epoch, __ATOMIC_SEQ_CST))
		return snapshot->uptime_ns;
	return maps_slot_extra(drain->maps, index)->closed_ns;
}

/* A thread on which a pattern cannot be tried keeps the total in doubt, so it needs its samples. */
static enum wait rest_of(const struct drain *drain, uint32_t index, const char *path)
{
	if (!drain->waits || (drain->targets->pattern_count && *path != '/'))
		return WAIT_NONE;
	return waits_let_rest(drain->waits, index,
			      !drain->targets->pattern_count || is_in_targets(drain, path));
}

static void add_thread(struct drain *drain, const struct drain_request *request, uint32_t index,
		       enum account_state state, struct snapshot *snapshot)
{
	const struct slot *slot = maps_slot(drain->maps, index);
	const char *path = path_of(drain, slot);

	if (!is_target(drain, index))
		maps_set_cgroup_facts(drain->maps, slot->cgroup_id, CGROUP_OUTSIDE);
	drain->threads = xreserve(drain->threads, &drain->thread_capacity,
				  snapshot->thread_count + 1, sizeof(*drain->threads));
	drain->threads[snapshot->thread_count] = (struct thread_sample){
		.account = slot->number,
		.slot = index,
		.state = state,
		.ends_process = state == ACCOUNT_EXITED && slot->ends_process,
		.rest = state == ACCOUNT_ALIVE ? rest_of(drain, index, path) : WAIT_NONE,
		.cgroup = path,
		.ended_ns = end_of(drain, index, state, snapshot),
		.usage = take_slot(drain, request, index),
	};
	slot_identify(slot, &drain->threads[snapshot->thread_count++].identity);
	if (drain->labeller)
		labeller_note_slot(drain->labeller, index,
				   drain->cgroups ?
					   cgroup_names_labels(drain->cgroups, slot->cgroup_id) :
					   NULL);
}

static void drain_slot(struct drain *drain, const struct drain_request *request, uint32_t index,
		       struct snapshot *snapshot)
{
	struct maps *maps = drain->maps;
	const struct slot *slot = maps_slot(maps, index);
	struct tally *tally = maps_tally(maps, index, request->epoch);
	const uint64_t closed_epoch = __atomic_load_n(&slot->closed_epoch, __ATOMIC_SEQ_CST);
	/* A thread that migrated during the flushes can have died with counts in the newer bank. */
	const bool is_finished = closed_epoch && closed_epoch <= request->epoch &&
				 tally_is_empty(maps_tally(maps, index, request->epoch + 1)) &&
				 !(drain->waits && waits_has_overhang(drain->waits, index));
	enum account_state state = ACCOUNT_ALIVE;

	if (is_finished || (request->is_last && closed_epoch))
		state = closed_state(slot);
	else if (request->is_last && slot->exiting)
		state = ACCOUNT_EXITED;

	if (slot->serial && (is_finished || !tally_is_empty(tally))) {
		add_thread(drain, request, index, state, snapshot);
	} else {
		maps_clear_tally(maps, tally);
		if (drain->waits && !maps->settings.wants_sleeps)
			waits_let_rest(drain->waits, index, false);
	}
	if (is_finished)
		maps_free_slot(maps, index);
}

/* What a thread without a slot does off the CPUs is nowhere, not even in the total. */
static void doubt_waits(const struct event_list *events, struct usage *usage)
{
	for (size_t event = 0; event < events->count; event++) {
		if (!events->infos[event].wait)
			continue;
		usage->readings[event].reasons |= REASON_TABLE_FULL;
		usage->readings[event].margin = MARGIN_UNKNOWN;
	}
}

static void drain_cpu(struct drain *drain, const struct drain_request *request, int cpu,
		      struct snapshot *snapshot)
{
	const uint32_t ledger = maps_ledger(drain->maps, cpu);
	struct cpu_sample *sample;

	drain->cpus = xreserve(drain->cpus, &drain->cpu_capacity, snapshot->cpu_count + 1,
			       sizeof(*drain->cpus));
	sample = &drain->cpus[snapshot->cpu_count++];
	if (request->hooks_skipped) {
		maps_tally(drain->maps, ledger + LEDGER_TOTAL, request->epoch)->reasons |=
			REASON_MISSED_SWITCH;
		/* Only among tasks does a birth decide who is a target. */
		if (drain->maps->settings.scope == SCOPE_TASKS)
			maps_tally(drain->maps, ledger + LEDGER_UNATTRIBUTED, request->epoch)
				->reasons |= REASON_MISSED_SWITCH;
	}
	sample->cpu = cpu;
	sample->total = take_tally(drain, request, ledger + LEDGER_TOTAL,
				   drain->maps->settings.scope == SCOPE_HOST);
	if (request->lacks_slots)
		doubt_waits(drain->events, &sample->total);
	sample->idle = take_tally(drain, request, ledger + LEDGER_IDLE, false);
	sample->unattributed = take_tally(drain, request, ledger + LEDGER_UNATTRIBUTED, false);
	if (request->lacks_slots)
		doubt_waits(drain->events, &sample->unattributed);
	snapshot->losses.unattributed_slices += sample->unattributed.slices;
}

/* In the order in which the tallies were taken. */
static void point_at_readings(const struct drain *drain, struct snapshot *snapshot)
{
	const size_t step = drain->events->count;
	struct reading *next = drain->readings;

	for (size_t i = 0; !readings_are_many(step) && i < snapshot->thread_count;
	     i++, next += step)
		drain->threads[i].usage.readings = next;
	for (size_t i = 0; i < snapshot->cpu_count; i++, next += LEDGER_COUNT * step) {
		drain->cpus[i].total.readings = next;
		drain->cpus[i].idle.readings = next + step;
		drain->cpus[i].unattributed.readings = next + 2 * step;
	}
	snapshot->threads = drain->threads;
	snapshot->cpus = drain->cpus;
}

/* No account knows its CPUs, but no view of them goes with a pattern: any total will do. */
static void take_off_totals(const struct drain *drain, const struct snapshot *snapshot,
			    struct usage *usage)
{
	for (size_t i = 0; i < snapshot->cpu_count; i++)
		usage_take(&drain->cpus[i].total, usage, drain->events->count);
}

/* Drops the threads that no pattern matches. Those that it cannot be tried on stay, in doubt. */
static void apply_patterns(struct drain *drain, struct snapshot *snapshot)
{
	const size_t event_count = drain->events->count;
	struct usage *total = &drain->cpus[0].total;
	struct reading *room = xcalloc(event_count, sizeof(*room));
	size_t kept = 0;

	for (size_t i = 0; i < snapshot->thread_count; i++) {
		const struct thread_sample *sample = &drain->threads[i];
		struct usage usage = usage_spread_out(&sample->usage, room, event_count);

		if (!is_in_targets(drain, sample->cgroup)) {
			take_off_totals(drain, snapshot, &usage);
			continue;
		}
		if (*sample->cgroup != '/')
			usage_doubt(total, &usage, REASON_UNNAMED_CGROUP, event_count);
		drain->threads[kept++] = *sample;
	}
	free(room);
	snapshot->thread_count = kept;
	for (size_t i = 0; i < snapshot->cpu_count; i++)
		usage_doubt(total, &drain->cpus[i].unattributed, REASON_TABLE_FULL, event_count);
	snapshot->matches = drain->targets->matches.items;
	snapshot->match_count = drain->targets->matches.count;
}

static void empty_snapshot(struct drain *drain, struct snapshot *snapshot)
{
	free_samples(drain);
	drain->readings = xunreserve(drain->readings, &drain->reading_capacity,
				     drain->reading_count, sizeof(*drain->readings));
	drain->threads = xunreserve(drain->threads, &drain->thread_capacity, snapshot->thread_count,
				    sizeof(*drain->threads));
	drain->reading_count = snapshot->thread_count = snapshot->cpu_count = 0;
}

void drain_epoch(struct drain *drain, const struct drain_request *request,
		 struct snapshot *snapshot)
{
	drain->spans.maps = drain->maps;
	drain->spans.cpus = request->cpus;
	drain->spans.is_target = is_target;
	drain->spans.context = drain;
	firings_begin(&drain->firings, request->epoch, request->cpus);
	spans_settle(&drain->spans, request->epoch);
	snapshot->losses.missed_switches += drain->spans.missed_switches;
	if (drain->waits)
		waits_settle(drain->waits, request->epoch);

	empty_snapshot(drain, snapshot);
	for (uint32_t slot = 0; maps_take_dirty(drain->maps, request->epoch, &slot); slot++)
		drain_slot(drain, request, slot, snapshot);
	cpu_list_for_each(cpu, request->cpus)
		drain_cpu(drain, request, cpu, snapshot);
	firings_end(&drain->firings);
	point_at_readings(drain, snapshot);
	if (drain->targets->pattern_count)
		apply_patterns(drain, snapshot);
	if (drain->maps->settings.wants_blame) {
		const struct event_set events = event_list_set(drain->events);

		holders_tell(&drain->waits->holders,
			     &(struct bank){ drain->waits->cpus, request->epoch }, &events,
			     drain->threads, snapshot->thread_count);
	}
	snapshot->slots_used = maps_slots_used(drain->maps);
	snapshot->slots_total = drain->maps->settings.slot_count;
}

void drain_free(struct drain *drain)
{
	spans_free(&drain->spans);
	free_samples(drain);
	firings_free(&drain->firings);
	free(drain->sparse);
	free(drain->samples);
	free(drain->threads);
	free(drain->cpus);
	free(drain->readings);
}
