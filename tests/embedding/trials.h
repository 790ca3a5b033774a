/* SPDX-License-Identifier: MIT */
/*
 * Fails each allocation of a piece of work in turn: once alone, and once with all after it. Each
 * trial has a process of its own, so that a crash or a leak is charged to the right one.
 */
#ifndef BPFSTAT_EMBEDDING_TRIALS_H
#define BPFSTAT_EMBEDDING_TRIALS_H

#include <stdbool.h>

/* It frees whatever it makes. It must not assert or allocate, but tells through the two below. */
typedef void trial_work(const void *context);

/* After each call of the library. Returns `has_worked`; if not, the error must be ENOMEM. */
bool trial_call(bool has_worked);
void trial_expect(bool holds, const char *what);

/* With TEST_EVERY_ALLOCATION=1. */
bool trials_are_exhaustive(void);

/*
 * Leaves out what an earlier call has tried. Of bpfstat's allocations that have one call stack, it
 * takes `most_repeats`. Unless the trials are exhaustive, it takes only the first of libbpf's, and
 * only the first of either fails with all after it.
 */
void trials_run(trial_work *work, const void *context, unsigned int most_repeats);
/*
 * The same with what libraries allocate at their first use, which they keep. So in place of a look
 * for leaks, the work is done once more after each failure, and must succeed.
 */
void trials_run_unrehearsed(trial_work *work, const void *context);

#endif
