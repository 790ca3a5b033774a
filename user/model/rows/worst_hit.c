// SPDX-License-Identifier: MIT
#include "model/rows/worst_hit.h"

static bool is_worse(const struct reading *left, const struct reading *right)
{
	const double left_coverage = reading_coverage(left);
	const double right_coverage = reading_coverage(right);

	if (left_coverage != right_coverage)
		return left_coverage < right_coverage;
	return left->enabled_ns > right->enabled_ns;
}

/* The thread's own place if it has one, else a new place, else the last. */
static size_t place_to_contest(const struct report *report, uint64_t serial)
{
	for (size_t i = 0; i < report->worst_hit_count; i++) {
		if (report->worst_hit[i].identity.serial == serial)
			return i;
	}
	return report->worst_hit_count < WORST_HIT_LIMIT ? report->worst_hit_count :
							   WORST_HIT_LIMIT - 1;
}

void worst_hit_consider(struct report *report, const struct gap_victim *victim)
{
	struct gap_victim *list = report->worst_hit;
	size_t place = place_to_contest(report, victim->identity.serial);

	if (place == report->worst_hit_count)
		report->worst_hit_count++;
	else if (!is_worse(&victim->reading, &list[place].reading))
		return;
	for (; place && is_worse(&victim->reading, &list[place - 1].reading); place--)
		list[place] = list[place - 1];
	list[place] = *victim;
}

void worst_hit_consider_thread(struct report *report, const struct thread_identity *identity,
			       const struct usage *usage)
{
	for (size_t i = 0; i < report->events.count; i++) {
		const struct reading *reading = &usage->readings[i];

		/* An event that cannot count at all misses every thread alike. */
		if (report->events.infos[i].support == SUPPORT_COUNTS && reading_has_gap(reading))
			worst_hit_consider(report, &(struct gap_victim){ *identity, i, *reading });
	}
}
