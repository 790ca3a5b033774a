// SPDX-License-Identifier: MIT
#include "model/rows/accumulator.h"

#include <stdlib.h>
#include <string.h>

#include "base/hashmap.h"
#include "base/memory.h"
#include "model/readings/usage.h"
#include "model/rows/grouping.h"
#include "model/rows/runs.h"
#include "model/rows/thread_tally.h"

#define USAGES_PER_CPU 3

struct cpu_tally {
	struct cpu_sample sum;
	struct reading readings[];
};

struct accumulator {
	struct event_set events;
	struct view view;

	/* The period so far. Threads that have exited are already in the grouping's rows. */
	struct grouping grouping;
	struct hashmap threads;      /* by serial */
	struct thread_tally *exited; /* those of `threads` that exited in the last snapshot */
	struct cpu_tally **cpus;     /* by number; NULL if not seen */
	size_t cpu_capacity;
	bool has_idle;
	uint64_t snapshot_number;

	struct row_index runs; /* open once a run has ended */
};

struct accumulator *accumulator_new(const struct event_set *events, const struct view *view)
{
	struct accumulator *accumulator = xcalloc(1, sizeof(*accumulator));

	accumulator->events = *events;
	accumulator->view = *view;
	grouping_open(&accumulator->grouping, events, view);
	return accumulator;
}

static void free_thread(void *thread)
{
	thread_tally_free(thread);
}

void accumulator_free(struct accumulator *accumulator)
{
	if (!accumulator)
		return;
	report_free(grouping_close(&accumulator->grouping));
	report_free(row_index_close(&accumulator->runs));
	hashmap_clear(&accumulator->threads, free_thread);
	for (size_t i = 0; i < accumulator->cpu_capacity; i++)
		free(accumulator->cpus[i]);
	free(accumulator->cpus);
	free(accumulator);
}

static bool is_worth_a_tally(const struct accumulator *accumulator,
			     const struct thread_sample *sample)
{
	return usage_shows_a_run(&sample->usage, accumulator->events.count) ||
	       accumulator->view.with_sleepers ||
	       (accumulator->view.kind == VIEW_PROCESS && sample->state != ACCOUNT_ALIVE);
}

static void add_thread(struct accumulator *accumulator, const struct thread_sample *sample)
{
	const uint64_t *serial = &sample->identity.serial;
	struct thread_tally *thread = hashmap_get(&accumulator->threads, serial, sizeof(*serial));
	const bool had_exited = thread && thread->exited;

	if (!thread) {
		if (!is_worth_a_tally(accumulator, sample))
			return;
		thread = xcalloc(1, sizeof(*thread));
		hashmap_put(&accumulator->threads, serial, sizeof(*serial), thread);
	}
	thread_tally_add(thread, sample, accumulator->snapshot_number,
			 view_is_of_cgroups(&accumulator->view), accumulator->events.count);
	if (thread->exited && !had_exited) {
		thread->next_exited = accumulator->exited;
		accumulator->exited = thread;
	}
}

static void forget_thread(struct accumulator *accumulator, struct thread_tally *thread)
{
	hashmap_remove(&accumulator->threads, &thread->identity.serial,
		       sizeof(thread->identity.serial));
	thread_tally_free(thread);
}

static void retire_threads(struct accumulator *accumulator, struct thread_tally *exited)
{
	while (exited) {
		struct thread_tally *thread = exited;

		exited = thread->next_exited;
		grouping_add_thread(&accumulator->grouping, thread);
		forget_thread(accumulator, thread);
	}
}

static struct cpu_sample *sum_of_cpu(struct accumulator *accumulator, int cpu)
{
	const size_t event_count = accumulator->events.count;
	const size_t old_capacity = accumulator->cpu_capacity;
	struct cpu_tally *tally;

	accumulator->cpus = xreserve(accumulator->cpus, &accumulator->cpu_capacity, (size_t)cpu + 1,
				     sizeof(struct cpu_tally *));
	for (size_t i = old_capacity; i < accumulator->cpu_capacity; i++)
		accumulator->cpus[i] = NULL;
	if (accumulator->cpus[cpu])
		return &accumulator->cpus[cpu]->sum;

	tally = xcalloc(1, sizeof(*tally) + USAGES_PER_CPU * event_count * sizeof(struct reading));
	tally->sum.cpu = cpu;
	tally->sum.total.readings = tally->readings;
	tally->sum.idle.readings = tally->readings + event_count;
	tally->sum.unattributed.readings = tally->readings + 2 * event_count;
	accumulator->cpus[cpu] = tally;
	return &tally->sum;
}

static void add_cpu(struct accumulator *accumulator, const struct cpu_sample *sample)
{
	struct cpu_sample *sum = sum_of_cpu(accumulator, sample->cpu);

	usage_add(&sum->total, &sample->total, accumulator->events.count);
	usage_add(&sum->idle, &sample->idle, accumulator->events.count);
	usage_add(&sum->unattributed, &sample->unattributed, accumulator->events.count);
}

static void extend_period(struct report *report, const struct snapshot *snapshot)
{
	report->time_ns = snapshot->time_ns;
	report->period_ns = add_saturating(report->period_ns, snapshot->period_ns);
	report->counted_ns = add_saturating(report->counted_ns, snapshot->counted_ns);
	report->cpu_count = snapshot->cpu_count;
	report->losses = snapshot->losses;
	report->overhead = snapshot->overhead;
	report->slots_used = snapshot->slots_used;
	report->slots_total = snapshot->slots_total;
}

void accumulator_add(struct accumulator *accumulator, const struct snapshot *snapshot)
{
	/* They waited for this snapshot, which may hold the last of an account they had left. */
	struct thread_tally *exited_before = accumulator->exited;

	accumulator->exited = NULL;
	accumulator->snapshot_number++;
	accumulator->has_idle = snapshot->has_idle;
	extend_period(accumulator->grouping.index.report, snapshot);
	for (size_t i = 0; i < snapshot->thread_count; i++)
		add_thread(accumulator, &snapshot->threads[i]);
	for (size_t i = 0; i < snapshot->cpu_count; i++)
		add_cpu(accumulator, &snapshot->cpus[i]);
	retire_threads(accumulator, exited_before);
}

static void group_threads(struct accumulator *accumulator)
{
	struct hashmap_entry *entry;

	hashmap_for_each(entry, &accumulator->threads) {
		struct thread_tally *thread = entry->value;

		grouping_add_thread(&accumulator->grouping, thread);
		if (accumulator->view.with_sleepers && thread->current_in && !thread->exited)
			thread_tally_zero(thread, accumulator->events.count);
		else
			forget_thread(accumulator, thread);
	}
	accumulator->exited = NULL;
	/* Otherwise every later period would walk the buckets that one burst of threads needed. */
	if (!accumulator->threads.count)
		hashmap_clear(&accumulator->threads, NULL);
}

static void group_cpus(struct accumulator *accumulator)
{
	for (size_t i = 0; i < accumulator->cpu_capacity; i++) {
		if (!accumulator->cpus[i])
			continue;
		grouping_add_cpu(&accumulator->grouping, &accumulator->cpus[i]->sum,
				 accumulator->has_idle);
		free(accumulator->cpus[i]);
		accumulator->cpus[i] = NULL;
	}
}

static struct report *end_period(struct accumulator *accumulator)
{
	struct report *report;

	group_threads(accumulator);
	group_cpus(accumulator);
	report = grouping_close(&accumulator->grouping);
	grouping_open(&accumulator->grouping, &accumulator->events, &accumulator->view);
	return report;
}

void accumulator_end_run(struct accumulator *accumulator)
{
	struct report *run = end_period(accumulator);

	if (!accumulator->runs.report)
		row_index_open(&accumulator->runs, &accumulator->events, &accumulator->view);
	report_judge(run);
	runs_add(&accumulator->runs, run);
	report_free(run);
}

struct report *accumulator_report(struct accumulator *accumulator)
{
	struct report *report = row_index_close(&accumulator->runs);

	if (!report)
		report = end_period(accumulator);
	report_judge(report);
	report_apply_limit(report);
	return report;
}
