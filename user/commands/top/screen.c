// SPDX-License-Identifier: MIT
#include "commands/top/screen.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "base/memory.h"
#include "base/text.h"
#include "commands/top/summary.h"
#include "model/readings/states.h"
#include "report/table/notes.h"
#include "report/table/quantity.h"
#include "report/table/wait_cells.h"

/* Sums give way when they would leave fewer rows than this. */
#define MIN_PAGE_ROWS 3
#define MAX_SUMS 5
/* With fewer lines, the one on the host gives way to a row. */
#define HOST_LINE_HEIGHT 16

static const char keys_help[] = "t p n c      threads, processes, names, cgroups (or Tab)\n"
				"a v o b      apps, services, pods, the keys of --by\n"
				"S            sums since the start, or the last interval\n"
				"w            where the time went, or the events\n"
				"Up Down      move (or PgUp PgDn Home End)\n"
				"Enter        open a row into its processes or threads\n"
				"Esc          clear the filter, or go back\n"
				"Left Right   sort by another column (or < >)\n"
				"/            filter by name, id or any label\n"
				"Space        pause, or go on\n"
				"h            this help; any key closes it\n"
				"q            quit\n";

static const char replay_keys_help[] =
	"[ ]          one interval back, or forth (or , .)\n"
	"{ }          ten intervals\n"
	"g            go to a time: 03:00, 2026-03-01 03:00, -15m, +1h\n"
	"G            go to the end\n";

/* Draws the first line of safe text across the screen, as far as it fits. */
static void draw_line(int y, attr_t attributes, const char *text)
{
	const char *end = strchrnul(text, '\n');
	mbstate_t state = { 0 };
	size_t length = 0;

	for (int width = 0; text + length < end;) {
		wchar_t wide;
		size_t size = mbrtowc(&wide, text + length, (size_t)(end - text) - length, &state);

		if (size > MB_CUR_MAX)
			break;
		width += wcwidth(wide);
		if (width > COLS)
			break;
		length += size;
	}
	mvaddnstr(y, 0, text, (int)length);
	mvchgat(y, 0, -1, attributes, 0, NULL);
}

/* Frees the line. */
static void draw_made_line(int y, attr_t attributes, char *line)
{
	draw_line(y, attributes, line);
	free(line);
}

/* Frees the text, which is untrusted. */
static void draw_text(int y, attr_t attributes, char *text)
{
	draw_made_line(y, attributes, text_fit(text, (size_t)COLS));
	free(text);
}

static bool has_mark(const struct notes *notes, const char *mark)
{
	for (size_t i = 0; i < notes->count; i++)
		if (!strcmp(notes->items[i].mark, mark))
			return true;
	return false;
}

/* The marks in a word each. The help has the whole story. */
static char *make_legend(const struct top_screen *screen, const struct report *report, size_t block,
			 size_t blocks)
{
	struct note legend = { .text = xstrdup("") };
	struct notes notes = { 0 };
	struct placement place;

	notes_explain(&notes, report);
	if (blocks > 1)
		note_extend(&legend, "columns %zu/%zu  ", block + 1, blocks);
	if (layout_find(screen->layout, &(struct field){ .kind = FIELD_BAR }, &place)) {
		char *shades = waits_bar_legend();

		note_extend(&legend, "%s  ", shades);
		free(shades);
	}
	if (has_mark(&notes, figure_margin_sign()))
		note_extend(&legend, "%s margin  ", figure_margin_sign());
	if (has_mark(&notes, MARK_SCALED))
		note_extend(&legend, MARK_SCALED " estimated  ");
	if (has_mark(&notes, MARK_APPROXIMATE))
		note_extend(&legend, MARK_APPROXIMATE " approximate  ");
	if (has_mark(&notes, MARK_NULL))
		note_extend(&legend, MARK_NULL " no value  ");
	if (layout_is_compact(screen->layout) &&
	    layout_find(screen->layout, &(struct field){ .kind = FIELD_EXITED }, &place))
		note_extend(&legend, MARK_EXITED " exited  ");
	if (screen->run.event_note || screen->run.uncounted_descendants || notes.count)
		note_extend(&legend, "(h shows notes)");
	notes_free(&notes);
	return legend.text;
}

static void draw_footer(const struct top_screen *screen)
{
	const struct listing *listing = browser_listing(&screen->browser);
	int y = LINES - 1;

	if (screen->mode == TOP_FILTERING)
		draw_text(y, A_BOLD, xasprintf("Filter: %s_", listing->filter));
	else if (screen->mode == TOP_GOING_TO)
		draw_text(y, A_BOLD, xasprintf("Go to (03:00, -15m, +1h): %s_", screen->time));
	else if (screen->warning[0])
		draw_text(y, A_BOLD, xstrdup(screen->warning));
	else if (listing->filter[0])
		draw_text(y, A_BOLD, xasprintf("Filter: %s  (Esc clears it)", listing->filter));
	else if (screen->reel)
		draw_line(
			y, A_NORMAL,
			"q quit  h help  [ ] { } step  g go to  G end  Space play  t p n c a v o view");
	else if (listing->parent)
		draw_line(y, A_NORMAL, "q quit  h help  Esc back  < > sort  / filter  Space pause");
	else
		draw_line(
			y, A_NORMAL,
			"q quit  h help  t p n c a v o view  Enter open  < > sort  / filter  Space pause  S sums  w waits");
}

/* The most important first. */
static size_t list_sums(const struct browser *browser, const struct report *report,
			const struct row *sums[MAX_SUMS])
{
	const struct row *all[MAX_SUMS] = { report->total,
					    browser->matching ? browser->matching : report->matched,
					    report->other, report->idle, report->unattributed };
	size_t count = 0;

	for (size_t i = 0; i < MAX_SUMS; i++)
		if (all[i])
			sums[count++] = all[i];
	return count;
}

/* Only rows that can be on the screen with the cursor: a host may have a great many. */
static void measure(struct top_screen *screen, const struct report *report)
{
	const struct browser *browser = &screen->browser;
	size_t cursor = browser_listing(browser)->cursor;
	const bool has_extras = browser_listing(browser)->view <= TOP_PROCESSES;
	const struct column_options options = {
		.extras = has_extras ? &browser->views.extras : NULL,
		.states = browser->shows_states ? STATES_WITH_BARS : STATES_HIDDEN,
	};
	size_t reach = (size_t)LINES;
	const struct row *sums[MAX_SUMS];
	size_t sum_count = list_sums(browser, report, sums);

	if (!screen->layout)
		screen->layout = layout_new(report, &options);
	for (size_t i = cursor - MIN(cursor, reach); i < MIN(cursor + reach, browser->row_count);
	     i++)
		layout_measure(screen->layout, report, browser->rows[i]);
	for (size_t i = 0; i < sum_count; i++)
		layout_measure(screen->layout, report, sums[i]);
}

/* Returns the line below them. */
static int draw_headings(const struct layout *layout, const struct placement *sorted, int y)
{
	for (size_t line = 0; line < layout_heading_lines(layout, sorted->block); line++, y++) {
		draw_made_line(y, A_BOLD, layout_heading(layout, sorted->block, line));
		mvchgat(y, (int)sorted->offset, (int)sorted->width, A_BOLD | A_REVERSE, 0, NULL);
	}
	return y;
}

/* Upwards from above the footer. Returns the highest line that is taken. */
static int draw_sums(const struct top_screen *screen, const struct report *report, size_t block,
		     int top)
{
	const struct row *sums[MAX_SUMS];
	size_t count = list_sums(&screen->browser, report, sums);
	int y = LINES - 1;

	for (size_t i = 0; i < count && y - top > MIN_PAGE_ROWS; i++)
		draw_made_line(--y, A_BOLD, layout_row(screen->layout, block, report, sums[i]));
	return y;
}

static void draw_rows(struct top_screen *screen, const struct report *report, size_t block, int top,
		      int bottom)
{
	const struct browser *browser = &screen->browser;
	size_t cursor = browser_listing(browser)->cursor;
	size_t page = (size_t)MAX(bottom - top, 1);
	size_t first = MIN(screen->first_row, browser->row_count - MIN(browser->row_count, page));

	first = MIN(first, cursor);
	if (cursor >= first + page)
		first = cursor + 1 - page;
	screen->first_row = first;
	screen->page_rows = page;
	for (size_t i = first; i < MIN(first + page, browser->row_count); i++)
		draw_made_line(top++, i == cursor ? A_REVERSE : A_NORMAL,
			       layout_row(screen->layout, block, report, browser->rows[i]));
}

static char *make_title(const struct top_screen *screen)
{
	char *listing = summary_of_listing(&screen->browser, screen->run.target), *title;

	if (!screen->reel)
		return listing;
	title = xasprintf("%s %s  %s", screen->reel->is_playing ? "PLAYING" : "REPLAY",
			  quantity_local_time(screen->reel->shown.to_ns).text, listing);
	free(listing);
	return title;
}

/* Where the events do not all fit, the block with the one that is sorted by is shown. */
static void draw_listing(struct top_screen *screen, const struct report *report)
{
	const size_t key = screen->browser.sort_event;
	const struct field sort_field = {
		.kind = key >= SORT_BY_RATIO ? FIELD_RATIO : FIELD_EVENT,
		.index = key >= SORT_BY_RATIO ? key - SORT_BY_RATIO : key,
	};
	struct placement sorted = { 0 };
	size_t blocks;
	int top = 0;

	measure(screen, report);
	blocks = layout_fit(screen->layout, (size_t)COLS);
	layout_find(screen->layout, &sort_field, &sorted);
	draw_text(top++, A_BOLD, make_title(screen));
	if (LINES >= HOST_LINE_HEIGHT)
		draw_text(top++, A_NORMAL, summary_of_host(&screen->browser));
	draw_made_line(top++, A_NORMAL, make_legend(screen, report, sorted.block, blocks));
	top = draw_headings(screen->layout, &sorted, top);
	draw_rows(screen, report, sorted.block, top, draw_sums(screen, report, sorted.block, top));
}

static char *make_help(const struct top_screen *screen, const struct report *report)
{
	struct note help = { .text = xasprintf("%s%s\n", screen->reel ? replay_keys_help : "",
					       keys_help) };
	struct notes notes = { 0 };

	notes_add(&notes, "", "Counts are %s. CPU%% is the share of one CPU.",
		  screen->browser.shows_sums ? "sums since the start" : "of the last interval");
	if (screen->reel)
		notes_add(&notes, "",
			  "Recorded on %s. Sums begin anew after a step back or a jump.",
			  screen->run.machine);
	if (report && report->is_cumulative && report->other)
		notes_add(&notes, "", "(other) includes the rows that there was no room to keep.");
	notes_on_scope(&notes, screen->run.event_note, screen->run.uncounted_descendants);
	if (report) {
		notes_explain(&notes, report);
		notes_on_losses(&notes, &report->losses);
		notes_on_cost(&notes, &report->overhead);
	}
	for (size_t i = 0; i < notes.count; i++) {
		char *wrapped = note_wrap(&notes.items[i], (size_t)COLS);

		note_extend(&help, "%s", wrapped);
		free(wrapped);
	}
	notes_free(&notes);
	return help.text;
}

static void draw_help(struct top_screen *screen, const struct report *report)
{
	char *help = make_help(screen, report);
	size_t count = 0, number = 0;

	for (const char *line = help; *line; line = strchr(line, '\n') + 1)
		count++;
	screen->page_rows = (size_t)LINES;
	screen->first_help_line = MIN(screen->first_help_line, count - MIN(count, (size_t)LINES));
	for (const char *line = help; *line; line = strchr(line, '\n') + 1, number++)
		if (number >= screen->first_help_line)
			draw_line((int)(number - screen->first_help_line), A_NORMAL, line);
	free(help);
}

static char *excuse_for_no_listing(const struct top_screen *screen)
{
	const struct browser *browser = &screen->browser;

	if (browser->shows_states && !states_are_complete(&browser->events))
		return xstrdup("Not all waits are counted; with -e, add --states. w goes back.");
	if (browser->shows_states && browser->paused)
		return xstrdup("The waits begin with the next interval. Space goes on.");
	return xasprintf("Counting %s...", screen->run.target);
}

void top_screen_paint(struct top_screen *screen)
{
	const struct report *report = browser_report(&screen->browser);

	erase();
	if (screen->mode == TOP_HELP) {
		draw_help(screen, report);
		return;
	}
	if (report)
		draw_listing(screen, report);
	else
		draw_text(0, A_BOLD, excuse_for_no_listing(screen));
	if (move(LINES - 1, 0) == OK && LINES > 1) {
		clrtoeol();
		draw_footer(screen);
	}
}

void top_screen_free(struct top_screen *screen)
{
	layout_free(screen->layout);
	browser_free(&screen->browser);
}
