/* SPDX-License-Identifier: MIT */
/*
 * The events that need no perf counter, since the kernel keeps them for each task or they follow
 * from the switch itself. The hooks, the parser, `list`, the formats and the exporter all go by
 * this one table. To add a total of the kernel's, add a row here and its read to task_total() in
 * bpf/task.h.
 */
#ifndef BPFSTAT_MODEL_TASK_EVENTS_H
#define BPFSTAT_MODEL_TASK_EVENTS_H

#include <stdbool.h>

#include "model/waits.h"

struct task_event {
	const char *name; /* NULL for one of perf's software events, which has its name there */
	const char *help;
	const char *short_name; /* for a narrow column, or NULL */
	const char *unit;       /* NULL for a plain count or a time */
	bool is_time;           /* counts nanoseconds */
	bool needs_total;       /* the hooks read it from the task, with task_total() */
	bool refuses_modes;     /* :u and :k are an error; else they are ignored, as in perf */
	enum wait wait;
	/* A metric of its own, without the level and _total; NULL to be among the `events`. */
	const char *metric;
	const char *metric_help;
};

/* clang-format off */
#define TASK_EVENTS(EVENT) \
	EVENT(ON_CPU_TIME, .is_time = true) \
	EVENT(SWITCHES, .is_time = false) \
	EVENT(MIGRATIONS, .is_time = false) \
	EVENT(VOLUNTARY_SWITCHES, "voluntary-switches", "times a thread left its CPU to wait", \
	      "vol-sw", .needs_total = true, .refuses_modes = true) \
	EVENT(INVOLUNTARY_SWITCHES, "involuntary-switches", "times a thread was preempted", \
	      "invol-sw", .needs_total = true, .refuses_modes = true) \
	EVENT(USER_TIME, "user_time", "CPU time in user mode", \
	      .is_time = true, .needs_total = true, .metric = "user_seconds", \
	      .metric_help = "Time in user mode, as the scheduler accounts it.") \
	EVENT(SYSTEM_TIME, "system_time", "CPU time in the kernel", \
	      .is_time = true, .needs_total = true, .metric = "system_seconds", \
	      .metric_help = "Time in the kernel, as the scheduler accounts it.") \
	EVENT(DISK_READ_BYTES, "disk-read-bytes", "bytes fetched from storage", "disk-read", \
	      .unit = "bytes", .needs_total = true, .refuses_modes = true) \
	EVENT(DISK_WRITE_BYTES, "disk-write-bytes", "bytes sent to storage, or dirtied for it", \
	      "disk-write", .unit = "bytes", .needs_total = true, .refuses_modes = true) \
	EVENT(DURATION, "duration_time", "wall-clock time, in the total only", .is_time = true) \
	EVENT(RUNQUEUE_WAIT, "runqueue-wait", "time spent waiting for a CPU", "runq-wait", \
	      WAIT_EVENT(RUNQUEUE), .metric = "runqueue_wait_seconds", \
	      .metric_help = "Time spent runnable, waiting for a CPU.") \
	EVENT(THROTTLED_TIME, "throttled-time", "the part of that due to a cgroup's CPU quota", \
	      "throttled", WAIT_EVENT(THROTTLED), .metric = "throttled_seconds", \
	      .metric_help = "The part of the wait for a CPU that is due to a cgroup's quota.") \
	EVENT(DISK_WAIT, "disk-wait", "time asleep on block I/O, or in fsync", SLEEP_EVENT(DISK)) \
	EVENT(FUTEX_WAIT, "futex-wait", "time asleep on a lock or a condition", SLEEP_EVENT(FUTEX)) \
	EVENT(FD_WAIT, "fd-wait", "time asleep on a socket, a pipe or a poll", SLEEP_EVENT(FD)) \
	EVENT(TIMER_WAIT, "timer-wait", "time asleep in nanosleep", SLEEP_EVENT(TIMER)) \
	EVENT(KERNEL_WAIT, "kernel-wait", "other uninterruptible sleep", SLEEP_EVENT(KERNEL)) \
	EVENT(OTHER_WAIT, "other-wait", "any other sleep, or time stopped", SLEEP_EVENT(OTHER))

#define WAIT_EVENT(name) .is_time = true, .refuses_modes = true, .wait = WAIT_##name
#define SLEEP_EVENT(name) WAIT_EVENT(name), .metric = "wait_seconds", \
	.metric_help = "Time spent asleep, by what on."

#define TASK_EVENT_INPUT(id, ...) INPUT_##id,

/* What an event is read from. */
enum event_input {
	INPUT_COUNTER,
	TASK_EVENTS(TASK_EVENT_INPUT)
	INPUT_COUNT,
	INPUT_FIRST_WAIT = INPUT_RUNQUEUE_WAIT, /* they come last, in the order of enum wait */
};
/* clang-format on */

/* The row of INPUT_COUNTER is empty. */
extern const struct task_event task_events[INPUT_COUNT];

#endif
