/* SPDX-License-Identifier: MIT */
/* Room under the limit on open files. */
#ifndef BPFSTAT_BASE_DESCRIPTORS_H
#define BPFSTAT_BASE_DESCRIPTORS_H

#include <stddef.h>

/* Tries to open `wanted` more. Returns how many it could not, and then errno says why. */
size_t descriptors_lacking(size_t wanted);

#endif
