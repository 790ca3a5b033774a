/* SPDX-License-Identifier: MIT */
/* Recording with the built bpfstat, and replaying with it. */
#ifndef BPFSTAT_SUPPORT_REPLAYS_H
#define BPFSTAT_SUPPORT_REPLAYS_H

#include "support/bpfstat.h"
#include "support/serve.h"

struct replayed {
	struct report *report;
	json_t *lapses; /* its lines of the types `hole` and `clock_step` */
	const char *warnings;
};

/* Runs `bpfstat --format jsonl --replay ARGUMENTS`, which must exit 0. */
struct replayed bpfstat_replay(const char *arguments_format, ...) PRINTF_LIKE(1, 2);
/* The same through `command`, such as that of stranger_bpfstat(). */
struct replayed bpfstat_replay_by(const char *command, const char *arguments);
/* There must be just one lapse, a hole with that reason. */
const json_t *only_hole(const struct replayed *replayed, const char *reason);
/* Waits until the totals of a recording that is being written have so many of ORACLE. */
void await_recorded_calls(const char *path, uint64_t calls);

/* Two reports, in any machine format, are the same bytes but for the observer's own cost. */
void assert_same_report(const char *live, const char *replayed);
/* Records a run of `counting`, and holds its replay to its live report. Both get `view`. */
const char *check_replay(const char *counting, const char *view, const char *command);

/* What runs bpfstat as a user without privilege, who is in the group of the test's files. */
const char *stranger_bpfstat(void);
/* A scratch folder that this user may read. */
const char *shared_folder(void);

/* No thread of serve has other capabilities than these, and the one that some kernels ask for. */
void assert_recorder_keeps(const struct serving *serving, uint64_t capabilities);

/* Of a member such as `timestamp`, in seconds since 1970. */
double member_time(const json_t *object, const char *key);

#endif
