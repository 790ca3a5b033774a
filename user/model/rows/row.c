// SPDX-License-Identifier: MIT
#include "model/rows/row.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

const char *row_kind_name(enum row_kind kind)
{
	static const char *const names[] = {
		[ROW_THREAD] = "thread",   [ROW_PROCESS] = "process",
		[ROW_COMM] = "comm",       [ROW_CGROUP] = "cgroup",
		[ROW_CPU] = "cpu",         [ROW_CORE] = "core",
		[ROW_SOCKET] = "socket",   [ROW_OTHER] = "other",
		[ROW_IDLE] = "idle",       [ROW_UNATTRIBUTED] = "unattributed",
		[ROW_TOTAL] = "total",     [ROW_GROUP] = "group",
		[ROW_DIE] = "die",         [ROW_NODE] = "node",
		[ROW_CLUSTER] = "cluster", [ROW_CACHE] = "cache",
	};

	return names[kind];
}

bool row_counts_threads(const struct row *row)
{
	/* Where `other` hides CPUs, nobody knows whose threads ran on them. */
	if (row->kind == ROW_OTHER)
		return !row->cpus;
	return row->kind == ROW_PROCESS || row->kind == ROW_COMM || row->kind == ROW_CGROUP ||
	       row->kind == ROW_GROUP || row->kind == ROW_TOTAL;
}

bool row_has_labels(const struct row *row)
{
	return row->kind == ROW_THREAD || row->kind == ROW_PROCESS || row->kind == ROW_GROUP;
}

bool row_has_event(const struct row *row, const struct event_info *event)
{
	return event->role != ROLE_DURATION || row->kind == ROW_TOTAL;
}

struct row *row_new(enum row_kind kind, size_t event_count)
{
	struct row *row = xcalloc(1, sizeof(*row) + event_count * sizeof(row->measurements[0]));

	row->kind = kind;
	return row;
}

void row_free(struct row *row)
{
	if (!row)
		return;
	free(row->cgroup);
	label_set_release(row->set);
	free(row->label);
	free(row->idle_part);
	free(row->cpus_without);
	gaps_free(row->gaps);
	blame_free(row->blame);
	free(row->spreads);
	free(row);
}

struct labels row_labels(const struct row *row)
{
	return (struct labels){ row->identity, row->cgroup, row->set, row->place };
}

void row_set_labels(struct row *row, const struct labels *labels)
{
	row->identity = labels->identity;
	row->place = labels->place;
	label_set_assign(&row->set, labels->set);
	free(row->cgroup);
	row->cgroup = labels->cgroup ? xstrdup(labels->cgroup) : NULL;
}

void row_add_usage(struct row *row, const struct usage *usage, size_t event_count)
{
	row->on_cpu_ns = add_saturating(row->on_cpu_ns, usage->on_cpu_ns);
	row->on_cpu_margin_ns = add_saturating(row->on_cpu_margin_ns, usage->on_cpu_margin_ns);
	row->slices = add_saturating(row->slices, usage->slices);
	for (size_t i = 0; i < event_count; i++)
		measurement_add_reading(&row->measurements[i], &usage->readings[i]);
	gaps_add_member(&row->gaps, usage);
	blame_add(&row->blame, usage->blame);
}

static struct measurement *idle_part_of(struct row *row, size_t event_count)
{
	if (!row->idle_part)
		row->idle_part = xcalloc(event_count, sizeof(*row->idle_part));
	return row->idle_part;
}

void row_note_idle(struct row *row, const struct usage *idle, size_t event_count)
{
	for (size_t i = 0; i < event_count; i++)
		measurement_add_reading(&idle_part_of(row, event_count)[i], &idle->readings[i]);
}

unsigned int *row_cpus_without(struct row *row, size_t event_count)
{
	if (!row->cpus_without)
		row->cpus_without = xcalloc(event_count, sizeof(*row->cpus_without));
	return row->cpus_without;
}

void row_add_row(struct row *row, const struct row *other, size_t event_count)
{
	row->cpus += other->cpus;
	row->threads += other->threads;
	row->members += other->members;
	row->busiest_ns = MAX(row->busiest_ns, other->busiest_ns);
	row->on_cpu_ns = add_saturating(row->on_cpu_ns, other->on_cpu_ns);
	row->on_cpu_margin_ns = add_saturating(row->on_cpu_margin_ns, other->on_cpu_margin_ns);
	row->slices = add_saturating(row->slices, other->slices);
	for (size_t i = 0; i < event_count; i++) {
		measurement_add(&row->measurements[i], &other->measurements[i]);
		if (other->idle_part)
			measurement_add(&idle_part_of(row, event_count)[i], &other->idle_part[i]);
	}
	gaps_add(&row->gaps, other->gaps, event_count);
	blame_add(&row->blame, other->blame);
}

void row_judge(struct row *row, const struct event_set *events, const double *clustering)
{
	row->judged_margin_ns = row->on_cpu_margin_ns;
	measurements_judge(row->measurements,
			   row->kind == ROW_IDLE ? row->measurements : row->idle_part, events);
	gaps_judge(row->gaps, row->measurements, events->count, clustering);
}

void row_unscale(struct row *row, size_t event_count)
{
	for (size_t i = 0; i < event_count; i++) {
		struct measurement *measurement = &row->measurements[i];

		if (!measurement->has_value || !reading_has_gap(&measurement->raw))
			continue;
		measurement->value = measurement->raw.count;
		measurement->margin = MARGIN_UNKNOWN;
	}
}

void row_doubt(struct row *row, const struct usage *doubt, size_t event_count)
{
	row->judged_margin_ns = add_saturating(row->judged_margin_ns, doubt->on_cpu_margin_ns);
	for (size_t i = 0; i < event_count; i++)
		if (doubt->on_cpu_margin_ns || doubt->readings[i].margin)
			measurement_doubt(&row->measurements[i], &doubt->readings[i]);
}

int row_compare_labels(const struct row *left, const struct row *right)
{
	int order = compare_numbers(left->identity.serial, right->identity.serial);

	if (!order)
		order = compare_numbers(left->identity.process.start_ns,
					right->identity.process.start_ns);
	if (!order)
		order = strcmp(left->identity.comm, right->identity.comm);
	if (!order)
		order = label_values_compare(label_set_values(left->set),
					     label_set_values(right->set));
	if (!order && left->cgroup && right->cgroup)
		order = strcmp(left->cgroup, right->cgroup);
	return order ? order : left->place.cpu - right->place.cpu;
}
