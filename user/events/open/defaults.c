// SPDX-License-Identifier: MIT
#include "events/open/defaults.h"

#include "base/macros.h"
#include "events/open/encoding.h"
#include "events/open/note.h"

static bool is_hardware(const struct event_list *events, size_t event)
{
	return variant_is_on_core(&events->encodings[event]->variants[0]);
}

static bool is_default_hardware(const struct event_list *events, size_t event)
{
	return events->infos[event].is_default && is_hardware(events, event);
}

static uint64_t defaults_with_support(const struct event_list *events, enum event_support support)
{
	uint64_t found = 0;

	for (size_t i = 0; i < events->count; i++)
		if (is_default_hardware(events, i) && events->infos[i].support == support)
			found |= EVENT_BIT(i);
	return found;
}

static void leave_out(struct event_list *events, uint64_t chosen, const char *why)
{
	note_events(events, chosen, EVENTS_LEFT_OUT, why);
	for (size_t i = events->count; i-- > 0;)
		if (chosen & EVENT_BIT(i))
			event_list_remove(events, i);
}

/* On a copy, since the real opening has to find out for itself what the PMU refuses. */
static int open_copy(const struct event_encoding *encoding, int cpu, int leader)
{
	struct event_encoding copy = *encoding;
	struct event_variant *variant = encoding_variant(&copy, cpu);

	return variant ? encoding_open(&copy, variant, &(struct open_args){ cpu, leader, 0 }) : -1;
}

/* The kernel refuses a group that could not have its counters even on an idle PMU. */
static bool fit_on(const struct event_list *events, uint64_t chosen, int cpu)
{
	int fds[EVENT_LIMIT], count = 0;
	bool fit = true;

	for (; chosen && fit; chosen &= chosen - 1) {
		const struct event_encoding *encoding = events->encodings[__builtin_ctzll(chosen)];
		int fd = open_copy(encoding, cpu, count ? fds[0] : -1);

		if (fd < 0 && count) {
			fd = open_copy(encoding, cpu, -1);
			fit = fd < 0;
		}
		if (fd >= 0)
			fds[count++] = fd;
	}
	while (count)
		perf_close(&fds[--count]);
	return fit;
}

static bool fit_everywhere(const struct event_list *events, uint64_t chosen,
			   const struct cpu_list *cpus)
{
	const struct pmu *pmu = pmus_next_core(events->pmus, NULL);

	do {
		const int cpu = pmu_first_cpu(pmu, cpus);

		if (cpu >= 0 && !fit_on(events, chosen, cpu))
			return false;
	} while (pmu && (pmu = pmus_next_core(events->pmus, pmu)));
	return true;
}

/* The fewest that make room for the rest. None if even cycles and instructions have to share. */
static uint64_t find_surplus(const struct event_list *events, const struct cpu_list *cpus)
{
	static const enum event_role expendable[] = { ROLE_BRANCHES, ROLE_BRANCH_MISSES };
	const uint64_t all = defaults_with_support(events, SUPPORT_COUNTS);
	uint64_t surplus = 0;

	for (size_t step = 0; !fit_everywhere(events, all & ~surplus, cpus); step++) {
		if (step == ARRAY_SIZE(expendable))
			return 0;
		for (size_t i = 0; i < events->count; i++)
			if (events->infos[i].role == expendable[step])
				surplus |= EVENT_BIT(i);
	}
	return surplus;
}

void defaults_trim(struct event_list *events, const struct cpu_list *cpus)
{
	leave_out(events, defaults_with_support(events, SUPPORT_PMU_STUCK),
		  "the PMU does not count them (see bpfstat doctor)");
	/* Who adds hardware events to the defaults wants more, not fewer. */
	for (size_t i = 0; i < events->count; i++)
		if (is_hardware(events, i) && !events->infos[i].is_default)
			return;
	leave_out(events, find_surplus(events, cpus), "the PMU has too few counters");
}

bool defaults_is_absent(const struct event_list *events, size_t event)
{
	return defaults_with_support(events, SUPPORT_NONE) & EVENT_BIT(event);
}

void defaults_note_absent(struct event_list *events)
{
	bool has_pmu = events->pmus->core_count > 0;

	for (size_t i = 0; i < events->count; i++)
		has_pmu |= is_hardware(events, i) && events->infos[i].support != SUPPORT_NONE;
	note_events(events, defaults_with_support(events, SUPPORT_NONE), EVENTS_LEFT_OUT,
		    has_pmu ? "not on this CPU's PMU" : "this machine has no PMU");
}
