// SPDX-License-Identifier: MIT
#include "report/prometheus/series.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/hashmap.h"
#include "base/log.h"
#include "base/memory.h"
#include "model/readings/sparse.h"
#include "model/rows/accumulator.h"
#include "report/prometheus/budget.h"

/* Of threads that have exited. With more, they do not wait for the end of the interval. */
#define MOST_WAITING_ROWS 2048

struct series_level {
	struct dimension_list dimensions;
	struct hashmap rows;      /* by key */
	struct series_row *other; /* for all that has no row on the page. The host's is `threads` */
};

/* What a newcomer has earned. Most get no place on a full page, so nothing is added up for them. */
struct claim {
	struct series_row *newcomer;
	const struct row *earned;
};

struct series {
	struct series_options options;
	struct event_set events;
	struct accumulator *accumulator;
	struct series_level levels[LEVEL_COUNT];
	struct series_rows shown[LEVEL_COUNT]; /* the rows with values, oldest first */
	struct series_rows newcomers;          /* those without, that ran or gained a thread */
	struct claim *claims;                  /* until the budget has decided */
	size_t claim_count, claim_capacity;
	struct series_row *idle;
	struct series_row *unattributed;
	struct row_key key;
	int64_t alive;
	uint64_t now_ns;
	uint64_t edition;
	bool has_been_full;
	struct series_health latest; /* becomes `health` when the interval ends */
	struct series_health health;
};

/* Puts the row on the page, unless it is there. The host's rows are never new to anybody. */
static struct series_values *show(struct series *series, struct series_row *row)
{
	if (row->values)
		return row->values;
	series_rows_add(&series->shown[row->level], row);
	row->values = series_values_new(series->events.count);
	row->values->born = row->level == LEVEL_HOST ? 0 : series->edition;
	row->values->last_run_ns = series->now_ns;
	return row->values;
}

struct series *series_new(const struct series_options *options, const struct event_set *events)
{
	const struct view view = levels_view(options);
	const struct labels none = { 0 };
	struct series *series = xcalloc(1, sizeof(*series));

	series->options = *options;
	series->events = *events;
	series->edition = 1;
	series->accumulator = accumulator_new(events, &view);
	series->latest.statuses = xcalloc(events->count, sizeof(enum status));
	series->health = series->latest;
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		series->levels[level] = (struct series_level){
			.dimensions = level_dimensions(options, level),
			.other = series_row_new(level == LEVEL_HOST ? SERIES_ROW_THREADS :
								      SERIES_ROW_OTHER,
						level, &none),
		};
	series->idle = series_row_new(SERIES_ROW_IDLE, LEVEL_HOST, &none);
	series->unattributed = series_row_new(SERIES_ROW_UNATTRIBUTED, LEVEL_HOST, &none);
	if (options->levels[LEVEL_HOST]) {
		show(series, series->levels[LEVEL_HOST].other);
		show(series, series->unattributed);
	}
	return series;
}

static void free_row(void *row)
{
	series_row_free(row);
}

void series_free(struct series *series)
{
	if (!series)
		return;
	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		hashmap_clear(&series->levels[level].rows, free_row);
		series_row_free(series->levels[level].other);
		free(series->shown[level].rows);
	}
	accumulator_free(series->accumulator);
	series_row_free(series->idle);
	series_row_free(series->unattributed);
	free(series->newcomers.rows);
	free(series->claims);
	free(series->key.bytes);
	free(series->latest.statuses);
	free(series);
}

/* Programs can give themselves any name, and a page must not have one series twice. */
static bool poses_as_other(const struct row_key *key, size_t label_count)
{
	const size_t step = sizeof(SERIES_OTHER);

	if (key->size + 1 != label_count * step)
		return false;
	for (size_t at = 0; at < key->size; at += step)
		if (memcmp(key->bytes + at, SERIES_OTHER, MIN(step, key->size - at)) != 0)
			return false;
	return true;
}

/* Made if need be. */
static struct series_row *find_row(struct series *series, enum level index,
				   const struct labels *labels)
{
	struct series_level *level = &series->levels[index];
	struct row_key *key = &series->key;
	struct series_row *row;

	if (index == LEVEL_HOST)
		return level->other;
	row_key_make(key, &level->dimensions, labels, FOLD_NONE);
	if (poses_as_other(key, level->dimensions.count))
		return level->other;
	row = hashmap_get(&level->rows, key->bytes, key->size);
	if (!row) {
		row = series_row_new(SERIES_ROW_NAMED, index, &key->labels);
		hashmap_put(&level->rows, key->bytes, key->size, row);
	}
	return row;
}

static void forget_if_unused(struct series *series, const struct series_row *row)
{
	struct series_level *level = &series->levels[row->level];

	if (row->alive || row->values || row->is_newcomer)
		return;
	row_key_make(&series->key, &level->dimensions, &row->labels, FOLD_NONE);
	series_row_free(hashmap_remove(&level->rows, series->key.bytes, series->key.size));
}

static void charge(struct series *series, struct series_row *row, const struct row *earned)
{
	series_row_charge(row, earned, series->events.count);
}

static void charge_or_claim(struct series *series, struct series_row *row, const struct row *earned)
{
	series_row_add_weight(row, earned->on_cpu_ns, series->now_ns);
	if (row->values || row->kind != SERIES_ROW_NAMED) {
		charge(series, row, earned);
		return;
	}
	row->has_earned = true;
	row->has_run |= earned->threads > 0;
	series->claims = xreserve(series->claims, &series->claim_capacity, series->claim_count + 1,
				  sizeof(*series->claims));
	series->claims[series->claim_count++] = (struct claim){ row, earned };
}

static void settle_claims(struct series *series)
{
	for (size_t i = 0; i < series->claim_count; i++) {
		struct series_row *row = series->claims[i].newcomer;

		charge(series, row->fate == FATE_ADMITTED ? row : series->levels[row->level].other,
		       series->claims[i].earned);
		row->has_earned = row->has_run = false;
	}
	series->claim_count = 0;
}

static void add_to_level(struct series *series, enum level level, const struct row *earned)
{
	const struct labels labels = row_labels(earned);
	struct series_row *row = find_row(series, level, &labels);

	if (earned->members)
		charge_or_claim(series, row, earned);
	if (row->kind != SERIES_ROW_NAMED)
		return;
	if (level_info(level)->count)
		series_row_learn_owners(row, labels.set);
	row->alive += earned->alive_change;
	if (!row->values && !row->is_newcomer && (earned->members || earned->alive_change > 0)) {
		row->is_newcomer = true;
		series_rows_add(&series->newcomers, row);
	}
	forget_if_unused(series, row);
}

/* The report must last until place_rows(). */
static void add_rows(struct series *series, const struct report *report)
{
	for (size_t i = 0; i < report->row_count; i++) {
		series->alive += report->rows[i]->alive_change;
		for (enum level level = 0; level < LEVEL_COUNT; level++)
			if (series->options.levels[level])
				add_to_level(series, level, report->rows[i]);
	}
}

/* `earned` may be NULL. */
static void add_scope(struct series *series, struct series_row *scope, const struct row *earned)
{
	if (!earned || !series->options.levels[LEVEL_HOST])
		return;
	show(series, scope);
	if (earned->slices)
		charge(series, scope, earned);
}

/* Gives [other] what the row has earned in the interval under way. */
static void pass_on_interval(struct series *series, struct series_row *row)
{
	if (row->interval)
		charge(series, series->levels[row->level].other, row->interval);
	row_free(row->interval);
	row->interval = NULL;
}

/* The caller takes it off the level's list. */
static void hide(struct series *series, struct series_row *row)
{
	free(row->values);
	row->values = NULL;
	neighbours_free(row->neighbours);
	row->neighbours = NULL;
	forget_if_unused(series, row);
}

static void evict(struct series *series, struct series_row *row, const struct audience *audience)
{
	struct series_values *other = series->levels[row->level].other->values;

	if (series_row_departure(row, &series->events, audience) == DEPARTURE_MERGE)
		series_values_merge(other, row->values, series->events.count);
	other->threads += row->values->threads;
	series->latest.evictions++;
	hide(series, row);
}

static void evict_victims(struct series *series, enum level level, const struct audience *audience)
{
	struct series_rows *shown = &series->shown[level];
	size_t kept = 0;

	/* The list can grow by [other] on the way. */
	for (size_t i = 0; i < shown->count; i++) {
		struct series_row *row = shown->rows[i];

		if (row->fate != FATE_NONE) {
			show(series, series->levels[level].other);
			pass_on_interval(series, row);
		}
		if (row->fate == FATE_EVICTED)
			evict(series, row, audience);
		else
			shown->rows[kept++] = row;
	}
	shown->count = kept;
}

static void admit_newcomers(struct series *series)
{
	size_t waiting = 0;

	for (size_t i = 0; i < series->newcomers.count; i++) {
		struct series_row *row = series->newcomers.rows[i];

		if (row->fate == FATE_ADMITTED)
			show(series, row);
		row->is_newcomer = row->fate == FATE_WAITING;
		if (row->is_newcomer)
			series->newcomers.rows[waiting++] = row;
		forget_if_unused(series, row);
	}
	series->newcomers.count = waiting;
}

/* Starts an edition, in which each newcomer has got its place or has gone to [other]. */
static void place_rows(struct series *series, const struct audience *audience, bool is_early)
{
	const bool is_full = budget_decide(&(struct budget_request){
		.options = &series->options,
		.events = &series->events,
		.shown = series->shown,
		.newcomers = &series->newcomers,
		.audience = audience,
		.now_ns = series->now_ns,
		.is_early = is_early,
	});

	if (is_full && !series->has_been_full)
		log_warning("the page is full, so what uses the least CPU goes to " SERIES_OTHER
			    "; raise %s to see more",
			    owner.names.max_series);
	series->has_been_full |= is_full;
	series->edition++;
	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++)
		evict_victims(series, level, audience);
	settle_claims(series);
	admit_newcomers(series);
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

static void settle_row(const struct series *series, struct series_row *row,
		       const struct report *report)
{
	struct series_values *values = row->values;
	const uint64_t period_ns = report->period_ns;

	series_values_age(values, series->now_ns, period_ns);
	values->threads = (size_t)row->alive;
	if (!row->interval)
		return;
	row_judge(row->interval, &series->events, report->clustering.factors);
	series_values_add(values, row->interval, series->events.count, period_ns);
	if (level_blames(&series->options, row->level))
		neighbours_add(&row->neighbours, report, row->interval, series->edition);
	values->changed = series->edition;
	values->last_run_ns = series->now_ns;
	row_free(row->interval);
	row->interval = NULL;
}

static bool has_expired(const struct series *series, const struct series_row *row,
			const struct audience *audience)
{
	return row->kind == SERIES_ROW_NAMED &&
	       series->now_ns - row->values->last_run_ns >= series->options.expiry_ns &&
	       series_row_is_delivered(row, audience);
}

static void settle_level(struct series *series, enum level level, const struct report *report,
			 const struct audience *audience)
{
	struct series_row *other = series->levels[level].other;
	struct series_rows *shown = &series->shown[level];
	int64_t rest = series->alive;
	size_t kept = 0;

	if (other->interval)
		show(series, other);
	for (size_t i = 0; i < shown->count; i++) {
		struct series_row *row = shown->rows[i];

		settle_row(series, row, report);
		if (has_expired(series, row, audience)) {
			hide(series, row);
			continue;
		}
		shown->rows[kept++] = row;
		rest -= row->alive;
	}
	shown->count = kept;
	/* Live threads without a row on the page belong to [other], as their counts would. */
	if (rest)
		show(series, other)->threads = (size_t)rest;
}

static void end_interval(struct series *series, const struct audience *audience)
{
	struct report *report = accumulator_report(series->accumulator);

	add_rows(series, report);
	add_scope(series, series->idle, report->idle);
	add_scope(series, series->unattributed, report->unattributed);
	place_rows(series, audience, false);
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		if (series->options.levels[level])
			settle_level(series, level, report, audience);
	for (size_t i = 0; i < series->events.count; i++)
		series->latest.statuses[i] = report->total->measurements[i].status;
	series->health = series->latest;
	report_free(report);
}

static void place_early_rows(struct series *series, const struct audience *audience)
{
	const struct report *early = accumulator_early_rows(series->accumulator);
	const bool are_many =
		early->row_count > rows_that_fit(MOST_WAITING_ROWS, series->events.count);

	if (are_many)
		add_rows(series, early);
	if (series->newcomers.count)
		place_rows(series, audience, true);
	if (are_many)
		accumulator_drop_early_rows(series->accumulator);
}

void series_add(struct series *series, const struct snapshot *snapshot, bool ends_interval,
		const struct audience *audience)
{
	series->now_ns = snapshot->time_ns;
	note_health(&series->latest, snapshot);
	accumulator_add(series->accumulator, snapshot, ends_interval);
	if (ends_interval)
		end_interval(series, audience);
	else
		place_early_rows(series, audience);
}

uint64_t series_edition(const struct series *series)
{
	return series->edition;
}

uint64_t series_last_birth(const struct series *series, uint64_t born_by)
{
	const struct series_rows *cgroups = &series->shown[LEVEL_CGROUP];
	uint64_t last = 0;

	for (const struct series_rows *shown = series->shown; shown < series->shown + LEVEL_COUNT;
	     shown++) {
		size_t old = shown->count;

		while (old && shown->rows[old - 1]->values->born > born_by)
			old--;
		if (old)
			last = MAX(last, shown->rows[old - 1]->values->born);
	}
	for (size_t i = 0; series->options.blames && i < cgroups->count; i++)
		last = MAX(last, neighbours_last_birth(cgroups->rows[i]->neighbours, born_by));
	return last;
}

const struct series_rows *series_shown(const struct series *series, enum level level)
{
	return &series->shown[level];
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
