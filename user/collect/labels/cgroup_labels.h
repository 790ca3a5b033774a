/* SPDX-License-Identifier: MIT */
/* Whom a cgroup belongs to, by its path and the runtimes' files. No daemon is asked. */
#ifndef BPFSTAT_COLLECT_LABELS_CGROUP_LABELS_H
#define BPFSTAT_COLLECT_LABELS_CGROUP_LABELS_H

#include <stdbool.h>

#include "collect/labels/runtimes/runtimes.h"

/* Each is untrusted text, or NULL where there is none. */
struct cgroup_labels {
	char *service;
	char *container;
	char *pod;
	char *namespace;
	bool lacks_name; /* an id stands in, or the namespace is missing: a later look may do better
			  */
};

/*
 * Start from zero. A name that the labels already have is kept, though its file has gone; a text
 * that stood in for one is freed. Files are read only for a container or pod that lacks a name, and
 * never if `runtimes` is NULL.
 */
void cgroup_labels_update(struct cgroup_labels *labels, const char *path,
			  struct runtimes *runtimes);
void cgroup_labels_free(struct cgroup_labels *labels);

#endif
