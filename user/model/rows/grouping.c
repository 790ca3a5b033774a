// SPDX-License-Identifier: MIT
#include "model/rows/grouping.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/letters.h"
#include "base/memory.h"
#include "model/readings/usage.h"
#include "model/rows/cpu_group.h"
#include "model/rows/worst_hit.h"

/* With fewer rows than this, there is little to save. */
#define ROWS_WORTH_PACKING 256

static size_t event_count_of(const struct grouping *grouping)
{
	return grouping->index.report->events.count;
}

/* A cgroup that was asked for has its row even if nothing runs there. */
static void add_subtrees(struct grouping *grouping, const struct subtree *subtrees, size_t count)
{
	for (size_t i = 0; grouping->index.report->view.kind == VIEW_SUBTREES && i < count; i++) {
		const struct labels labels = { .cgroup = subtrees[i].path };
		struct row *row = row_index_get(&grouping->index, &labels)->row;

		if (!row->label)
			row->label = xstrdup(subtrees[i].label);
	}
}

void grouping_open(struct grouping *grouping, const struct event_set *events,
		   const struct view *view)
{
	*grouping = (struct grouping){
		.is_by_cgroup = view_splits_by_cgroup(view),
		.splitting_labels = view_splitting_labels(view),
		.sum.readings = xcalloc(events->count, sizeof(struct reading)),
		.cpu_totals = row_new(ROW_TOTAL, events->count),
	};
	row_index_open(&grouping->index, events, view);
	add_subtrees(grouping, view->cgroups, view->cgroup_count);
}

void grouping_note_snapshot(struct grouping *grouping, const struct snapshot *snapshot)
{
	add_subtrees(grouping, snapshot->matches, snapshot->match_count);
	for (size_t i = 0; i < snapshot->cpu_count; i++)
		usage_doubt(&grouping->index.report->doubts[DOUBT_UNATTRIBUTED],
			    &snapshot->cpus[i].unattributed, REASON_TABLE_FULL,
			    event_count_of(grouping));
}

/* Why the row that these labels lead to may be the wrong one; or REASON_NONE. */
static enum reason reason_to_doubt_row(const struct view *view, const struct labels *labels)
{
	const struct dimension_list *list = view_dimensions(view);

	/* Below a target, a cgroup without a name is still known to be in that subtree. */
	if (view->kind == VIEW_SUBTREES && labels->cgroup && *labels->cgroup == '/')
		return REASON_NONE;
	for (size_t i = 0; i < list->count; i++)
		if (dimension_is_unknown(list->ids[i], labels))
			return list->ids[i] == DIMENSION_CGROUP ? REASON_UNNAMED_CGROUP :
								  REASON_UNKNOWN_LABEL;
	return REASON_NONE;
}

static struct labels labels_of(const struct thread *thread)
{
	return (struct labels){ thread->identity, thread->cgroup, .set = thread->labels };
}

static enum match judge(const struct report *report, const struct labels *labels)
{
	return report->matched ? view_judge(&report->view, labels) : MATCH_YES;
}

/* The thread that is being added. */
struct member {
	const struct thread *thread;
	uint64_t on_cpu_ns;
	struct indexed_row total;
	struct indexed_row matched;
};

static void join(struct grouping *grouping, struct indexed_row *indexed, const struct usage *usage)
{
	row_add_usage(indexed->row, usage, event_count_of(grouping));
	indexed->row->members += indexed->last_member != grouping->members;
	indexed->last_member = grouping->members;
	if (!usage_shows_a_run(usage, event_count_of(grouping)))
		return;
	indexed->row->threads += indexed->last_runner != grouping->members;
	indexed->last_runner = grouping->members;
}

static void join_other(struct grouping *grouping, const struct usage *usage)
{
	grouping->other.row = row_index_special(&grouping->index, ROW_OTHER);
	join(grouping, &grouping->other, usage);
}

/* Looks up each ancestor, so that the cost does not grow with the number of cgroups named. */
static void join_subtrees(struct grouping *grouping, const char *path, const struct usage *usage)
{
	const size_t path_length = strlen(path);
	bool has_joined = false;

	for (size_t length = 1; length <= path_length; length++) {
		struct indexed_row *indexed;

		if (length > 1 && length < path_length && path[length] != '/')
			continue;
		indexed = row_index_find_cgroup(&grouping->index, path, length);
		if (indexed) {
			join(grouping, indexed, usage);
			has_joined = true;
		}
	}
	if (!has_joined)
		join_other(grouping, usage);
}

static struct indexed_row *row_of(struct grouping *grouping, const struct thread *thread,
				  struct labels labels)
{
	struct indexed_row *indexed;
	struct row *row;

	/* A thread's own row has the name that its process had when it last ran. */
	if (grouping->index.report->view.kind != VIEW_THREAD)
		memcpy(labels.identity.process_comm, thread->process_name, THREAD_NAME_SIZE);
	indexed = row_index_get(&grouping->index, &labels);
	row = indexed->row;
	if (row->kind == ROW_THREAD)
		row->exited |= thread->exited;
	if (row->kind != ROW_PROCESS)
		return indexed;
	/* A process is where its leader is, or else its last thread, and has its latest name. */
	if (!indexed->has_leader)
		row_set_labels(row, &grouping->index.key.labels);
	memcpy(row->identity.comm, thread->process_name, THREAD_NAME_SIZE);
	indexed->has_leader |= identity_is_leader(&thread->identity);
	row->exited |= thread->ends_process;
	row->ended_ns = MAX(row->ended_ns, thread->ended_ns);
	return indexed;
}

static void join_own_row(struct grouping *grouping, const struct member *member,
			 const struct labels *labels, const struct usage *usage)
{
	struct indexed_row *indexed = row_of(grouping, member->thread, *labels);

	join(grouping, indexed, usage);
	indexed->row->busiest_ns = MAX(indexed->row->busiest_ns, member->on_cpu_ns);
}

static void note_doubts(struct report *report, const struct labels *labels, enum match match,
			const struct usage *usage)
{
	const enum reason reason = reason_to_doubt_row(&report->view, labels);

	if (match == MATCH_UNKNOWN)
		usage_doubt(&report->doubts[DOUBT_UNDECIDED], usage, REASON_UNKNOWN_LABEL,
			    report->events.count);
	else if (match == MATCH_YES && reason)
		usage_doubt(&report->doubts[DOUBT_UNNAMED], usage, reason, report->events.count);
}

static void add_usage(struct grouping *grouping, struct member *member, const struct labels *labels,
		      const struct usage *usage)
{
	struct report *report = grouping->index.report;
	const struct view *view = &report->view;
	enum match match;

	if (!view->with_waiters && !usage_shows_anything(usage, report->events.count))
		return;
	match = judge(report, labels);
	worst_hit_consider_thread(report, &member->thread->identity, usage);
	note_doubts(report, labels, match, usage);
	clustering_add_thread(&report->clustering, usage);
	join(grouping, &member->total, usage);
	if (match == MATCH_YES && member->matched.row)
		join(grouping, &member->matched, usage);
	if (match != MATCH_YES)
		join_other(grouping, usage);
	else if (view->kind == VIEW_SUBTREES)
		join_subtrees(grouping, labels->cgroup ? labels->cgroup : "/", usage);
	else if (view->kind != VIEW_TOTAL && !view_is_of_cpus(view))
		join_own_row(grouping, member, labels, usage);
}

/* A share has the thread's latest labels, unless those would take it to another row. */
static void add_share(struct grouping *grouping, struct member *member, const struct share *share)
{
	struct labels labels = labels_of(member->thread);

	if (grouping->is_by_cgroup && !is_same_text(share->cgroup, labels.cgroup)) {
		labels.cgroup = share->cgroup;
		labels.set = share->labels;
	} else if (!label_set_continues(share->labels, labels.set, grouping->splitting_labels)) {
		labels.set = share->labels;
	}
	add_usage(grouping, member, &labels, &share->usage);
}

/* A thread is scaled as a whole wherever its shares go to one row. */
static const struct usage *sum_of_shares(struct grouping *grouping, const struct share *share)
{
	if (share && !share->next)
		return &share->usage;
	usage_clear(&grouping->sum, event_count_of(grouping));
	for (; share; share = share->next)
		usage_add(&grouping->sum, &share->usage, event_count_of(grouping));
	return &grouping->sum;
}

/* A thread that did not run, or is hidden, can still name its process, or end it. */
static bool has_row_in_any_case(const struct report *report, const struct thread *thread,
				const struct labels *labels)
{
	if (report->view.kind == VIEW_PROCESS)
		return thread->ends_process || judge(report, labels) == MATCH_YES;
	return report->view.kind == VIEW_THREAD && report->view.with_sleepers &&
	       judge(report, labels) == MATCH_YES;
}

void grouping_add_thread(struct grouping *grouping, const struct thread *thread,
			 const struct share *shares)
{
	const struct report *report = grouping->index.report;
	const struct usage *sum = sum_of_shares(grouping, shares);
	const struct labels labels = labels_of(thread);
	struct member member = {
		.thread = thread,
		.on_cpu_ns = sum->on_cpu_ns,
		.total.row = report->total,
		.matched.row = report->matched,
	};

	grouping->members++;
	if (shares && (grouping->is_by_cgroup || grouping->splitting_labels))
		for (const struct share *share = shares; share; share = share->next)
			add_share(grouping, &member, share);
	else
		add_usage(grouping, &member, &labels, sum);
	if (has_row_in_any_case(report, thread, &labels))
		row_of(grouping, thread, labels);
}

/* The row that nobody else can join, if it is worth packing; or NULL. */
static struct indexed_row *row_to_pack(struct grouping *grouping, const struct thread *thread)
{
	struct row_index *index = &grouping->index;
	const struct view *view = &index->report->view;
	const struct labels labels = labels_of(thread);
	const bool may_be_complete =
		view->kind == VIEW_THREAD ||
		(view->kind == VIEW_PROCESS && registry_is_last_of_process(thread));

	if (!view->packs_rows || !may_be_complete ||
	    (!index->finished && index->report->row_count < ROWS_WORTH_PACKING))
		return NULL;
	return row_index_find(index, &labels);
}

void grouping_note_exit(struct grouping *grouping, const struct thread *thread)
{
	struct indexed_row *indexed = row_to_pack(grouping, thread);

	if (indexed && indexed->row->exited)
		row_index_finish(&grouping->index, indexed);
}

void grouping_note_last_share(struct grouping *grouping, const struct thread *thread)
{
	struct indexed_row *indexed = row_to_pack(grouping, thread);

	if (indexed)
		row_index_finish(&grouping->index, indexed);
}

void grouping_count_alive(struct grouping *grouping, const struct thread *thread, int change)
{
	if (grouping->index.report->view.counts_alive)
		row_of(grouping, thread, labels_of(thread))->row->alive_change += change;
}

static struct cpu_place place_of(const struct view *view, int cpu)
{
	/* Unless the list has holes, a CPU's number is its index. */
	if ((size_t)cpu < view->place_count && view->places[cpu].cpu == cpu)
		return view->places[cpu];
	for (size_t i = 0; i < view->place_count; i++) {
		if (view->places[i].cpu == cpu)
			return view->places[i];
	}
	return cpu_place_unknown(cpu);
}

static struct row *cpu_row(struct grouping *grouping, int cpu)
{
	const struct view *view = &grouping->index.report->view;
	struct labels labels = { .place = place_of(view, cpu) };
	struct row *row;

	if (is_cpu_group(view_row_kind(view)))
		labels.place = cpu_group_of(view_row_kind(view), &labels.place, view->cache_level);
	row = row_index_get(&grouping->index, &labels)->row;
	row->cpus++;
	return row;
}

static struct usage *busy_part(struct grouping *grouping, const struct cpu_sample *cpu)
{
	const size_t event_count = event_count_of(grouping);

	usage_clear(&grouping->sum, event_count);
	usage_add(&grouping->sum, &cpu->total, event_count);
	usage_subtract(&grouping->sum, &cpu->idle, event_count);
	return &grouping->sum;
}

/* Its readings are the CPU's own, but the samples come in two parts. */
static void add_whole_cpu(struct row *row, const struct cpu_sample *cpu, const struct usage *busy,
			  size_t event_count)
{
	struct usage whole = cpu->total;

	whole.samples = NULL;
	row_add_usage(row, &whole, event_count);
	row_note_idle(row, &cpu->idle, event_count);
	gaps_add_member(&row->gaps, busy);
	gaps_add_member(&row->gaps, &cpu->idle);
}

/* On a core type that lacks an event, no time is enabled. */
static void note_core_type(struct row *row, const struct usage *cpu, const struct event_set *events)
{
	for (size_t i = 0; cpu->on_cpu_ns && i < events->count; i++)
		if (events->infos[i].core_types &&
		    events->infos[i].filter >= FILTER_FIRST_CORE_TYPE &&
		    !cpu->readings[i].enabled_ns)
			row_cpus_without(row, events->count)[i]++;
}

void grouping_add_cpu(struct grouping *grouping, const struct cpu_sample *cpu, bool has_idle)
{
	struct row_index *index = &grouping->index;
	const struct view *view = &index->report->view;
	const size_t event_count = event_count_of(grouping);
	struct usage *busy = busy_part(grouping, cpu);

	row_add_usage(grouping->cpu_totals, &cpu->total, event_count);
	row_add_usage(index->report->total, &cpu->idle, event_count);
	row_note_idle(index->report->total, &cpu->idle, event_count);
	row_add_usage(index->report->total, &cpu->unattributed, event_count);
	clustering_add_thread(&index->report->clustering, &cpu->unattributed);
	clustering_add_cpu(&index->report->clustering, busy);

	if (view_is_of_cpus(view) && view->kind != VIEW_CPU) {
		struct row *row = cpu_row(grouping, cpu->cpu);

		add_whole_cpu(row, cpu, busy, event_count);
		note_core_type(row, &cpu->total, &index->report->events);
		return;
	}
	if (view->kind == VIEW_CPU) {
		usage_subtract(busy, &cpu->unattributed, event_count);
		row_add_usage(cpu_row(grouping, cpu->cpu), busy, event_count);
	}
	if (has_idle)
		row_add_usage(row_index_special(index, ROW_IDLE), &cpu->idle, event_count);
	if (!usage_is_empty(&cpu->unattributed, event_count))
		row_add_usage(row_index_special(index, ROW_UNATTRIBUTED), &cpu->unattributed,
			      event_count);
}

/* The members give the total its estimates only. Its figures and reasons are the kernel's own. */
static void settle_total(struct row *total, const struct row *cpu_totals, size_t event_count)
{
	total->on_cpu_ns = cpu_totals->on_cpu_ns;
	total->on_cpu_margin_ns = cpu_totals->on_cpu_margin_ns;
	total->slices = cpu_totals->slices;
	for (size_t i = 0; i < event_count; i++)
		total->measurements[i].raw = cpu_totals->measurements[i].raw;
}

static void drop_processes_that_slept(struct report *report)
{
	size_t kept = 0;

	for (size_t i = 0; i < report->row_count; i++) {
		if (report->rows[i]->members)
			report->rows[kept++] = report->rows[i];
		else
			row_free(report->rows[i]);
	}
	report->row_count = kept;
}

struct report *grouping_close(struct grouping *grouping)
{
	struct report *report = row_index_close(&grouping->index);

	settle_total(report->total, grouping->cpu_totals, report->events.count);
	if (report->view.kind == VIEW_PROCESS && !report->packed)
		drop_processes_that_slept(report);
	row_free(grouping->cpu_totals);
	usage_release(&grouping->sum);
	free(grouping->sum.readings);
	*grouping = (struct grouping){ 0 };
	return report;
}
