/* SPDX-License-Identifier: MIT */
/* A pseudo-terminal, for programs that behave differently at one. */
#ifndef BPFSTAT_SUPPORT_PTY_H
#define BPFSTAT_SUPPORT_PTY_H

#include "support/process.h"

struct pty;

struct pty *pty_new(void);
/*
 * Starts the command as the terminal's foreground job, with standard error on it, and if
 * `reads_keys` standard input too. The other streams are those of process.h.
 */
struct process *pty_start(struct pty *pty, bool reads_keys, const char *command_format, ...)
	PRINTF_LIKE(3, 4);

void pty_type(const struct pty *pty, const char *keys);
/* What is written up to and including `end`. */
const char *pty_read_until(const struct pty *pty, const char *end);

#endif
