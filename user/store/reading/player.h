/* SPDX-License-Identifier: MIT */
/* The frames of a range that can be decoded, one by one, and what lies between them. */
#ifndef BPFSTAT_STORE_READING_PLAYER_H
#define BPFSTAT_STORE_READING_PLAYER_H

#include "store/reading/decoder.h"
#include "store/reading/survey.h"

/* Start from zero, with the first three set and the decoder's events. */
struct player {
	struct tape *tape;
	struct time_range range;
	bool follows_frames;    /* the tape has some before the range */
	struct decoder decoder; /* has the present frame */

	/* Before that frame. */
	struct lapse lapse; /* without its time */
	uint64_t hole_ns;
	bool begins_run; /* or is the first to be seen of it */
	bool lacks_part; /* of that run, just before it */

	/* Of the frame that was decoded last. */
	struct frame_header header;
	uint64_t run;
	uint64_t time_ns;
	char *boot_id;
	bool ended_session; /* as far as is known */
	bool has_decoded;

	struct lapse last_lapse; /* at the end: the hole that the range ends in */

	bool is_in_step; /* the decoder knows all that is open */
	bool is_in_range;
	bool has_played;
	bool is_over;
};

/* 1, or 0 at the end. */
int player_next(struct player *player, struct error *error);
/* False if no frame follows. This leaves the present one as it is. */
bool player_may_go_on(struct player *player);
void player_free(struct player *player);

#endif
