/* SPDX-License-Identifier: MIT */
/* Repeatable random cases. */
#ifndef BPFSTAT_SUPPORT_RANDOM_H
#define BPFSTAT_SUPPORT_RANDOM_H

#include <stdint.h>

struct random {
	uint64_t state;
};

/* The same sequence in every run, unless TEST_SEED picks another. */
struct random random_seeded(void);
uint64_t random_next(struct random *random);
/* From 0 to `limit` - 1. */
uint64_t random_below(struct random *random, uint64_t limit);
/* Of any magnitude, and often next to 0, a power of two or 2^64. */
uint64_t random_awkward(struct random *random);

#endif
