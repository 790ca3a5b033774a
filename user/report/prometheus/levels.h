/* SPDX-License-Identifier: MIT */
/* The exporter's levels. Each has every count once, in rows by a list of dimensions. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_LEVELS_H
#define BPFSTAT_REPORT_PROMETHEUS_LEVELS_H

#include "model/rows/view.h"

enum level {
	LEVEL_HOST,
	LEVEL_CGROUP,
	LEVEL_PROCESS,
	LEVEL_THREAD,
	LEVEL_APP,
	LEVEL_APP_THREAD,
};

#define LEVEL_COUNT (LEVEL_APP_THREAD + 1)

struct series_options {
	bool levels[LEVEL_COUNT];
	bool with_tids;
	bool blames; /* at the level of cgroups */
	bool no_fold;
	bool folds_last_only;
	uint64_t expiry_ns; /* a row expires when it has been idle for so long, and served */
	/* In series. The host's rows and each level's [other] take none of the room. */
	size_t room;
	size_t row_size[LEVEL_COUNT];
};

/* "cgroup", "thread": as the user chooses it, and in the names of metrics. */
const char *level_name(enum level level);
/* Chooses the usual levels, unless the options have some. */
void levels_default(struct series_options *options);
/* Whether it tells threads apart by their names. */
bool level_is_of_threads(enum level level);
bool level_blames(const struct series_options *options, enum level level);
/* What each of its rows says of itself in the gauge `info`. Most levels have no such gauge. */
const struct dimension_list *level_info(enum level level);
/* In the order of its labels. */
struct dimension_list level_dimensions(const struct series_options *options, enum level level);
/* By the dimensions of all levels together, so that each of its rows lies in one of each level. */
struct view levels_view(const struct series_options *options);

#endif
