/* SPDX-License-Identifier: MIT */
/* Fills a snapshot's usages from a frame's columns and fits, in the events that are wanted. */
#ifndef BPFSTAT_STORE_READING_FIGURES_H
#define BPFSTAT_STORE_READING_FIGURES_H

#include "model/event_mask.h"
#include "store/format/fields.h"

/* Start from zero, with the events. */
struct figures {
	struct event_set events;   /* that are wanted */
	size_t stored_count;       /* of the recording's */
	int wanted[EVENT_LIMIT];   /* for each of those, its index in `events`; or -1 */
	struct event_mask lacking; /* the wanted ones that the recording has no counts of */
	bool lacks_wait;           /* among those */
	bool has_reference;        /* its fits by a reference are by the one that is wanted */

	/* Of the present frame. */
	size_t row_count;
	struct usage **rows;
	size_t row_capacity;
	struct reading *readings;
	size_t reading_capacity;
	uint64_t *cells;
	size_t cell_capacity;
	size_t cell_count;
	size_t column_starts[COLUMN_LIMIT]; /* in `cells`, from 1; 0 for a column of zeros */
	size_t last_column;
	struct samples **samples;
	size_t sample_count;
	size_t sample_capacity;
};

void figures_map_events(struct figures *figures, const struct event_set *stored);

/*
 * Gives each usage its readings, all zero. Of the threads, only the first `stored_threads` have
 * rows in the frame; the others have their rest, if any. False if there are too many.
 */
bool figures_begin(struct figures *figures, const struct snapshot *snapshot, size_t stored_threads);
/* `threads` gets the times at which they ended. */
void figures_get_column(struct figures *figures, struct wire_in *in, struct thread_sample *threads,
			size_t stored_threads);
void figures_get_fits(struct figures *figures, struct wire_in *in);
/* Marks what is lacking. */
void figures_finish(const struct figures *figures, const struct snapshot *snapshot);
void figures_free(struct figures *figures);

#endif
