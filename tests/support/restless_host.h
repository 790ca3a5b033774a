/* SPDX-License-Identifier: MIT */
/*
 * A random script with all that a recording holds: waits and rests, holdings, labels and marks, on
 * threads that start, exit, exec, move and change their names. It keeps the truth of each second.
 */
#ifndef BPFSTAT_SUPPORT_RESTLESS_HOST_H
#define BPFSTAT_SUPPORT_RESTLESS_HOST_H

#include "support/random.h"
#include "support/report.h"
#include "support/script.h"

#define RESTLESS_OPTIONS "-a -e faults,task-clock --states"
/* Those two, and then the waits in their order. */
#define RESTLESS_EVENTS (1 + WAIT_COUNT)

/* One second of one thread's life, whether or not it had a sample. */
struct lived_second {
	size_t second; /* from 0 */
	uint64_t serial;
	int32_t pid;
	int32_t tid;
	const char *cgroup;
	bool has_sample;
	uint64_t counts[RESTLESS_EVENTS];
};

struct restless_host {
	struct script *script;
	struct lived_second *truth;
	size_t truth_count;
};

/* A part of the truth. Members left out match anything. */
struct excerpt {
	size_t from;
	size_t to; /* the first second after it */
	int32_t pid;
	int32_t tid;
	const char *cgroup; /* with those below it */
	uint64_t left_out;  /* a bit for each of the first 64 seconds */
};

struct restless_host restless_host_new(struct random *random, size_t processes, size_t seconds);

/*
 * In that interval, from 1, each thread of the excerpt has one row, whose counts are the truth. So
 * are the total's, and no other thread has any. The report may lack events.
 */
void assert_report_is_truth(const struct report *report, size_t interval,
			    const struct restless_host *host, struct excerpt excerpt);

#endif
