/* SPDX-License-Identifier: MIT */
/* All sources of names, and where their folders are on this machine. For one thread at a time. */
#ifndef BPFSTAT_COLLECT_LABELS_RUNTIMES_RUNTIMES_H
#define BPFSTAT_COLLECT_LABELS_RUNTIMES_RUNTIMES_H

#include <stdbool.h>

/* What has been read of the runtimes' files. */
struct runtimes;
struct name_search;

/* Their folders are sought below `root`, which is "" outside of tests. */
struct runtimes *runtimes_new(const char *root);
/* Takes NULL too. */
void runtimes_free(struct runtimes *runtimes);

/* Set the search's `path`, and zero the rest. */
void runtimes_search(struct runtimes *runtimes, struct name_search *search);

/* Visits each runtime that has a folder here, other than in a user's home. */
void runtimes_survey(struct runtimes *runtimes,
		     void (*visit)(void *context, const char *runtime, bool is_denied),
		     void *context);
/* Whether one of those is closed to this thread, with the capabilities that it has in effect. */
bool runtimes_need_privilege(const char *root);

#endif
