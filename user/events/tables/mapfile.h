/* SPDX-License-Identifier: MIT */
/* mapfile.csv, in which perf's tree and Intel's say which tables are for which CPU. */
#ifndef BPFSTAT_EVENTS_TABLES_MAPFILE_H
#define BPFSTAT_EVENTS_TABLES_MAPFILE_H

#include <stdbool.h>
#include <stddef.h>

#define MAPFILE_NAME "mapfile.csv"
#define MAPFILE_LINE_LIMIT 4096
#define MAPFILE_MATCH_LIMIT 32

struct mapfile_matches {
	struct {
		char *path;            /* of a file or a folder, from the mapfile's folder */
		const char *core_type; /* the PMU that it is for on a hybrid CPU; or NULL */
		bool may_be_missing;   /* the row itself names another file */
	} items[MAPFILE_MATCH_LIMIT];
	size_t count;
};

/* What comes after either limit is not looked at. */
void mapfile_match(struct mapfile_matches *matches, const char *text, const char *cpuid);
void mapfile_matches_free(struct mapfile_matches *matches);

#endif
