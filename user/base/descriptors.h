/* SPDX-License-Identifier: MIT */
/* Closing descriptors, and room under the limit on open files. */
#ifndef BPFSTAT_BASE_DESCRIPTORS_H
#define BPFSTAT_BASE_DESCRIPTORS_H

#include <stddef.h>

/* Tries to open `wanted` more. Returns how many it could not, and then errno says why. */
size_t descriptors_lacking(size_t wanted);

/*
 * Does nothing with a negative one. It puts -1 in its place first, so that the child of another
 * thread's fork never finds the number of one that is closed.
 */
void descriptor_close(int *fd);

#endif
