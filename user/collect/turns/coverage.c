// SPDX-License-Identifier: MIT
#include "collect/turns/coverage.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* NAN if it has not been read, or has been reopened. The hooks may be writing it just now. */
static double coverage_since(struct bpf_perf_event_value *before,
			     const struct counter_baseline *baseline)
{
	const struct bpf_perf_event_value now = baseline->value;
	const double enabled = (double)now.enabled - (double)before->enabled;
	const double running = (double)now.running - (double)before->running;

	*before = now;
	return enabled > 0 ? fmin(fmax(running / enabled, 0), 1) : NAN;
}

void coverage_meter_read(struct coverage_meter *meter, const struct cpus *cpus, double *coverage)
{
	const size_t count = cpus->maps->settings.counter_count;

	if (!meter->before)
		meter->before = xcalloc(cpus_limit(cpus) * count, sizeof(*meter->before));
	for (size_t counter = 0; counter < count; counter++) {
		double sum = 0, readers = 0;

		cpu_list_for_each(cpu, &cpus->with_counters) {
			const double part =
				coverage_since(&meter->before[(size_t)cpu * count + counter],
					       &maps_cpu(cpus->maps, cpu)->baselines[counter]);

			if (isnan(part))
				continue;
			sum += part;
			readers++;
		}
		if (readers > 0)
			coverage[counter] = sum / readers;
	}
}

void coverage_meter_free(struct coverage_meter *meter)
{
	free(meter->before);
	meter->before = NULL;
}
