/* SPDX-License-Identifier: MIT */
/* --fail-above: limits on how much events may grow over the baseline, and whether they held. */
#ifndef BPFSTAT_COMMANDS_STAT_GATE_H
#define BPFSTAT_COMMANDS_STAT_GATE_H

#include "commands/options/options.h"
#include "model/comparison/comparison.h"

#define GATE_NAME_SIZE 256
#define GATE_MOST_LIMITS 64
#define GATE_MAX_PERCENT 1000000

/* From best to worst. */
enum gate_result {
	GATE_PASSED,
	GATE_UNJUDGED,
	GATE_FAILED,
};

struct gate_limit {
	char name[GATE_NAME_SIZE]; /* as typed */
	double percent;
	size_t event; /* set by resolving */

	/* Of the worst comparison so far. */
	enum gate_result result;
	const char *obstacle; /* why it is unjudged */
	struct change change;
};

/* A zeroed struct has no limits, and passes. There is nothing to free. */
struct gate {
	struct gate_limit limits[GATE_MOST_LIMITS];
	size_t count;
	const struct event_info *events;
	const char *subject; /* the row that was judged, in words; NULL before the first is */
	bool host_times_differ;
};

/* struct gate: adds each EVENT=PERCENT of a list with commas. */
option_taker take_fail_above;

/*
 * Once the events are final: refuses a limit on one that either side does not count. `find` returns
 * an index into `events`, which must outlive the gate, or a negative number.
 */
int gate_resolve(struct gate *gate, const struct event_set *events,
		 const struct event_set *baseline, int (*find)(void *context, const char *name),
		 void *context, struct error *error);
/* Holds comparison_work() against each limit. Of several comparisons, the worst counts. */
void gate_judge(struct gate *gate, const struct comparison *comparison);
/* Logs each limit that was exceeded or could not be judged, as all are without a comparison. */
enum gate_result gate_conclude(const struct gate *gate);

#endif
