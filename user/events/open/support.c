// SPDX-License-Identifier: MIT
#include "events/open/support.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "events/open/encoding.h"
#include "events/open/note.h"
#include "events/open/pmu_check.h"

static void mark_stuck_on(struct event_list *events, const struct pmu *pmu)
{
	struct pmu_check check = { .pmus = events->pmus, .pmu = pmu };

	for (size_t i = 0; i < events->count; i++) {
		const struct event_variant *variant = encoding_on_core(events->encodings[i], pmu);

		if (variant && pmu_check_is_stuck(&check, topdown_stand_in(pmu, variant->code),
						  events->infos[i].role))
			events->infos[i].support = SUPPORT_PMU_STUCK;
	}
}

void support_mark_stuck(struct event_list *events)
{
	if (!events->pmus->core_count)
		mark_stuck_on(events, NULL);
	for (const struct pmu *pmu = NULL; (pmu = pmus_next_core(events->pmus, pmu));)
		mark_stuck_on(events, pmu);
}

/* NULL unless the machine has several, and the event is a core's. */
static char *name_core_types(const struct event_encoding *encoding, const struct pmus *pmus)
{
	char *names = NULL;

	if (pmus->core_count < 2)
		return NULL;
	for (const struct pmu *pmu = NULL; (pmu = pmus_next_core(pmus, pmu));) {
		const struct event_variant *variant = encoding_on_core(encoding, pmu);
		char *before = names;

		if (!variant || !variant->has_opened)
			continue;
		names = before ? xasprintf("%s,%s", before, pmu->name) : xstrdup(pmu->name);
		free(before);
	}
	return names;
}

static bool lacks_a_core_type(const struct event_info *info)
{
	return info->core_types && info->filter >= FILTER_FIRST_CORE_TYPE;
}

/* The members of a group are there to be compared, so the note has all of them or none. */
static bool needs_note(const struct event_list *events, size_t event)
{
	const struct event_info *info = &events->infos[event];

	if (!info->core_types || event_names_its_core_type(info))
		return false;
	for (size_t i = 0; i < events->count; i++)
		if (events->infos[i].group == info->group && lacks_a_core_type(&events->infos[i]))
			return true;
	return false;
}

static void note_core_types(struct event_list *events)
{
	struct event_mask noted = { 0 };

	for (size_t first = 0; first < events->count; first++) {
		const struct event_info *info = &events->infos[first];
		struct event_mask alike = { 0 };

		if (event_mask_has(&noted, first) || !needs_note(events, first))
			continue;
		for (size_t i = first; i < events->count; i++) {
			if (!needs_note(events, i) ||
			    strcmp(events->infos[i].core_types, info->core_types) != 0)
				continue;
			event_mask_add(&alike, i);
			event_mask_add(&noted, i);
		}
		note_events(events, &alike,
			    lacks_a_core_type(info) ? "counted only on" : "counted on",
			    info->core_types);
	}
}

void support_settle_reach(struct event_list *events)
{
	for (size_t i = 0; i < events->count; i++) {
		struct event_info *info = &events->infos[i];

		/* One without a value keeps its partner, so that a warning names their ratio. */
		if (info->support != SUPPORT_COUNTS)
			continue;
		info->filter = (info->filter & FILTER_MODIFIER_BITS) |
			       encoding_reach(events->encodings[i], events->pmus);
		free((char *)info->core_types);
		info->core_types = name_core_types(events->encodings[i], events->pmus);
	}
	note_core_types(events);
}
