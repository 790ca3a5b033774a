// SPDX-License-Identifier: MIT
#include "report/prometheus/budget.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

/* A newcomer must be so many times heavier than its victim, or equals would take turns. */
#define HYSTERESIS 4

struct candidate {
	struct series_row *row;
	uint64_t weight_ns;
	enum departure departure; /* of a victim */
	size_t arrival;
};

/* Series in use at each level. */
struct room {
	size_t used[LEVEL_COUNT];
};

/* The page as it will be once the frozen rows have left, and their successors have come. */
struct plan {
	struct room room;
	size_t victims_taken[LEVEL_COUNT];
};

struct round {
	const struct budget_request *request;
	struct room room;
	struct plan plan;
	bool has_victims;                       /* they are ranked only when needed */
	struct candidate *victims[LEVEL_COUNT]; /* the first to go come first */
	size_t victim_counts[LEVEL_COUNT];
};

/*
 * At least half of the room goes to whoever comes first. Each chosen level has an equal part of
 * the rest, up to a sixth of all, so that a flood of thread names cannot keep a new cgroup off the
 * page.
 */
static size_t reserve_of(const struct series_options *options, size_t limit)
{
	size_t chosen = 0;

	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++)
		chosen += options->levels[level];
	return limit / MAX(2 * chosen, 6);
}

static bool fits(const struct series_options *options, const struct room *room, enum level wanting,
		 size_t limit)
{
	const size_t reserve = reserve_of(options, limit);
	size_t taken = room->used[wanting] + options->row_size[wanting];

	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++)
		if (level != wanting && options->levels[level])
			taken += MAX(room->used[level], reserve);
	return taken <= limit;
}

static int compare(series_total left, series_total right)
{
	return (left > right) - (left < right);
}

static int compare_newcomers(const void *left_slot, const void *right_slot)
{
	const struct candidate *left = left_slot, *right = right_slot;
	int order = compare(right->weight_ns, left->weight_ns);

	return order ? order : compare(left->arrival, right->arrival);
}

static int compare_victims(const void *left_slot, const void *right_slot)
{
	const struct candidate *left = left_slot, *right = right_slot;
	int order = compare(left->weight_ns, right->weight_ns);

	if (!order)
		order = compare(left->departure, right->departure);
	if (!order)
		order = compare(left->row->alive > 0, right->row->alive > 0);
	if (!order)
		order = compare(left->row->values->on_cpu_ns, right->row->values->on_cpu_ns);
	return order ? order : compare(left->arrival, right->arrival);
}

static uint64_t weight_as_victim(const struct budget_request *request, const struct series_row *row)
{
	const uint64_t weight_ns = series_row_weight(row, request->now_ns);
	const bool is_dead = !row->alive && !row->interval;

	if (weight_ns <= SERIES_TRIVIAL_NS ||
	    (is_dead && series_row_is_delivered(row, request->audience)))
		return 0;
	/* The same row must stay frozen until every scraper has been. */
	return row->was_frozen ? weight_ns / 2 : weight_ns;
}

static void rank_victims(struct round *round)
{
	const struct budget_request *request = round->request;

	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++) {
		const struct series_rows *shown = &request->shown[level];
		struct candidate *victims = xcalloc(shown->count, sizeof(*victims));
		size_t count = 0;

		for (size_t i = 0; i < shown->count; i++) {
			struct series_row *row = shown->rows[i];

			if (row->kind == SERIES_ROW_NAMED)
				victims[count++] = (struct candidate){
					.row = row,
					.weight_ns = weight_as_victim(request, row),
					.departure = series_row_departure(row, request->events,
									  request->audience),
					.arrival = i,
				};
		}
		qsort(victims, count, sizeof(*victims), compare_victims);
		round->victims[level] = victims;
		round->victim_counts[level] = count;
	}
	round->has_victims = true;
}

/* Of the wanting level, or of another that has more than its reserve. NULL if there is none. */
static const struct candidate *next_victim(const struct round *round, const struct plan *plan,
					   enum level wanting)
{
	const struct series_options *options = round->request->options;
	const size_t reserve = reserve_of(options, options->room);
	const struct candidate *best = NULL;

	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++) {
		const struct candidate *first = &round->victims[level][plan->victims_taken[level]];

		if (plan->victims_taken[level] == round->victim_counts[level] ||
		    (level != wanting && plan->room.used[level] <= reserve))
			continue;
		if (!best || compare_victims(first, best) < 0)
			best = first;
	}
	return best;
}

static void adopt_plan(struct round *round, const struct plan *plan)
{
	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++) {
		for (size_t i = round->plan.victims_taken[level]; i < plan->victims_taken[level];
		     i++) {
			const struct candidate *victim = &round->victims[level][i];
			const bool must_wait = victim->departure == DEPARTURE_LATER;

			victim->row->fate = must_wait ? FATE_FROZEN : FATE_EVICTED;
			if (!must_wait)
				round->room.used[level] -= round->request->options->row_size[level];
		}
	}
	round->plan = *plan;
}

/* Takes no victim unless all of them together make enough room. */
static void make_room(struct round *round, const struct candidate *newcomer)
{
	const struct series_options *options = round->request->options;
	const enum level wanting = newcomer->row->level;
	struct plan plan = round->plan;

	if (!round->has_victims)
		rank_victims(round);
	while (!fits(options, &plan.room, wanting, options->room)) {
		const struct candidate *victim = next_victim(round, &plan, wanting);

		if (!victim || victim->weight_ns > newcomer->weight_ns / HYSTERESIS)
			return;
		plan.room.used[victim->row->level] -= options->row_size[victim->row->level];
		plan.victims_taken[victim->row->level]++;
	}
	adopt_plan(round, &plan);
}

/* True if the page is too full for it, and it ran. */
static bool consider(struct round *round, const struct candidate *newcomer)
{
	const struct series_options *options = round->request->options;
	struct series_row *row = newcomer->row;
	const bool is_heavy = newcomer->weight_ns >= BUDGET_HEAVY_NS;
	/* Sleepers, and the dead that come early, leave half of the room to threads that run. */
	const bool is_modest = !is_heavy && (!row->has_run || round->request->is_early);
	const size_t limit = is_modest ? options->room / 2 : options->room;
	const bool is_full = !fits(options, &round->plan.room, row->level, limit);

	if (is_full && is_heavy)
		make_room(round, newcomer);
	if (fits(options, &round->plan.room, row->level, limit)) {
		round->plan.room.used[row->level] += options->row_size[row->level];
		row->fate = fits(options, &round->room, row->level, limit) ? FATE_ADMITTED :
									     FATE_WAITING;
	}
	if (row->fate == FATE_ADMITTED)
		round->room.used[row->level] += options->row_size[row->level];
	return is_full && !is_modest;
}

static void open_round(struct round *round)
{
	const struct budget_request *request = round->request;

	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++) {
		for (size_t i = 0; i < request->shown[level].count; i++) {
			struct series_row *row = request->shown[level].rows[i];

			row->was_frozen = row->fate == FATE_FROZEN;
			row->fate = FATE_NONE;
			if (row->kind == SERIES_ROW_NAMED)
				round->room.used[level] += request->options->row_size[level];
		}
	}
	round->plan.room = round->room;
}

static bool has_any_room(const struct round *round)
{
	const struct series_options *options = round->request->options;

	for (enum level level = LEVEL_CGROUP; level < LEVEL_COUNT; level++)
		if (options->levels[level] &&
		    fits(options, &round->plan.room, level, options->room))
			return true;
	return false;
}

/* The heaviest first. Light ones evict nobody, so on a full page their order does not matter. */
static bool consider_class(struct round *round, bool is_heavy, struct candidate *candidates)
{
	const struct budget_request *request = round->request;
	bool is_full = false;
	size_t count = 0;

	for (size_t i = 0; i < request->newcomers->count; i++) {
		struct series_row *row = request->newcomers->rows[i];
		const uint64_t weight_ns = series_row_weight(row, request->now_ns);

		if ((weight_ns >= BUDGET_HEAVY_NS) != is_heavy)
			continue;
		row->fate = FATE_NONE;
		if (row->has_earned || row->alive)
			candidates[count++] = (struct candidate){ row, weight_ns, .arrival = i };
	}
	if (is_heavy || has_any_room(round))
		qsort(candidates, count, sizeof(*candidates), compare_newcomers);
	for (size_t i = 0; i < count; i++)
		is_full |= consider(round, &candidates[i]);
	return is_full;
}

bool budget_decide(const struct budget_request *request)
{
	struct candidate *candidates = xcalloc(request->newcomers->count, sizeof(*candidates));
	struct round round = { .request = request };
	bool is_full;

	open_round(&round);
	is_full = consider_class(&round, true, candidates);
	is_full |= consider_class(&round, false, candidates);
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		free(round.victims[level]);
	free(candidates);
	return is_full;
}
