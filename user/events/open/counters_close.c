// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "events/open/counters.h"
#include "events/open/counters_state.h"
#include "events/open/perf_fd.h"

void counter_close(struct counter *counter)
{
	/* A BPF map holds on to it for an RCU grace period, and the next run needs the hardware. */
	if (counter->fd >= 0 && counter->holds_hardware)
		perf_disable(counter->fd);
	perf_close(&counter->fd);
}

void counters_close_cpu(struct counters *counters, int cpu)
{
	/* First, so that the child of a fork never finds what has been freed. */
	struct cpu_counters *state =
		__atomic_exchange_n(&counters->cpus[cpu], NULL, __ATOMIC_ACQ_REL);

	if (!state)
		return;
	for (size_t i = 0; i < state->count; i++)
		counter_close(&state->by_event[i]);
	witness_close(&state->witness);
	free(state);
}

void counters_close(struct counters *counters)
{
	for (int cpu = 0; counters && cpu < CPU_LIST_LIMIT; cpu++)
		if (counters->cpus[cpu])
			counters_close_cpu(counters, cpu);
	free(counters);
}

void counters_abandon(struct counters *counters)
{
	for (int cpu = 0; counters && cpu < CPU_LIST_LIMIT; cpu++) {
		struct cpu_counters *state = counters->cpus[cpu];

		if (!state)
			continue;
		for (size_t i = 0; i < state->count; i++)
			perf_close(&state->by_event[i].fd);
		witness_close(&state->witness);
	}
}
