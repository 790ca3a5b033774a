// SPDX-License-Identifier: MIT
/* Where the threads' time went, over time. */
#include <math.h>

#include "model/readings/states.h"
#include "report/html/sections.h"

static const struct rate_unit threads = { .scale = 1, .is_time = true };

struct plot {
	const struct timeline *timeline;
	bool is_drawn[PHASE_COUNT];
};

static double rate_in(const struct bin *bin, size_t phase)
{
	return amount_rate(&bin->phases[phase], &threads, bin->counted_ns);
}

static bool occurs(const struct timeline *timeline, size_t phase)
{
	for (size_t i = 0; i < timeline->bin_count; i++) {
		const struct amount *amount = &timeline->bins[i].phases[phase];

		if (amount->value || amount->has_null)
			return true;
	}
	return false;
}

static double tallest_stack(const struct plot *plot)
{
	double tallest = 0;

	for (size_t i = 0; i < plot->timeline->bin_count; i++) {
		double stack = 0;

		for (size_t phase = 0; phase < PHASE_COUNT; phase++)
			if (plot->is_drawn[phase])
				stack += fmax(rate_in(&plot->timeline->bins[i], phase), 0);
		tallest = fmax(tallest, stack);
	}
	return tallest;
}

static void describe(struct tooltip *tooltip, const void *subject, size_t index)
{
	const struct plot *plot = subject;
	const struct bin *bin = &plot->timeline->bins[index];

	for (size_t phase = 0; phase < PHASE_COUNT; phase++)
		if (plot->is_drawn[phase])
			tooltip_rate(tooltip, &bin->phases[phase], &threads, bin->counted_ns,
				     phases[phase].words);
}

static const char *caption(const struct report *summary, bool hides_sleeps)
{
	if (!states_are_complete(&summary->events))
		return "Only some kinds of wait were counted.";
	return hides_sleeps ? "Sleeps on locks, sockets and timers are only in the table." : "";
}

void section_phases(struct chart *chart, const struct report *summary)
{
	const struct timeline *timeline = chart->timeline;
	/* A host has hundreds of threads asleep, beside which nothing else would show. */
	const bool hides_sleeps = states_are_complete(&summary->events) && !summary->matched &&
				  (summary->idle || view_is_of_cpus(&summary->view));
	struct plot plot = { .timeline = timeline };
	double rates[BIN_LIMIT];

	if (!states_any(&summary->events))
		return;
	for (size_t phase = 0; phase < PHASE_COUNT; phase++)
		plot.is_drawn[phase] =
			occurs(timeline, phase) && !(hides_sleeps && phases[phase].is_chosen);

	chart_begin(chart, &(struct chart_heading){ "phases", "Where the time went", "threads", "",
						    tallest_stack(&plot) });
	for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
		if (!plot.is_drawn[phase])
			continue;
		for (size_t i = 0; i < timeline->bin_count; i++)
			rates[i] = rate_in(&timeline->bins[i], phase);
		chart_stack(chart, phases[phase].style, rates);
	}
	chart_annotate(chart, describe, &plot);
	for (size_t phase = 0; phase < PHASE_COUNT; phase++)
		if (plot.is_drawn[phase])
			chart_key(chart->out, phases[phase].style, phases[phase].words);
	chart_end(chart, caption(summary, hides_sleeps));
}
