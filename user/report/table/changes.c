// SPDX-License-Identifier: MIT
#include "report/table/changes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/table/cell.h"
#include "report/table/quantity.h"

#define PERCENT 100
/* Changes below this are shown to the last digit. */
#define EXACT_CHANGE_LIMIT 10000

enum part {
	PART_NAME,
	PART_BEFORE,
	PART_AFTER,
	PART_AMOUNT,
	PART_PERCENT,
	PART_NOISE,
	PART_VERDICT,
	PART_PRESENCE,
	PART_COUNT,
};

#define ABSOLUTE_PARTS (1U << PART_AMOUNT | 1U << PART_NOISE)
#define SIDE_PARTS (1U << PART_BEFORE | 1U << PART_AFTER)

/* The first that fits is used. */
static const struct fit_step {
	bool compact;
	size_t gap;
	size_t name_width;     /* names are not cut below this */
	unsigned int left_out; /* a bit for each part */
} steps[] = {
	{ false, 2, 28, 0 },
	{ true, 2, 20, 0 },
	{ true, 1, 15, 0 },
	{ true, 1, 8, ABSOLUTE_PARTS },
	{ true, 1, 8, ABSOLUTE_PARTS | SIDE_PARTS },
};

struct sheet {
	FILE *out; /* NULL while lines are only measured */
	const struct comparison *comparison;
	const struct fit_step *step;
	size_t widths[PART_COUNT]; /* 0 for a part that is not shown */
};

static char *name_text(const struct comparison *comparison, const struct compared_row *row)
{
	if (row == comparison->busy)
		return xstrdup("not idle");
	if (row == comparison->other && comparison->rows_over_limit && !comparison->matched)
		return xasprintf("(%zu more)", comparison->rows_over_limit);
	return cell_row_name(comparison->after, row->after);
}

static char *side_text(const struct sheet *sheet, const struct report *report,
		       const struct row *row, int event)
{
	if (event == NOT_IN_BASELINE)
		return xstrdup(MARK_NULL);
	return cell_text(&(struct field){ .kind = FIELD_EVENT, .index = (size_t)event }, report,
			 row, sheet->step->compact);
}

static double in_unit(const struct event_info *event, double value)
{
	return event->is_time ? value : value * event->scale;
}

static const char *sign_of(const struct change *change)
{
	if (change->amount == 0)
		return "";
	return change->amount > 0 ? "+" : "-";
}

static char *amount_text(const struct event_info *event, const struct change *change)
{
	const double size = in_unit(event, fabs((double)change->amount));
	struct quantity shown;

	if (!isfinite(size))
		return xstrdup(MARK_NULL);
	if (event->is_time)
		shown = quantity_time(size);
	else if (size < EXACT_CHANGE_LIMIT && size == floor(size) &&
		 change->before.status != STATUS_SCALED && change->after.status != STATUS_SCALED)
		shown = quantity_exact((uint64_t)size);
	else
		shown = quantity_rounded(size);
	return xasprintf("%s%s", sign_of(change), shown.text);
}

static char *percent_text(const struct change *change)
{
	if (isnan(change->percent))
		return xstrdup(MARK_NULL);
	return xasprintf("%s%s%%", sign_of(change),
			 quantity_percent(fabs(change->percent) / PERCENT).text);
}

static char *noise_text(const struct event_info *event, const struct change *change)
{
	const double noise = in_unit(event, change->noise);

	if (!isfinite(noise))
		return xstrdup(MARK_NULL);
	return xasprintf("%s%s", figure_margin_sign(),
			 noise > 0 ? quantity_margin(noise, event->is_time).text : "0");
}

/* Frees the texts. */
static void put_line(struct sheet *sheet, char *texts[PART_COUNT])
{
	size_t blanks = 0;

	for (enum part part = 0; part < PART_COUNT; part++) {
		const size_t width = sheet->widths[part];

		if (!sheet->out && !(sheet->step->left_out & 1U << part)) {
			sheet->widths[part] = MAX(width, text_width(texts[part]));
		} else if (sheet->out && width) {
			char *fitted = text_fit(texts[part], width);
			const size_t padding = width - text_width(fitted);

			/* Blanks wait for text to follow them, so that no line ends in any. */
			blanks += part == PART_NAME ? 0 : sheet->step->gap + padding;
			if (*fitted) {
				fprintf(sheet->out, "%*s%s", (int)blanks, "", fitted);
				blanks = 0;
			}
			blanks += part == PART_NAME ? padding : 0;
			free(fitted);
		}
		free(texts[part]);
	}
	if (sheet->out)
		putc('\n', sheet->out);
}

static void put_heading(struct sheet *sheet, const struct event_info *event)
{
	static const char *const titles[PART_COUNT] = {
		[PART_BEFORE] = "before", [PART_AFTER] = "after", [PART_AMOUNT] = "change",
		[PART_PERCENT] = "%",     [PART_NOISE] = "noise",
	};
	const bool names_unit = !event->is_time && !strstr(event->key, event->unit);
	char *texts[PART_COUNT];

	texts[PART_NAME] =
		names_unit ? xasprintf("%s (%s)", event->key, event->unit) : xstrdup(event->key);
	for (enum part part = PART_NAME + 1; part < PART_COUNT; part++)
		texts[part] = xstrdup(titles[part] ? titles[part] : "");
	put_line(sheet, texts);
}

static void put_row(struct sheet *sheet, const struct compared_row *row, size_t event)
{
	static const char *const marks[] = {
		[CHANGE_UNKNOWN] = MARK_NULL,
		[CHANGE_WITHIN_NOISE] = "",
		[CHANGE_EXCEEDS_NOISE] = MARK_EXCEEDS_NOISE,
	};
	const struct comparison *comparison = sheet->comparison;
	const struct event_info *info = &comparison->after->events.infos[event];
	const struct change *change = &row->changes[event];
	char *texts[PART_COUNT] = {
		[PART_NAME] = name_text(comparison, row),
		[PART_BEFORE] = side_text(sheet, comparison->before, row->before,
					  comparison->baseline_events[event]),
		[PART_AFTER] = side_text(sheet, comparison->after, row->after, (int)event),
		[PART_AMOUNT] = amount_text(info, change),
		[PART_PERCENT] = percent_text(change),
		[PART_NOISE] = noise_text(info, change),
		[PART_VERDICT] = xstrdup(marks[change->verdict]),
		[PART_PRESENCE] =
			xstrdup(row->presence == PRESENCE_BOTH ? "" : presence_name(row->presence)),
	};

	put_line(sheet, texts);
}

static size_t width_beside_names(const struct sheet *sheet)
{
	size_t width = 0;

	for (enum part part = PART_NAME + 1; part < PART_COUNT; part++)
		if (sheet->widths[part])
			width += sheet->step->gap + sheet->widths[part];
	return width;
}

static void put_rule(const struct sheet *sheet)
{
	if (!sheet->out)
		return;
	for (size_t i = sheet->widths[PART_NAME] + width_beside_names(sheet); i > 0; i--)
		putc('-', sheet->out);
	putc('\n', sheet->out);
}

static void put_block(struct sheet *sheet, size_t event)
{
	const struct comparison *comparison = sheet->comparison;
	const struct event_info *info = &comparison->after->events.infos[event];
	const struct compared_row *row, *work = comparison_work(comparison);
	size_t cursor = 0;

	if (sheet->out)
		putc('\n', sheet->out);
	put_heading(sheet, info);
	while ((row = comparison_next_row(comparison, &cursor)) != comparison->total)
		if (row_has_event(row->after, info))
			put_row(sheet, row, event);
	put_rule(sheet);
	put_row(sheet, comparison->total, event);
	if (work != comparison->total && info->role != ROLE_DURATION)
		put_row(sheet, work, event);
}

static bool is_worth_a_block(const struct comparison *comparison, size_t event)
{
	const int earlier = comparison->baseline_events[event];

	return report_shows_event(comparison->after, event) ||
	       (earlier != NOT_IN_BASELINE &&
		comparison->before->total->measurements[earlier].value);
}

static void put_blocks(struct sheet *sheet)
{
	for (size_t event = 0; event < sheet->comparison->after->events.count; event++)
		if (is_worth_a_block(sheet->comparison, event))
			put_block(sheet, event);
}

/* Measures the lines, and gives the names what room is left. False if that is too little. */
static bool try_fit(struct sheet *sheet, size_t width)
{
	size_t *names = &sheet->widths[PART_NAME];
	size_t room, least;

	put_blocks(sheet);
	room = subtract_saturating(width, width_beside_names(sheet));
	least = MIN(*names, sheet->step->name_width);
	*names = MAX(MIN(*names, room), least);
	return room >= least;
}

void changes_print(FILE *out, const struct comparison *comparison, size_t width)
{
	struct sheet sheet;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		sheet = (struct sheet){ .comparison = comparison, .step = &steps[i] };
		if (try_fit(&sheet, width))
			break;
	}
	sheet.out = out;
	put_blocks(&sheet);
}
