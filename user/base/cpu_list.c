// SPDX-License-Identifier: MIT
#include "base/cpu_list.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/letters.h"
#include "base/text_stream.h"

static uint64_t bit_of(int cpu)
{
	return UINT64_C(1) << (cpu % 64);
}

void cpu_list_add(struct cpu_list *list, int cpu)
{
	list->words[cpu / 64] |= bit_of(cpu);
}

void cpu_list_remove(struct cpu_list *list, int cpu)
{
	list->words[cpu / 64] &= ~bit_of(cpu);
}

bool cpu_list_has(const struct cpu_list *list, int cpu)
{
	return cpu >= 0 && cpu < CPU_LIST_LIMIT && (list->words[cpu / 64] & bit_of(cpu));
}

int cpu_list_count(const struct cpu_list *list)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(list->words); i++)
		count += __builtin_popcountll(list->words[i]);
	return count;
}

int cpu_list_next(const struct cpu_list *list, int cpu)
{
	for (; cpu < CPU_LIST_LIMIT; cpu = (cpu | 63) + 1) {
		const uint64_t rest = list->words[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

/* Moves past a number and the blanks around it; -1 if there is none in range. */
static int take_cpu(const char **text)
{
	const char *at = *text + strspn(*text, WHITE_SPACE);
	int cpu = 0;

	if (!isdigit((unsigned char)*at))
		return -1;
	for (; isdigit((unsigned char)*at); at++) {
		cpu = cpu * 10 + (*at - '0');
		if (cpu >= CPU_LIST_LIMIT)
			return -1;
	}
	*text = at + strspn(at, WHITE_SPACE);
	return cpu;
}

bool cpu_list_parse(struct cpu_list *list, const char *text)
{
	*list = (struct cpu_list){ 0 };
	if (!text[strspn(text, WHITE_SPACE)])
		return true;
	for (;; text++) {
		const int first = take_cpu(&text);
		int last = first;

		if (first >= 0 && *text == '-') {
			text++;
			last = take_cpu(&text);
		}
		if (first < 0 || last < first)
			return false;
		for (int cpu = first; cpu <= last; cpu++)
			cpu_list_add(list, cpu);
		if (*text != ',')
			return !*text;
	}
}

char *cpu_list_format(const struct cpu_list *list)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);
	const char *separator = "";

	cpu_list_for_each(cpu, list) {
		if (!cpu_list_has(list, cpu - 1))
			fprintf(out, "%s%d", separator, cpu);
		else if (!cpu_list_has(list, cpu + 1))
			fprintf(out, "-%d", cpu);
		separator = ",";
	}
	return text_stream_close(&stream);
}

int cpu_list_read(struct cpu_list *list, const char *name, struct error *error)
{
	char *text = file_read(CPU_DIRECTORY "/%s", name);
	bool parsed;

	if (!text) {
		const int errnum = errno;

		error_system(error, errnum, "cannot read " CPU_DIRECTORY "/%s", name);
		return errnum == ENOENT ? error_hint(error, "mount sysfs on /sys") : -1;
	}
	/* Some kernels print a mask that was never allocated. */
	parsed = cpu_list_parse(list, strstr(text, "(null)") ? "" : text);
	free(text);
	return parsed ? 0 :
			error_set(error, EINVAL, CPU_DIRECTORY "/%s is not a list of CPUs", name);
}
