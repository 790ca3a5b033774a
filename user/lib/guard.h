/* SPDX-License-Identifier: MIT */
/*
 * The one way from a public call into the core, which was written to have the process to itself.
 * Within it the thread cannot be cancelled, and the end of memory is an error: the allocator jumps
 * back here, after the undos of base/undo.h. The thread's errno and locale are kept.
 */
#ifndef BPFSTAT_LIB_GUARD_H
#define BPFSTAT_LIB_GUARD_H

#include "base/error.h"
#include "lib/pool.h"

typedef int guarded_work(void *context, struct error *error);

/*
 * Returns what `work` does. If memory runs out, or did so earlier with this pool, that is -1 with
 * ENOMEM. The work may free no block of another pool, and may not call this again.
 */
int guard_run(struct pool *pool, guarded_work *work, void *context, struct error *error);
/* The same with a pool of its own, for work that keeps nothing and changes nothing. */
int guard_run_apart(guarded_work *work, void *context, struct error *error);

#endif
