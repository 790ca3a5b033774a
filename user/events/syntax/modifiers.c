// SPDX-License-Identifier: MIT
#include "events/syntax/modifiers.h"

#include <ctype.h>
#include <string.h>

/* In the order of enum modifier. */
static const char letters[] = "ukhGHDW";
/* perf's other modifiers, for sampling and for ways of counting that bpfstat does not have. */
static const char refused_letters[] = "pPSIeb";

static unsigned int modifier_of(char letter)
{
	/* h and H differ, but nothing stands in the way of CYCLES:U. */
	const char *found =
		strchr(letters, letter == 'U' || letter == 'K' ? tolower(letter) : letter);

	return found ? 1U << (found - letters) : 0;
}

bool modifiers_recognize(const char *text)
{
	for (const char *at = text; *at; at++) {
		if (!modifier_of(*at) && !strchr(refused_letters, *at))
			return false;
		if (*at != 'p' && strchr(at + 1, *at))
			return false;
	}
	return *text;
}

int modifiers_parse(unsigned int *modifiers, const char *text, struct error *error)
{
	for (const char *at = text; *at; at++) {
		if (modifier_of(*at)) {
			*modifiers |= modifier_of(*at);
			continue;
		}
		if (strchr(refused_letters, *at))
			error_usage(error, "perf's modifier '%c' is not supported", *at);
		else
			error_usage(error, "unknown modifier '%c' in ':%s'", *at, text);
		return error_hint(
			error,
			"modifiers are u (user), k (kernel), h (hypervisor), G (guest), H (host), D (pinned) and W (weak group)");
	}
	return 0;
}

void modifiers_format(char text[MODIFIERS_TEXT_SIZE], unsigned int modifiers)
{
	for (unsigned int i = 0; letters[i]; i++)
		if (modifiers & (1U << i))
			*text++ = letters[i];
	*text = '\0';
}

static unsigned int not_named(unsigned int modifiers, unsigned int choices)
{
	return modifiers & choices ? choices & ~modifiers : 0;
}

unsigned int modifiers_excluded(unsigned int modifiers)
{
	return not_named(modifiers, MODIFIERS_OF_LEVEL) |
	       not_named(modifiers, MODIFIERS_OF_MACHINE);
}
