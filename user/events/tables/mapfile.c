// SPDX-License-Identifier: MIT
#include "events/tables/mapfile.h"

#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "events/tables/cpuid.h"

#define JSON_SUFFIX ".json"
#define SEPARATORS ",;\t" /* as a spreadsheet may save it */
#define PADDING " \""

/* perf has the first four. */
enum column {
	PATTERN,
	VERSION,
	PATH,
	KIND,
	CORE_TYPE,
	NATIVE_MODEL,
	ROLE,
	COLUMNS
};

static const char *next_field(char **line)
{
	char *field = strsep(line, SEPARATORS);
	size_t length;

	if (!field)
		return "";
	field += strspn(field, PADDING);
	for (length = strlen(field); length && strchr(PADDING, field[length - 1]);)
		field[--length] = '\0';
	return field;
}

static const char *pmu_of_role(const char *role)
{
	static const struct {
		const char *role, *pmu;
	} roles[] = {
		{ "Core", "cpu_core" },
		{ "Atom", "cpu_atom" },
		{ "LowPower_Atom", "cpu_lowpower" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (!strcmp(role, roles[i].role))
			return roles[i].pmu;
	return NULL;
}

static bool names_a_file(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && !strcmp(suffix, JSON_SUFFIX);
}

/* Intel has SPR/metrics/x.json in perf's syntax as SPR/metrics/perf/x_perf.json. */
static char *in_perfs_syntax(const char *path)
{
	const char *name = basename(path);

	return xasprintf("%.*sperf/%.*s_perf" JSON_SUFFIX, (int)(name - path), path,
			 (int)(strlen(name) - strlen(JSON_SUFFIX)), name);
}

/* NULL for a row that is of no use, such as Intel's bits of the offcore registers. */
static char *path_of_row(const char *const row[COLUMNS])
{
	if (*row[ROLE] && !pmu_of_role(row[ROLE]))
		return NULL;
	if (!strcmp(row[KIND], "metrics") && names_a_file(row[PATH]))
		return in_perfs_syntax(row[PATH]);
	if (!strcmp(row[KIND], "core") || !strcmp(row[KIND], "hybridcore") ||
	    starts_with(row[KIND], "uncore"))
		return xstrdup(row[PATH]);
	return NULL;
}

void mapfile_match(struct mapfile_matches *matches, const char *text, const char *cpuid)
{
	char *copy = xstrdup(text), *rest;
	char *line = strtok_r(copy, "\r\n", &rest);

	matches->count = 0;
	for (size_t lines = 0;
	     line && lines < MAPFILE_LINE_LIMIT && matches->count < MAPFILE_MATCH_LIMIT;
	     lines++, line = strtok_r(NULL, "\r\n", &rest)) {
		const char *row[COLUMNS];
		char *path;

		for (size_t i = 0; i < COLUMNS; i++)
			row[i] = next_field(&line);
		if (!cpuid_matches(row[PATTERN], cpuid) || !(path = path_of_row(row)))
			continue;
		matches->items[matches->count].path = path;
		matches->items[matches->count].may_be_missing = strcmp(path, row[PATH]) != 0;
		matches->items[matches->count++].core_type = pmu_of_role(row[ROLE]);
		/* Intel has a row for each file. perf has one folder, and then catch-all rows. */
		if (!names_a_file(path))
			break;
	}
	free(copy);
}

void mapfile_matches_free(struct mapfile_matches *matches)
{
	while (matches->count)
		free(matches->items[--matches->count].path);
}
