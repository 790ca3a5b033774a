/* SPDX-License-Identifier: MIT */
/* Workers whose deeds are written down, watched by sabotaged bpfstats and by their twins. */
#ifndef BPFSTAT_SUPPORT_STAGE_H
#define BPFSTAT_SUPPORT_STAGE_H

#include "support/bpfstat.h"
#include "support/random.h"
#include "support/sabotage.h"
#include "support/scratch.h"

#define WORKERS 8
#define LEAVES 4 /* the first two are in the service that is restarted */
#define MOST_DEEDS 1000
#define VIEWS 15

enum target {
	ALL_CGROUPS,
	SERVICE,
	EACH_NAMED,
	EACH_MATCHED,
	OWN_CHILDREN,
	WHOLE_HOST,
};

struct view {
	enum target target;
	const char *options;
};

struct worker {
	pid_t pid; /* 0 if it has exited */
	int orders;
	size_t leaf;
	const char *name;
};

struct deed {
	pid_t pid;
	pid_t tid;
	const char *comm;
	const char *cgroup;
	int calls;
};

struct stage {
	struct random random;
	struct cgroup root, service, leaves[LEAVES];
	const struct view *views;
	size_t view_count;
	struct counting *victims[VIEWS], *twins[VIEWS];
	struct cpu_state *states[VIEWS];
	bool is_stalled;
	int cpu;
	int answers[2];
	struct worker workers[WORKERS];
	struct deed deeds[MOST_DEEDS];
	size_t deed_count;
};

/* The caller sets the views, and afterwards stops each one's victim and twin. */
void stage_play(struct stage *stage, bool loses_switches, bool loses_slots);

#endif
