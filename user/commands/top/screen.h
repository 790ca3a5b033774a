/* SPDX-License-Identifier: MIT */
/* top's screen: what it draws, and what its keys do. */
#ifndef BPFSTAT_COMMANDS_TOP_SCREEN_H
#define BPFSTAT_COMMANDS_TOP_SCREEN_H

#include <stdbool.h>
#include <stddef.h>

#include "base/log.h"
#include "commands/top/browser.h"
#include "commands/top/reel.h"
#include "report/table/layout.h"

enum top_mode {
	TOP_BROWSING,
	TOP_FILTERING,
	TOP_GOING_TO,
	TOP_HELP,
};

/* Start from zero, with the first two set. */
struct top_screen {
	struct browser browser;
	struct run_info run;

	struct reel *reel;           /* NULL unless it is a replay */
	char time[FILTER_SIZE];      /* to go to, as far as it is typed */
	char warning[LOG_LINE_SIZE]; /* in place of the footer, until a key is pressed */
	enum top_mode mode;
	struct layout *layout; /* of the present listing; NULL to lay it out afresh */
	size_t first_row;      /* that is on the screen */
	size_t page_rows;
	size_t first_help_line;
};

/* Fills stdscr, and leaves it to the caller to show. */
void top_screen_paint(struct top_screen *screen);
/* `key` is from terminal_read_key(). False if it means quit. */
bool top_screen_press(struct top_screen *screen, int key);
void top_screen_free(struct top_screen *screen);

#endif
