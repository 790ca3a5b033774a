/* SPDX-License-Identifier: MIT */
/*
 * The label `app`: a name that stays the same from one start of a program to the next. It goes to
 * /metrics, so it takes nothing from a command line but the name of a program, script or class.
 */
#ifndef BPFSTAT_COLLECT_LABELS_APP_H
#define BPFSTAT_COLLECT_LABELS_APP_H

#include "collect/labels/command_line.h"

/* Each returns untrusted text of at most NAME_MAX bytes, for the caller to free. */

/* `path` is the file that was given to execve(). */
char *app_of_exec(const struct command_line *line, const char *path);
/* For a process that was found running, and may have given itself a title or another name. */
char *app_of_process(const struct command_line *line, const char *comm);
/* "kworker" for "kworker/3:1-events". */
char *app_of_kernel_thread(const char *name);

#endif
