/* SPDX-License-Identifier: MIT */
/* The page as a file that is always whole, for node_exporter's textfile collector. */
#ifndef BPFSTAT_COMMANDS_SERVE_TEXTFILE_H
#define BPFSTAT_COMMANDS_SERVE_TEXTFILE_H

#include <stddef.h>

#include "base/error.h"

/* The folder of `path`, for the caller to free. */
char *textfile_folder(const char *path);

/* Fails unless textfile_replace() could work. Changes nothing. */
int textfile_check(const char *path, struct error *error);

/* On failure, the file stays as it was. Anyone may read it, unless the umask says otherwise. */
int textfile_replace(const char *path, const char *bytes, size_t size, struct error *error);

#endif
