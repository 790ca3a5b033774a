// SPDX-License-Identifier: MIT
#include "events/open/probes.h"

#include <sys/mman.h>

#include "events/syntax/builtin.h"

#define ROUNDS 50000
/* A round takes several instructions and a branch, and no CPU finishes 16 rounds in a cycle. */
#define FEWEST_OF_EACH_ROUND (ROUNDS / 16)
/* Every other toss is mispredicted. This leaves room for a predictor that has seen them before. */
#define FEWEST_MISSES (ROUNDS / 1000)
#define WALK_BYTES ((size_t)256 * 1024)
#define LINE_BYTES 64

void loop_spin(void)
{
	for (volatile int round = 0; round < ROUNDS; round++)
		;
}

static void loop_toss(void)
{
	/* Volatile, so that the compiler has to keep the branch. */
	volatile unsigned int heads = 0;
	uint64_t state = 1;

	for (int round = 0; round < ROUNDS; round++) {
		state = state * UINT64_C(6364136223846793005) + 1;
		if (state >> 63)
			heads = heads + 1;
	}
}

static void evict(const volatile char *line)
{
#if defined(__x86_64__)
	asm volatile("clflush (%0); mfence" : : "r"(line) : "memory");
#elif defined(__aarch64__)
	asm volatile("dc civac, %0; dsb ish" : : "r"(line) : "memory");
#else
	(void)line;
#endif
}

/* A load from a new page misses the TLB, and one from an evicted line misses every cache. */
static void loop_walk(void)
{
	void *mapping =
		mmap(NULL, WALK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	volatile char *bytes = mapping;

	if (mapping == MAP_FAILED)
		return;
	for (size_t at = 0; at < WALK_BYTES; at += (size_t)4 * LINE_BYTES) {
		bytes[at] = (char)(bytes[at] + 1);
		evict(&bytes[at]);
		(void)bytes[at];
	}
	munmap(mapping, WALK_BYTES);
}

void loop_all(void)
{
	loop_spin();
	loop_toss();
	loop_walk();
}

/* What the later ones count differs from one CPU to the next, so only 0 speaks against them. */
const struct probe probes[] = {
	[PROBE_CYCLES] = { "cycles", loop_spin, FEWEST_OF_EACH_ROUND },
	[PROBE_INSTRUCTIONS] = { "instructions", loop_spin, FEWEST_OF_EACH_ROUND },
	[PROBE_BRANCHES] = { "branches", loop_spin, FEWEST_OF_EACH_ROUND },
	[PROBE_BRANCH_MISSES] = { "branch-misses", loop_toss, FEWEST_MISSES },
	{ "ref-cycles", loop_spin, 1 },
	{ "bus-cycles", loop_spin, 1 },
	{ "branch-loads", loop_toss, 1 },
	{ "branch-load-misses", loop_toss, 1 },
	{ "cache-references", loop_walk, 1 },
	{ "cache-misses", loop_walk, 1 },
	{ "L1-dcache-loads", loop_walk, 1 },
	{ "L1-dcache-load-misses", loop_walk, 1 },
	{ "L1-dcache-stores", loop_walk, 1 },
	{ "LLC-loads", loop_walk, 1 },
	{ "LLC-load-misses", loop_walk, 1 },
	{ "dTLB-loads", loop_walk, 1 },
	{ "dTLB-load-misses", loop_walk, 1 },
};

struct event_code probe_code(size_t probe)
{
	struct builtin builtin = { 0 };

	builtin_find(probes[probe].event, &builtin);
	return builtin.code;
}

size_t probe_find(const struct event_code *code, enum event_role role)
{
	size_t probe = 0;

	for (; probe < PROBE_COUNT; probe++) {
		const struct event_code generic = probe_code(probe);

		/* The upper half names the PMU. */
		if (code->type == generic.type && (uint32_t)code->config[0] == generic.config[0])
			break;
		if (role != ROLE_OTHER && role == code_role(&generic))
			break;
	}
	return probe;
}
