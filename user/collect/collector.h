/* SPDX-License-Identifier: MIT */
/* The source that counts: per thread, in the kernel. */
#ifndef BPFSTAT_COLLECT_COLLECTOR_H
#define BPFSTAT_COLLECT_COLLECTOR_H

#include "collect/labels/name_rules.h"
#include "collect/targets/target.h"
#include "events/event_list.h"
#include "model/grain.h"
#include "model/source.h"

#define COLLECTOR_MIN_THREADS 1
#define COLLECTOR_MAX_THREADS (4 * 1024 * 1024)

struct collector_options {
	struct target target;
	uint32_t max_threads; /* 0 sizes the table for this host */
	unsigned int needs;   /* a set of enum source_need */
	enum grain grain;
	const struct name_rule *name_rules; /* they must outlive the source */
	bool cgroups_are_optional;          /* without a hierarchy, every thread is in "/" */
	bool spare_isolated_cpus;           /* unless the target names them */
	bool without_read_value;            /* behave as on a kernel that refuses that helper */
};

/* BPFSTAT_NO_READ_VALUE=1, for `without_read_value`. */
bool collector_is_told_to_fall_back(void);

/* `events` is updated as by counters_open(), and must outlive the source. NULL on failure. */
typedef struct source *source_opener(const struct collector_options *options,
				     struct event_list *events, struct error *error);

/*
 * Opens the counters, attaches the hooks and resolves the target; nothing is counted yet.
 * Afterwards the collector needs CAP_PERFMON and CAP_BPF only to reopen a CPU's counters, and
 * CAP_BPF where unprivileged BPF is disabled. The
 * names of containers may take CAP_DAC_READ_SEARCH. All its descriptors are close-on-exec.
 */
source_opener collector_open;

/*
 * In place of its close, when memory has run out or in the child of a fork. Gives up its
 * descriptors, mappings and threads, and changes nothing that another process shares. It does not
 * look into the blocks from base/memory.h that may be half made, and frees none.
 */
void collector_abandon(struct source *source, bool is_inherited);

#endif
