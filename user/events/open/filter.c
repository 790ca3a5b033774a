// SPDX-License-Identifier: MIT
#include "events/open/filter.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"
#include "events/pmu/tracefs.h"

#define FIELD_MARK "\tfield:"
/* Every event has these, though its format does not say so. */
#define GENERIC_FIELDS " comm COMM cpu CPU common_cpu "

/* Of a string in quotes, or else of one character. */
static size_t token_length(const char *text)
{
	const char *end = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;

	return end ? (size_t)(end - text) + 1 : 1;
}

char *filter_name_event(const char *name, const char *filter)
{
	char *named = xcalloc(strlen(name) + strlen(filter) + sizeof("[]"), 1);
	char *end = stpcpy(stpcpy(named, name), "[");

	for (; *filter; filter += token_length(filter))
		if (!isspace((unsigned char)*filter))
			end = mempcpy(end, filter, token_length(filter));
	*end = ']';
	return named;
}

static bool is_in_name(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

/* " common_pid fd buf ", from lines such as "\tfield:char comm[16];". For the caller to free. */
static char *fields_in(const char *format)
{
	char *fields = xcalloc(strlen(format) + sizeof(" "), 1), *out = stpcpy(fields, " ");

	while ((format = strstr(format, FIELD_MARK))) {
		const char *end = strchrnul(format, ';'), *start;

		if (end[-1] == ']' && memrchr(format, '[', (size_t)(end - format)))
			end = memrchr(format, '[', (size_t)(end - format));
		for (start = end; is_in_name(start[-1]);)
			start--;
		out = stpcpy(mempcpy(out, start, (size_t)(end - start)), " ");
		format = end;
	}
	return fields;
}

/* NULL if they cannot be read. */
static char *read_fields(const char *tracepoint)
{
	struct error ignored;
	char *path = xasprintf("%s/format", tracepoint), *format, *fields;
	const int tracefs = tracefs_open(&ignored);

	*strchr(path, ':') = '/';
	format = tracefs < 0 ? NULL : tracefs_read(tracefs, path);
	if (tracefs >= 0)
		close(tracefs);
	fields = format ? fields_in(format) : NULL;
	free(format);
	free(path);
	return fields;
}

/* A comparison begins with its field. Returns the first that is none, for the caller to free. */
static char *find_unknown_field(const char *filter, const char *fields)
{
	for (bool begins = true; *filter; filter += token_length(filter)) {
		int length = 0;
		char *word;
		bool is_known;

		if (!begins || isspace((unsigned char)*filter) || strchr("(!&|", *filter)) {
			begins |= !strncmp(filter, "&&", 2) || !strncmp(filter, "||", 2);
			continue;
		}
		begins = false;
		while (is_in_name(filter[length]))
			length++;
		word = xasprintf(" %.*s ", length, filter);
		is_known = !length || strstr(fields, word) || strstr(GENERIC_FIELDS, word);
		free(word);
		if (!is_known)
			return xasprintf("%.*s", length, filter);
	}
	return NULL;
}

/* The kernel gives no more than an errno. */
static int explain(const struct event_encoding *encoding, const char *key, struct error *error)
{
	char *fields = encoding->tracepoint ? read_fields(encoding->tracepoint) : NULL;
	char *unknown = fields ? find_unknown_field(encoding->filter, fields) : NULL;

	if (unknown) {
		error_usage(error, "'%.200s' has no field '%.200s' to filter by", key, unknown);
		error_hint(error, "its fields are:%.*s", (int)strlen(fields) - 1, fields);
	} else {
		error_usage(error, "the kernel cannot parse the filter '%.200s' of '%.200s'",
			    encoding->filter, key);
		error_hint(
			error,
			"compare a field with a number (== != < <= > >= &) or a text (== != ~), and join with && or ||");
	}
	free(unknown);
	free(fields);
	return -1;
}

int filter_apply(int fd, const struct event_encoding *encoding, const char *key,
		 struct error *error)
{
	if (!encoding->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, encoding->filter))
		return 0;
	/* Unpaired quotes and brackets give whatever errno has the number of that mistake. */
	if (errno != ENOMEM)
		return explain(encoding, key, error);
	return error_system(error, errno, "cannot set the filter of '%.200s'", key);
}
