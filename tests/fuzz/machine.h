/* SPDX-License-Identifier: MIT */
/* The small hybrid machine in machine/, for a target that looks events up. */
#ifndef BPFSTAT_FUZZ_MACHINE_H
#define BPFSTAT_FUZZ_MACHINE_H

#include <fcntl.h>

#include "base/error.h"
#include "fuzz/fuzz.h"

#define MACHINE "tests/fuzz/machine"

/* The linker puts this in the place of tracefs_open(). */
int __wrap_tracefs_open(struct error *error);

int __wrap_tracefs_open(struct error *error)
{
	const int fd = open(MACHINE "/tracepoints", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	(void)error;
	assert(fd >= 0 && "run from the repository's root");
	return fd;
}

#endif
