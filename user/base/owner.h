/* SPDX-License-Identifier: MIT */
/*
 * What only the program that owns the process may decide. The code below commands/ never prints a
 * diagnostic, exits or spells an option itself: it asks the owner.
 */
#ifndef BPFSTAT_BASE_OWNER_H
#define BPFSTAT_BASE_OWNER_H

#include <stdbool.h>

enum log_level {
	LOG_LEVEL_WARNING,
	LOG_LEVEL_NOTICE,
	LOG_LEVEL_VERBOSE,
};

struct owner {
	/* One line of untrusted bytes. Without this, nothing is logged. */
	void (*log)(enum log_level level, const char *text);
	/* Must not return. Without this, running out of memory aborts. */
	void (*out_of_memory)(void);
	/* If set: the work in hand is to fail for lack of memory, when it has ended. */
	void (*note_lack)(void);
	/* The process runs no code but ours. In a library, any thread may do anything. */
	bool is_alone;
	/* If set, they are told of each block that is allocated, and of one that is to move. */
	void (*note_block)(void *block);
	void (*forget_block)(const void *block);
	/*
	 * The settings that a message may have to name, as the user spells them. An owner that
	 * lacks blame, cpus, rows_by or verbose leaves it NULL.
	 */
	struct {
		const char *blame, *cgroup, *control, *cpus, *delay, *descendants;
		const char *max_series, *max_threads, *reference, *rows_by, *verbose;
	} names;
};

/* Set it once, before there are two threads. */
extern struct owner owner;

#endif
