/* SPDX-License-Identifier: MIT */
/* Room under the limit on open files. */
#ifndef BPFSTAT_BASE_DESCRIPTORS_H
#define BPFSTAT_BASE_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/resource.h>

/* Raises the soft limit if it is below `needed`. False if it stays as it was. */
bool descriptors_allow(rlim_t needed);

/* Tries to open `wanted` more. Returns how many it could not, and then errno says why. */
size_t descriptors_lacking(size_t wanted);

#endif
