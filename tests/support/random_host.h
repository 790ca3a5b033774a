/* SPDX-License-Identifier: MIT */
/*
 * A script of a made-up host whose threads start, exit, rename themselves, move and exec at random,
 * told as the hooks would tell it: accounts in any order, old ones late, names out of date.
 * Its first event never has a gap, and its second often has.
 */
#ifndef BPFSTAT_SUPPORT_RANDOM_HOST_H
#define BPFSTAT_SUPPORT_RANDOM_HOST_H

#include "support/random.h"
#include "support/script.h"

#define RANDOM_HOST_CGROUPS 5

/* The last is what the others are called until their names have arrived. */
extern const char *const random_host_cgroups[RANDOM_HOST_CGROUPS];

struct random_host {
	struct script *script;
	/* The truth, by cgroup. */
	uint64_t counts[RANDOM_HOST_CGROUPS]; /* of the first event */
	uint64_t alive[RANDOM_HOST_CGROUPS];  /* at the end, where each was last said to be */
};

/* In the first second, threads are only announced. */
struct random_host random_host_new(struct random *random, size_t seconds);

#endif
