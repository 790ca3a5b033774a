// SPDX-License-Identifier: MIT
#include "collect/labels/name_rules.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool has_back_reference(const char *pattern)
{
	for (; (pattern = strchr(pattern, '\\')) && pattern[1]; pattern += 2)
		if (pattern[1] >= '1' && pattern[1] <= '9')
			return true;
	return false;
}

/* NULL, or what is wrong. Unlike regcomp(), this can refuse a bracket that closes nothing. */
static const char *compile(regex_t *compiled, const char *pattern)
{
	const char *fault;

	*compiled = (regex_t){ 0 };
	re_set_syntax((RE_SYNTAX_POSIX_EXTENDED & ~RE_UNMATCHED_RIGHT_PAREN_ORD) | RE_NO_SUB);
	fault = re_compile_pattern(pattern, strlen(pattern), compiled);
	/* Or regexec() would try each byte for the start of a line. */
	compiled->newline_anchor = 0;
	return fault;
}

/*
 * Anyone can choose a command line, so a match must take one pass over it. regexec() would start
 * again at each byte, unless the pattern itself does the skipping. In the C locale, a dot is any
 * byte.
 */
static const char *compile_for_one_pass(regex_t *compiled, const char *pattern)
{
	const locale_t bytes = newlocale(LC_ALL_MASK, "C", NULL);
	const locale_t usual = uselocale(bytes);
	char *whole = xasprintf("^.*(%s)", pattern);
	const char *fault = compile(compiled, pattern);

	if (!bytes)
		memory_exhausted();
	if (!fault) {
		regfree(compiled);
		fault = compile(compiled, whole);
	}
	free(whole);
	uselocale(usual);
	freelocale(bytes);
	return fault;
}

int name_rules_add(struct name_rule **rules, const char *name, size_t name_length,
		   const char *pattern, struct error *error)
{
	struct name_rule *rule = xcalloc(1, sizeof(*rule));
	const char *fault = has_back_reference(pattern) ?
				    "back references are too slow" :
				    compile_for_one_pass(&rule->pattern, pattern);

	if (fault) {
		free(rule);
		error_usage(error, "the pattern for the app '%.*s' is wrong: %s", (int)name_length,
			    name, fault);
		return error_hint(
			error, "it is an extended regular expression, such as 'celery .*worker'");
	}
	rule->name = memory_check(strndup(name, name_length));
	while (*rules)
		rules = &(*rules)->next;
	*rules = rule;
	return 0;
}

const char *name_rules_match(const struct name_rule *rules, const char *text)
{
	char *line;

	if (!rules)
		return NULL;
	/* glibc would let ^ and $ match at a newline. */
	line = xstrdup(text);
	for (char *newline = line; (newline = strchr(newline, '\n'));)
		*newline = ' ';
	while (rules && regexec(&rules->pattern, line, 0, NULL, 0))
		rules = rules->next;
	free(line);
	return rules ? rules->name : NULL;
}

void name_rules_free(struct name_rule *rules)
{
	while (rules) {
		struct name_rule *rule = rules;

		rules = rule->next;
		regfree(&rule->pattern);
		free(rule->name);
		free(rule);
	}
}
