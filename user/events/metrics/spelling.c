// SPDX-License-Identifier: MIT
#include "events/metrics/spelling.h"

#include <stdlib.h>

#include "base/memory.h"
#include "events/pmu/pmu.h"
#include "events/syntax/builtin.h"
#include "model/metrics/tokens.h"

#define WORD_LIMIT 8

/* Vendors' names have no dashes, so no table need be read for this. Cuts off any modifiers. */
static bool is_known(const struct metric_scope *scope, char *name)
{
	const struct event_list *events = scope->events;
	struct builtin builtin;

	for (size_t i = 0; i < scope->request->own_count; i++)
		if (metric_is_called(&scope->request->own[i], name))
			return true;
	for (size_t i = 0; i < events->count; i++)
		if (!strcmp(events->infos[i].key, name))
			return true;
	if (metric_set_find(scope->recorded, name))
		return true;
	*strchrnul(name, ':') = '\0';
	for (size_t i = 0; events->pmus && i < events->pmus->count; i++)
		if (pmu_has_event(&events->pmus->items[i], name))
			return true;
	return builtin_find(name, &builtin);
}

/* The end of the longest known name that begins with `first`; failing that, of that word. */
static const char *end_of_name(const struct metric_scope *scope, const struct token *first)
{
	const char *end = token_end(first), *at = end;

	for (int words = 1; words < WORD_LIMIT && *at == '-'; words++) {
		const struct token word = token_at(at + 1);
		struct token whole = *first;
		char *name;

		if (word.start != at + 1 || (word.kind != TOKEN_NAME && word.kind != TOKEN_NUMBER))
			break;
		at = token_end(&word);
		whole.length = (size_t)(at - first->start);
		name = token_name(&whole);
		if (is_known(scope, name))
			end = at;
		free(name);
	}
	return end;
}

/* A recording knows a PMU only from its events. */
static bool is_pmu(const struct event_list *events, const struct token *word)
{
	char *name = token_name(word);
	bool is_known_pmu = events->pmus && pmus_find(events->pmus, name);

	for (size_t i = 0; i < events->count; i++)
		is_known_pmu |= !strncmp(events->infos[i].key, word->start, word->length + 1);
	free(name);
	return is_known_pmu;
}

/* Past the second slash if `first` begins pmu/terms/; else NULL. */
static const char *end_of_terms(const struct metric_scope *scope, const struct token *first)
{
	const char *slash = token_end(first);
	const size_t length = *slash == '/' ? strcspn(slash + 1, "/ ()*+") : 0;

	return length && slash[length + 1] == '/' && is_pmu(scope->events, first) ?
		       slash + length + 2 :
		       NULL;
}

char *spell_for_perf(const struct metric_scope *scope, const char *text)
{
	char *spelt = xcalloc(2 * strlen(text) + 1, 1), *out = spelt;

	for (struct token token = token_at(text); token.kind != TOKEN_END; token = token_at(text)) {
		const char *end =
			token.kind == TOKEN_NAME ? end_of_terms(scope, &token) : token_end(&token);

		if (!end)
			end = end_of_name(scope, &token);
		for (; text < token_end(&token); text++)
			*out++ = *text;
		for (; text < end; text++) {
			if (*text == '-')
				*out++ = '\\';
			*out++ = *text == '/' ? '@' : *text;
		}
	}
	return spelt;
}
