// SPDX-License-Identifier: MIT
#include "report/html/timeline.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "model/readings/states.h"

/* Merging stops here, so that it is seldom needed. */
#define BINS_AFTER_MERGING (BIN_LIMIT * 3 / 4)
/* No bin reaches across a lapse, unless more than this many would have to stay apart. */
#define BREAK_LIMIT (BIN_LIMIT / 2)
/* A last bin that is this many times shorter than its neighbour joins it. */
#define STUB_RATIO 4

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->bin_count; i++)
		free(timeline->bins[i].peak.leader);
	tracks_free(&timeline->tracks);
}

static bool can_be_drawn(const struct event_info *event)
{
	return event->role != ROLE_DURATION && event->support == SUPPORT_COUNTS;
}

static int choose_event(const struct report *report)
{
	const struct event_set *events = &report->events;
	const size_t wanted = report->view.sort_event;
	const struct measurement *totals = report->total->measurements;
	int busiest = NO_SUCH_EVENT; /* of many tracepoints */

	if (wanted < events->count && can_be_drawn(&events->infos[wanted]))
		return (int)wanted;
	for (size_t event = 0; event < events->count; event++) {
		if (!can_be_drawn(&events->infos[event]))
			continue;
		if (!event_is_one_of_many(events, event))
			return (int)event;
		if (busiest == NO_SUCH_EVENT || totals[event].value > totals[busiest].value)
			busiest = (int)event;
	}
	return busiest;
}

static bool has_ancestor_among(const struct hashmap *paths, const char *path)
{
	for (size_t length = 1; length < strlen(path); length++)
		if ((length == 1 || path[length] == '/') && hashmap_get(paths, path, length))
			return true;
	return false;
}

static bool rows_overlap(const struct report *report)
{
	struct hashmap paths = { 0 };
	bool overlap = false;

	if (report->view.kind != VIEW_SUBTREES)
		return false;
	for (size_t i = 0; i < report->row_count; i++) {
		const char *path = report_row_at(report, i)->cgroup;

		hashmap_put(&paths, path, strlen(path), &paths);
	}
	for (size_t i = 0; i < report->row_count && !overlap; i++)
		overlap = has_ancestor_among(&paths, report_row_at(report, i)->cgroup);
	hashmap_clear(&paths, NULL);
	return overlap;
}

static bool has_room_for(const struct timeline *timeline, const struct bin *bin,
			 const struct bin *next)
{
	return bin->intervals + next->intervals <= timeline->intervals_per_bin;
}

static void merge_neighbours(struct timeline *timeline)
{
	struct bin *bins = timeline->bins;
	size_t breaks = 0, last = 0;

	for (size_t i = 0; i < timeline->bin_count; i++)
		breaks += bins[i].lapses > 0;
	timeline->intervals_per_bin *= 2;
	for (size_t i = 1; i < timeline->bin_count; i++) {
		if (has_room_for(timeline, &bins[last], &bins[i]) &&
		    (!bins[i].lapses || breaks > BREAK_LIMIT))
			bin_merge(&bins[last], &bins[i]);
		else
			bins[++last] = bins[i];
		if (last != i)
			tracks_move(&timeline->tracks, last, i);
	}
	timeline->bin_count = last + 1;
}

static uint64_t end_of_bins(const struct timeline *timeline)
{
	return timeline->bin_count ? timeline->bins[timeline->bin_count - 1].end_ns : 0;
}

/* An interval with a hole in it is longer than its period. The hole is drawn over it. */
static void take_lapses(struct timeline *timeline, struct bin *bin)
{
	if (timeline->pending.end_ns > bin->start_ns)
		bin->start_ns = end_of_bins(timeline);
	bin->lapses = timeline->pending.count;
	bin->unlisted_lapses = timeline->pending.unlisted;
	memset(&timeline->pending, 0, sizeof(timeline->pending));
}

static bool joins_last_bin(const struct timeline *timeline, const struct bin *bin)
{
	return timeline->bin_count && !bin->lapses &&
	       has_room_for(timeline, &timeline->bins[timeline->bin_count - 1], bin);
}

void timeline_add(struct timeline *timeline, const struct report *report)
{
	struct bin bin;
	size_t place;

	if (!timeline->bin_count) {
		timeline->event = choose_event(report);
		timeline->intervals_per_bin = 1;
	}
	bin = bin_of(report, timeline->event);
	take_lapses(timeline, &bin);
	if (timeline->bin_count == BIN_LIMIT && !joins_last_bin(timeline, &bin))
		while (timeline->bin_count > BINS_AFTER_MERGING)
			merge_neighbours(timeline);

	place = timeline->bin_count - joins_last_bin(timeline, &bin);
	if (timeline->event != NO_SUCH_EVENT)
		bin.peak.leader =
			tracks_add(&timeline->tracks, report, (size_t)timeline->event, place);
	if (place < timeline->bin_count)
		bin_merge(&timeline->bins[place], &bin);
	else
		timeline->bins[timeline->bin_count++] = bin;
	timeline->rows_overlap = timeline->rows_overlap || rows_overlap(report);
}

void timeline_add_lapse(struct timeline *timeline, const struct lapse *lapse)
{
	const uint64_t length_ns =
		lapse_is_hole(lapse) ? subtract_saturating(lapse->to_ns, lapse->from_ns) : 0;
	const uint64_t start_ns =
		MAX(subtract_saturating(lapse->time_ns, length_ns), end_of_bins(timeline));

	timeline->pending.count++;
	if (lapse_is_hole(lapse))
		timeline->pending.end_ns = timeline->holes_end_ns = lapse->time_ns;
	if (timeline->lapse_count < LAPSE_LIMIT) {
		timeline->lapses[timeline->lapse_count++] =
			(struct listed_lapse){ *lapse, MIN(start_ns, lapse->time_ns) };
	} else {
		timeline->unlisted_lapses++;
		timeline->pending.unlisted++;
	}
}

/* A run seldom ends with an interval. The rates of the bit that is left could dwarf all others. */
static void merge_stub(struct timeline *timeline)
{
	const size_t last = timeline->bin_count - 1;
	struct bin *stub = &timeline->bins[last];

	if (stub->lapses || stub->period_ns >= stub[-1].period_ns / STUB_RATIO)
		return;
	bin_merge(&stub[-1], stub);
	tracks_move(&timeline->tracks, last - 1, last);
	timeline->bin_count--;
}

void timeline_finish(struct timeline *timeline)
{
	if (timeline->bin_count > 1)
		merge_stub(timeline);
	tracks_pick(&timeline->tracks);
}

uint64_t timeline_start_ns(const struct timeline *timeline)
{
	const uint64_t start_ns = timeline->bins[0].start_ns;

	return timeline->lapse_count ? MIN(start_ns, timeline->lapses[0].start_ns) : start_ns;
}

uint64_t timeline_end_ns(const struct timeline *timeline)
{
	return MAX(end_of_bins(timeline), timeline->holes_end_ns);
}

/* Goes by the next moment at which both clocks were read. */
uint64_t timeline_realtime_ns(const struct timeline *timeline, uint64_t time_ns)
{
	const struct bin *bin = timeline->bins;
	uint64_t known_ns, realtime_ns;

	while (bin->end_ns <= time_ns && bin < &timeline->bins[timeline->bin_count - 1])
		bin++;
	known_ns = bin->end_ns;
	realtime_ns = bin->realtime_ns;
	for (size_t i = 0; i < timeline->lapse_count; i++) {
		const struct listed_lapse *listed = &timeline->lapses[i];

		if (listed->start_ns > time_ns && listed->start_ns <= known_ns) {
			known_ns = listed->start_ns;
			realtime_ns = listed->lapse.from_ns;
			break;
		}
	}
	return subtract_saturating(add_saturating(realtime_ns, time_ns), known_ns);
}
