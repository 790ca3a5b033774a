// SPDX-License-Identifier: MIT
#include "store/format/fields.h"

#include <string.h>

#include "base/macros.h"

#define AT(member) offsetof(struct fit, member)

static const size_t fit_members[] = {
	AT(enabled_ns),
	AT(round_ns),
	AT(all.count),
	AT(all.base),
	AT(all.gap),
	AT(squares.counts),
	AT(squares.mixed),
	AT(squares.bases),
	AT(neighbours.counts),
	AT(neighbours.mixed),
	AT(neighbours.bases),
	AT(firsts.count),
	AT(firsts.base),
	AT(firsts.gap),
	AT(first_base_squares),
	AT(partner_products),
	AT(block.count),
	AT(block.base),
	AT(block.gap),
	AT(previous_block.count),
	AT(previous_block.base),
	AT(previous_block.gap),
	AT(blocks),
	AT(steps.counts),
	AT(steps.mixed),
	AT(steps.bases),
	AT(local_fill),
	AT(local_gap),
	AT(blind_gap),
	AT(last_gap),
	AT(block_chance),
	AT(chance),
	AT(chance_squares),
};

_Static_assert(sizeof(struct fit) == (ARRAY_SIZE(fit_members) + 1) * sizeof(double),
	       "a new member needs a new field in recordings");

void totals_of(struct snapshot *snapshot, uint64_t *totals[TOTAL_COUNT])
{
	uint64_t *const members[TOTAL_COUNT] = {
		&snapshot->losses.missed_switches,
		&snapshot->losses.recursion_misses,
		&snapshot->losses.unattributed_slices,
		&snapshot->losses.failed_reads,
		&snapshot->losses.unnamed_cgroups,
		&snapshot->losses.unknown_commands,
		&snapshot->overhead.cpu_ns,
		&snapshot->overhead.switches,
		&snapshot->overhead.hook_ns_estimate,
	};

	memcpy(totals, members, sizeof(members));
}

void fit_put(struct wire_out *out, const struct fit *fit)
{
	for (size_t i = 0; i < ARRAY_SIZE(fit_members); i++)
		wire_put_real(out, *(const double *)((const char *)fit + fit_members[i]));
}

void fit_get(struct wire_in *in, struct fit *fit)
{
	for (size_t i = 0; i < ARRAY_SIZE(fit_members); i++)
		*(double *)((char *)fit + fit_members[i]) = wire_get_real(in);
}
