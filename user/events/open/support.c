// SPDX-License-Identifier: MIT
#include "events/open/support.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "events/open/encoding.h"
#include "events/open/pmu_check.h"

static bool uses(const struct event_encoding *encoding, const struct pmu *pmu)
{
	for (size_t i = 0; i < encoding->variant_count; i++)
		if (encoding->variants[i].pmu == pmu && variant_is_on_core(&encoding->variants[i]))
			return true;
	return false;
}

static void mark_stuck_on(struct event_list *events, const struct pmu *pmu)
{
	struct pmu_check check = { 0 };
	bool is_checked = false;

	for (size_t i = 0; i < events->count; i++) {
		if (!uses(events->encodings[i], pmu))
			continue;
		if (!is_checked)
			check = pmu_check_counting(events->pmus, pmu);
		is_checked = true;
		if (pmu_check_is_stuck(&check, events->infos[i].role))
			events->infos[i].support = SUPPORT_PMU_STUCK;
	}
}

void support_mark_stuck(struct event_list *events)
{
	const struct pmus *pmus = events->pmus;

	if (!pmus->core_count)
		mark_stuck_on(events, NULL);
	for (size_t i = 0; i < pmus->count; i++)
		if (pmus->items[i].is_core)
			mark_stuck_on(events, &pmus->items[i]);
}

bool support_leaves_out(const struct event_list *events, size_t event)
{
	const struct event_encoding *encoding = events->encodings[event];

	return encoding->is_default && variant_is_on_core(&encoding->variants[0]) &&
	       events->infos[event].support != SUPPORT_COUNTS;
}

static const char *reason_for_leaving_out(const struct event_list *events)
{
	bool has_hardware = events->pmus->core_count > 0;

	for (size_t i = 0; i < events->count; i++) {
		if (events->infos[i].support == SUPPORT_PMU_STUCK)
			return "the PMU does not count (see bpfstat doctor)";
		has_hardware |= events->infos[i].support == SUPPORT_COUNTS &&
				variant_is_on_core(&events->encodings[i]->variants[0]);
	}
	return has_hardware ? "not on this CPU's PMU" : "this machine has no PMU";
}

void support_write_note(struct event_list *events)
{
	FILE *out = NULL;

	for (size_t i = 0; i < events->count; i++) {
		if (!support_leaves_out(events, i))
			continue;
		if (out)
			fputs(", ", out);
		else
			out = memory_check(fmemopen(events->note, sizeof(events->note), "w"));
		fputs(events->infos[i].key, out);
	}
	if (!out)
		return;
	fprintf(out, " left out: %s", reason_for_leaving_out(events));
	fclose(out);
}
