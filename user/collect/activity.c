// SPDX-License-Identifier: MIT
#include "collect/activity.h"

#include <sys/resource.h>

#include "base/clock.h"

static uint64_t load(const __u64 *counter)
{
	return __atomic_load_n(counter, __ATOMIC_RELAXED);
}

static struct activity read_cpus(const struct cpus *cpus)
{
	struct activity activity = { 0 };

	cpu_list_for_each(cpu, &cpus->possible) {
		const struct cpu_state *state = maps_cpu(cpus->maps, cpu);

		activity.switches += load(&state->switches);
		activity.spared_reads += load(&state->spared_reads);
		activity.failed_reads += load(&state->failed_reads);
		activity.timed_switches += load(&state->timed_switches);
		activity.timed_ns += load(&state->timed_ns);
	}
	return activity;
}

struct activity activity_read(const struct cpus *cpus)
{
	struct activity activity = read_cpus(cpus);

	activity.recursion_misses =
		programs_recursion_misses(cpus->programs) - cpus->refused_flushes;
	return activity;
}

struct hook_work activity_of_counted(const struct cpus *cpus, uint64_t slices)
{
	struct hook_work work = { .time_ns = clock_ns(CLOCK_MONOTONIC), .slices = slices };

	cpu_list_for_each(cpu, &cpus->counted) {
		const struct cpu_state *state = maps_cpu(cpus->maps, cpu);

		work.switches += load(&state->switches);
		work.spared_reads += load(&state->spared_reads);
		work.timed_switches += load(&state->timed_switches);
		work.timed_ns += load(&state->timed_ns);
	}
	return work;
}

void activity_report_switches(const struct cpus *cpus, const struct activity *start,
			      struct overhead *overhead)
{
	const struct activity now = read_cpus(cpus);
	const uint64_t timed_switches = now.timed_switches - start->timed_switches;

	overhead->switches = now.switches - start->switches;
	overhead->has_spared_reads = now.spared_reads > start->spared_reads;
	overhead->has_hook_estimate = timed_switches;
	if (timed_switches)
		overhead->hook_ns_estimate =
			(uint64_t)((double)(now.timed_ns - start->timed_ns) /
				   (double)timed_switches * (double)overhead->switches);
}

void activity_report(const struct cpus *cpus, const struct activity *start,
		     struct snapshot *snapshot)
{
	const struct activity now = activity_read(cpus);
	struct rusage usage = { 0 };

	snapshot->losses.recursion_misses = now.recursion_misses - start->recursion_misses;
	snapshot->losses.failed_reads = now.failed_reads - start->failed_reads;

	getrusage(RUSAGE_SELF, &usage);
	snapshot->overhead = (struct overhead){
		.cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID),
		.max_rss_bytes = (uint64_t)usage.ru_maxrss * 1024,
		.map_bytes = cpus->programs->map_bytes,
	};
	activity_report_switches(cpus, start, &snapshot->overhead);
}
