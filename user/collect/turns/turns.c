// SPDX-License-Identifier: MIT
#include "collect/turns/turns.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/log.h"
#include "events/open/decoys.h"
#include "model/event_mask.h"
#include "model/metrics/ratio.h"

/* Shorter blocks would spoil the even spacing of turns, and longer ones let lock-step last. */
#define ROUNDS_PER_BLOCK 3
#define SHORTEST_BLOCK_NS (50 * NS_PER_MS)
/* On a large host they grow, so that the reader runs for no more than this part of each. */
#define BLOCK_TO_CPU_TIME 20
#define LONGEST_BLOCK_NS NS_PER_SECOND
/* The targets are asleep or paused. */
#define REST_AFTER_NS NS_PER_SECOND
/* Whoever took the counters has left. */
#define CALM_LIMIT_NS (10 * NS_PER_SECOND)
/* A smaller part is no missed turn, but the moment that rescheduling takes. */
#define GAPS_TO_ENABLED 1000

static uint8_t counter_of(const struct turns *turns, int event)
{
	const int counter = event < 0 ? -1 : counters_index(turns->cpus->counters, (size_t)event);

	return counter < 0 ? NO_COUNTER : (uint8_t)counter;
}

/* It is done at each snapshot, since a CPU that comes online starts without. */
static void mark_counters(const struct turns *turns, int cpu)
{
	const struct event_list *events = turns->table.events;
	const uint32_t count = turns->cpus->maps->settings.counter_count;
	struct cpu_state *state = maps_cpu(turns->cpus->maps, cpu);

	for (size_t event = 0; event < events->count; event++) {
		const struct event_info *info = &events->infos[event];
		const uint8_t counter = counter_of(turns, (int)event);
		struct mark *mark;

		if (counter == NO_COUNTER || counters_fd(turns->cpus->counters, cpu, counter) < 0)
			continue;
		mark = cpu_mark(state, count, counter);
		mark->partner = counter_of(turns, turns->table.partners[event]);
		if (info->is_reference || info->can_rotate)
			mark->role = info->is_reference ? MARK_REFERENCE : MARK_ROTATES;
	}
	__atomic_fetch_or(&state->baselines[count - 1].read_mode, READ_THEN_NOTE_PIECES,
			  __ATOMIC_SEQ_CST);
}

static void unmark_counters(const struct turns *turns, int cpu)
{
	const uint32_t count = turns->cpus->maps->settings.counter_count;
	struct cpu_state *state = maps_cpu(turns->cpus->maps, cpu);

	__atomic_fetch_and(&state->baselines[count - 1].read_mode, ~READ_THEN_NOTE_PIECES,
			   __ATOMIC_SEQ_CST);
	for (uint32_t counter = 0; counter < count; counter++)
		cpu_mark(state, count, counter)->has_value = false;
}

static void stop(struct turns *turns, enum turns_state state)
{
	programs_detach_turn(turns->programs);
	cpu_list_for_each(cpu, &turns->cpus->seen)
		unmark_counters(turns, cpu);
	stalls_close(&turns->stalls);
	/* Closing alone would not do if a held child has a copy of the descriptor. */
	epoll_ctl(turns->epoll_fd, EPOLL_CTL_DEL, turns->timer, NULL);
	descriptor_close(&turns->timer);
	turns->state = state;
}

static void wait_in_state(struct turns *turns, enum turns_state state, uint64_t ns)
{
	const struct itimerspec setting = { .it_value = timespec_of(ns) };

	turns->state = state;
	timerfd_settime(turns->timer, 0, &setting, NULL);
}

static void prepare_stalls(struct turns *turns, const struct cpu_list *cpus)
{
	const int errnum = stalls_prepare(&turns->stalls, cpus);

	if (!errnum || turns->has_warned_of_stalls)
		return;
	turns->has_warned_of_stalls = true;
	log_warning(
		"margins may be too small for a load that repeats in step with the events' turns: cannot open the events that vary those: %s",
		strerror(errnum));
}

/* A round has a turn for each group. */
static void time_rounds(struct turns *turns)
{
	const struct event_list *events = turns->table.events;
	struct event_mask groups = { 0 };
	uint64_t turn_ns = 0;
	unsigned int round;

	for (size_t event = 0; event < events->count; event++) {
		if (!events->infos[event].can_rotate)
			continue;
		event_mask_add(&groups, (size_t)events->infos[event].group);
		turn_ns = turn_ns ? turn_ns : decoy_turn_ns(events, event);
	}
	if (!turn_ns)
		turn_ns = turns->cpus->maps->settings.tick_ns;
	/* A lone group takes turns with somebody else's. */
	round = MAX(event_mask_count(&groups), 2);
	turns->cpus->maps->shared->turn_ns = turn_ns;
	turns->table.round_ns = round * turn_ns;
	turns->block_ns = MAX(ROUNDS_PER_BLOCK * turns->table.round_ns, SHORTEST_BLOCK_NS);
	turns->stalls.longest = MIN(round - 1, LONGEST_STALL);
}

static void start(struct turns *turns)
{
	time_rounds(turns);
	turns->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (turns->timer < 0 ||
	    epoll_ctl(turns->epoll_fd, EPOLL_CTL_ADD, turns->timer,
		      &(struct epoll_event){ .events = EPOLLIN }) ||
	    !piece_table_make_room(&turns->table, turns->programs) ||
	    !programs_attach_turn(turns->programs)) {
		log_warning("estimates have no margins: cannot follow the events' turns: %s",
			    strerror(errno));
		stop(turns, TURNS_UNSAMPLED);
		piece_table_remove(&turns->table, turns->programs);
		return;
	}
	cpu_list_for_each(cpu, &turns->cpus->with_counters)
		mark_counters(turns, cpu);
	prepare_stalls(turns, &turns->cpus->with_counters);
	coverage_meter_read(&turns->meter, turns->cpus, turns->table.coverage);
	turns->calm_ns = 0;
	turns->last_gap_ns = clock_ns(CLOCK_MONOTONIC);
	turns->cpu_time_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	wait_in_state(turns, TURNS_ROTATING, turns->block_ns);
}

void turns_open(struct turns *turns, const struct event_list *events)
{
	const struct maps *maps = turns->cpus->maps;
	const struct event_set set = event_list_set(events);

	turns->timer = -1;
	turns->table = (struct piece_table){ .maps = maps,
					     .events = events,
					     .counters = turns->cpus->counters };
	turns->stalls = (struct stalls){ .cpus = turns->cpus, .events = events };
	memcpy(turns->stalls.seed, &maps->settings.path_seed, sizeof(turns->stalls.seed));
	if (!maps->settings.can_rotate) {
		turns->state = TURNS_UNSAMPLED;
		return;
	}
	ratios_find_partners(&set, turns->table.partners);
	if (turns->cpus->began_with_gap)
		start(turns);
}

void turns_close(struct turns *turns)
{
	if (turns->state != TURNS_NONE && turns->state != TURNS_UNSAMPLED)
		stop(turns, TURNS_NONE);
	piece_table_close(&turns->table);
	coverage_meter_free(&turns->meter);
}

void turns_abandon(struct turns *turns)
{
	stalls_abandon(&turns->stalls);
	descriptor_close(&turns->timer);
}

void turns_attend(struct turns *turns)
{
	uint64_t expiries;

	if (turns->timer < 0 || read(turns->timer, &expiries, sizeof(expiries)) < 0)
		return;
	if (turns->state == TURNS_STALLING) {
		const uint64_t cpu_time_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
		const uint64_t affordable_ns = MIN(
			(cpu_time_ns - turns->cpu_time_ns) * BLOCK_TO_CPU_TIME, LONGEST_BLOCK_NS);

		stalls_end(&turns->stalls);
		wait_in_state(turns, TURNS_ROTATING,
			      MAX(turns->block_ns, affordable_ns) - turns->table.round_ns);
	} else {
		turns->state = TURNS_BLOCK_IS_OVER;
		turns->cpu_time_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	}
}

static bool missed_a_turn(const struct usage *total, const struct event_list *events)
{
	for (size_t event = 0; event < events->count; event++) {
		const struct reading *reading = &total->readings[event];

		if (events->infos[event].can_rotate &&
		    !(reading->reasons & (REASON_CPU_OFFLINE | REASON_READ_FAILED)) &&
		    reading->running_ns + reading->enabled_ns / GAPS_TO_ENABLED <
			    reading->enabled_ns)
			return true;
	}
	return false;
}

static void begin_block(struct turns *turns)
{
	turns->table.block++;
	prepare_stalls(turns, &turns->with_gap);
	stalls_begin(&turns->stalls, &turns->with_gap);
	turns->with_gap = (struct cpu_list){ 0 };
	wait_in_state(turns, TURNS_STALLING, turns->table.round_ns);
}

void turns_note_flush(struct turns *turns)
{
	if (turns->table.slot_count)
		coverage_meter_read(&turns->meter, turns->cpus, turns->table.coverage);
}

void turns_note_snapshot(struct turns *turns, const struct snapshot *snapshot)
{
	const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t longest_run_ns = 0;
	bool has_gap = false;

	if (turns->state == TURNS_UNSAMPLED)
		return;
	for (size_t i = 0; i < snapshot->cpu_count; i++) {
		const struct cpu_sample *cpu = &snapshot->cpus[i];

		longest_run_ns = MAX(longest_run_ns, cpu->total.on_cpu_ns);
		if (missed_a_turn(&cpu->total, turns->table.events)) {
			cpu_list_add(&turns->with_gap, cpu->cpu);
			has_gap = true;
		}
	}
	turns->calm_ns = has_gap ? 0 : turns->calm_ns + longest_run_ns;
	if (has_gap)
		turns->last_gap_ns = now_ns;
	if (turns->state == TURNS_NONE) {
		if (has_gap)
			start(turns);
		return;
	}
	if (turns->calm_ns > CALM_LIMIT_NS) {
		stop(turns, TURNS_NONE);
		piece_table_remove(&turns->table, turns->programs);
		return;
	}
	/* If it cannot grow, the threads beyond it go without margins. */
	piece_table_make_room(&turns->table, turns->programs);
	cpu_list_for_each(cpu, &turns->cpus->with_counters)
		mark_counters(turns, cpu);
	if (turns->state != TURNS_BLOCK_IS_OVER && turns->state != TURNS_RESTING)
		return;
	if (now_ns - turns->last_gap_ns > REST_AFTER_NS)
		turns->state = TURNS_RESTING;
	else
		begin_block(turns);
}
