/* SPDX-License-Identifier: MIT */
/* Cgroup paths, cut down to what people recognise. */
#ifndef BPFSTAT_MODEL_CGROUP_NAME_H
#define BPFSTAT_MODEL_CGROUP_NAME_H

/*
 * "/system.slice/redis.service" is "redis.service", and a container is its runtime and the twelve
 * digits that `docker ps` shows. Any other path stays whole. The caller frees the result.
 */
char *cgroup_short_name(const char *path);

#endif
