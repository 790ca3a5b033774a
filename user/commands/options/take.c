// SPDX-License-Identifier: MIT
/* The takers of the common kinds of value. */
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/parse.h"
#include "commands/options/options.h"

#define QUOTED_LENGTH 60

int option_refuse(const struct option_use *use, struct error *error, const char *expected, ...)
{
	char text[ERROR_TEXT_SIZE];
	va_list values;

	va_start(values, expected);
	vsnprintf(text, sizeof(text), expected, values);
	va_end(values);
	return error_usage(error, "%s takes %s, not '%.*s%s'", use->name, text, QUOTED_LENGTH,
			   use->value, strlen(use->value) > QUOTED_LENGTH ? "..." : "");
}

int take_flag(const struct option_use *use, void *field, struct error *error)
{
	(void)use;
	(void)error;
	*(bool *)field = true;
	return 0;
}

int take_text(const struct option_use *use, void *field, struct error *error)
{
	const uint64_t max = use->spec->max ? use->spec->max : PATH_MAX - 1;

	if (!*use->value || strlen(use->value) > max)
		return option_refuse(use, error, "1 to %" PRIu64 " bytes", max);
	*(const char **)field = use->value;
	return 0;
}

int take_number(const struct option_use *use, void *field, struct error *error)
{
	const struct option_spec *spec = use->spec;
	uint64_t number;

	if (!parse_number(use->value, &number) || number < spec->min || number > spec->max)
		return option_refuse(use, error, "a number from %" PRIu64 " to %" PRIu64, spec->min,
				     spec->max);
	*(uint64_t *)field = number;
	return 0;
}

int take_choice(const struct option_use *use, void *field, struct error *error)
{
	const char *const *choices = use->spec->choices;
	char names[ERROR_TEXT_SIZE] = "";

	for (int i = 0; choices[i]; i++) {
		const size_t used = strlen(names);
		const char *separator = choices[i + 1] ? ", " : " or ";

		if (!strcasecmp(use->value, choices[i])) {
			*(int *)field = i;
			return 0;
		}
		snprintf(names + used, sizeof(names) - used, "%s%s", i ? separator : "",
			 choices[i]);
	}
	return option_refuse(use, error, "%s", names);
}

static int take_duration(const struct option_use *use, uint64_t bare_unit_ns, uint64_t *field,
			 struct error *error)
{
	char min[DURATION_TEXT_SIZE], max[DURATION_TEXT_SIZE];
	uint64_t ns;

	if (parse_duration(use->value, bare_unit_ns, &ns) && ns >= use->spec->min &&
	    ns <= use->spec->max) {
		*field = ns;
		return 0;
	}
	option_refuse(use, error, "a time from %s to %s", spell_duration(min, use->spec->min),
		      spell_duration(max, use->spec->max));
	return error_hint(error, "write it like 500ms, 10s, 5m or 2h; a bare number is %s",
			  bare_unit_ns == NS_PER_MS ? "milliseconds" : "seconds");
}

int take_seconds(const struct option_use *use, void *field, struct error *error)
{
	return take_duration(use, NS_PER_SECOND, field, error);
}

int take_milliseconds(const struct option_use *use, void *field, struct error *error)
{
	return take_duration(use, NS_PER_MS, field, error);
}
