// SPDX-License-Identifier: MIT
#include "report/table/heading.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"
#include "base/text.h"
#include "model/task_events.h"

#define BREAKS " -_:/,="
/* Numbers are this wide anyway, so stacking a heading any narrower gains nothing. */
#define NARROWEST 6
#define WIDEST 28
/* A longer heading takes three lines. */
#define TWO_LINE_LIMIT 24

static const struct {
	const char *name;
	const char *abbreviation;
} abbreviations[] = {
	{ "context-switches", "ctx-sw" },
	{ "cpu-migrations", "migr" },
	{ "instructions", "instr" },
	{ "branches", "branch" },
	{ "branch-misses", "br-misses" },
	{ "cache-references", "cache-refs" },
	{ "THREADS", "THR" },
	{ "LIFETIME", "LIFE" },
};

static const char *const key_titles[DIMENSION_COUNT] = {
	[DIMENSION_THREAD] = "THREAD",   [DIMENSION_PROCESS] = "PROCESS",
	[DIMENSION_COMM] = "NAME",       [DIMENSION_CGROUP] = "CGROUP",
	[DIMENSION_CPU] = "CPU",         [DIMENSION_COMMAND] = "COMMAND",
	[DIMENSION_APP] = "APP",         [DIMENSION_USER] = "USER",
	[DIMENSION_SERVICE] = "SERVICE", [DIMENSION_CONTAINER] = "CONTAINER",
	[DIMENSION_POD] = "POD",         [DIMENSION_NAMESPACE] = "NAMESPACE",
};

char *heading_of_ratio(const struct ratio *ratio)
{
	const char *unit = ratio->definition->unit;

	if (ratio->kind != RATIO_NAMED)
		return xasprintf("%s%s", builtin_metrics[ratio->kind].title,
				 strchrnul(ratio->key, '#'));
	if (!unit)
		return xstrdup(ratio->key);
	return strcmp(unit, "%") ? xasprintf("%s (%s)", ratio->key, unit) :
				   xasprintf("%s%%", ratio->key);
}

static char *event_title(const struct event_info *event)
{
	if (event->is_time || strstr(event->key, event->unit))
		return xstrdup(event->key);
	return xasprintf("%s (%s)", event->key, event->unit);
}

static char *in_capitals(const char *word)
{
	char *title = xstrdup(word);

	for (char *letter = title; *letter; letter++)
		*letter += 'A' - 'a';
	return title;
}

static char *field_title(const struct field *field, const struct report *report)
{
	static const char *const titles[] = {
		[FIELD_PID] = "PID",           [FIELD_TID] = "TID",
		[FIELD_EXITED] = "",           [FIELD_PROCESS] = "PROCESS",
		[FIELD_THREADS] = "THREADS",   [FIELD_SPREAD] = "+-",
		[FIELD_COVERAGE] = "cover",    [FIELD_START] = "START",
		[FIELD_LIFETIME] = "LIFETIME", [FIELD_BAR] = "",
		[FIELD_RUNNING] = "run%",      [FIELD_HOLDER] = "WAITED FOR",
	};
	static const char *const shares[WAIT_COUNT] = {
		[WAIT_RUNQUEUE] = "runq%", [WAIT_THROTTLED] = "quota%", [WAIT_DISK] = "disk%",
		[WAIT_FUTEX] = "futex%",   [WAIT_FD] = "fd%",           [WAIT_TIMER] = "timer%",
		[WAIT_KERNEL] = "kernel%", [WAIT_OTHER] = "other%",
	};

	switch (field->kind) {
	case FIELD_NAME:
	case FIELD_LABEL:
		if (field->index == DIMENSION_CPU_GROUP)
			return in_capitals(row_kind_name(view_row_kind(&report->view)));
		return xstrdup(report->view.kind == VIEW_TOTAL ? "" : key_titles[field->index]);
	case FIELD_EVENT:
		if (field->is_share)
			return xstrdup(shares[report->events.infos[field->index].wait]);
		return event_title(&report->events.infos[field->index]);
	case FIELD_RATIO:
		return heading_of_ratio(&report->ratios[field->index]);
	default:
		return xstrdup(titles[field->kind]);
	}
}

static bool is_named(const char *title, size_t length, const char *name)
{
	return strlen(name) == length && !strncmp(title, name, length);
}

/* Modifiers and the number of a repeat stay. */
static char *abbreviate(const char *title)
{
	size_t length = strcspn(title, ":#");

	for (size_t i = 0; i < ARRAY_SIZE(abbreviations); i++)
		if (is_named(title, length, abbreviations[i].name))
			return xasprintf("%s%s", abbreviations[i].abbreviation, title + length);
	for (const struct task_event *at = task_events; at < task_events + INPUT_COUNT; at++)
		if (at->short_name && is_named(title, length, at->name))
			return xasprintf("%s%s", at->short_name, title + length);
	return xstrdup(title);
}

/* The whole words that fit in `limit` bytes, or else the first one. */
static size_t line_length(const char *text, size_t limit)
{
	size_t length = 0;

	while (text[length]) {
		size_t next = length + strcspn(text + length, BREAKS);

		next += strspn(text + next, BREAKS);
		if (length && next > limit)
			break;
		length = next;
	}
	return length;
}

static size_t count_lines(const char *text, size_t limit)
{
	size_t lines = 0;

	for (; *text; text += line_length(text, limit))
		lines++;
	return lines;
}

static void add_line(struct heading *heading, const char *text, size_t length)
{
	char *line = memory_check(strndup(text, length - (text[length - 1] == ' ')));
	char *fitted = text_fit(line, WIDEST);

	heading->lines[heading->line_count++] = fitted;
	if (text_width(fitted) > heading->width)
		heading->width = text_width(fitted);
	free(line);
}

static void stack(struct heading *heading, const char *title, enum heading_style style)
{
	size_t lines = strlen(title) > TWO_LINE_LIMIT ? HEADING_MAX_LINES : 2;
	size_t limit = NARROWEST;

	if (style == HEADING_ONE_LINE && strlen(title) <= WIDEST)
		lines = 1;
	while (count_lines(title, limit) > lines)
		limit++;
	for (; *title; title += line_length(title, limit))
		add_line(heading, title, line_length(title, limit));
}

void heading_init(struct heading *heading, const struct field *field, const struct report *report,
		  enum heading_style style)
{
	char *title = field_title(field, report);
	char *abbreviated = abbreviate(title);

	*heading = (struct heading){ 0 };
	stack(heading, style == HEADING_ABBREVIATED ? abbreviated : title, style);
	free(abbreviated);
	free(title);
}

void heading_free(struct heading *heading)
{
	for (size_t i = 0; i < heading->line_count; i++)
		free(heading->lines[i]);
}
