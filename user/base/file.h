/* SPDX-License-Identifier: MIT */
/* Reading the small text files of /proc and /sys. */
#ifndef BPFSTAT_BASE_FILE_H
#define BPFSTAT_BASE_FILE_H

#include <stdbool.h>

#include "base/macros.h"

/* The file without trailing white space, for the caller to free; NULL with errno set. */
char *file_read(const char *path_format, ...) PRINTF_LIKE(1, 2);

/* False if the file cannot be read or does not hold one decimal number. */
bool file_read_long(long *value, const char *path_format, ...) PRINTF_LIKE(2, 3);

/* False if /proc is that of another PID namespace, where our ids would name strangers. */
bool proc_shows_our_ids(void);

#endif
