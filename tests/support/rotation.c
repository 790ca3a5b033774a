// SPDX-License-Identifier: MIT
#include "support/rotation.h"

#include <stdlib.h>

#include "collect/turns/piece_table.h"

static unsigned int group_count(const struct rotation *rotation)
{
	return SCENE_EVENTS - 1 - rotation->has_pair;
}

static uint64_t turn_ns(const struct rotation *rotation)
{
	return rotation->turn_ns ? rotation->turn_ns : TURN_NS;
}

static bool is_on(const struct rotation *rotation, unsigned int event)
{
	const unsigned int groups = group_count(rotation);
	const unsigned int group = event - 1 - (rotation->has_pair && event > 1);

	return !event || (group + groups - rotation->head) % groups < rotation->counters;
}

void rotation_begin_block(struct rotation *rotation)
{
	rotation->block++;
	if (!rotation->never_stalls)
		rotation->stall =
			(unsigned int)random_below(&rotation->random, group_count(rotation));
}

static void take_turn(struct rotation *rotation, struct reading *readings,
		      struct piece_sums sums[][2])
{
	uint64_t counts[SCENE_EVENTS];

	rotation->load(rotation, counts);
	rotation->turn++;
	for (unsigned int event = 0; event < SCENE_EVENTS; event++) {
		const bool on = is_on(rotation, event);
		const struct bpf_perf_event_value advance = { on * counts[event], turn_ns(rotation),
							      on * turn_ns(rotation) };
		struct piece_part part = piece_part_by_time(&advance, on * counts[1]);

		rotation->truth[event] += counts[event];
		readings[event].count += advance.counter;
		readings[event].enabled_ns += advance.enabled;
		readings[event].running_ns += advance.running;
		readings[event].slices_with_gap |= !on;
		extend_piece(&sums[event][BASIS_TIME], (uint32_t)rotation->turn, &part);
		piece_part_rebase(&part, counts[0]);
		extend_piece(&sums[event][BASIS_REFERENCE], (uint32_t)rotation->turn, &part);
	}
	if (rotation->stall)
		rotation->stall--;
	else
		rotation->head = (rotation->head + 1) % group_count(rotation);
}

void rotation_run(struct rotation *rotation, struct scene *scene, uint64_t serial,
		  unsigned int turns)
{
	struct samples *samples = samples_new(SCENE_EVENTS, 1 + rotation->has_reference);
	struct slice slice = { .serial = serial,
			       .ns = turns * turn_ns(rotation),
			       .samples = samples };
	struct piece_sums sums[SCENE_EVENTS][2] = { 0 };

	while (turns--)
		take_turn(rotation, slice.readings, sums);
	samples->block = rotation->block;
	for (size_t event = 1; event < SCENE_EVENTS; event++) {
		for (enum basis basis = 0; basis < samples->basis_count; basis++) {
			struct fit *fit = &samples->fits[samples_index(samples, event, basis)];

			close_piece(&sums[event][basis]);
			*fit = fit_from_pieces(&sums[event][basis],
					       (double)rotation->counters / group_count(rotation),
					       group_count(rotation) * turn_ns(rotation));
			fit->has_partner = rotation->has_pair && event == 2;
			fit->partner = 1;
		}
	}
	scene_add(scene, &slice);
	free(samples);
}
