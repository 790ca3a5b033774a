/* SPDX-License-Identifier: MIT */
/*
 * The library's own thread. It frees the slots of threads that have gone while the program does not
 * call, and takes the snapshots within a long region.
 */
#ifndef BPFSTAT_LIB_READER_H
#define BPFSTAT_LIB_READER_H

#include "lib/handle.h"

/* With the handle's lock, once its collector is open and before that starts. */
int reader_start(struct bpfstat *handle, struct error *error);
/* Without the lock, and not in the child of a fork. It leaves the descriptor open. */
void reader_stop(struct bpfstat *handle);

#endif
