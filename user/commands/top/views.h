/* SPDX-License-Identifier: MIT */
/* The views that top can switch between. */
#ifndef BPFSTAT_COMMANDS_TOP_VIEWS_H
#define BPFSTAT_COMMANDS_TOP_VIEWS_H

#include "model/rows/report.h"

enum top_view {
	TOP_THREADS,
	TOP_PROCESSES,
	TOP_NAMES,
	TOP_CGROUPS,
	TOP_APPS,
	TOP_SERVICES,
	TOP_PODS,
	TOP_CHOSEN, /* only if the user's keys are none of the above */
	TOP_VIEW_LIMIT,
};

struct top_views {
	struct view items[TOP_VIEW_LIMIT];
	size_t count;
	enum top_view first;
	struct dimension_list extras; /* of threads and processes, for a wide terminal */
};

/* All views select and fold as `first` does. */
void top_views_init(struct top_views *views, const struct view *first, bool with_commands);
/* A set of enum source_need. */
unsigned int top_views_needs(const struct top_views *views);
/* The view that a key leads to, or -1. */
int top_views_find(const struct top_views *views, int key);

/* "1 pod", "2,048 threads", for the caller to free. */
char *top_view_amount(enum top_view view, size_t count);
/* How many of the rows stand for something: what is outside all pods is no pod. */
size_t top_count_rows(const struct report *report, const struct row *const *rows, size_t count);

#endif
