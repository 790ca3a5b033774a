// SPDX-License-Identifier: MIT
#include "report/prometheus/series.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "model/readings/usage.h"
#include "model/rows/view.h"
#include "report/prometheus/series_level.h"

/* A live account, with the rows that its names led to. Looking them up again is the slow part. */
struct member {
	struct series_row *rows[LEVEL_COUNT]; /* NULL for a level that is off */
	char comm[THREAD_NAME_SIZE];
	char process_comm[THREAD_NAME_SIZE];
	uint64_t interval_on_cpu_ns;
	uint32_t interval; /* the one that the time above is of */
	bool is_alive;
};

struct series {
	struct series_options options;
	struct event_set events;

	struct series_level levels[LEVEL_COUNT];
	size_t room_used[LEVEL_COUNT];
	/* Rows outside the levels' maps. The host's `threads` is its level's [other], in effect. */
	struct series_row *others[LEVEL_COUNT];
	struct series_row *idle;
	struct series_row *unattributed;

	struct member *members; /* by account */
	size_t member_count;
	size_t member_capacity;
	size_t live_threads;

	uint64_t now_ns;
	uint32_t interval;
	uint64_t interval_ns;
	struct measurement *interval_total;
	struct measurement *interval_idle;
	struct series_health latest; /* becomes `health` when the interval ends */
	struct series_health health;
};

static struct series_row *fixed_row_new(enum series_row_kind kind)
{
	struct series_row *row = xcalloc(1, sizeof(*row) + 1);

	row->kind = kind;
	return row;
}

static struct series_values *show(struct series *series, enum level level, struct series_row *row)
{
	if (!row->values)
		series_level_show(&series->levels[level], row, series->events.count,
				  series->now_ns);
	return row->values;
}

struct series *series_new(const struct series_options *options, const struct event_set *events)
{
	struct series *series = xcalloc(1, sizeof(*series));

	series->options = *options;
	series->events = *events;
	series->interval_total = xcalloc(events->count, sizeof(struct measurement));
	series->interval_idle = xcalloc(events->count, sizeof(struct measurement));
	series->latest.statuses = xcalloc(events->count, sizeof(enum status));
	series->health = series->latest;

	for (enum level level = 0; level < LEVEL_COUNT; level++)
		series->others[level] =
			fixed_row_new(level == LEVEL_HOST ? SERIES_ROW_THREADS : SERIES_ROW_OTHER);
	series->idle = fixed_row_new(SERIES_ROW_IDLE);
	series->unattributed = fixed_row_new(SERIES_ROW_UNATTRIBUTED);
	if (options->levels[LEVEL_HOST]) {
		show(series, LEVEL_HOST, series->others[LEVEL_HOST]);
		show(series, LEVEL_HOST, series->unattributed);
	}
	return series;
}

void series_free(struct series *series)
{
	if (!series)
		return;
	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		series_level_free(&series->levels[level]);
		free(series->others[level]);
	}
	free(series->idle);
	free(series->unattributed);
	free(series->members);
	free(series->interval_total);
	free(series->interval_idle);
	free(series->latest.statuses);
	free(series);
}

static void set_name(char label[THREAD_NAME_SIZE], const char *name, bool fold)
{
	if (fold)
		comm_fold(label, name);
	else
		memcpy(label, name, strnlen(name, THREAD_NAME_SIZE - 1));
}

/* NULL for a level without rows of its own, and for a thread that poses as [other]. */
static struct series_row *join_row(struct series *series, enum level level,
				   const struct thread_sample *sample)
{
	const struct series_options *options = &series->options;
	const struct thread_identity *identity = &sample->identity;
	const char *cgroup = sample->cgroup ? sample->cgroup : "/";
	struct series_labels labels = { 0 };

	if (level == LEVEL_HOST || !options->levels[level])
		return NULL;
	/* Each kworker/3:1 is a process, and there are several for each CPU. */
	if (level != LEVEL_CGROUP)
		set_name(labels.process, identity->process_comm,
			 identity->is_kernel_thread && !options->no_fold);
	if (level != LEVEL_THREAD)
		return series_level_join(&series->levels[level], &labels, cgroup);

	set_name(labels.thread, identity->comm, !options->no_fold);
	if (options->with_tids) {
		labels.pid = identity->pid;
		labels.tid = identity->tid;
	} else if (!strcmp(labels.process, SERIES_OTHER) && !strcmp(labels.thread, SERIES_OTHER)) {
		return NULL;
	}
	return series_level_join(&series->levels[level], &labels, "");
}

static void leave_rows(struct series *series, struct member *member)
{
	if (!member->is_alive)
		return;
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		if (member->rows[level])
			series_level_leave(&series->levels[level], member->rows[level]);
	member->is_alive = false;
	series->live_threads--;
}

static struct member *member_at(struct series *series, uint32_t account)
{
	if (account >= series->member_count) {
		series->members = xreserve(series->members, &series->member_capacity,
					   (size_t)account + 1, sizeof(struct member));
		while (series->member_count <= account)
			series->members[series->member_count++] = (struct member){ 0 };
	}
	return &series->members[account];
}

static struct member *follow_thread(struct series *series, const struct thread_sample *sample)
{
	const struct thread_identity *identity = &sample->identity;
	struct member *member = member_at(series, sample->account);

	if (!member->is_alive || member->interval != series->interval) {
		member->interval = series->interval;
		member->interval_on_cpu_ns = 0;
	}
	member->interval_on_cpu_ns += sample->usage.on_cpu_ns;
	if (member->is_alive && !memcmp(member->comm, identity->comm, THREAD_NAME_SIZE) &&
	    !memcmp(member->process_comm, identity->process_comm, THREAD_NAME_SIZE))
		return member;

	leave_rows(series, member);
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		member->rows[level] = join_row(series, level, sample);
	memcpy(member->comm, identity->comm, THREAD_NAME_SIZE);
	memcpy(member->process_comm, identity->process_comm, THREAD_NAME_SIZE);
	member->is_alive = true;
	series->live_threads++;
	return member;
}

/*
 * Half of the room goes to whoever comes first. The other half is reserved for the levels in equal
 * parts, so that a flood of thread names cannot keep a new cgroup off the page.
 */
static bool has_room(const struct series *series, enum level wanting, size_t room)
{
	const struct series_options *options = &series->options;
	const size_t reserve = room / 2 / (LEVEL_COUNT - 1);
	size_t taken = series->room_used[wanting] + options->row_size[wanting];

	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++)
		if (level != wanting && options->levels[level])
			taken += series->room_used[level] > reserve ? series->room_used[level] :
								      reserve;
	return taken <= room;
}

static void admit(struct series *series, const struct member *member, size_t room)
{
	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++) {
		struct series_row *row = member->rows[level];

		if (!row || row->values || !has_room(series, level, room))
			continue;
		show(series, level, row);
		series->room_used[level] += series->options.row_size[level];
	}
}

static void charge_thread(struct series *series, const struct member *member,
			  const struct usage *usage)
{
	struct series_values *charged[LEVEL_COUNT];
	size_t count = 0;
	bool hold = false;

	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		const struct series_row *row = member->rows[level];

		if (!series->options.levels[level])
			continue;
		charged[count] = row && row->values ? row->values :
						      show(series, level, series->others[level]);
		hold |= charged[count++]->is_new;
	}
	for (size_t i = 0; i < count; i++) {
		series_values_add(charged[i], usage, series->events.count, hold);
		if (charged[i]->interval_busiest_ns < member->interval_on_cpu_ns)
			charged[i]->interval_busiest_ns = member->interval_on_cpu_ns;
	}
}

static void add_thread(struct series *series, const struct thread_sample *sample)
{
	struct member *member = follow_thread(series, sample);

	if (usage_shows_a_run(&sample->usage, series->events.count)) {
		admit(series, member, series->options.room);
		charge_thread(series, member, &sample->usage);
	} else if (sample->state == ACCOUNT_ALIVE) {
		/* Sleepers leave half of the room to threads that run. */
		admit(series, member, series->options.room / 2);
	}
	if (sample->state != ACCOUNT_ALIVE)
		leave_rows(series, member);
}

static void charge_scope(struct series *series, struct series_row *row, const struct usage *usage)
{
	struct series_values *values = show(series, LEVEL_HOST, row);

	if (usage_shows_a_run(usage, series->events.count))
		series_values_add(values, usage, series->events.count, values->is_new);
}

static void add_cpu(struct series *series, const struct cpu_sample *cpu, bool has_idle)
{
	for (size_t i = 0; i < series->events.count; i++) {
		measurement_add_reading(&series->interval_total[i], &cpu->total.readings[i]);
		if (has_idle)
			measurement_add_reading(&series->interval_idle[i], &cpu->idle.readings[i]);
	}
	if (!series->options.levels[LEVEL_HOST])
		return;
	if (has_idle)
		charge_scope(series, series->idle, &cpu->idle);
	charge_scope(series, series->unattributed, &cpu->unattributed);
}

static void note_health(struct series_health *health, const struct snapshot *snapshot)
{
	const uint64_t hook_ns = health->overhead.hook_ns_estimate;

	health->counted_ns += snapshot->counted_ns;
	health->snapshots++;
	health->cpu_count = snapshot->cpu_count;
	health->slots_used = snapshot->slots_used;
	health->slots_total = snapshot->slots_total;
	health->losses = snapshot->losses;
	health->overhead = snapshot->overhead;
	/* An estimate can be revised downward, which would look like a restart. */
	if (health->overhead.hook_ns_estimate < hook_ns)
		health->overhead.hook_ns_estimate = hook_ns;
}

void series_add(struct series *series, const struct snapshot *snapshot)
{
	series->now_ns = snapshot->time_ns;
	series->interval_ns += snapshot->period_ns;
	for (size_t i = 0; i < snapshot->thread_count; i++)
		add_thread(series, &snapshot->threads[i]);
	for (size_t i = 0; i < snapshot->cpu_count; i++)
		add_cpu(series, &snapshot->cpus[i], snapshot->has_idle);
	note_health(&series->latest, snapshot);
}

static void settle_row(const struct series *series, const struct series_row *row)
{
	struct series_values *values = row->values;

	if (series_values_settle(values, &series->events, row->kind == SERIES_ROW_IDLE))
		values->last_run_ns = series->now_ns;
	/* The CPUs are flushed one after another, so a thread can seem to outrun the interval. */
	if (values->interval_busiest_ns >= series->interval_ns)
		values->busiest_ratio = values->interval_busiest_ns ? 1 : 0;
	else
		values->busiest_ratio =
			(double)values->interval_busiest_ns / (double)series->interval_ns;
	values->interval_busiest_ns = 0;
}

/* Live threads without a row on the page belong to [other], as their counts would. */
static void count_threads(struct series *series, enum level level)
{
	const struct series_level *rows = &series->levels[level];
	struct series_row *other = series->others[level];
	size_t rest = series->live_threads;

	for (size_t i = 0; i < rows->shown_count; i++) {
		rows->shown[i]->values->threads = rows->shown[i]->live_threads;
		rest -= rows->shown[i]->live_threads;
	}
	if (rest)
		show(series, level, other)->threads = rest;
}

static void settle_level(struct series *series, enum level level)
{
	const struct series_options *options = &series->options;
	struct series_level *rows = &series->levels[level];

	for (size_t i = 0; i < rows->shown_count; i++)
		settle_row(series, rows->shown[i]);
	if (level != LEVEL_HOST && series->now_ns >= options->expiry_ns)
		series->room_used[level] -=
			options->row_size[level] *
			series_level_expire(rows, series->now_ns - options->expiry_ns);
	count_threads(series, level);
}

static void settle_health(struct series *series)
{
	const size_t count = series->events.count;

	measurements_judge(series->interval_total, series->interval_idle, &series->events);
	for (size_t i = 0; i < count; i++)
		series->latest.statuses[i] = series->interval_total[i].status;
	memset(series->interval_total, 0, count * sizeof(struct measurement));
	memset(series->interval_idle, 0, count * sizeof(struct measurement));
	series->health = series->latest;
}

void series_end_interval(struct series *series)
{
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		if (series->options.levels[level])
			settle_level(series, level);
	settle_health(series);
	series->interval++;
	series->interval_ns = 0;
}

bool series_mark_served(struct series *series)
{
	bool changed = false;

	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		const struct series_level *rows = &series->levels[level];

		for (size_t i = 0; i < rows->shown_count; i++)
			changed |=
				series_values_release(rows->shown[i]->values, series->events.count);
	}
	return changed;
}

struct series_row *const *series_rows(const struct series *series, enum level level, size_t *count)
{
	*count = series->levels[level].shown_count;
	return series->levels[level].shown;
}

const struct series_health *series_health(const struct series *series)
{
	return &series->health;
}

const struct series_options *series_options(const struct series *series)
{
	return &series->options;
}

const struct event_set *series_events(const struct series *series)
{
	return &series->events;
}
