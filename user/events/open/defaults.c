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

static struct event_mask defaults_with_support(const struct event_list *events,
					       enum event_support support)
{
	struct event_mask found = { 0 };

	for (size_t i = 0; i < events->count; i++)
		if (is_default_hardware(events, i) && events->infos[i].support == support)
			event_mask_add(&found, i);
	return found;
}

static void leave_out(struct event_list *events, struct event_mask chosen, const char *why)
{
	note_events(events, &chosen, EVENTS_LEFT_OUT, why);
	for (size_t i = events->count; i-- > 0;)
		if (event_mask_has(&chosen, i))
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
static bool fit_on(const struct event_list *events, const struct event_mask *chosen, int cpu)
{
	int fds[COUNTER_LIMIT], count = 0;
	bool fit = true;

	for (size_t i = 0; i < events->count && fit; i++) {
		const struct event_encoding *encoding = events->encodings[i];
		int fd;

		if (!event_mask_has(chosen, i))
			continue;
		fd = open_copy(encoding, cpu, count ? fds[0] : -1);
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

static bool fit_everywhere(const struct event_list *events, const struct event_mask *chosen,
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
static struct event_mask find_surplus(const struct event_list *events, const struct cpu_list *cpus)
{
	static const enum event_role expendable[] = { ROLE_BRANCHES, ROLE_BRANCH_MISSES };
	struct event_mask kept = defaults_with_support(events, SUPPORT_COUNTS);
	struct event_mask surplus = { 0 };

	for (size_t step = 0; !fit_everywhere(events, &kept, cpus); step++) {
		if (step == ARRAY_SIZE(expendable))
			return (struct event_mask){ 0 };
		for (size_t i = 0; i < events->count; i++) {
			if (events->infos[i].role != expendable[step])
				continue;
			event_mask_add(&surplus, i);
			event_mask_remove(&kept, i);
		}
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
	return is_default_hardware(events, event) && events->infos[event].support == SUPPORT_NONE;
}

void defaults_note_absent(struct event_list *events)
{
	const struct event_mask absent = defaults_with_support(events, SUPPORT_NONE);
	bool has_pmu = events->pmus->core_count > 0;

	for (size_t i = 0; i < events->count; i++)
		has_pmu |= is_hardware(events, i) && events->infos[i].support != SUPPORT_NONE;
	note_events(events, &absent, EVENTS_LEFT_OUT,
		    has_pmu ? "not on this CPU's PMU" : "this machine has no PMU");
}
