/* SPDX-License-Identifier: MIT */
/* What a cgroup's path alone says of its owners. No I/O. */
#ifndef BPFSTAT_COLLECT_LABELS_CGROUP_PATH_H
#define BPFSTAT_COLLECT_LABELS_CGROUP_PATH_H

#include <limits.h>
#include <stdbool.h>

#define HEX_DIGITS "0123456789abcdef"
#define CONTAINER_ID_DIGITS 64
/* As many as `docker ps` shows. */
#define SHORT_ID_DIGITS 12

/* Each text is "" where there is none. */
struct cgroup_path {
	char service[NAME_MAX + 1];
	char container_id[CONTAINER_ID_DIGITS + 1];
	char pod_uid[CONTAINER_ID_DIGITS + 1];
	char user_id[sizeof("4294967295")]; /* whose rootless container it would be */

	/* The cgroup is that owner's own, and not one below it. */
	bool is_service, is_container, is_pod;
};

void cgroup_path_parse(struct cgroup_path *parsed, const char *path);

#endif
