/* SPDX-License-Identifier: MIT */
/* The rows of one level. A row exists while it has live threads or is on the page. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_SERIES_LEVEL_H
#define BPFSTAT_REPORT_PROMETHEUS_SERIES_LEVEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/hashmap.h"
#include "report/prometheus/series_row.h"

/* A zeroed struct has no rows. */
struct series_level {
	struct hashmap by_identity;
	struct series_row **shown; /* those with values, oldest first */
	size_t shown_count;
	size_t shown_capacity;
};

/* The row of that identity, made if need be, with one more live thread. */
struct series_row *series_level_join(struct series_level *level, const struct series_labels *labels,
				     const char *cgroup);
/* One live thread fewer; this may free the row. */
void series_level_leave(struct series_level *level, struct series_row *row);

/* Puts a row that has no values on the page. */
void series_level_show(struct series_level *level, struct series_row *row, size_t event_count,
		       uint64_t now_ns);
/* Takes the rows off the page that have no news and last ran at `since_ns` or before. */
size_t series_level_expire(struct series_level *level, uint64_t since_ns);

void series_level_free(struct series_level *level);

#endif
