// SPDX-License-Identifier: MIT
#include "events/tables/details.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "events/tables/entry.h"

#define METRICS_HEADING "Metric Groups:"
#define NAME_INDENT 2
#define BRACKET_INDENT 7
#define DESCRIPTION_SIZE 512

/* The strings point into the text. */
struct details {
	struct table *table;
	const struct pmus *pmus;
	bool is_in_metrics;
	const char *heading;
	const char *name; /* of the entry that is being read; or NULL */
	char description[DESCRIPTION_SIZE];
	bool has_description;
	bool is_described; /* its closing bracket has come */
};

bool details_recognize(const char *text)
{
	return strstr(text, "\n" METRICS_HEADING);
}

/* Leaves out what is not UTF-8. */
static void set(json_t *entry, const char *field, const char *text)
{
	json_object_set_new(entry, field, json_string(text));
}

static void finish(struct details *details, json_t *entry)
{
	set(entry, "BriefDescription", details->description);
	entry_add(details->table, details->pmus, entry, NULL, true);
	json_decref(entry);
	details->name = NULL;
}

static void add_event(struct details *details, char *encoding)
{
	json_t *entry = memory_check(json_object());

	encoding[strcspn(encoding, " ")] = '\0';
	set(entry, "EventName", details->name);
	set(entry, "Encoding", encoding);
	encoding[strcspn(encoding, "/")] = '\0';
	set(entry, "Unit", encoding);
	finish(details, entry);
}

static void add_metric(struct details *details, const char *expression)
{
	json_t *entry = memory_check(json_object());

	set(entry, "MetricName", details->name);
	set(entry, "MetricExpr", expression);
	if (strcmp(details->heading, "No_group") != 0)
		set(entry, "MetricGroup", details->heading);
	/* No unit is listed. In that release, this prefix is for the shares of top-down. */
	if (!fnmatch("tma_*", details->name, 0))
		set(entry, "ScaleUnit", fnmatch("100 \\* *", expression, 0) ? "100%" : "1%");
	finish(details, entry);
}

static bool cut_last(char *text, char wanted)
{
	const size_t length = strlen(text);

	if (!length || text[length - 1] != wanted)
		return false;
	text[length - 1] = '\0';
	return true;
}

static void describe(struct details *details, char *text)
{
	const size_t used = strlen(details->description);

	details->has_description = true;
	details->is_described = cut_last(text, ']');
	snprintf(details->description + used, DESCRIPTION_SIZE - used, "%s%s", used ? " " : "",
		 text + (!used && *text == '['));
}

/* A line of a description may end in a bracket too, so it takes the look of what follows. */
static bool is_encoding(const char *text)
{
	const size_t word = strcspn(text, " "), pmu = strcspn(text, "/");

	return pmu + 1 < word && text[word - 1] == '/' && memchr(text, '=', word);
}

static void read_line(struct details *details, char *line)
{
	const size_t indent = strspn(line, " ");
	char *text = line + indent;

	while (cut_last(text, ' '))
		;
	if (!indent) {
		details->is_in_metrics |= !strcmp(text, METRICS_HEADING);
		if (cut_last(text, ':'))
			details->heading = text;
	} else if (indent == NAME_INDENT) {
		details->name = strchr(text, ' ') ? NULL : text;
		details->description[0] = '\0';
		details->has_description = details->is_described = false;
	} else if (!details->name) {
		return;
	} else if (details->is_in_metrics && details->has_description && indent == BRACKET_INDENT &&
		   *text == '[' && cut_last(text, ']')) {
		add_metric(details, text + 1);
	} else if (!details->is_in_metrics && details->is_described && is_encoding(text)) {
		add_event(details, text);
	} else {
		describe(details, text);
	}
}

void details_add(struct table *table, const struct pmus *pmus, const char *text)
{
	struct details details = { .table = table, .pmus = pmus, .heading = "" };
	char *copy = xstrdup(text), *rest = copy;

	for (char *line; (line = strsep(&rest, "\r\n"));)
		read_line(&details, line);
	free(copy);
}
