// SPDX-License-Identifier: MIT
#include "events/syntax/syntax.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/letters.h"
#include "base/memory.h"
#include "events/syntax/modifiers.h"

#define PUNCTUATION ",/{}'\""
#define QUOTED_LENGTH 100

struct parser {
	const char *text;
	const char *at;
	struct error *error;
};

static int expected(const struct parser *parser, const char *what)
{
	if (*parser->at)
		error_usage(parser->error, "bad event '%.*s': expected %s before '%.*s'",
			    QUOTED_LENGTH, parser->text, what, QUOTED_LENGTH, parser->at);
	else
		error_usage(parser->error, "bad event '%.*s': expected %s at the end",
			    QUOTED_LENGTH, parser->text, what);
	return error_hint(
		parser->error,
		"events look like cycles:u, sched:sched_switch, cpu/event=0x3c,name=x/ or {cycles,instructions}, with commas between them");
}

static void skip_blanks(struct parser *parser)
{
	parser->at += strspn(parser->at, WHITE_SPACE);
}

static bool take(struct parser *parser, char wanted)
{
	const char *at = parser->at + strspn(parser->at, WHITE_SPACE);

	if (*at != wanted)
		return false;
	parser->at = at + 1;
	return true;
}

static bool at_end(struct parser *parser)
{
	skip_blanks(parser);
	return !*parser->at;
}

/* Printable ASCII up to one of `stops`, which may be nothing at all. */
static char *take_until(struct parser *parser, const char *stops)
{
	const char *start = parser->at;

	while (*parser->at >= ' ' && *parser->at <= '~' && !strchr(stops, *parser->at))
		parser->at++;
	return memory_check(strndup(start, (size_t)(parser->at - start)));
}

static int parse_value(struct parser *parser, struct term *term)
{
	const bool is_quoted = take(parser, '\'');

	skip_blanks(parser);
	term->value = take_until(parser, is_quoted ? "'" : WHITE_SPACE PUNCTUATION);
	if (!*term->value)
		return expected(parser, "a value");
	return is_quoted && !take(parser, '\'') ? expected(parser, "a closing quote") : 0;
}

static int parse_terms(struct parser *parser, struct terms *terms)
{
	if (at_end(parser) || *parser->at == '/')
		return 0;
	do {
		struct term *term;

		terms->items =
			xreserve(terms->items, &terms->capacity, terms->count + 1, sizeof(*term));
		term = &terms->items[terms->count++];
		skip_blanks(parser);
		*term = (struct term){ .name = take_until(parser, WHITE_SPACE PUNCTUATION "=") };
		if (!*term->name)
			return expected(parser, "a term");
		if (take(parser, '=') && parse_value(parser, term))
			return -1;
	} while (take(parser, ','));
	return 0;
}

/* After a closing slash or brace. */
static int parse_modifiers(struct parser *parser, unsigned int *modifiers)
{
	const bool has_colon = take(parser, ':');
	char *letters = take_until(parser, WHITE_SPACE PUNCTUATION);
	const int result = has_colon && !*letters ?
				   expected(parser, "a modifier") :
				   modifiers_parse(modifiers, letters, parser->error);

	free(letters);
	return result;
}

static int split_off_modifiers(struct event_spec *spec, struct error *error)
{
	char *colon = strrchr(spec->name, ':');

	if (!colon || colon == spec->name || !modifiers_recognize(colon + 1))
		return 0;
	*colon = '\0';
	return modifiers_parse(&spec->modifiers, colon + 1, error);
}

bool event_name_is_of_probe(const char *name, struct error *error)
{
	static const char *const kinds[] = { "uprobe:", "uretprobe:", "kprobe:", "kretprobe:" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!starts_with(name, kinds[i]))
			continue;
		error_usage(error,
			    "bpfstat makes no %.*ss: it counts only events that the kernel has",
			    (int)strlen(kinds[i]) - 1, kinds[i]);
		error_hint(error,
			   "make one with `perf probe %s`, and count the event that it names",
			   *name == 'k' ? "FUNCTION" : "-x FILE FUNCTION");
		return true;
	}
	return false;
}

static int parse_event(struct parser *parser, struct event_specs *specs, int group)
{
	struct event_spec *spec;
	const char *start;

	specs->items = xreserve(specs->items, &specs->capacity, specs->count + 1, sizeof(*spec));
	spec = &specs->items[specs->count++];
	skip_blanks(parser);
	start = parser->at;
	*spec = (struct event_spec){ .name = take_until(parser, WHITE_SPACE PUNCTUATION),
				     .group = group };
	if (!*spec->name)
		return expected(parser, "an event");
	if (split_off_modifiers(spec, parser->error))
		return -1;

	spec->has_slashes = take(parser, '/');
	if (spec->has_slashes) {
		/* Then the slash is a path's. */
		if (event_name_is_of_probe(spec->name, parser->error) ||
		    parse_terms(parser, &spec->terms))
			return -1;
		if (!take(parser, '/'))
			return expected(parser, "a closing '/'");
		if (parse_modifiers(parser, &spec->modifiers))
			return -1;
	}
	if (parser->at - start > EVENT_TEXT_LIMIT) {
		error_usage(parser->error, "event '%.*s...' is longer than %d characters",
			    QUOTED_LENGTH, start, EVENT_TEXT_LIMIT);
		return error_hint(parser->error, "check that commas stand between the events");
	}

	spec->text = memory_check(strndup(start, (size_t)(parser->at - start)));
	/* The text becomes a key in reports, which stays on one line. */
	for (char *blank = spec->text; (blank = strpbrk(blank, WHITE_SPACE)); blank++)
		*blank = ' ';
	return 0;
}

/* The kernel pins a group by its first member, and all members share its state. */
static int spread_modifiers(struct event_spec *members, size_t count, unsigned int modifiers,
			    struct error *error)
{
	modifiers |= members[0].modifiers & (MODIFIER_PINNED | MODIFIER_WEAK_GROUP);
	for (size_t i = 0; i < count; i++) {
		if (members[i].modifiers & ~modifiers & MODIFIER_PINNED) {
			error_usage(error, "'%s' cannot be pinned without the rest of its group",
				    members[i].text);
			return error_hint(error, "put :D after the closing brace");
		}
		members[i].group_modifiers = modifiers;
	}
	return 0;
}

static int parse_group(struct parser *parser, struct event_specs *specs)
{
	const size_t first = specs->count;
	unsigned int modifiers = 0;

	specs->group_count++;
	do {
		if (parse_event(parser, specs, specs->group_count))
			return -1;
	} while (take(parser, ','));
	if (!take(parser, '}'))
		return expected(parser, "',' or '}'");
	if (parse_modifiers(parser, &modifiers))
		return -1;
	return spread_modifiers(specs->items + first, specs->count - first, modifiers,
				parser->error);
}

/* perf lets a group have a name, which counting has no use for. */
static bool take_group_start(struct parser *parser)
{
	const char *at = parser->at + strspn(parser->at, WHITE_SPACE);

	at += strcspn(at, WHITE_SPACE PUNCTUATION ":");
	if (*at != '{')
		return false;
	parser->at = at + 1;
	return true;
}

int event_specs_parse(struct event_specs *specs, const char *text, struct error *error)
{
	struct parser parser = { text, text, error };

	do {
		if (take_group_start(&parser) ? parse_group(&parser, specs) :
						parse_event(&parser, specs, 0))
			return -1;
	} while (take(&parser, ','));
	return at_end(&parser) ? 0 : expected(&parser, "','");
}

int terms_parse(struct terms *terms, const char *text, struct error *error)
{
	struct parser parser = { text, text, error };

	if (parse_terms(&parser, terms))
		return -1;
	return at_end(&parser) ? 0 : expected(&parser, "','");
}

void terms_free(struct terms *terms)
{
	for (size_t i = 0; i < terms->count; i++) {
		free(terms->items[i].name);
		free(terms->items[i].value);
	}
	free(terms->items);
	*terms = (struct terms){ 0 };
}

void event_specs_free(struct event_specs *specs)
{
	for (size_t i = 0; i < specs->count; i++) {
		free(specs->items[i].text);
		free(specs->items[i].name);
		terms_free(&specs->items[i].terms);
	}
	free(specs->items);
	*specs = (struct event_specs){ 0 };
}

static bool has_hex_prefix(const char *text)
{
	return !strncasecmp(text, "0x", 2);
}

/* Digits alone: strtoull() would also take blanks and a sign. */
static bool parse_digits(const char *text, bool is_hex, uint64_t *number)
{
	if (!*text || text[strspn(text, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	*number = strtoull(text, NULL, is_hex ? 16 : 10);
	return !errno;
}

bool term_number(const struct term *term, uint64_t *number)
{
	const char *text = term->value ? term->value : "1";

	return parse_digits(has_hex_prefix(text) ? text + 2 : text, has_hex_prefix(text), number);
}

bool raw_event_number(const char *name, uint64_t *number)
{
	return (*name == 'r' || *name == 'R') &&
	       parse_digits(name + (has_hex_prefix(name + 1) ? 3 : 1), true, number);
}

const char *event_spec_given_name(const struct event_spec *spec)
{
	const char *name = NULL;

	for (size_t i = 0; i < spec->terms.count; i++)
		if (!strcasecmp(spec->terms.items[i].name, "name"))
			name = spec->terms.items[i].value;
	return name;
}
