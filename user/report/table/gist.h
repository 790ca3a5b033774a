/* SPDX-License-Identifier: MIT */
/* Cuts a command line down to the words that tell it from the others in a table. */
#ifndef BPFSTAT_REPORT_TABLE_GIST_H
#define BPFSTAT_REPORT_TABLE_GIST_H

#include <stddef.h>

#include "base/hashmap.h"

/* The commands that are shown together. A zeroed struct has none. */
struct gist_peers {
	struct hashmap uses; /* of each word, by each program */
	size_t count;
};

void gist_peers_add(struct gist_peers *peers, const char *command);
void gist_peers_clear(struct gist_peers *peers);

/* The width of its program and its best word, if it had no peers. */
size_t gist_least_width(const char *command);

/* One of those commands in at most `columns`. Safe for a terminal, for the caller to free. */
char *gist_fit(const struct gist_peers *peers, const char *command, size_t columns);

#endif
