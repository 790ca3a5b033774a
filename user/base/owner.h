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
	/* The process runs no code but ours. In a library, any thread may do anything. */
	bool is_alone;
	/* The settings that a message may have to name, as the user spells them. */
	struct {
		const char *blame, *cgroup, *control, *cpus, *delay, *descendants;
		const char *max_series, *max_threads, *reference, *rows_by, *verbose;
	} names;
};

/* Set it once, before there are two threads. */
extern struct owner owner;

#endif
