/* SPDX-License-Identifier: MIT */
/*
 * The rows that the timeline may come to draw, each with its amount in every bin. Which those are
 * is known only at the end, so a bounded number is followed: the largest in all, in any one
 * interval, and in the latest. What the others count is added to `rest`.
 */
#ifndef BPFSTAT_REPORT_HTML_TRACKS_H
#define BPFSTAT_REPORT_HTML_TRACKS_H

#include "base/hashmap.h"
#include "report/html/bin.h"
#include "report/html/row_name.h"

#define DRAWN_LIMIT 12

enum merit {
	MERIT_SUM,
	MERIT_PEAK,
	MERIT_LATEST,
	MERIT_COUNT,
};

struct track_bin {
	struct amount amount;
	uint64_t missing; /* the most that went to `rest` while the row was not followed */
};

struct track {
	struct row_name name;
	char *label;     /* the name, cut short by tracks_pick() */
	uint64_t number; /* in the order of their coming */
	uint64_t merits[MERIT_COUNT];
	bool is_picked;
	struct track_bin bins[BIN_LIMIT];
};

/* A zeroed struct has none. */
struct tracks {
	struct hashmap by_key;
	struct row_key key;
	uint64_t made;
	bool has_nulls;                   /* some row had no value in some interval */
	bool is_crowded;                  /* not every row has been followed all along */
	struct track_bin rest[BIN_LIMIT]; /* its `missing` is the most that one row has in it */

	/* Set by tracks_pick(): the largest first. */
	const struct track *drawn[DRAWN_LIMIT];
	size_t drawn_count;
};

void tracks_free(struct tracks *tracks);

/* Adds an interval to the last bin. Returns its largest row's name to be freed, or NULL. */
char *tracks_add(struct tracks *tracks, const struct report *report, size_t event, size_t bin);
/* Adds one bin to an earlier one, and empties it. */
void tracks_move(struct tracks *tracks, size_t to, size_t from);

/* At the end: chooses those to draw. */
void tracks_pick(struct tracks *tracks);
/* The row's place in `drawn`, or DRAWN_LIMIT. */
size_t tracks_place_of(const struct tracks *tracks, const struct report *report,
		       const struct row *row);
/* The sum of all that is not drawn, and the largest track in that, or NULL. */
struct amount tracks_other(const struct tracks *tracks, size_t bin, const struct track **largest);
/* With what it may lack in its margin. */
struct amount track_amount(const struct track *track, size_t bin);

#endif
