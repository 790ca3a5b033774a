// SPDX-License-Identifier: MIT
#include "collect/read_cost.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

/*
 * The quickest try counts: the others met a cold cache or an interrupt. The tries of one choice of
 * counters are spread over rounds, so that all choices meet the same changes in the CPU's speed.
 */
#define ROUNDS 4
#define TRIES 3

/* The times in it are the least so far. Those that are signed hold a time namespace's offset. */
struct trial {
	const struct cpus *cpus;
	int cpu;
	uint32_t count; /* of counters */
	struct cpu_state *state;
	const struct cpu_state *saved;
	bool has_failed;

	uint64_t whole_ns; /* of a flush, with its system call */
	int64_t none_ns;
	int64_t all_ns;
	int64_t up_to_ns[COUNTER_LIMIT]; /* a counter, and those before it in its group */
	bool was_waiting[COUNTER_LIMIT]; /* for its turn on the PMU, which makes a read cheap */
};

struct counter_cost {
	uint64_t ns;
	bool is_timed;
	bool was_waiting;
};

/* From the hook's own look at the clock, which leaves out the wait for another CPU to wake. */
static int64_t time_flush(struct trial *trial)
{
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	const int result = programs_flush(trial->cpus->programs, trial->cpu, &trial->cpus->state);
	const uint64_t end_ns = clock_ns(CLOCK_MONOTONIC);

	trial->has_failed |= result != FLUSH_DONE;
	if (end_ns - start_ns < trial->whole_ns)
		trial->whole_ns = end_ns - start_ns;
	return (int64_t)(end_ns - trial->state->slice_start_ns);
}

static uint32_t mode_of(const struct trial *trial, uint32_t counter)
{
	return trial->saved->baselines[counter].read_mode;
}

/* Reads only the counters from `first` to before `end`. */
static void time_reads(struct trial *trial, uint32_t first, uint32_t end, int64_t *least_ns)
{
	for (uint32_t i = 0; i < trial->count; i++)
		trial->state->baselines[i].read_mode =
			i >= first && i < end ? mode_of(trial, i) : READ_NEVER;
	for (int i = 0; i < TRIES && !trial->has_failed; i++) {
		const int64_t ns = time_flush(trial);

		if (ns < *least_ns)
			*least_ns = ns;
	}
}

static bool is_waiting(struct trial *trial, uint32_t counter)
{
	const struct bpf_perf_event_value *value = &trial->state->baselines[counter].value;
	const struct bpf_perf_event_value before = *value;

	time_flush(trial);
	return value->running == before.running && value->enabled != before.enabled;
}

/* A member of a group is read after those before it, whose times it takes. */
static void time_round(struct trial *trial)
{
	uint32_t leader = 0;

	time_reads(trial, 0, 0, &trial->none_ns);
	for (uint32_t i = 0; i < trial->count; i++) {
		if (mode_of(trial, i) != READ_WITH_PREVIOUS_TIMES)
			leader = i;
		if (mode_of(trial, i) == READ_NEVER)
			continue;
		time_reads(trial, leader, i + 1, &trial->up_to_ns[i]);
		trial->was_waiting[i] |= is_waiting(trial, i);
	}
	if (trial->count > 1)
		time_reads(trial, 0, trial->count, &trial->all_ns);
}

static uint64_t excess(int64_t more, int64_t less)
{
	return more > less ? (uint64_t)more - (uint64_t)less : 0;
}

/* Returns the cost of all. It is the sum, unless the counters take turns. */
static uint64_t take_costs(const struct trial *trial, struct counter_cost *costs)
{
	bool takes_turns = false;
	uint64_t sum_ns = 0;

	for (uint32_t i = 0; i < trial->count; i++) {
		const bool is_member = i && mode_of(trial, i) == READ_WITH_PREVIOUS_TIMES;

		if (mode_of(trial, i) == READ_NEVER)
			continue;
		costs[i] = (struct counter_cost){
			.ns = excess(trial->up_to_ns[i],
				     is_member ? trial->up_to_ns[i - 1] : trial->none_ns),
			.is_timed = true,
			.was_waiting = trial->was_waiting[i],
		};
		sum_ns += costs[i].ns;
		takes_turns |= costs[i].was_waiting;
	}
	return takes_turns && trial->count > 1 ? excess(trial->all_ns, trial->none_ns) : sum_ns;
}

static bool time_cpu(struct read_cost *cost, const struct cpus *cpus, int cpu,
		     struct counter_cost *costs)
{
	const uint32_t count = cpus->maps->settings.counter_count;
	const size_t size = sizeof(struct cpu_state) + count * sizeof(struct counter_baseline);
	void *saved = memory_check(aligned_alloc(CACHE_LINE, size + -size % CACHE_LINE));
	struct trial trial = {
		.cpus = cpus,
		.cpu = cpu,
		.count = count,
		.state = maps_cpu(cpus->maps, cpu),
		.saved = saved,
		.whole_ns = UINT64_MAX,
		.none_ns = INT64_MAX,
		.all_ns = INT64_MAX,
	};
	uint64_t all_ns;

	memcpy(saved, trial.state, size);
	for (uint32_t i = 0; i < count; i++)
		trial.up_to_ns[i] = INT64_MAX;
	for (int round = 0; round < ROUNDS && !trial.has_failed; round++)
		time_round(&trial);
	memcpy(trial.state, saved, size);

	all_ns = take_costs(&trial, costs);
	if (all_ns > cost->all_ns)
		cost->all_ns = all_ns;
	if (!cost->bare_ns)
		cost->bare_ns = trial.whole_ns;
	free(saved);
	return !trial.has_failed;
}

/* On a hybrid machine, an event may count on one type of core only. */
static bool has_untimed_counter(const struct cpus *cpus, int cpu, const struct counter_cost *costs)
{
	for (uint32_t i = 0; i < cpus->maps->settings.counter_count; i++)
		if (!costs[i].is_timed && counters_fd(cpus->counters, cpu, i) >= 0)
			return true;
	return false;
}

/* An event that was waiting will cost, in its turn, what those on the PMU did. */
static void assign_to_events(struct read_cost *cost, const struct cpus *cpus,
			     const struct event_list *events, const struct counter_cost *costs)
{
	uint64_t dearest_ns = 0;

	cost->event_ns = xcalloc(events->count, sizeof(*cost->event_ns));
	for (uint32_t i = 0; i < cpus->maps->settings.counter_count; i++)
		if (costs[i].ns > dearest_ns)
			dearest_ns = costs[i].ns;
	for (size_t event = 0; event < events->count; event++) {
		const int i = counters_index(cpus->counters, event);

		if (i >= 0)
			cost->event_ns[event] = costs[i].was_waiting ? dearest_ns : costs[i].ns;
	}
}

void read_cost_measure(struct read_cost *cost, const struct cpus *cpus,
		       const struct event_list *events)
{
	struct counter_cost costs[COUNTER_LIMIT] = { 0 };
	int first = sched_getcpu();
	bool works;

	if (first < 0 || !cpu_list_has(&cpus->with_counters, first))
		first = cpu_list_next(&cpus->with_counters, 0);
	*cost = (struct read_cost){ 0 };
	works = first >= 0 && time_cpu(cost, cpus, first, costs);
	cpu_list_for_each(cpu, &cpus->with_counters)
		if (works && has_untimed_counter(cpus, cpu, costs))
			works = time_cpu(cost, cpus, cpu, costs);
	if (!works) {
		*cost = (struct read_cost){ 0 };
		return;
	}
	assign_to_events(cost, cpus, events, costs);
	cost->is_timed = true;
}
