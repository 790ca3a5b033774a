/* SPDX-License-Identifier: MIT */
/*
 * What only the program that owns the process may decide. The code below commands/ never prints a
 * diagnostic, exits or spells an option itself: it asks the owner.
 */
#ifndef BPFSTAT_BASE_OWNER_H
#define BPFSTAT_BASE_OWNER_H

enum log_level {
	LOG_LEVEL_WARNING,
	LOG_LEVEL_NOTICE,
	LOG_LEVEL_VERBOSE,
};

/* What a user can set, and a message may have to name. */
enum setting {
	SETTING_CGROUP,
	SETTING_CONTROL,
	SETTING_CPUS,
	SETTING_DELAY,
	SETTING_DESCENDANTS,
	SETTING_MAX_SERIES,
	SETTING_MAX_THREADS,
	SETTING_ROWS_BY,
	SETTING_VERBOSE,
	SETTING_COUNT,
};

struct owner {
	/* One line of untrusted bytes. Without this, nothing is logged. */
	void (*log)(enum log_level level, const char *text);
	/* Must not return. Without this, running out of memory aborts. */
	void (*out_of_memory)(void);
	/* As the user spells them. */
	const char *setting_names[SETTING_COUNT];
};

/* Set it once, before there are two threads. */
extern struct owner owner;

static inline const char *setting_name(enum setting setting)
{
	return owner.setting_names[setting];
}

#endif
