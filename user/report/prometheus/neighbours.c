// SPDX-License-Identifier: MIT
#include "report/prometheus/neighbours.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define HALF_LIFE_NS (60.0 * NS_PER_SECOND)

/* Its own, a free one, or that of one whose last minutes weigh less than this interval. */
static struct neighbour *place_for(struct neighbours *neighbours, const struct holder *holder)
{
	struct neighbour *lightest = neighbours->known;

	for (struct neighbour *at = lightest; at < neighbours->known + NEIGHBOUR_LIMIT; at++) {
		if (at->name && !strcmp(at->name, holder->name))
			return at;
		if (at->weight_ns < lightest->weight_ns)
			lightest = at;
	}
	if (lightest->weight_ns >= (double)holder->ns)
		return NULL;
	free(lightest->name);
	*lightest = (struct neighbour){ 0 };
	return lightest;
}

void neighbours_add(struct neighbours **list, const struct report *report,
		    const struct row *interval, uint64_t edition)
{
	struct holder holders[HOLDER_LIMIT + 1];
	const size_t count = report_holders(report, interval, holders);
	struct neighbours *neighbours = *list ? *list : xcalloc(1, sizeof(*neighbours));

	*list = neighbours;
	for (size_t i = 0; i < NEIGHBOUR_LIMIT; i++)
		neighbours->known[i].weight_ns *= exp2(-(double)report->period_ns / HALF_LIFE_NS);
	for (const struct holder *holder = holders; holder < holders + count; holder++) {
		struct neighbour *place =
			holder->id == HOLDER_UNKNOWN_ID ? NULL : place_for(neighbours, holder);

		if (!place) {
			neighbours->unknown_ns += holder->ns;
			continue;
		}
		if (!place->name)
			*place = (struct neighbour){ .name = xstrdup(holder->name),
						     .born = edition };
		place->ns += holder->ns;
		place->weight_ns += (double)holder->ns;
	}
}

uint64_t neighbours_last_birth(const struct neighbours *neighbours, uint64_t born_by)
{
	uint64_t last = 0;

	for (size_t i = 0; neighbours && i < NEIGHBOUR_LIMIT; i++)
		if (neighbours->known[i].born <= born_by && neighbours->known[i].born > last)
			last = neighbours->known[i].born;
	return last;
}

void neighbours_free(struct neighbours *neighbours)
{
	for (size_t i = 0; neighbours && i < NEIGHBOUR_LIMIT; i++)
		free(neighbours->known[i].name);
	free(neighbours);
}
