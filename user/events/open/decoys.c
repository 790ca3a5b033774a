// SPDX-License-Identifier: MIT
#include "events/open/decoys.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "events/open/encoding.h"

/* A software event moves to the PMU of a hardware event that joins its group, and stays there. */
int decoy_open(const struct event_list *events, size_t event, int cpu)
{
	struct event_encoding *encoding = events->encodings[event];
	struct event_variant *variant = encoding ? encoding_variant(encoding, cpu) : NULL;
	struct perf_event_attr dummy = {
		.size = sizeof(dummy),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = true,
	};
	int decoy, guide;

	if (!events->infos[event].can_rotate || !variant || !variant_is_on_core(variant))
		return -ENOENT;
	decoy = perf_open(&dummy, cpu, -1);
	if (decoy < 0)
		return decoy;
	guide = encoding_open(encoding, variant,
			      &(struct open_args){ .cpu = cpu, .leader = decoy });
	close(guide < 0 ? decoy : guide);
	return guide < 0 ? guide : decoy;
}

uint64_t decoy_turn_ns(const struct event_list *events, size_t event)
{
	const struct pmu *pmu = events->encodings[event]->variants[0].pmu;
	long turn_ms;

	if (!pmu || !pmu->is_core ||
	    !file_read_long(&turn_ms, "%s/perf_event_mux_interval_ms", pmu->path) || turn_ms <= 0)
		return 0;
	return (uint64_t)turn_ms * NS_PER_MS;
}
