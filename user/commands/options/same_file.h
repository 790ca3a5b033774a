/* SPDX-License-Identifier: MIT */
/* Whether the paths of two options lead to one place. NULL is an option that was not given. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_SAME_FILE_H
#define BPFSTAT_COMMANDS_OPTIONS_SAME_FILE_H

#include <stdbool.h>

/* One regular file, which need not exist yet. "-" is none. */
bool is_same_file(const char *left, const char *right);
bool names_stdout(const char *path);

#endif
