/* SPDX-License-Identifier: MIT */
/*
 * Snapshots made up slice by slice, for the model and the formats. Like the kernel, a scene keeps
 * each CPU's total beside the threads' accounts. All that it returns goes when the test ends.
 */
#ifndef BPFSTAT_SUPPORT_SCENE_H
#define BPFSTAT_SUPPORT_SCENE_H

#include "model/event_info.h"
#include "model/snapshot.h"
#include "support/test.h"

#define SCENE_EVENTS 6
/* A command may add all waits, which stay 0. */
#define SCENE_READINGS (SCENE_EVENTS + WAIT_COUNT)
#define SCENE_CPUS 6

/* A reading without a gap, and one that counted for `running` of `enabled` ns. */
#define WHOLE(count_, ns) PART(count_, ns, ns)
#define PART(count_, enabled, running) \
	{ \
		.count = (count_), .enabled_ns = (enabled), .running_ns = (running), \
		.slices_with_gap = (running) < (enabled) \
	}

enum slice_owner {
	OWNER_THREAD,
	OWNER_IDLE,
	OWNER_UNATTRIBUTED,
};

/* Left out, `tid` is the serial, `pid` is the tid, and `process_comm` is the comm. */
struct slice {
	uint64_t serial;
	uint64_t account; /* left out, one that a thread has left is older than the others */
	const char *comm;
	const char *process_comm;
	const char *cgroup;
	struct label_values labels; /* as in .labels.texts[LABEL_APP] = "billing.py" */
	uint64_t start_ns;          /* of its process */
	uint64_t ended_ns;
	enum slice_owner owner;
	enum account_state state;
	bool ends_process;
	int32_t pid;
	int32_t tid;
	uint32_t program;
	int cpu;
	uint64_t ns; /* on a CPU; 0 for an account that did not run */
	uint64_t margin_ns;
	struct reading readings[SCENE_EVENTS];
	const struct samples *samples; /* NULL unless events took turns */
	unsigned int total_reasons; /* the total gets these, and without any, no margins either */
};

struct scene {
	struct event_info infos[SCENE_EVENTS];
	struct event_set events;
	struct snapshot snapshot; /* of one second and one CPU, until changed */
	int64_t clock_step_ns;    /* in a script, the wall clock is set by so much before it */

	struct thread_sample *threads;
	size_t thread_capacity;
	struct cpu_sample cpus[SCENE_CPUS];
	struct reading cpu_readings[SCENE_CPUS][3][SCENE_READINGS];
};

struct scene *scene_new(void);
/* A counter in a group of its own, which the caller may change. */
struct event_info *scene_event(struct scene *scene, const char *key, enum event_role role);

/* As in scene_slice(scene, .serial = 1, .ns = 100, .readings = { WHOLE(7, 100) }). */
#define scene_slice(scene, ...) scene_add(scene, &(struct slice){ __VA_ARGS__ })
void scene_add(struct scene *scene, const struct slice *slice);

/* Drops the slices so far, and starts the next snapshot. */
void scene_advance(struct scene *scene);

#endif
