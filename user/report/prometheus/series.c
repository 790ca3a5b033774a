// SPDX-License-Identifier: MIT
#include "report/prometheus/series.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/hashmap.h"
#include "base/memory.h"
#include "model/rows/accumulator.h"

/* Of threads that have exited. With more, they do not wait for the end of the interval. */
#define MOST_WAITING_ROWS 2048

struct series_level {
	struct dimension_list dimensions;
	struct hashmap rows;       /* by key */
	struct series_row **shown; /* those with values, oldest first */
	size_t shown_count;
	size_t shown_capacity;
	size_t room_used;
	struct series_row *other; /* for all that has no row on the page. The host's is `threads` */
};

struct series {
	struct series_options options;
	struct event_set events;
	struct accumulator *accumulator;
	struct series_level levels[LEVEL_COUNT];
	struct series_row *idle;
	struct series_row *unattributed;
	struct row_key key;
	int64_t alive;
	uint64_t now_ns;
	struct series_health latest; /* becomes `health` when the interval ends */
	struct series_health health;
};

static struct series_row *series_row_new(enum series_row_kind kind, const struct labels *labels)
{
	const char *cgroup = labels->cgroup ? labels->cgroup : "";
	const size_t size = strlen(cgroup) + 1;
	struct series_row *row = xcalloc(1, sizeof(*row) + size);

	row->kind = kind;
	row->labels = *labels;
	row->labels.cgroup = memcpy(row->cgroup, cgroup, size);
	return row;
}

/* Puts the row on the page, unless it is there. */
static struct series_values *show(struct series *series, struct series_level *level,
				  struct series_row *row)
{
	if (row->values)
		return row->values;
	level->shown = xreserve(level->shown, &level->shown_capacity, level->shown_count + 1,
				sizeof(struct series_row *));
	level->shown[level->shown_count++] = row;
	row->values = series_values_new(series->events.count, series->now_ns);
	return row->values;
}

struct series *series_new(const struct series_options *options, const struct event_set *events)
{
	const struct view view = levels_view(options);
	const struct labels none = { 0 };
	struct series *series = xcalloc(1, sizeof(*series));
	struct series_level *host = &series->levels[LEVEL_HOST];

	series->options = *options;
	series->events = *events;
	series->accumulator = accumulator_new(events, &view);
	series->latest.statuses = xcalloc(events->count, sizeof(enum status));
	series->health = series->latest;
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		series->levels[level] = (struct series_level){
			.dimensions = level_dimensions(options, level),
			.other = series_row_new(
				level == LEVEL_HOST ? SERIES_ROW_THREADS : SERIES_ROW_OTHER, &none),
		};
	series->idle = series_row_new(SERIES_ROW_IDLE, &none);
	series->unattributed = series_row_new(SERIES_ROW_UNATTRIBUTED, &none);
	if (options->levels[LEVEL_HOST]) {
		show(series, host, host->other);
		show(series, host, series->unattributed);
	}
	return series;
}

void series_free(struct series *series)
{
	if (!series)
		return;
	for (struct series_level *level = series->levels; level < series->levels + LEVEL_COUNT;
	     level++) {
		for (size_t i = 0; i < level->shown_count; i++)
			series_values_free(level->shown[i]->values);
		hashmap_clear(&level->rows, free);
		free(level->shown);
		free(level->other);
	}
	accumulator_free(series->accumulator);
	free(series->idle);
	free(series->unattributed);
	free(series->key.bytes);
	free(series->latest.statuses);
	free(series);
}

/* A process and its thread can give themselves any name. */
static bool poses_as_other(const struct row_key *key)
{
	static const char other[] = SERIES_OTHER "\0" SERIES_OTHER;

	return key->size == sizeof(other) - 1 && !memcmp(key->bytes, other, key->size);
}

/* Made if need be. NULL for what belongs in the level's `other` in any case. */
static struct series_row *find_row(struct series *series, struct series_level *level,
				   const struct labels *labels)
{
	struct row_key *key = &series->key;
	struct series_row *row;

	row_key_make(key, &level->dimensions, labels, false);
	if (poses_as_other(key))
		return NULL;
	row = hashmap_get(&level->rows, key->bytes, key->size);
	if (!row) {
		row = series_row_new(SERIES_ROW_THREADS, &key->labels);
		hashmap_put(&level->rows, key->bytes, key->size, row);
	}
	return row;
}

static void forget_if_unused(struct series *series, struct series_level *level,
			     const struct series_row *row)
{
	if (row->alive || row->values)
		return;
	row_key_make(&series->key, &level->dimensions, &row->labels, false);
	free(hashmap_remove(&level->rows, series->key.bytes, series->key.size));
}

/*
 * Half of the room goes to whoever comes first. The other half is reserved for the levels in equal
 * parts, so that a flood of thread names cannot keep a new cgroup off the page.
 */
static bool has_room(const struct series *series, enum level wanting, size_t room)
{
	const struct series_options *options = &series->options;
	const size_t reserve = room / 2 / (LEVEL_COUNT - 1);
	size_t taken = series->levels[wanting].room_used + options->row_size[wanting];

	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++)
		if (level != wanting && options->levels[level])
			taken += MAX(series->levels[level].room_used, reserve);
	return taken <= room;
}

/* Returns the row's values on that level; NULL if it has none of its own. */
static struct series_values *place_row(struct series *series, enum level index,
				       const struct row *row, size_t room)
{
	const struct labels labels = row_labels(row);
	struct series_level *level = &series->levels[index];
	struct series_row *own = index == LEVEL_HOST ? NULL : find_row(series, level, &labels);

	struct series_values *values;

	if (!own)
		return NULL;
	own->alive += row->alive_change;
	if (!own->values && (row->threads || row->alive_change > 0) &&
	    has_room(series, index, room)) {
		show(series, level, own);
		level->room_used += series->options.row_size[index];
	}
	values = own->values;
	forget_if_unused(series, level, own);
	return values;
}

static void add_row(struct series *series, const struct row *row, size_t room)
{
	struct series_values *charged[LEVEL_COUNT];
	size_t count = 0;
	bool hold = false;

	series->alive += row->alive_change;
	for (enum level index = 0; index < LEVEL_COUNT; index++) {
		struct series_level *level = &series->levels[index];
		struct series_values *own;

		if (!series->options.levels[index])
			continue;
		own = place_row(series, index, row, room);
		if (!row->threads)
			continue;
		charged[count] = own ? own : show(series, level, level->other);
		hold |= charged[count++]->is_new;
	}
	for (size_t i = 0; i < count; i++)
		series_values_add(charged[i], row, series->events.count, hold);
}

/* The dead, like sleepers, leave half of the room to threads that run. */
static void add_early_row(void *context, const struct row *row)
{
	struct series *series = context;

	add_row(series, row, series->options.room / 2);
}

/* `row` may be NULL. */
static void add_scope(struct series *series, struct series_row *scope, const struct row *row)
{
	struct series_values *values;

	if (!row || !series->options.levels[LEVEL_HOST])
		return;
	values = show(series, &series->levels[LEVEL_HOST], scope);
	if (row->slices)
		series_values_add(values, row, series->events.count, values->is_new);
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

/* True if the row has expired. */
static bool settle_row(const struct series *series, const struct series_row *row,
		       uint64_t period_ns)
{
	struct series_values *values = row->values;

	if (series_values_settle(values, &series->events, period_ns))
		values->last_run_ns = series->now_ns;
	values->threads = (size_t)row->alive;
	return !values->has_unserved &&
	       series->now_ns - values->last_run_ns >= series->options.expiry_ns;
}

static void settle_level(struct series *series, enum level index, uint64_t period_ns)
{
	struct series_level *level = &series->levels[index];
	const size_t count = level->shown_count;
	int64_t rest = series->alive;

	level->shown_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct series_row *row = level->shown[i];

		if (!settle_row(series, row, period_ns) || index == LEVEL_HOST ||
		    row == level->other) {
			level->shown[level->shown_count++] = row;
			rest -= row->alive;
			continue;
		}
		series_values_free(row->values);
		row->values = NULL;
		level->room_used -= series->options.row_size[index];
		forget_if_unused(series, level, row);
	}
	/* Live threads without a row on the page belong to [other], as their counts would. */
	if (rest)
		show(series, level, level->other)->threads = (size_t)rest;
}

static void end_interval(struct series *series)
{
	struct report *report = accumulator_report(series->accumulator);

	for (size_t i = 0; i < report->row_count; i++)
		add_row(series, report->rows[i],
			series->options.room / (report->rows[i]->threads ? 1 : 2));
	add_scope(series, series->idle, report->idle);
	add_scope(series, series->unattributed, report->unattributed);
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		if (series->options.levels[level])
			settle_level(series, level, report->period_ns);
	for (size_t i = 0; i < series->events.count; i++)
		series->latest.statuses[i] = report->total->measurements[i].status;
	series->health = series->latest;
	report_free(report);
}

void series_add(struct series *series, const struct snapshot *snapshot, bool ends_interval)
{
	series->now_ns = snapshot->time_ns;
	note_health(&series->latest, snapshot);
	accumulator_add(series->accumulator, snapshot, ends_interval);
	if (ends_interval)
		end_interval(series);
	else
		accumulator_drain(series->accumulator, MOST_WAITING_ROWS, add_early_row, series);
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
