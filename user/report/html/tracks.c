// SPDX-License-Identifier: MIT
#include "report/html/tracks.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

/* So many stay for each merit when room is made, and so many may then come in one interval. */
#define KEPT_BY_MERIT 64
#define TRACK_LIMIT (2 * MERIT_COUNT * KEPT_BY_MERIT)
/* The other colours go to spikes. */
#define DRAWN_BY_SUM 8

static void free_track(void *value)
{
	struct track *track = value;

	free(track->name.text);
	free(track->label);
	free(track);
}

void tracks_free(struct tracks *tracks)
{
	hashmap_clear(&tracks->by_key, free_track);
	free(tracks->key.bytes);
}

/* Leaves the row's key in `key`. */
static struct track *find(const struct tracks *tracks, struct row_key *key,
			  const struct report *report, const struct row *row)
{
	const struct labels labels = row_labels(row);

	row_key_make(key, view_dimensions(&report->view), &labels, report->view.fold);
	return hashmap_get(&tracks->by_key, key->bytes, key->size);
}

static int compare_merits(const void *left_slot, const void *right_slot, void *merit_slot)
{
	const struct track *left = *(const struct track *const *)left_slot;
	const struct track *right = *(const struct track *const *)right_slot;
	const enum merit merit = *(const enum merit *)merit_slot;
	const int order = compare_numbers(right->merits[merit], left->merits[merit]);

	return order ? order : compare_numbers(left->number, right->number);
}

/* Picks the `count` best of those that are not picked yet. */
static void pick_best(struct tracks *tracks, enum merit merit, size_t count)
{
	struct track *ranked[TRACK_LIMIT];
	struct hashmap_entry *entry;
	size_t found = 0;

	hashmap_for_each(entry, &tracks->by_key) {
		struct track *track = entry->value;

		if (!track->is_picked)
			ranked[found++] = track;
	}
	qsort_r(ranked, found, sizeof(struct track *), compare_merits, &merit);
	for (size_t i = 0; i < MIN(found, count); i++)
		ranked[i]->is_picked = true;
}

static void give_up(struct tracks *tracks, struct track *track, size_t last_bin)
{
	for (size_t i = 0; i <= last_bin; i++) {
		const struct track_bin *own = &track->bins[i];
		struct track_bin *rest = &tracks->rest[i];

		amount_add(&rest->amount, &own->amount);
		rest->missing = MAX(rest->missing, add_saturating(own->amount.value, own->missing));
	}
	free_track(track);
}

static void make_room(struct tracks *tracks, size_t last_bin)
{
	struct hashmap_entry *entry;

	for (enum merit merit = 0; merit < MERIT_COUNT; merit++)
		pick_best(tracks, merit, KEPT_BY_MERIT);
	hashmap_for_each(entry, &tracks->by_key) {
		struct track *track = entry->value;

		if (track->is_picked)
			track->is_picked = false;
		else
			give_up(tracks,
				hashmap_remove(&tracks->by_key, entry->key, entry->key_size),
				last_bin);
	}
	tracks->is_crowded = true;
}

/* For the row whose key was made last, which is at `rank` in its interval. NULL without room. */
static struct track *follow(struct tracks *tracks, size_t rank, size_t last_bin)
{
	struct track *track;

	if (tracks->by_key.count == TRACK_LIMIT)
		tracks->is_crowded = true;
	if (tracks->by_key.count == TRACK_LIMIT || (tracks->is_crowded && rank >= KEPT_BY_MERIT))
		return NULL;
	track = xcalloc(1, sizeof(*track));
	track->number = tracks->made++;
	for (size_t i = 0; i <= last_bin; i++)
		track->bins[i].missing = tracks->rest[i].missing;
	hashmap_put(&tracks->by_key, tracks->key.bytes, tracks->key.size, track);
	return track;
}

static void credit(struct track *track, const struct amount *amount, size_t bin)
{
	amount_add(&track->bins[bin].amount, amount);
	track->merits[MERIT_SUM] = add_saturating(track->merits[MERIT_SUM], amount->value);
	track->merits[MERIT_PEAK] = MAX(track->merits[MERIT_PEAK], amount->value);
	track->merits[MERIT_LATEST] = amount->value;
}

struct entrant {
	struct amount amount;
	size_t index;
};

static int compare_entrants(const void *left_slot, const void *right_slot)
{
	const struct entrant *left = left_slot, *right = right_slot;
	const int order = compare_numbers(right->amount.value, left->amount.value);

	return order ? order : compare_numbers(left->index, right->index);
}

/* The largest first. The report's own order may be by another measure, or include idle time. */
static struct entrant *rank_rows(const struct report *report, size_t event)
{
	struct entrant *entrants = xcalloc(report->row_count, sizeof(*entrants));

	for (size_t i = 0; i < report->row_count; i++)
		entrants[i] = (struct entrant){
			amount_without_idle(report, report_row_at(report, i), event), i
		};
	qsort(entrants, report->row_count, sizeof(*entrants), compare_entrants);
	return entrants;
}

static void add_to_rest(struct tracks *tracks, const struct row *row, size_t event, size_t bin)
{
	if (row) {
		const struct amount amount = amount_of(&row->measurements[event]);

		amount_add(&tracks->rest[bin].amount, &amount);
	}
}

static void begin_interval(struct tracks *tracks, size_t bin)
{
	struct hashmap_entry *entry;

	if (tracks->by_key.count > TRACK_LIMIT - KEPT_BY_MERIT)
		make_room(tracks, bin);
	hashmap_for_each(entry, &tracks->by_key)
		((struct track *)entry->value)->merits[MERIT_LATEST] = 0;
}

static char *label_alone(const struct row_name *name)
{
	struct gist_peers peers = { 0 };
	char *label;

	if (name->is_command)
		gist_peers_add(&peers, name->text);
	label = row_name_fit(name, &peers);
	gist_peers_clear(&peers);
	return label;
}

char *tracks_add(struct tracks *tracks, const struct report *report, size_t event, size_t bin)
{
	struct entrant *entrants = rank_rows(report, event);
	struct track_bin *rest = &tracks->rest[bin];
	uint64_t largest_in_rest = 0;
	char *leader = NULL;

	begin_interval(tracks, bin);
	for (size_t rank = 0; rank < report->row_count; rank++) {
		const struct amount *amount = &entrants[rank].amount;
		const struct row *row = report_row_at(report, entrants[rank].index);
		struct track *track = find(tracks, &tracks->key, report, row);

		tracks->has_nulls |= amount->has_null;
		if (!track && (amount->value || amount->has_null))
			track = follow(tracks, rank, bin);
		if (!track) {
			amount_add(&rest->amount, amount);
			largest_in_rest = MAX(largest_in_rest,
					      amount->has_null ? MARGIN_UNKNOWN : amount->value);
			continue;
		}
		credit(track, amount, bin);
		/* As in the table, it goes by its latest name. */
		row_name_set(&track->name, report, row);
		if (!rank && amount->value)
			leader = label_alone(&track->name);
	}
	rest->missing = add_saturating(rest->missing, largest_in_rest);
	if (!report->matched) {
		add_to_rest(tracks, report->other, event, bin);
		add_to_rest(tracks, report->unattributed, event, bin);
	}
	free(entrants);
	return leader;
}

static void move_bin(struct track_bin *bins, size_t to, size_t from)
{
	amount_add(&bins[to].amount, &bins[from].amount);
	bins[to].missing = add_saturating(bins[to].missing, bins[from].missing);
	bins[from] = (struct track_bin){ 0 };
}

void tracks_move(struct tracks *tracks, size_t to, size_t from)
{
	struct hashmap_entry *entry;

	move_bin(tracks->rest, to, from);
	hashmap_for_each(entry, &tracks->by_key)
		move_bin(((struct track *)entry->value)->bins, to, from);
}

static void label_tracks(struct tracks *tracks)
{
	struct gist_peers peers = { 0 };
	struct hashmap_entry *entry;

	hashmap_for_each(entry, &tracks->by_key) {
		const struct track *track = entry->value;

		if (track->name.is_command)
			gist_peers_add(&peers, track->name.text);
	}
	hashmap_for_each(entry, &tracks->by_key) {
		struct track *track = entry->value;

		track->label = row_name_fit(&track->name, &peers);
	}
	gist_peers_clear(&peers);
}

void tracks_pick(struct tracks *tracks)
{
	enum merit order = MERIT_SUM;
	struct hashmap_entry *entry;

	label_tracks(tracks);
	pick_best(tracks, MERIT_SUM, DRAWN_BY_SUM);
	pick_best(tracks, MERIT_PEAK, DRAWN_LIMIT - DRAWN_BY_SUM);
	hashmap_for_each(entry, &tracks->by_key) {
		const struct track *track = entry->value;

		if (track->is_picked)
			tracks->drawn[tracks->drawn_count++] = track;
	}
	qsort_r(tracks->drawn, tracks->drawn_count, sizeof(struct track *), compare_merits, &order);
}

size_t tracks_place_of(const struct tracks *tracks, const struct report *report,
		       const struct row *row)
{
	struct row_key key = { 0 };
	const struct track *track = find(tracks, &key, report, row);

	free(key.bytes);
	for (size_t place = 0; place < tracks->drawn_count; place++)
		if (tracks->drawn[place] == track)
			return place;
	return DRAWN_LIMIT;
}

struct amount tracks_other(const struct tracks *tracks, size_t bin, const struct track **largest)
{
	struct amount sum = tracks->rest[bin].amount;
	struct hashmap_entry *entry;
	uint64_t most = 0;

	*largest = NULL;
	hashmap_for_each(entry, &tracks->by_key) {
		const struct track *track = entry->value;
		const struct amount *amount = &track->bins[bin].amount;

		if (track->is_picked)
			continue;
		amount_add(&sum, amount);
		if (amount->value > most ||
		    (*largest && amount->value == most && track->number < (*largest)->number)) {
			most = amount->value;
			*largest = track;
		}
	}
	return sum;
}

struct amount track_amount(const struct track *track, size_t bin)
{
	struct amount amount = track->bins[bin].amount;

	amount_doubt(&amount, track->bins[bin].missing);
	return amount;
}
