// SPDX-License-Identifier: MIT
#include "events/pmu/format.h"

#include <string.h>

#include "base/cpu_list.h"
#include "base/letters.h"

#define WORD_NAME "config"
#define WORD_BITS 64

bool pmu_format_parse(struct pmu_format *format, const char *text)
{
	struct cpu_list bits;

	if (!starts_with(text, WORD_NAME))
		return false;
	text += strlen(WORD_NAME);
	*format = (struct pmu_format){ .mask = UINT64_MAX };
	if (*text >= '1' && *text < '0' + CONFIG_WORDS)
		format->word = (unsigned int)(*text++ - '0');
	if (!*text)
		return true;

	/* Bits are listed the way CPUs are. */
	if (*text != ':' || !cpu_list_parse(&bits, text + 1) ||
	    cpu_list_next(&bits, WORD_BITS) >= 0)
		return false;
	format->mask = bits.words[0];
	return format->mask != 0;
}

uint64_t pmu_format_largest(const struct pmu_format *format)
{
	return UINT64_MAX >> (WORD_BITS - __builtin_popcountll(format->mask));
}

void pmu_format_place(const struct pmu_format *format, uint64_t value, struct event_code *code)
{
	for (uint64_t rest = format->mask; rest; rest &= rest - 1, value >>= 1)
		if (value & 1)
			code->config[format->word] |= rest & -rest;
}
