// SPDX-License-Identifier: MIT
#include "model/rows/grouping.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "model/readings/usage.h"
#include "model/rows/worst_hit.h"

static char root_cgroup[] = "/";

static size_t event_count_of(const struct grouping *grouping)
{
	return grouping->index.report->events.count;
}

void grouping_open(struct grouping *grouping, const struct event_set *events,
		   const struct view *view)
{
	*grouping = (struct grouping){ .cpu_totals = row_new(ROW_TOTAL, events->count) };
	row_index_open(&grouping->index, events, view);

	/* A cgroup that was asked for by name has its row even if nothing runs there. */
	for (size_t i = 0; view->kind == VIEW_SUBTREES && i < view->cgroup_count; i++) {
		const struct row like = {
			.kind = ROW_CGROUP,
			.cgroup = (char *)view->cgroups[i],
			.label = view->cgroup_labels[i],
		};

		row_index_get(&grouping->index, &like);
	}
}

static void join(struct grouping *grouping, struct indexed_row *indexed, const struct usage *usage)
{
	row_add_usage(indexed->row, usage, event_count_of(grouping));
	if (indexed->last_member != grouping->members)
		indexed->row->threads++;
	indexed->last_member = grouping->members;
}

static void join_other(struct grouping *grouping, const struct usage *usage)
{
	grouping->other.row = row_index_special(&grouping->index, ROW_OTHER);
	join(grouping, &grouping->other, usage);
}

static struct indexed_row *thread_row(struct grouping *grouping, const struct thread_tally *thread)
{
	const struct row like = {
		.kind = ROW_THREAD,
		.identity = thread->identity,
		.cgroup = thread->shares->cgroup,
	};
	struct indexed_row *indexed = row_index_get(&grouping->index, &like);

	indexed->row->exited |= thread->exited;
	return indexed;
}

static bool is_leader(const struct thread_identity *identity)
{
	return identity->tid == identity->pid && identity->pid != ID_HIDDEN;
}

static void name_process(struct row *row, const struct thread_tally *thread)
{
	const struct thread_identity *member = &thread->identity;
	const char *cgroup = thread->shares->cgroup;

	row->identity = *member;
	row->identity.serial = 0;
	row->identity.tid = member->pid;
	if (!is_leader(member))
		memcpy(row->identity.comm, member->process_comm, THREAD_NAME_SIZE);
	free(row->cgroup);
	row->cgroup = cgroup ? xstrdup(cgroup) : NULL;
}

static struct indexed_row *process_row(struct grouping *grouping, const struct thread_tally *thread)
{
	const struct row like = { .kind = ROW_PROCESS, .identity = thread->identity };
	struct indexed_row *indexed = row_index_get(&grouping->index, &like);

	if (!indexed->has_leader)
		name_process(indexed->row, thread);
	indexed->has_leader |= is_leader(&thread->identity);
	indexed->row->exited |= thread->ends_process;
	return indexed;
}

static struct indexed_row *comm_row(struct grouping *grouping, const struct thread_tally *thread)
{
	struct row like = { .kind = ROW_COMM };

	if (grouping->index.report->view.fold)
		comm_fold(like.identity.comm, thread->identity.comm);
	else
		memcpy(like.identity.comm, thread->identity.comm, THREAD_NAME_SIZE);
	return row_index_get(&grouping->index, &like);
}

static struct indexed_row *cgroup_row(struct grouping *grouping, const struct share *share)
{
	const struct row like = {
		.kind = ROW_CGROUP,
		.cgroup = share->cgroup ? share->cgroup : root_cgroup,
	};

	return row_index_get(&grouping->index, &like);
}

/* Looks up each ancestor, so that the cost does not grow with the number of cgroups named. */
static void join_subtrees(struct grouping *grouping, const struct share *share)
{
	const char *path = share->cgroup ? share->cgroup : root_cgroup;
	const size_t path_length = strlen(path);
	bool has_joined = false;

	for (size_t length = 1; length <= path_length; length++) {
		struct indexed_row *indexed;

		if (length > 1 && length < path_length && path[length] != '/')
			continue;
		indexed = row_index_find_cgroup(&grouping->index, path, length);
		if (indexed) {
			join(grouping, indexed, &share->usage);
			has_joined = true;
		}
	}
	if (!has_joined)
		join_other(grouping, &share->usage);
}

static void join_rows(struct grouping *grouping, const struct thread_tally *thread,
		      const struct share *share)
{
	switch (grouping->index.report->view.kind) {
	case VIEW_THREAD:
		join(grouping, thread_row(grouping, thread), &share->usage);
		break;
	case VIEW_COMM:
		join(grouping, comm_row(grouping, thread), &share->usage);
		break;
	case VIEW_CGROUP:
		join(grouping, cgroup_row(grouping, share), &share->usage);
		break;
	case VIEW_SUBTREES:
		join_subtrees(grouping, share);
		break;
	default:
		break;
	}
}

void grouping_add_thread(struct grouping *grouping, const struct thread_tally *thread)
{
	struct report *report = grouping->index.report;
	const size_t event_count = report->events.count;
	const bool is_kept =
		!report->matched || view_keeps_thread(&report->view, &thread->identity);
	struct indexed_row total = { .row = report->total };
	struct indexed_row matched = { .row = report->matched };
	struct indexed_row *process = NULL;

	grouping->members++;
	/* A thread that did not run, or is hidden, can still tell that its process has ended. */
	if (report->view.kind == VIEW_PROCESS && (is_kept || thread->ends_process))
		process = process_row(grouping, thread);
	for (const struct share *share = thread->shares; share; share = share->next) {
		if (!usage_shows_a_run(&share->usage, event_count)) {
			if (is_kept && report->view.kind == VIEW_THREAD &&
			    report->view.with_sleepers)
				thread_row(grouping, thread);
			continue;
		}
		worst_hit_consider_thread(report, &thread->identity, &share->usage);
		join(grouping, &total, &share->usage);
		if (is_kept && matched.row)
			join(grouping, &matched, &share->usage);
		if (!is_kept)
			join_other(grouping, &share->usage);
		else if (process)
			join(grouping, process, &share->usage);
		else
			join_rows(grouping, thread, share);
	}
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
	return (struct cpu_place){ .cpu = cpu, .socket = -1, .die = -1, .core = cpu };
}

static struct row *cpu_row(struct grouping *grouping, int cpu)
{
	const struct view *view = &grouping->index.report->view;
	struct row like = { .kind = ROW_CPU, .place = place_of(view, cpu) };
	struct row *row;

	if (view->kind == VIEW_CORE)
		like.kind = ROW_CORE;
	else if (view->kind == VIEW_SOCKET)
		like.kind = ROW_SOCKET;
	row = row_index_get(&grouping->index, &like)->row;
	row->cpus++;
	return row;
}

static void add_threads_of_cpu(struct row *row, const struct cpu_sample *cpu, size_t event_count)
{
	struct usage threads = { .readings = xcalloc(event_count, sizeof(struct reading)) };

	usage_add(&threads, &cpu->total, event_count);
	usage_subtract(&threads, &cpu->idle, event_count);
	usage_subtract(&threads, &cpu->unattributed, event_count);
	row_add_usage(row, &threads, event_count);
	free(threads.readings);
}

void grouping_add_cpu(struct grouping *grouping, const struct cpu_sample *cpu, bool has_idle)
{
	struct row_index *index = &grouping->index;
	const struct view *view = &index->report->view;
	const size_t event_count = event_count_of(grouping);

	row_add_usage(grouping->cpu_totals, &cpu->total, event_count);
	row_add_usage(index->report->total, &cpu->idle, event_count);
	row_note_idle(index->report->total, &cpu->idle, event_count);
	row_add_usage(index->report->total, &cpu->unattributed, event_count);

	if (view_is_of_cpus(view) && view->kind != VIEW_CPU) {
		struct row *row = cpu_row(grouping, cpu->cpu);

		row_add_usage(row, &cpu->total, event_count);
		row_note_idle(row, &cpu->idle, event_count);
		return;
	}
	if (view->kind == VIEW_CPU)
		add_threads_of_cpu(cpu_row(grouping, cpu->cpu), cpu, event_count);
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
	total->slices = cpu_totals->slices;
	for (size_t i = 0; i < event_count; i++)
		total->measurements[i].raw = cpu_totals->measurements[i].raw;
}

static void drop_processes_that_slept(struct report *report)
{
	size_t kept = 0;

	for (size_t i = 0; i < report->row_count; i++) {
		if (report->rows[i]->threads)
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
	if (report->view.kind == VIEW_PROCESS)
		drop_processes_that_slept(report);
	row_free(grouping->cpu_totals);
	*grouping = (struct grouping){ 0 };
	return report;
}
