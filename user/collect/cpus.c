// SPDX-License-Identifier: MIT
#include "collect/cpus.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/owner.h"

/* A hook holds a CPU for microseconds, unless it is preempted by something of high priority. */
#define BUSY_PATIENCE_NS (30 * NS_PER_SECOND)
/* Some kernels run no BPF while certain tasks are on the CPU. */
#define SILENCE_PATIENCE_NS (20 * NS_PER_MS)
#define RETRY_PAUSE_US 50

static void spare(struct cpus *cpus, const char *list_name)
{
	struct cpu_list spared;
	struct error absent;

	if (cpu_list_read(&spared, list_name, &absent))
		return;
	cpu_list_for_each(cpu, &spared)
		cpu_list_remove(&cpus->counted, cpu);
}

static int refuse_cpu(int cpu, const char *fault, const struct cpu_list *online,
		      struct error *error)
{
	char *text = cpu_list_format(online);

	error_usage(error, "%s: CPU %d %s", owner.names.cpus, cpu, fault);
	error_hint(error, "the online CPUs are %s", text);
	free(text);
	return -1;
}

int cpus_choose(struct cpus *cpus, const struct cpu_list *wanted, bool spare_isolated,
		struct error *error)
{
	struct cpu_list online;

	if (cpu_list_read(&cpus->possible, "possible", error) ||
	    cpu_list_read(&online, "online", error))
		return -1;
	cpus->counted = wanted ? *wanted : cpus->possible;
	if (spare_isolated && !wanted) {
		spare(cpus, "isolated");
		spare(cpus, "nohz_full");
	}
	cpu_list_for_each(cpu, &cpus->counted) {
		if (!cpu_list_has(&cpus->possible, cpu))
			return refuse_cpu(cpu, "does not exist", &online, error);
		if (cpu_list_has(&online, cpu))
			cpu_list_add(&cpus->online, cpu);
	}
	if (!cpu_list_count(&cpus->online))
		return refuse_cpu(cpu_list_next(&cpus->counted, 0), "is offline", &online, error);
	cpus->seen = cpus->online;
	cpus->leaves_some_out = cpu_list_count(&cpus->counted) < cpu_list_count(&cpus->possible);
	return 0;
}

uint32_t cpus_limit(const struct cpus *cpus)
{
	uint32_t limit = 0;

	cpu_list_for_each(cpu, &cpus->possible)
		limit = (uint32_t)cpu + 1;
	return limit;
}

static enum read_mode choose_read_mode(const struct cpus *cpus, int cpu, uint32_t counter)
{
	if (counters_fd(cpus->counters, cpu, counter) < 0)
		return READ_NEVER;
	if (!cpus->maps->settings.has_read_value ||
	    counters_is_plain_software(cpus->counters, counter))
		return READ_WITH_SLICE_TIMES;
	if (counters_joins_previous(cpus->counters, cpu, counter))
		return READ_WITH_PREVIOUS_TIMES;
	return READ_WITH_OWN_TIMES;
}

static int install_counters(struct cpus *cpus, int cpu, struct error *error)
{
	struct cpu_state *state = maps_cpu(cpus->maps, cpu);

	for (uint32_t counter = 0; counter < cpus->maps->settings.counter_count; counter++) {
		if (programs_set_counter(cpus->programs, state->first_counter + counter,
					 counters_fd(cpus->counters, cpu, counter), error))
			return -1;
		state->baselines[counter].read_mode = choose_read_mode(cpus, cpu, counter);
		if (counters_is_plain_software(cpus->counters, counter))
			programs_locate_count(cpus->programs, cpu, counter);
	}
	cpu_list_add(&cpus->with_counters, cpu);
	return 0;
}

/* From here on, the hooks book the CPU's slices as gaps. */
static void remove_counters(struct cpus *cpus, int cpu)
{
	struct cpu_state *state = maps_cpu(cpus->maps, cpu);

	for (uint32_t counter = 0; counter < cpus->maps->settings.counter_count; counter++) {
		__atomic_store_n(&state->baselines[counter].count_address, 0, __ATOMIC_SEQ_CST);
		programs_set_counter(cpus->programs, state->first_counter + counter, -1, NULL);
	}
	cpu_list_remove(&cpus->with_counters, cpu);
}

int cpus_prepare(struct cpus *cpus, struct error *error)
{
	/* A slot stamped with epoch 0 would look open. */
	cpus->state.epoch = 1;
	cpu_list_for_each(cpu, &cpus->possible) {
		*maps_cpu(cpus->maps, cpu) = (struct cpu_state){
			.epoch = cpus->state.epoch,
			.payer = NO_ACCOUNT,
			.previous_payer = NO_ACCOUNT,
			.ledger = maps_ledger(cpus->maps, cpu),
			.first_counter = (uint32_t)cpu * cpus->maps->settings.counter_count,
		};
	}
	/* A CPU that has gone offline since it was chosen has no counters, nor are they absent. */
	cpu_list_for_each(cpu, &cpus->online) {
		const struct counters_health health = counters_check(cpus->counters, cpu);

		if (!health.dead && install_counters(cpus, cpu, error))
			return -1;
		cpus->began_with_gap |= health.takes_turns;
	}
	return 0;
}

static void impose_state(const struct cpus *cpus, int cpu, bool counting)
{
	struct cpu_state *state = maps_cpu(cpus->maps, cpu);

	__atomic_store_n(&state->epoch, cpus->state.epoch, __ATOMIC_SEQ_CST);
	__atomic_store_n(&state->edge_ns, cpus->maps->shared->edge_ns, __ATOMIC_SEQ_CST);
	__atomic_store_n(&state->counting, counting, __ATOMIC_SEQ_CST);
}

/* Its counters are dead for good, and the time until it returns is nobody's. */
static void note_offline(struct cpus *cpus, int cpu)
{
	struct cpu_state *state = maps_cpu(cpus->maps, cpu);

	cpu_list_remove(&cpus->online, cpu);
	state->task = 0;
	state->payer = NO_ACCOUNT;
	remove_counters(cpus, cpu);
	/* The hooks wake the reader at a counter's first fault: let that be the CPU's return. */
	for (uint32_t counter = 0; counter < cpus->maps->settings.counter_count; counter++)
		state->baselines[counter].fault = 0;
}

/* Some kernels skip a flush that interrupts the same program in an exec, and count a miss. */
static int flush_once(struct cpus *cpus, int cpu)
{
	const int result = programs_flush(cpus->programs, cpu, &cpus->state);
	const uint64_t misses = cpus->cut_misses;

	if (result >= 0 && result < FLUSH_DONE) {
		cpus->cut_misses = programs_cut_misses(cpus->programs);
		cpus->refused_flushes += cpus->cut_misses > misses;
	}
	return result;
}

static int flush_patiently(struct cpus *cpus, int cpu)
{
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	for (;;) {
		const int result = flush_once(cpus, cpu);
		const uint64_t patience_ns =
			result == FLUSH_BUSY ? BUSY_PATIENCE_NS : SILENCE_PATIENCE_NS;

		if (result < 0 || result == FLUSH_DONE ||
		    clock_ns(CLOCK_MONOTONIC) - start_ns > patience_ns)
			return result;
		usleep(RETRY_PAUSE_US);
	}
}

static int flush_cpu(struct cpus *cpus, int cpu, struct error *error)
{
	int result = flush_patiently(cpus, cpu);

	if (result == -ENXIO || (result >= 0 && result < FLUSH_DONE)) {
		if (result == -ENXIO && cpu_list_has(&cpus->online, cpu))
			note_offline(cpus, cpu);
		impose_state(cpus, cpu, cpus->state.counting);
		/* It may have come back just before that, and be writing the old bank. */
		result = flush_patiently(cpus, cpu);
	}
	/* It may have come and gone since the last flush, and left counts in its ledger. */
	if (maps_cpu(cpus->maps, cpu)->switches)
		cpu_list_add(&cpus->seen, cpu);
	if (result == -ENXIO)
		return 0;
	if (result < 0)
		return error_system(error, -result, "cannot flush the counts of CPU %d", cpu);
	if (result == FLUSH_BUSY) {
		error_set(error, EBUSY,
			  "cannot flush the counts of CPU %d: a hook there is kept from running",
			  cpu);
		if (!owner.names.cpus)
			return error_hint(error, "a real-time thread hogs that CPU; let it pause");
		return error_hint(error, "a real-time thread hogs that CPU; leave it out with %s",
				  owner.names.cpus);
	}
	cpu_list_add(&cpus->online, cpu);
	cpu_list_add(&cpus->seen, cpu);
	return 0;
}

int cpus_flush(struct cpus *cpus, uint64_t epoch, bool counting, struct error *error)
{
	cpus->state = (struct flush_arguments){ .epoch = epoch, .counting = counting };
	cpus->cut_misses = programs_cut_misses(cpus->programs);
	__atomic_store_n(&cpus->maps->shared->paused, !counting, __ATOMIC_RELAXED);
	cpu_list_for_each(cpu, &cpus->possible) {
		if (!cpu_list_has(&cpus->counted, cpu))
			impose_state(cpus, cpu, false);
		else if (flush_cpu(cpus, cpu, error))
			return -1;
	}
	return 0;
}

static bool has_fault(const struct cpus *cpus, int cpu)
{
	const struct cpu_state *state = maps_cpu(cpus->maps, cpu);

	for (uint32_t counter = 0; counter < cpus->maps->settings.counter_count; counter++)
		if (__atomic_load_n(&state->baselines[counter].fault, __ATOMIC_RELAXED))
			return true;
	return false;
}

/* The flushes fence off the exchange, so that no reading is subtracted from another event's. */
static int replace_counters(struct cpus *cpus, int cpu, struct error *error)
{
	struct error ignored;

	cpus->reopenings++;
	remove_counters(cpus, cpu);
	if (flush_cpu(cpus, cpu, error))
		return -1;
	if (!counters_reopen(cpus->counters, cpu, &ignored) &&
	    !install_counters(cpus, cpu, &ignored))
		return flush_cpu(cpus, cpu, error);
	/* Any that worked would fail anew at the next attempt, and so ask for another at once. */
	remove_counters(cpus, cpu);
	return 0;
}

int cpus_reopen_counters(struct cpus *cpus, uint64_t *unverified, struct error *error)
{
	const bool hooks_see_gaps = cpus->maps->settings.has_read_value;

	*unverified = 0;
	cpu_list_for_each(cpu, &cpus->online) {
		const bool hotplugged = __atomic_exchange_n(&maps_cpu(cpus->maps, cpu)->hotplugged,
							    false, __ATOMIC_SEQ_CST);
		const bool has_counters = cpu_list_has(&cpus->with_counters, cpu);
		struct counters_health health;

		if (!cpus->maps->settings.counter_count)
			continue;
		/* A check can interrupt the CPU, so do without where the hooks vouch for it. */
		if (hooks_see_gaps && has_counters && !hotplugged && !has_fault(cpus, cpu))
			continue;
		health = counters_check(cpus->counters, cpu);
		if (!hooks_see_gaps)
			*unverified |= health.with_gap;
		if ((!has_counters || health.dead) && replace_counters(cpus, cpu, error))
			return -1;
	}
	return 0;
}
