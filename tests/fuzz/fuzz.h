/* SPDX-License-Identifier: MIT */
/* What every fuzz target shares. Each states properties that hold for any input. */
#ifndef BPFSTAT_FUZZ_FUZZ_H
#define BPFSTAT_FUZZ_FUZZ_H

/* A packager's flags must not turn the properties off. */
#undef NDEBUG
#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL, in a block of just that size, for the caller to free. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
	return memory_check(strndup((const char *)data, size));
}

#endif
