// SPDX-License-Identifier: MIT
#include "support/random.h"

#include "support/test.h"

struct random random_seeded(void)
{
	return (struct random){ (uint64_t)test_setting("TEST_SEED", 1) };
}

/* SplitMix64. */
uint64_t random_next(struct random *random)
{
	uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
	return mixed ^ (mixed >> 31);
}

uint64_t random_below(struct random *random, uint64_t limit)
{
	return random_next(random) % limit;
}

uint64_t random_awkward(struct random *random)
{
	const uint64_t bits = random_below(random, 64), nearby = random_below(random, 3);

	switch (random_below(random, 6)) {
	case 0:
		return nearby;
	case 1:
		return UINT64_MAX - nearby;
	case 2:
		return (UINT64_C(1) << bits) + nearby - 1;
	default:
		return random_next(random) >> bits;
	}
}
