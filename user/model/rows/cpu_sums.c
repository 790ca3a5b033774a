// SPDX-License-Identifier: MIT
#include "model/rows/cpu_sums.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/readings/usage.h"

static struct cpu_sample *sum_of(struct cpu_sums *sums, int cpu, size_t event_count)
{
	struct cpu_sample *sum;

	sums->by_number = xreserve_zeroed(sums->by_number, &sums->capacity, (size_t)cpu + 1,
					  sizeof(struct cpu_sample *));
	if (sums->by_number[cpu])
		return sums->by_number[cpu];

	sum = xcalloc(1, sizeof(*sum) + ROWS_PER_CPU * event_count * sizeof(struct reading));
	sum->cpu = cpu;
	sum->total.readings = (struct reading *)(sum + 1);
	sum->idle.readings = sum->total.readings + event_count;
	sum->unattributed.readings = sum->idle.readings + event_count;
	sums->by_number[cpu] = sum;
	return sum;
}

void cpu_sums_add(struct cpu_sums *sums, const struct cpu_sample *sample, size_t event_count)
{
	struct cpu_sample *sum = sum_of(sums, sample->cpu, event_count);

	usage_add(&sum->total, &sample->total, event_count);
	usage_add(&sum->idle, &sample->idle, event_count);
	usage_add(&sum->unattributed, &sample->unattributed, event_count);
}

void cpu_sums_clear(struct cpu_sums *sums)
{
	for (size_t cpu = 0; cpu < sums->capacity; cpu++) {
		struct cpu_sample *sum = sums->by_number[cpu];

		if (!sum)
			continue;
		usage_release(&sum->total);
		usage_release(&sum->idle);
		usage_release(&sum->unattributed);
		free(sum);
	}
	free(sums->by_number);
	*sums = (struct cpu_sums){ 0 };
}
