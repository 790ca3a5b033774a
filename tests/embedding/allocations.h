/* SPDX-License-Identifier: MIT */
/* malloc() and its kin for a test program and its libraries: they count, and fail on demand. */
#ifndef BPFSTAT_EMBEDDING_ALLOCATIONS_H
#define BPFSTAT_EMBEDDING_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_ALLOCATIONS 100000
#define MOST_FRAMES 64

/* Known by its call stack, since the order in which threads allocate varies. */
struct allocation {
	uint64_t stack;
	unsigned int repeat; /* how many had that stack before it */
	bool is_libbpfs;
};

struct census {
	size_t count;
	struct allocation allocations[MOST_ALLOCATIONS];
};

struct fault {
	struct allocation at;
	bool lasts; /* all later ones fail too */

	bool has_struck;
	int depth;
	void *frames[MOST_FRAMES];
};

/* Once in a process, with one of the two NULL. Call stacks are compared up to its caller. */
void allocations_watch(struct census *census, struct fault *fault);
/* Returns how many of the blocks since then are left, and how many of those are libbpf's. */
size_t allocations_stop(size_t *of_libbpf);

#endif
