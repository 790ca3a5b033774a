/* SPDX-License-Identifier: MIT */
/* Getting a table's text from a file or a pipe, within limits of size and time. */
#ifndef BPFSTAT_EVENTS_TABLES_INPUT_H
#define BPFSTAT_EVENTS_TABLES_INPUT_H

#include "base/error.h"

#define TABLE_FILE_LIMIT_MB 16
#define TABLE_WAIT_LIMIT_MS 5000

/* Both return the text without a byte order mark, for the caller to free; or NULL. */
char *table_input_read(int fd, const char *origin, int wait_limit_ms, struct error *error);
char *table_input_read_file(const char *path, struct error *error);

#endif
