/* SPDX-License-Identifier: MIT */
/* A source of names for containers and pods. Each has a file here, and a row in runtimes.c. */
#ifndef BPFSTAT_COLLECT_LABELS_RUNTIMES_RUNTIME_H
#define BPFSTAT_COLLECT_LABELS_RUNTIMES_RUNTIME_H

#include <limits.h>

#include "collect/labels/cgroup_path.h"
#include "collect/labels/runtimes/files.h"

/* The search for one cgroup's names. Each is "" until it is found. */
struct name_search {
	const struct cgroup_path *path;
	struct index_cache *cache;
	char container[NAME_MAX + 1];
	char pod[NAME_MAX + 1];
	char namespace[NAME_MAX + 1];
};

/* A file that can move a runtime's folder. Its index has the new place under the key. */
struct folder_setting {
	const char *file;
	const struct indexer *indexer;
	const char *key;
};

struct runtime {
	const char *name;
	struct folder_setting settings[2];
	const char *folders[2]; /* where it is by default */
	const char *below_home; /* the same when it runs rootless; or NULL */
	const char *parts[4];   /* the folders in there that hold the names */
	bool names_pods;        /* it has something to say of a cgroup without a container */
	void (*search)(struct name_search *search, const char *folder);
};

extern const struct runtime runtime_kubelet, runtime_docker, runtime_storage, runtime_nerdctl;

/* Fills one of a search's names, unless it is known already, or `text` is NULL or too long. */
void name_offer(char name[NAME_MAX + 1], const char *text);
/* For what a runtime calls the container, which under Kubernetes spells all three names. */
void name_offer_container(struct name_search *search, const char *text);

#endif
