/* SPDX-License-Identifier: MIT */
/* The names in a directory of sysfs or tracefs. */
#ifndef BPFSTAT_EVENTS_PMU_DIRECTORY_H
#define BPFSTAT_EVENTS_PMU_DIRECTORY_H

#include <stddef.h>

struct directory {
	char **names; /* sorted, without those that start with a dot */
	size_t count;
};

/* `path` is relative to the descriptor `parent`. One that cannot be read is empty. */
struct directory directory_read(int parent, const char *path);
void directory_free(struct directory *directory);

/* The entry with that name or, failing that, with that name in another letter case; or NULL. */
const char *directory_find(const struct directory *directory, const char *name);

#endif
