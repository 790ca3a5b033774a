/* SPDX-License-Identifier: MIT */
/* A command line as the kernel keeps it. */
#ifndef BPFSTAT_COLLECT_LABELS_COMMAND_LINE_H
#define BPFSTAT_COLLECT_LABELS_COMMAND_LINE_H

#include <stdbool.h>
#include <stddef.h>

/* Untrusted. A zero ends each word, but perhaps not the last; `bytes[size]` may not be read. */
struct command_line {
	const char *bytes;
	size_t size;
	bool is_cut; /* there was more */
};

#endif
