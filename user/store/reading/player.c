// SPDX-License-Identifier: MIT
#include "store/reading/player.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "model/readings/measurement.h"

/* Less can be the reader's being preempted between two clocks. */
#define LEAST_CLOCK_STEP_NS (500 * NS_PER_MS)
/* At the edge of a range, less can be the rounding of a time. */
#define LEAST_HOLE_NS (10 * NS_PER_MS)
#define OTHER_SESSION UINT64_MAX

/* How many lie between the last one that was decoded and the tape's. */
static uint64_t frames_missing(const struct player *player)
{
	const struct frame_header *header = &player->tape->header;

	if (!player->has_decoded || header->session != player->header.session)
		return OTHER_SESSION;
	return header->sequence - player->header.sequence - 1;
}

static enum lapse_kind kind_of_hole(const struct player *player, uint64_t missing)
{
	const struct frame_header *header = &player->tape->header;

	if (missing == OTHER_SESSION && player->boot_id &&
	    strcmp(player->boot_id, player->decoder.description.boot_id) != 0)
		return LAPSE_REBOOT;
	if (missing == OTHER_SESSION ? !header->sequence : !missing)
		return LAPSE_STOPPED;
	return header->flags & FRAME_FOLLOWS_LOSS ? LAPSE_NOT_WRITTEN : LAPSE_DAMAGED;
}

static bool is_clearly_after(uint64_t ns, uint64_t earlier_ns)
{
	return subtract_saturating(ns, earlier_ns) > LEAST_HOLE_NS;
}

/* Nothing is missing before the oldest file of a folder. At the start of a single file, it is. */
static void find_first_lapse(struct player *player, uint64_t missing, uint64_t run_start_ns)
{
	const struct tape *tape = player->tape;
	struct lapse *lapse = &player->lapse;

	if (!player->range.from_ns && tape->folder < 0 && run_start_ns &&
	    (tape->has_warned || tape->header.flags & FRAME_FOLLOWS_LOSS)) {
		lapse->kind = kind_of_hole(player, OTHER_SESSION);
		lapse->from_ns = player->decoder.frame.started_ns;
		player->hole_ns = run_start_ns;
	} else if (player->follows_frames &&
		   is_clearly_after(lapse->to_ns, player->range.from_ns) &&
		   (missing || player->decoder.frame.run != player->run)) {
		lapse->kind = kind_of_hole(player, missing);
		lapse->from_ns = player->range.from_ns;
		player->hole_ns = lapse->to_ns - lapse->from_ns;
	}
}

static void find_lapse(struct player *player, uint64_t missing)
{
	const struct decoded_frame *frame = &player->decoder.frame;
	const uint64_t run_start_ns =
		subtract_saturating(frame->snapshot.time_ns, frame->snapshot.period_ns);
	struct lapse *lapse = &player->lapse;

	*lapse = (struct lapse){ .from_ns = player->header.realtime_ns,
				 .to_ns = frame_start_ns(&player->tape->header) };
	player->hole_ns = 0;
	player->begins_run =
		!player->has_played || missing == OTHER_SESSION || frame->run != player->run;
	player->lacks_part = player->begins_run ? run_start_ns : missing;
	if (!player->has_played) {
		find_first_lapse(player, missing, run_start_ns);
	} else if (player->begins_run || missing) {
		lapse->kind = kind_of_hole(player, missing);
		player->hole_ns = player->begins_run ?
					  subtract_saturating(lapse->to_ns, lapse->from_ns) :
					  subtract_saturating(run_start_ns, player->time_ns);
	} else if (subtract_saturating(lapse->to_ns, lapse->from_ns) >= LEAST_CLOCK_STEP_NS ||
		   subtract_saturating(lapse->from_ns, lapse->to_ns) >= LEAST_CLOCK_STEP_NS) {
		lapse->kind = LAPSE_CLOCK_STEP;
	}
}

static void remember_frame(struct player *player, uint64_t missing)
{
	const struct decoder *decoder = &player->decoder;

	player->header = player->tape->header;
	player->run = decoder->frame.run;
	player->time_ns = decoder->frame.snapshot.time_ns;
	player->ended_session =
		decoder->frame.ends_run &&
		(decoder->frame.end.is_cut_short || player->run + 1 >= decoder->description.repeat);
	player->has_decoded = true;
	if (missing != OTHER_SESSION)
		return;
	free(player->boot_id);
	player->boot_id = xstrdup(decoder->description.boot_id);
}

/* 1, or 0 if the tape's frame is of no use. */
static int decode(struct player *player, struct error *error)
{
	struct tape *tape = player->tape;
	struct stints *stints = &player->decoder.stints;
	const uint64_t missing = frames_missing(player);
	const bool is_repeated = player->has_decoded &&
				 tape->header.session == player->header.session &&
				 tape->header.sequence <= player->header.sequence;
	const bool is_key = tape->header.flags & FRAME_IS_KEY;
	int found;

	/* Each frame repeats what the one before changed, so one may be missing. */
	if (is_repeated || (!is_key && !(player->is_in_step && missing <= 1))) {
		tape_note_damage(tape);
		return 0;
	}
	found = tape_expand(tape, error);
	if (found <= 0)
		return found;
	if (is_key && missing)
		stints_forget(stints);
	if (missing == OTHER_SESSION)
		stints->serial_base = stints->top_serial;
	player->is_in_step = decode_frame(&player->decoder, &tape->header, &tape->content,
					  player->is_in_range && (missing || !player->has_played));
	if (!player->is_in_step) {
		tape_note_damage(tape);
		return 0;
	}
	find_lapse(player, missing);
	remember_frame(player, missing);
	return 1;
}

static void note_end(const struct player *player)
{
	const struct tape *tape = player->tape;

	if (player->has_played && !player->ended_session && !tape->is_being_written &&
	    !tape->has_warned && !tape->is_quiet && !tape->input.was_interrupted)
		log_warning("'%s' has no end: it was cut short, or its writer was killed",
			    tape->path);
}

/* With the tape at the first frame after the range. */
static bool ends_in_hole(const struct player *player)
{
	return player->has_played &&
	       is_clearly_after(player->range.to_ns, player->header.realtime_ns);
}

static int find_last_lapse(struct player *player, struct error *error)
{
	struct lapse lapse = { LAPSE_DAMAGED, player->header.realtime_ns, player->range.to_ns, 0 };
	const int found = decode(player, error);

	if (found > 0)
		lapse.kind = player->lapse.kind;
	if (lapse_is_hole(&lapse))
		player->last_lapse = lapse;
	return found < 0 ? -1 : 0;
}

int player_next(struct player *player, struct error *error)
{
	const struct frame_header *header = &player->tape->header;

	while (!player->is_over) {
		int found = tape_next(player->tape, error);

		if (!found)
			note_end(player);
		if (found < 0)
			return -1;
		/* In a file, the clock may yet be set back into the range. */
		if (!found || ((player->is_in_range || !player->tape->input.is_seekable) &&
			       range_ends_before(&player->range, header))) {
			player->is_over = true;
			return found && ends_in_hole(player) ? find_last_lapse(player, error) : 0;
		}
		player->is_in_range |= range_has(&player->range, header);
		found = decode(player, error);
		if (found < 0)
			return -1;
		if (found && player->is_in_range) {
			player->has_played = true;
			return 1;
		}
	}
	return 0;
}

bool player_may_go_on(struct player *player)
{
	struct tape *tape = player->tape;
	struct error told_later;
	const int found = tape_next(tape, &told_later);

	if (!found)
		note_end(player);
	player->is_over =
		!found || (found > 0 && range_ends_before(&player->range, &tape->header) &&
			   !ends_in_hole(player));
	tape_seek(tape, tape->position);
	return !player->is_over;
}

void player_free(struct player *player)
{
	decoder_free(&player->decoder);
	free(player->boot_id);
}
