// SPDX-License-Identifier: MIT
#include "commands/options/conflict.h"

#include <stdio.h>

#define SPELLING_SIZE 32

int refuse_first(const struct conflict *conflicts, size_t count, struct error *error)
{
	for (size_t i = 0; i < count; i++) {
		if (conflicts[i].arises) {
			error_usage(error, "%s", conflicts[i].cause);
			return error_hint(error, "%s", conflicts[i].cure);
		}
	}
	return 0;
}

/* As people write it: by its letter, if it has one. */
static const char *spell(char text[SPELLING_SIZE], const struct option_spec *option)
{
	if (option->letter)
		snprintf(text, SPELLING_SIZE, "-%c", option->letter);
	else
		snprintf(text, SPELLING_SIZE, "--%s", option->name);
	return text;
}

int option_refuse_rival(const struct option_spec *earlier, const struct option_use *use,
			const char *what, struct error *error)
{
	char spelling[SPELLING_SIZE];

	if (!earlier || earlier == use->spec)
		return 0;
	error_usage(error, "%s and %s exclude each other", spell(spelling, earlier), use->name);
	return error_hint(error, "a report has one %s; several bpfstat can run at once", what);
}
