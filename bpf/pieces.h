/* SPDX-License-Identifier: MIT */
/*
 * While events take turns, each is on or off its counter for a whole turn. A piece is what one
 * account did in one turn. The sums over its pieces tell how evenly an event came, and so how well
 * its gaps can be filled. The hooks keep them; the reader closes the last piece.
 */
#ifndef BPFSTAT_BPF_PIECES_H
#define BPFSTAT_BPF_PIECES_H

#include <linux/bpf.h>
#include <linux/types.h>

/* Within these, no sum of products overflows. What lies beyond is left out, and has no margin. */
#define PIECE_BITS 29
#define PIECE_SUM_BITS 33

/* An event's count, and how much of a base came with it: running time, or the reference's count. */
struct piece {
	__u64 count;
	__u64 base;
};

struct piece_products {
	__u64 counts;
	__u64 mixed; /* of one's count and the other's base, both ways */
	__u64 bases;
};

/* What one slice, or its part in one turn, adds to a piece. */
struct piece_part {
	struct piece on;
	__u64 gap; /* the base while the event was off */
	__u64 enabled_ns;
	__u64 running_ns;
	__u64 partner_count; /* of the event that it forms a ratio with, in its own group */
};

/* Of one event against one base, in one bank of one account. */
struct piece_sums {
	__u32 turn; /* of the open piece */
	__u32 follows_gap;
	struct piece_part open;
	struct piece previous; /* zero if the event was off */

	struct piece all;
	__u64 gap;
	__u64 enabled_ns;
	struct piece_products squares;
	struct piece_products neighbours;
	struct piece firsts; /* the pieces of turns that followed a gap */
	__u64 first_base_squares;
	__u64 partner_products;
};

/* The members of a group are not read at one instant, so their times can be a little off. */
static inline struct piece_part piece_part_by_time(const struct bpf_perf_event_value *advance,
						   __u64 partner_count)
{
	const __u64 running_ns = (__s64)advance->running < 0         ? 0 :
				 advance->running > advance->enabled ? advance->enabled :
								       advance->running;

	return (struct piece_part){
		.on = { advance->counter, running_ns },
		.gap = advance->enabled - running_ns,
		.enabled_ns = advance->enabled,
		.running_ns = running_ns,
		.partner_count = partner_count,
	};
}

static inline void piece_part_rebase(struct piece_part *part, __u64 reference_count)
{
	part->on.base =
		part->gap ? reference_count * part->running_ns / part->enabled_ns : reference_count;
	part->gap = reference_count - part->on.base;
}

static inline void add_products(struct piece_products *sum, const struct piece *left,
				const struct piece *right)
{
	sum->counts += left->count * right->count;
	sum->mixed += left->count * right->base + left->base * right->count;
	sum->bases += left->base * right->base;
}

static inline void close_piece(struct piece_sums *sums)
{
	const struct piece_part *open = &sums->open;
	const struct piece *piece = &open->on;
	/* A turn begins a moment before the counters change hands. */
	const int was_on = 2 * open->running_ns > open->enabled_ns;

	if (!open->enabled_ns || (piece->count | piece->base | open->partner_count) >> PIECE_BITS ||
	    (sums->all.count | sums->all.base) >> PIECE_SUM_BITS)
		return;
	sums->all.count += piece->count;
	sums->all.base += piece->base;
	sums->gap += open->gap;
	sums->enabled_ns += open->enabled_ns;
	sums->partner_products += piece->count * open->partner_count;
	add_products(&sums->squares, piece, piece);
	if (was_on && sums->follows_gap) {
		sums->firsts.count += piece->count;
		sums->firsts.base += piece->base;
		sums->first_base_squares += piece->base * piece->base;
	}
	if (was_on)
		add_products(&sums->neighbours, piece, &sums->previous);
	sums->previous = was_on ? *piece : (struct piece){ 0 };
	sums->follows_gap = !was_on;
}

static inline void extend_piece(struct piece_sums *sums, __u32 turn, const struct piece_part *part)
{
	struct piece_part *open = &sums->open;

	if (sums->turn != turn) {
		close_piece(sums);
		sums->turn = turn;
		*open = (struct piece_part){ 0 };
	}
	open->on.count += part->on.count;
	open->on.base += part->on.base;
	open->gap += part->gap;
	open->enabled_ns += part->enabled_ns;
	open->running_ns += part->running_ns;
	open->partner_count += part->partner_count;
}

#endif
