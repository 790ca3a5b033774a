// SPDX-License-Identifier: MIT
/* The text of -e, on the small hybrid machine in machine/: a clear refusal, or a sound list. */
#include "events/event_list.h"
#include "events/open/encoding.h"
#include "fuzz/machine.h"

static int parse(struct event_list *list, const char *text, struct error *error)
{
	const struct event_request request = {
		.texts = &text,
		.text_count = 1,
		.pmu_directory = MACHINE "/pmus",
	};

	return event_list_parse(list, &request, error);
}

static bool is_printable(const char *text)
{
	for (const char *at = text; *at; at++)
		if (*at < ' ' || *at > '~')
			return false;
	return *text;
}

static void check_event(const struct event_list *list, size_t index)
{
	const struct event_info *info = &list->infos[index];

	assert(is_printable(info->key) && is_printable(info->canonical));
	assert(!strncmp(info->key, info->label, strlen(info->label)));
	assert(event_list_find(list, info->key) == (int)index);
	assert(info->scale > 0 && list->encodings[index]->variant_count > 0);
	assert((info->has_counter || event_is_hooked(info)) ==
	       (list->inputs[index] == INPUT_COUNTER));
	for (size_t i = 0; i < index; i++) {
		assert(strcmp(info->canonical, list->infos[i].canonical));
		if (info->group == list->infos[i].group)
			assert(info->has_counter && list->infos[i].has_counter &&
			       list->encodings[index]->is_pinned == list->encodings[i]->is_pinned);
	}
}

static void check_same_meaning(const struct event_list *list, const char *text)
{
	struct event_list other;
	struct error error;
	const int result = parse(&other, text, &error);

	assert(!result && other.count == list->count);
	for (size_t i = 0; i < list->count; i++) {
		const struct event_encoding *a = list->encodings[i], *b = other.encodings[i];

		assert(!strcmp(list->infos[i].canonical, other.infos[i].canonical));
		assert(a->excluded == b->excluded && a->variant_count == b->variant_count);
		assert(a->variants[0].code.config[0] == b->variants[0].code.config[0]);
	}
	event_list_free(&other);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size), *padded = xasprintf(" %s\n", text);
	struct event_list list;
	struct error error;

	if (parse(&list, text, &error)) {
		assert(error.is_usage && error.cause[0] && error.hint[0]);
	} else {
		assert(list.count >= 1 && list.count <= EVENT_LIMIT);
		for (size_t i = 0; i < list.count; i++)
			check_event(&list, i);
		check_same_meaning(&list, padded);
		/* Twice the same counts once, outside groups. */
		if (!strchr(text, '{')) {
			char *twice = xasprintf("%s, %s", text, text);

			check_same_meaning(&list, twice);
			free(twice);
		}
	}
	event_list_free(&list);
	free(padded);
	free(text);
	return 0;
}
