// SPDX-License-Identifier: MIT
#include "report/table/fired.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/table/cell.h"

#define GAP 2

struct listing {
	FILE *out; /* NULL while the entries are only measured */
	const struct report *report;
	size_t width;
	size_t *events; /* that are listed, if they fire */
	size_t count;
	size_t prefix; /* the length of what all their keys begin with, which is left out */
	size_t figure_width;
	size_t name_width;
};

static const char *key_of(const struct listing *listing, size_t event)
{
	return listing->report->events.infos[event].key;
}

/* In whole words: "syscalls:sys_enter_". */
static size_t common_prefix(const struct listing *listing)
{
	const char *first = key_of(listing, listing->events[0]);
	size_t length = strlen(first) - 1;

	for (size_t i = 1; i < listing->count; i++) {
		const char *key = key_of(listing, listing->events[i]);

		while (length && (strncmp(key, first, length) != 0 || !key[length]))
			length--;
	}
	while (length && first[length - 1] != ':' && first[length - 1] != '_')
		length--;
	return length;
}

static int compare_firings(const void *left_item, const void *right_item, void *context)
{
	const size_t left = *(const size_t *)left_item, right = *(const size_t *)right_item;
	const struct row *row = context;
	const int order =
		compare_numbers(row->measurements[right].value, row->measurements[left].value);

	return order ? order : compare_numbers(left, right);
}

/* Frees the text. */
static void print_title(const struct listing *listing, char *title)
{
	char *fitted = text_fit(title, listing->width);

	fprintf(listing->out, "\n%s\n", fitted);
	free(fitted);
	free(title);
}

static char *row_title(const struct report *report, const struct row *row, bool may_lack_some)
{
	const struct field id = { .kind = row->kind == ROW_THREAD ? FIELD_TID : FIELD_PID };
	char *name = cell_row_name(report, row), *number = cell_text(&id, report, row, false);
	char *title =
		xasprintf("%s%s%s%s%s", name, *number ? " (" : "", number, *number ? ")" : "",
			  may_lack_some ? "  " MARK_APPROXIMATE " others may have fired too" : "");

	free(number);
	free(name);
	return title;
}

/* With -r, its spread follows the count. For the caller to free. */
static char *figure_of(const struct report *report, const struct row *row, size_t event)
{
	char *count = cell_text(&(struct field){ .kind = FIELD_EVENT, .index = event }, report, row,
				false);
	char *spread = cell_text(&(struct field){ .kind = FIELD_SPREAD, .index = event }, report,
				 row, false);
	char *figure = xasprintf("%s%s%s", count, *spread ? " +- " : "", spread);

	free(spread);
	free(count);
	return figure;
}

static void put_entry(struct listing *listing, const struct row *row, size_t event, bool ends_line)
{
	char *figure = figure_of(listing->report, row, event);
	char *name = text_fit(key_of(listing, event) + listing->prefix,
			      listing->out ? listing->name_width : listing->width);

	if (listing->out) {
		fprintf(listing->out, "%*s%s %s%*s",
			(int)(GAP + listing->figure_width - text_width(figure)), "", figure, name,
			ends_line ? 0 : (int)(listing->name_width - text_width(name)),
			ends_line ? "\n" : "");
	} else {
		listing->figure_width = MAX(listing->figure_width, text_width(figure));
		listing->name_width = MAX(listing->name_width, text_width(name));
	}
	free(name);
	free(figure);
}

static void put_row(struct listing *listing, const struct row *row)
{
	const size_t entry_width = GAP + listing->figure_width + 1 + listing->name_width;
	const size_t per_line = MAX(listing->width / entry_width, 1);
	size_t *fired = xcalloc(listing->count, sizeof(*fired)), count = 0;
	bool may_lack_some = false;

	for (size_t i = 0; i < listing->count; i++) {
		const struct measurement *measurement = &row->measurements[listing->events[i]];

		if (measurement->value)
			fired[count++] = listing->events[i];
		else if (measurement->status != STATUS_NOT_SUPPORTED)
			may_lack_some |= !!measurement->margin;
	}
	qsort_r(fired, count, sizeof(*fired), compare_firings, (void *)row);
	if (listing->out && (count || (may_lack_some && row->kind != ROW_IDLE)))
		print_title(listing, row_title(listing->report, row, may_lack_some));
	for (size_t i = 0; i < count; i++)
		put_entry(listing, row, fired[i], i + 1 == count || (i + 1) % per_line == 0);
	free(fired);
}

/* The total of a single row would say the same again. */
static void put_rows(struct listing *listing)
{
	const struct report *report = listing->report;
	const struct row *row;
	size_t cursor = 0, rows = 0;

	for (; (row = report_next_row(report, &cursor)) != report->total; rows++)
		put_row(listing, row);
	if (rows != 1)
		put_row(listing, report->total);
	if (report->matched)
		put_row(listing, report->matched);
}

void fired_print(FILE *out, const struct report *report, size_t width)
{
	struct listing listing = { .report = report,
				   .width = width,
				   .events = xcalloc(report->events.count, sizeof(size_t)) };
	size_t fired = 0;

	for (size_t event = 0; event < report->events.count; event++) {
		if (!event_is_one_of_many(&report->events, event))
			continue;
		listing.events[listing.count++] = event;
		fired += report->total->measurements[event].value > 0;
	}
	if (listing.count && !report->view.metric_only) {
		listing.prefix = common_prefix(&listing);
		put_rows(&listing);
		listing.name_width =
			MIN(listing.name_width,
			    subtract_saturating(width, GAP + listing.figure_width + 1));
		listing.out = out;
		print_title(&listing,
			    xasprintf("%zu of %zu tracepoints fired%s%.*s%s", fired, listing.count,
				      listing.prefix ? " (" : "", (int)listing.prefix,
				      key_of(&listing, listing.events[0]),
				      listing.prefix ? "*)." : "."));
		put_rows(&listing);
	}
	free(listing.events);
}
