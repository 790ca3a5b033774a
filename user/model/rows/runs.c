// SPDX-License-Identifier: MIT
#include "model/rows/runs.h"

#include "base/memory.h"
#include "model/readings/usage.h"
#include "model/rows/worst_hit.h"

static void add_row(struct row *sum, const struct row *run, size_t event_count)
{
	/* Each run has the same CPUs again. */
	const unsigned int cpus = sum->cpus > run->cpus ? sum->cpus : run->cpus;

	row_add_row(sum, run, event_count);
	sum->cpus = cpus;
	for (size_t i = 0; run->cpus_without && i < event_count; i++)
		row_cpus_without(sum, event_count)[i] = run->cpus_without[i];
	sum->identity = run->identity;
	if (run->label && !sum->label)
		sum->label = xstrdup(run->label);
	sum->exited = run->exited;
	sum->ended_ns = run->ended_ns;
	if (!sum->spreads)
		sum->spreads = xcalloc(event_count, sizeof(*sum->spreads));
	for (size_t i = 0; i < event_count; i++)
		spread_add(&sum->spreads[i], &run->measurements[i]);
}

static void add_special_row(struct row_index *runs, const struct row *run)
{
	if (run)
		add_row(row_index_special(runs, run->kind), run, runs->report->events.count);
}

static void add_losses(struct losses *sum, const struct losses *run)
{
	sum->missed_switches += run->missed_switches;
	sum->recursion_misses += run->recursion_misses;
	sum->unattributed_slices += run->unattributed_slices;
	sum->failed_reads += run->failed_reads;
	/* Names outlive a run, so these do not start anew. */
	sum->unnamed_cgroups = run->unnamed_cgroups;
	sum->unknown_commands = run->unknown_commands;
}

/* The hook's figures start anew with each run; its peak, and those of the process, do not. */
static void add_overhead(struct overhead *sum, const struct overhead *run)
{
	const struct overhead before = *sum;

	*sum = *run;
	sum->switches += before.switches;
	sum->hook_ns_estimate += before.hook_ns_estimate;
	sum->has_hook_estimate |= before.has_hook_estimate;
	sum->has_spared_reads |= before.has_spared_reads;
}

void runs_add(struct row_index *runs, const struct report *run)
{
	struct report *sum = runs->report;
	const size_t event_count = sum->events.count;

	for (size_t i = 0; i < run->row_count; i++) {
		const struct labels labels = row_labels(run->rows[i]);

		add_row(row_index_get(runs, &labels)->row, run->rows[i], event_count);
	}
	add_special_row(runs, run->other);
	add_special_row(runs, run->idle);
	add_special_row(runs, run->unattributed);
	add_row(sum->total, run->total, event_count);
	if (run->matched)
		add_row(sum->matched, run->matched, event_count);
	for (size_t i = 0; i < run->worst_hit_count; i++)
		worst_hit_consider(sum, &run->worst_hit[i]);

	sum->run_periods_ns = xreserve(sum->run_periods_ns, &sum->run_capacity, sum->runs + 1,
				       sizeof(*sum->run_periods_ns));
	sum->run_periods_ns[sum->runs++] = run->period_ns;
	for (enum doubt_kind kind = 0; kind < DOUBT_COUNT; kind++)
		usage_add(&sum->doubts[kind], &run->doubts[kind], event_count);
	clustering_add(&sum->clustering, &run->clustering);
	sum->realtime_ns = run->realtime_ns;
	sum->uptime_ns = run->uptime_ns;
	sum->booted_ns = run->booted_ns;
	sum->time_ns = add_saturating(sum->time_ns, run->period_ns);
	sum->period_ns = add_saturating(sum->period_ns, run->period_ns);
	sum->counted_ns = add_saturating(sum->counted_ns, run->counted_ns);
	sum->cpu_count = run->cpu_count;
	add_losses(&sum->losses, &run->losses);
	add_overhead(&sum->overhead, &run->overhead);
	sum->slots_used = run->slots_used;
	sum->slots_total = run->slots_total;
}
