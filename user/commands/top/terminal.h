/* SPDX-License-Identifier: MIT */
/*
 * The terminal on standard input and output, under ncurses. It is given back as it was found
 * whenever the process stops or ends, by any signal that can be caught. After a stop the process
 * sends itself SIGWINCH, so that whoever redraws after a resize redraws then too.
 */
#ifndef BPFSTAT_COMMANDS_TOP_TERMINAL_H
#define BPFSTAT_COMMANDS_TOP_TERMINAL_H

#include <stdbool.h>

#include "base/error.h"

/* Whether there is a terminal that can show a screen. Changes nothing. */
int terminal_check(struct error *error);

int terminal_open(struct error *error);
/* Does nothing unless it is open. */
void terminal_close(void);

/* Sizes stdscr to the terminal. False in the background; otherwise draw, then end the frame. */
bool terminal_begin_frame(void);
void terminal_end_frame(void);

/* What was typed, as getch() gives it. False when nothing more waits. */
bool terminal_read_key(int *key);
bool terminal_hung_up(void);

#endif
