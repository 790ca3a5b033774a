// SPDX-License-Identifier: MIT
#include "events/topdown_groups.h"

#include <stdlib.h>

#include "base/memory.h"
#include "events/open/encoding.h"
#include "events/pmu/topdown.h"
#include "events/syntax/modifiers.h"

#define NONE (-1)

static bool is_slots(const struct event_list *list, size_t event)
{
	return encoding_topdown_part(list->encodings[event]) == TOPDOWN_SLOTS;
}

static int slots_in_group(const struct event_list *list, size_t member)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->infos[i].group == list->infos[member].group && is_slots(list, i))
			return (int)i;
	return NONE;
}

/* Two groups in braces are never made one. */
static int slots_to_join(const struct event_list *list, size_t share)
{
	const struct event_encoding *wanted = list->encodings[share];

	for (size_t i = 0; i < list->count; i++)
		if (is_slots(list, i) && list->encodings[i]->excluded == wanted->excluded &&
		    !(list->encodings[i]->is_in_braces && wanted->is_in_braces))
			return (int)i;
	return NONE;
}

static int add_slots(struct event_list *list, size_t share, event_appender *append, void *context,
		     struct error *error)
{
	const struct event_encoding *like = list->encodings[share];
	char letters[MODIFIERS_TEXT_SIZE], *text;
	struct event_encoding *slots;
	int result;

	modifiers_format(letters,
			 modifiers_excluded(list->infos[share].filter & FILTER_MODIFIER_BITS));
	text = xasprintf(TOPDOWN_LEADER "%s%s", letters[0] ? ":" : "", letters);
	result = append(context, text, error);
	free(text);
	if (result)
		return NONE;
	slots = list->encodings[list->count - 1];
	slots->excluded = like->excluded;
	slots->is_guest_filter_typed = like->is_guest_filter_typed;
	return (int)list->count - 1;
}

static bool is_led_by_slots(const struct event_list *list, size_t share)
{
	return is_slots(list, (size_t)list->infos[share].group);
}

static int find_unled_share(const struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (encoding_topdown_part(list->encodings[i]) == TOPDOWN_SHARE &&
		    !is_led_by_slots(list, i))
			return (int)i;
	return NONE;
}

static int check_modes(const struct event_list *list, struct error *error)
{
	for (size_t i = 0; i < list->count; i++) {
		const int leader = list->infos[i].group;

		if (encoding_topdown_part(list->encodings[i]) != TOPDOWN_SHARE ||
		    list->encodings[i]->excluded == list->encodings[leader]->excluded)
			continue;
		error_usage(error, "'%.200s' would count in the modes of '%.200s', not in its own",
			    list->infos[i].key, list->infos[leader].key);
		return error_hint(
			error, "put the modifiers on the group, as in {slots,topdown-retiring}:u");
	}
	return 0;
}

int topdown_groups_form(struct event_list *list, event_appender *append, void *context,
			struct error *error)
{
	for (int share; (share = find_unled_share(list)) != NONE;) {
		int slots = slots_in_group(list, (size_t)share);

		if (slots == NONE)
			slots = slots_to_join(list, (size_t)share);
		if (slots == NONE)
			slots = add_slots(list, (size_t)share, append, context, error);
		if (slots == NONE)
			return -1;
		if (!is_slots(list, (size_t)slots)) {
			error_usage(error, "'%.200s' needs Intel's slots, and this PMU has another",
				    list->infos[share].key);
			return error_hint(error, "give an event from `bpfstat list pmu`");
		}
		event_list_merge_groups(list, (size_t)slots, (size_t)share);
	}
	return check_modes(list, error);
}
