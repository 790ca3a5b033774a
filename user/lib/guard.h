/* SPDX-License-Identifier: MIT */
/*
 * The one way from a public call into the core, which was written to have the process to itself.
 * Within it, libbpf prints nothing, the thread cannot be cancelled, and the end of memory is an
 * error.
 */
#ifndef BPFSTAT_LIB_GUARD_H
#define BPFSTAT_LIB_GUARD_H

#include "base/error.h"

/* All that some calls have allocated and not freed. Start from zero. One thread at a time. */
struct pool {
	void *blocks;
	/* An allocation failed. What the pool holds may be half made: only pool_release() is left.
	 */
	bool is_spoilt;
};

typedef int guarded_work(void *context, struct error *error);

/* Returns what `work` does, or -1 with ENOMEM. */
int guard_run(struct pool *pool, guarded_work *work, void *context, struct error *error);
/* The same with libbpf's logger kept quiet, for work that loads programs. */
int guard_run_quietly(struct pool *pool, guarded_work *work, void *context, struct error *error);

/* Frees whatever is left. */
void pool_release(struct pool *pool);

#endif
