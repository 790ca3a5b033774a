// SPDX-License-Identifier: MIT
#include <curses.h>
#include <limits.h>
#include <string.h>

#include "commands/top/screen.h"

#define ESCAPE 0x1b
#define DELETE 0x7f
#define CONTROL(letter) ((letter) - '@')
#define FAR INT_MAX
#define LONG_STEP 10

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == DELETE || key == '\b';
}

/* How many lines a key moves down; 0 if it is no such key. */
static long distance_of(int key, size_t page_rows)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -(long)page_rows;
	case KEY_NPAGE:
		return (long)page_rows;
	case KEY_HOME:
		return -FAR;
	case KEY_END:
		return FAR;
	default:
		return 0;
	}
}

static void press_in_help(struct top_screen *screen, int key)
{
	long distance = distance_of(key, screen->page_rows);
	long line = (long)screen->first_help_line + distance;

	screen->first_help_line = line > 0 ? (size_t)line : 0;
	if (!distance)
		screen->mode = TOP_BROWSING;
}

/* False if the key has nothing to do with the text. */
static bool edit_text(struct top_screen *screen, char text[FILTER_SIZE], int key)
{
	size_t length = strlen(text);

	if (key == ESCAPE || is_enter(key))
		screen->mode = TOP_BROWSING;
	if (key == ESCAPE || key == CONTROL('U')) {
		length = 0;
	} else if (is_backspace(key)) {
		/* A whole UTF-8 character. */
		while (length && (text[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UCHAR_MAX && length + 1 < FILTER_SIZE) {
		text[length++] = (char)key;
	} else {
		return false;
	}
	text[length] = '\0';
	return true;
}

/* The filter works while it is being typed. */
static void press_in_filter(struct top_screen *screen, int key)
{
	char filter[FILTER_SIZE];

	memcpy(filter, browser_listing(&screen->browser)->filter, sizeof(filter));
	if (edit_text(screen, filter, key))
		browser_set_filter(&screen->browser, filter);
	else
		browser_move(&screen->browser, distance_of(key, screen->page_rows));
}

static void press_in_time(struct top_screen *screen, int key)
{
	edit_text(screen, screen->time, key);
	if (is_enter(key) && screen->time[0])
		reel_go_to_typed(screen->reel, screen->time);
}

static long intervals_of(int key)
{
	switch (key) {
	case '[':
	case ',':
		return -1;
	case ']':
	case '.':
		return 1;
	case '{':
		return -LONG_STEP;
	case '}':
		return LONG_STEP;
	default:
		return 0;
	}
}

/* False if the key is none of a replay's. */
static bool move_in_time(struct top_screen *screen, int key)
{
	struct reel *reel = screen->reel;
	const long intervals = intervals_of(key);

	if (intervals) {
		if (!reel_step(reel, intervals) && !screen->warning[0])
			log_warning("This is the %s interval", intervals < 0 ? "first" : "last");
	} else if (key == 'g') {
		screen->mode = TOP_GOING_TO;
		screen->time[0] = '\0';
	} else if (key == 'G') {
		reel_go_to(reel, UINT64_MAX);
	} else if (key != ' ') {
		return false;
	}
	reel->is_playing = key == ' ' && !reel->is_playing;
	return true;
}

/* False if the key does not change which listing is shown. */
static bool change_listing(struct browser *browser, int key)
{
	const int view = top_views_find(&browser->views, key);

	if (view >= 0)
		browser_set_view(browser, view);
	else if (key == '\t')
		browser_set_view(browser, (browser->listings[0].view + 1) % browser->views.count);
	else if (key == 'S')
		browser_toggle_sums(browser);
	else if (key == 'w')
		browser_toggle_states(browser, false);
	else if (is_enter(key))
		browser_open(browser);
	else if (key == ESCAPE || is_backspace(key))
		browser_back(browser);
	else
		return false;
	return true;
}

static void press_in_rows(struct top_screen *screen, int key)
{
	struct browser *browser = &screen->browser;

	if (change_listing(browser, key)) {
		layout_free(screen->layout);
		screen->layout = NULL;
	} else if (key == KEY_LEFT || key == '<') {
		browser_step_sort(browser, -1);
	} else if (key == KEY_RIGHT || key == '>' || key == 's') {
		browser_step_sort(browser, 1);
	} else if (key == '/') {
		screen->mode = TOP_FILTERING;
	} else if (key == ' ') {
		browser->paused = !browser->paused;
	} else if (key == 'h' || key == '?' || key == KEY_F(1)) {
		screen->mode = TOP_HELP;
		screen->first_help_line = 0;
	} else {
		browser_move(browser, distance_of(key, screen->page_rows));
	}
}

bool top_screen_press(struct top_screen *screen, int key)
{
	screen->warning[0] = '\0';
	if (key == CONTROL('L'))
		clearok(curscr, TRUE);
	else if (screen->mode == TOP_FILTERING)
		press_in_filter(screen, key);
	else if (screen->mode == TOP_GOING_TO)
		press_in_time(screen, key);
	else if (screen->mode == TOP_HELP)
		press_in_help(screen, key);
	else if (key == 'q' || key == 'Q')
		return false;
	else if (!screen->reel || !move_in_time(screen, key))
		press_in_rows(screen, key);
	return true;
}
