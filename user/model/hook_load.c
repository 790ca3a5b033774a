// SPDX-License-Identifier: MIT
#include "model/hook_load.h"

#include <math.h>

#include "base/clock.h"

#define SHORTEST_WINDOW_NS (500 * NS_PER_MS)
#define FEWEST_TIMINGS 8

void hook_meter_update(struct hook_meter *meter, const struct hook_work *now, unsigned int cpus)
{
	const struct hook_work *start = &meter->window_start;
	const uint64_t window_ns = now->time_ns - start->time_ns;
	const uint64_t timings = now->timed_switches - start->timed_switches;
	const double switches = (double)(now->switches - start->switches);
	const double slices = fmin((double)(now->slices - start->slices), switches);
	const double spared = (double)(now->spared_reads - start->spared_reads);
	const double reading_ns = fmax(slices - spared, 0) * (double)meter->read_ns;
	double *earlier = meter->earlier_means_ns;
	double mean_ns, credible_ns, hook_ns, share;

	if (window_ns < SHORTEST_WINDOW_NS || timings < FEWEST_TIMINGS || !cpus)
		return;
	mean_ns = (double)(now->timed_ns - start->timed_ns) / (double)timings;
	credible_ns = fmax(switches * (double)meter->bare_ns + reading_ns,
			   switches * fmin(earlier[0], earlier[1]));
	hook_ns = fmin(switches * mean_ns, credible_ns);
	share = hook_ns / ((double)window_ns * cpus);
	if (share > meter->peak.share)
		meter->peak = (struct hook_load){ .share = share,
						  .reading = fmin(reading_ns / hook_ns, 1),
						  .of_targets = slices / switches };
	earlier[1] = earlier[0];
	earlier[0] = mean_ns;
	meter->window_start = *now;
}
