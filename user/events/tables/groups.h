/* SPDX-License-Identifier: MIT */
/* The groups that a metric is in, as its definition lists them: "TopdownL1;tma_L1_group". */
#ifndef BPFSTAT_EVENTS_TABLES_GROUPS_H
#define BPFSTAT_EVENTS_TABLES_GROUPS_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#define METRIC_GROUP_SEPARATOR ";"

/* `groups` may be NULL, and `name` need not end at `length`. Letter case is ignored. */
static inline bool metric_groups_have(const char *groups, const char *name, size_t length)
{
	for (size_t found; groups && *groups; groups += found + !!groups[found]) {
		found = strcspn(groups, METRIC_GROUP_SEPARATOR);
		if (found == length && !strncasecmp(groups, name, length))
			return true;
	}
	return false;
}

#endif
