/* SPDX-License-Identifier: MIT */
/* A real terminal with a shell in it: keys go in through tmux, and the screen is read back. */
#ifndef BPFSTAT_SUPPORT_TMUX_H
#define BPFSTAT_SUPPORT_TMUX_H

#include "support/test.h"

#define PROMPT "prompt>"

/* Opens the terminal, and types the command into its shell. */
void run_in_terminal(const char *format, ...) PRINTF_LIKE(1, 2);
/* Gives that terminal a command of tmux's, such as "send-keys q". Returns the answer. */
const char *tmux(const char *format, ...) PRINTF_LIKE(1, 2);

/* Both return the screen. In `wanted`, one space stands for any run of them. */
const char *await_screen(const char *wanted);
const char *await_screen_without(const char *wanted, const char *unwanted);

#endif
