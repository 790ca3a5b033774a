// SPDX-License-Identifier: MIT
#include "model/rows/accumulator.h"

#include <stdlib.h>

#include "base/letters.h"
#include "base/memory.h"
#include "model/readings/sparse.h"
#include "model/readings/states.h"
#include "model/readings/usage.h"
#include "model/rows/cpu_sums.h"
#include "model/rows/dormitory.h"
#include "model/rows/grouping.h"
#include "model/rows/holder_names.h"
#include "model/rows/runs.h"

LIST_HEAD(thread_queue, thread);

struct accumulator {
	struct event_set events;
	struct registry registry;
	struct reading *room; /* for a sample that is sparse; NULL unless the shares are, too */
	uint64_t snapshot_number;
	bool splits_by_cgroup;
	unsigned int splitting_labels;
	bool lists_sleepers;
	struct dormitory dormitory; /* for rests, if the view counts who is alive */
	uint64_t counted_ns;        /* in all snapshots, but one that is being added */
	uint64_t period_start_ns;   /* by that clock */

	/* The period so far. Threads that have exited are already in the groupings' rows. */
	struct grouping *groupings; /* one for each view */
	size_t view_count;
	struct thread_queue seen;   /* in this period, unless they are in `exited` */
	struct thread_queue exited; /* in the last snapshot */
	struct cpu_sums cpus;
	bool has_idle;   /* in any snapshot: a replay may go on with another target */
	bool is_grouped; /* the last snapshot ended the period, and all threads are in the rows */
	bool run_has_ended;

	struct row_index runs; /* open once a run has ended */
	bool has_whole_run;
};

static void count_alive(struct accumulator *accumulator, struct thread *thread, bool is_alive)
{
	for (size_t i = 0; thread->is_counted_alive != is_alive && i < accumulator->view_count; i++)
		grouping_count_alive(&accumulator->groupings[i], thread, is_alive ? 1 : -1);
	thread->is_counted_alive = is_alive;
}

static const struct view *first_view(const struct accumulator *accumulator)
{
	return &accumulator->groupings[0].index.report->view;
}

/* Takes it out of the thread's list, or makes one. */
static struct share *take_share(struct accumulator *accumulator, struct thread *thread,
				const char *path, const struct label_set *labels)
{
	struct share *share;

	for (struct share **link = &thread->shares; (share = *link); link = &share->next) {
		if (is_same_text(share->cgroup, path) &&
		    label_set_continues(share->labels, labels, accumulator->splitting_labels)) {
			*link = share->next;
			return share;
		}
	}
	share = xcalloc(1, sizeof(*share) + (accumulator->room ? 0 : accumulator->events.count) *
						    sizeof(struct reading));
	share->cgroup = registry_hold_cgroup(&accumulator->registry, path);
	if (!accumulator->room)
		share->usage.readings = (struct reading *)(share + 1);
	return share;
}

/* For usage_close(). The latest goes first, since a row shows the labels of its first member. */
static struct share *share_of(struct accumulator *accumulator, struct thread *thread,
			      const char *cgroup, struct label_set *labels)
{
	struct share *share = take_share(accumulator, thread,
					 accumulator->splits_by_cgroup ? cgroup : NULL, labels);

	share->next = thread->shares;
	thread->shares = share;
	label_set_assign(&share->labels, labels);
	usage_open(&share->usage, accumulator->events.count);
	return share;
}

/* For the snapshots in which it had no sample. A bunk has been charged for the earlier periods. */
static void charge_rest(struct accumulator *accumulator, struct thread *thread)
{
	struct share *share;

	if (thread->bunk)
		thread->rested_ns = accumulator->period_start_ns;
	dormitory_release(&accumulator->dormitory, thread);
	if (!thread->rest || thread->rested_ns >= accumulator->counted_ns)
		return;
	share = share_of(accumulator, thread, thread->cgroup, thread->labels);
	states_add_rest(&accumulator->events, &share->usage, thread->rest,
			accumulator->counted_ns - thread->rested_ns);
	usage_close(&share->usage, accumulator->events.count);
	thread->rested_ns = accumulator->counted_ns;
}

/* It is counted again at the period's end, so a name that it has only for a moment gets no row. */
static void before_relabel(void *accumulator, struct thread *thread)
{
	charge_rest(accumulator, thread);
	count_alive(accumulator, thread, false);
}

struct accumulator *accumulator_new(const struct event_set *events, const struct view *view)
{
	struct accumulator *accumulator = xcalloc(1, sizeof(*accumulator));

	accumulator->events = *events;
	if (readings_are_many(events->count))
		accumulator->room = xcalloc(events->count, sizeof(*accumulator->room));
	accumulator->registry.before_relabel = before_relabel;
	accumulator->registry.context = accumulator;
	accumulator->dormitory.registry = &accumulator->registry;
	accumulator_add_view(accumulator, view);
	return accumulator;
}

void accumulator_add_view(struct accumulator *accumulator, const struct view *view)
{
	const size_t index = accumulator->view_count++;

	accumulator->groupings =
		xreallocarray(accumulator->groupings, index + 1, sizeof(struct grouping));
	grouping_open(&accumulator->groupings[index], &accumulator->events, view);
	accumulator->splits_by_cgroup |= accumulator->groupings[index].is_by_cgroup;
	accumulator->splitting_labels |= accumulator->groupings[index].splitting_labels;
	accumulator->lists_sleepers |= view->with_sleepers || view->with_waiters;
}

void accumulator_list_sleepers(struct accumulator *accumulator)
{
	accumulator->lists_sleepers = true;
	accumulator->is_grouped = false;
}

static void drop_shares(struct accumulator *accumulator, struct thread *thread)
{
	while (thread->shares) {
		struct share *share = thread->shares;

		thread->shares = share->next;
		registry_release_cgroup(&accumulator->registry, share->cgroup);
		label_set_release(share->labels);
		usage_release(&share->usage);
		if (accumulator->room)
			free(share->usage.readings);
		free(share->usage.sparse);
		free(share);
	}
}

static void forget_thread(struct accumulator *accumulator, struct thread *thread)
{
	count_alive(accumulator, thread, false);
	dormitory_release(&accumulator->dormitory, thread);
	drop_shares(accumulator, thread);
	registry_forget(&accumulator->registry, thread);
}

static void forget_all_threads(struct accumulator *accumulator)
{
	const struct hashmap_entry *entry;

	hashmap_for_each(entry, &accumulator->registry.threads)
		forget_thread(accumulator, entry->value);
}

void accumulator_free(struct accumulator *accumulator)
{
	if (!accumulator)
		return;
	forget_all_threads(accumulator);
	dormitory_free(&accumulator->dormitory);
	registry_free(&accumulator->registry);
	for (size_t i = 0; i < accumulator->view_count; i++)
		report_free(grouping_close(&accumulator->groupings[i]));
	report_free(row_index_close(&accumulator->runs));
	cpu_sums_clear(&accumulator->cpus);
	free(accumulator->room);
	free(accumulator->groupings);
	free(accumulator);
}

static void enqueue(struct thread_queue *queue, struct thread *thread)
{
	if (thread->is_queued)
		LIST_REMOVE(thread, queue);
	LIST_INSERT_HEAD(queue, thread, queue);
	thread->is_queued = true;
}

static void add_to_share(struct accumulator *accumulator, struct thread *thread,
			 const struct thread_sample *sample)
{
	struct share *share = share_of(accumulator, thread, sample->cgroup, sample->labels);

	usage_add(&share->usage, &sample->usage, accumulator->events.count);
	holders_name(&share->usage.blame, first_view(accumulator), sample);
	usage_close(&share->usage, accumulator->events.count);
}

static bool is_worth_a_share(const struct usage *usage, size_t event_count)
{
	return usage_shows_anything(usage, event_count) || usage_lacks_event(usage, event_count);
}

/* Most threads have one sample in a period. If that is about to end, there is nothing to add up. */
static void add_thread(struct accumulator *accumulator, const struct thread_sample *sample,
		       uint64_t counted_ns, bool ends_period)
{
	const size_t event_count = accumulator->events.count;
	struct thread *thread =
		registry_update(&accumulator->registry, sample, accumulator->snapshot_number);
	bool is_farewell;

	charge_rest(accumulator, thread);
	if (sample->account == thread->account) {
		thread->rest = sample->rest;
		thread->rested_ns = accumulator->counted_ns + counted_ns;
	}
	/* A row does not gain a member by hearing that it has left. */
	if (thread->only_sample && !usage_is_blank(&thread->only_sample->usage, event_count))
		add_to_share(accumulator, thread, thread->only_sample);
	thread->only_sample = NULL;
	is_farewell =
		sample->account < thread->account && usage_is_blank(&sample->usage, event_count);
	if (ends_period && !thread->shares && !sample->holding_count &&
	    sample->account == thread->account)
		thread->only_sample = sample;
	else if (thread->shares ? !is_farewell : is_worth_a_share(&sample->usage, event_count))
		add_to_share(accumulator, thread, sample);
	if (thread->exited || !thread->is_queued)
		enqueue(thread->exited ? &accumulator->exited : &accumulator->seen, thread);
}

/* The room is needed for the next, so a sparse sample cannot wait for the period's end. */
static void add_sparse_thread(struct accumulator *accumulator, struct thread_sample sample,
			      uint64_t counted_ns)
{
	sample.usage =
		usage_spread_out(&sample.usage, accumulator->room, accumulator->events.count);
	add_thread(accumulator, &sample, counted_ns, false);
}

static void group_thread(struct accumulator *accumulator, struct thread *thread)
{
	const struct thread_sample *sample = thread->only_sample;
	struct share only = { 0 };

	if (sample)
		only = (struct share){ NULL, sample->cgroup, sample->labels, sample->usage };
	for (struct share *share = thread->shares; share; share = share->next)
		usage_open(&share->usage, accumulator->events.count);
	for (size_t i = 0; i < accumulator->view_count; i++)
		grouping_add_thread(&accumulator->groupings[i], thread,
				    sample ? &only : thread->shares);
	thread->only_sample = NULL;
	drop_shares(accumulator, thread);
}

/* Moves what the threads have earned into the rows, and forgets those that are gone. */
static void group_threads(struct accumulator *accumulator, struct thread_queue *queue,
			  bool ends_period)
{
	struct thread *next = LIST_FIRST(queue);

	LIST_INIT(queue);
	while (next) {
		struct thread *thread = next;

		next = LIST_NEXT(thread, queue);
		thread->is_queued = false;
		charge_rest(accumulator, thread);
		registry_refresh(&accumulator->registry, thread);
		count_alive(accumulator, thread, thread->is_alive);
		group_thread(accumulator, thread);
		if (thread->is_alive && thread->rest && first_view(accumulator)->counts_alive)
			dormitory_admit(&accumulator->dormitory, first_view(accumulator), thread);
		for (size_t i = 0; ends_period && accumulator->room && i < accumulator->view_count;
		     i++)
			grouping_note_last_share(&accumulator->groupings[i], thread);
		if (thread->is_alive)
			continue;
		for (size_t i = 0; !ends_period && i < accumulator->view_count; i++)
			grouping_note_exit(&accumulator->groupings[i], thread);
		registry_forget(&accumulator->registry, thread);
	}
}

static void group_all_threads(struct accumulator *accumulator)
{
	const struct hashmap_entry *entry;

	if (accumulator->lists_sleepers)
		hashmap_for_each(entry, &accumulator->registry.threads)
			enqueue(&accumulator->seen, entry->value);
	dormitory_charge(&accumulator->dormitory, &accumulator->groupings[0],
			 accumulator->counted_ns - accumulator->period_start_ns);
	accumulator->period_start_ns = accumulator->counted_ns;
	group_threads(accumulator, &accumulator->exited, true);
	group_threads(accumulator, &accumulator->seen, true);
}

static void extend_period(struct report *report, const struct snapshot *snapshot)
{
	report->time_ns = snapshot->time_ns;
	report->realtime_ns = snapshot->realtime_ns;
	report->uptime_ns = snapshot->uptime_ns;
	report->booted_ns = snapshot->booted_ns;
	report->period_ns = add_saturating(report->period_ns, snapshot->period_ns);
	report->counted_ns = add_saturating(report->counted_ns, snapshot->counted_ns);
	report->cpu_count = snapshot->cpu_count;
	report->losses = snapshot->losses;
	report->overhead = snapshot->overhead;
	report->slots_used = snapshot->slots_used;
	report->slots_total = snapshot->slots_total;
}

/* Nothing is known of a thread after a hole, until it gets a sample again. */
static void lose_all_threads(struct accumulator *accumulator)
{
	const bool has_time = accumulator->counted_ns > accumulator->period_start_ns;
	const struct hashmap_entry *entry;

	hashmap_for_each(entry, &accumulator->registry.threads) {
		struct thread *thread = entry->value;

		charge_rest(accumulator, thread);
		thread->rest = WAIT_NONE;
		thread->is_alive = false;
		if (!thread->is_queued && has_time && accumulator->lists_sleepers)
			enqueue(&accumulator->seen, thread);
		if (!thread->is_queued)
			forget_thread(accumulator, thread);
	}
}

void accumulator_add(struct accumulator *accumulator, const struct snapshot *snapshot,
		     bool ends_period)
{
	/* They wait out this snapshot, which may hold the last of an account that they had left. */
	struct thread_queue exited_before = LIST_HEAD_INITIALIZER(exited_before);

	while (!LIST_EMPTY(&accumulator->exited))
		enqueue(&exited_before, LIST_FIRST(&accumulator->exited));
	if (lapse_is_hole(&snapshot->lapse))
		lose_all_threads(accumulator);
	accumulator->snapshot_number++;
	accumulator->has_idle |= snapshot->has_idle;
	accumulator->run_has_ended = snapshot->is_last;
	for (size_t i = 0; i < accumulator->view_count; i++) {
		extend_period(accumulator->groupings[i].index.report, snapshot);
		grouping_note_snapshot(&accumulator->groupings[i], snapshot);
	}
	for (size_t i = 0; i < snapshot->thread_count; i++)
		if (snapshot->threads[i].usage.sparse)
			add_sparse_thread(accumulator, snapshot->threads[i], snapshot->counted_ns);
		else
			add_thread(accumulator, &snapshot->threads[i], snapshot->counted_ns,
				   ends_period);
	accumulator->counted_ns += snapshot->counted_ns;
	for (size_t i = 0; i < snapshot->cpu_count; i++)
		cpu_sums_add(&accumulator->cpus, &snapshot->cpus[i], accumulator->events.count);
	group_threads(accumulator, &exited_before, ends_period);
	if (ends_period)
		group_all_threads(accumulator);
	accumulator->is_grouped = ends_period;
}

const struct report *accumulator_early_rows(const struct accumulator *accumulator)
{
	return accumulator->groupings[0].index.report;
}

void accumulator_drop_early_rows(struct accumulator *accumulator)
{
	row_index_clear(&accumulator->groupings[0].index);
}

static void group_cpus(struct accumulator *accumulator)
{
	for (size_t cpu = 0; cpu < accumulator->cpus.capacity; cpu++) {
		const struct cpu_sample *sum = accumulator->cpus.by_number[cpu];

		for (size_t i = 0; sum && i < accumulator->view_count; i++)
			grouping_add_cpu(&accumulator->groupings[i], sum, accumulator->has_idle);
	}
	cpu_sums_clear(&accumulator->cpus);
	accumulator->has_idle = false;
}

static void end_period(struct accumulator *accumulator, struct report **reports)
{
	if (!accumulator->is_grouped)
		group_all_threads(accumulator);
	accumulator->is_grouped = false;
	group_cpus(accumulator);
	for (size_t i = 0; i < accumulator->view_count; i++) {
		reports[i] = grouping_close(&accumulator->groupings[i]);
		grouping_open(&accumulator->groupings[i], &accumulator->events, &reports[i]->view);
		report_judge(reports[i]);
	}
	/* Nobody would tell of their exits. Without waits, sleepers are announced only once. */
	if (accumulator->run_has_ended && !first_view(accumulator)->with_sleepers)
		forget_all_threads(accumulator);
}

void accumulator_end_run(struct accumulator *accumulator, bool is_whole)
{
	struct report *run;
	bool is_first;

	end_period(accumulator, &run);
	if (is_whole && !accumulator->has_whole_run)
		report_free(row_index_close(&accumulator->runs));
	accumulator->has_whole_run |= is_whole;
	is_first = !accumulator->runs.report;
	if (is_first)
		row_index_open(&accumulator->runs, &accumulator->events, &run->view);
	if (is_whole || is_first)
		runs_add(&accumulator->runs, run);
	report_free(run);
}

void accumulator_reports(struct accumulator *accumulator, struct report **reports)
{
	reports[0] = row_index_close(&accumulator->runs);
	if (reports[0])
		report_judge(reports[0]);
	else
		end_period(accumulator, reports);
	for (size_t i = 0; i < accumulator->view_count; i++)
		report_apply_limit(reports[i]);
}

struct report *accumulator_report(struct accumulator *accumulator)
{
	struct report *report;

	accumulator_reports(accumulator, &report);
	return report;
}
