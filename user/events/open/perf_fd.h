/* SPDX-License-Identifier: MIT */
/* The system calls on a perf event. */
#ifndef BPFSTAT_EVENTS_OPEN_PERF_FD_H
#define BPFSTAT_EVENTS_OPEN_PERF_FD_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* A close-on-exec descriptor, or a negative errno. A `cpu` of -1 follows the calling thread. */
int perf_open(struct perf_event_attr *attr, int cpu, int leader);
/* Leaves -1 in its place, and does nothing with a negative one. */
void perf_close(int *fd);

/* Whether an errno says that the machine lacks the event, rather than that something is wrong. */
bool errno_is_refusal(int errnum);
bool errno_is_denial(int errnum);

#define PERF_READING_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct perf_reading {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

bool perf_enable(int fd);
void perf_disable(int fd);
/* False for a pinned event that lost its counter. */
bool perf_read(int fd, struct perf_reading *reading);

#endif
