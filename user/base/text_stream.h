/* SPDX-License-Identifier: MIT */
/* A stream into a string. Unlike open_memstream(), it never cuts the text short in silence. */
#ifndef BPFSTAT_BASE_TEXT_STREAM_H
#define BPFSTAT_BASE_TEXT_STREAM_H

#include <stdbool.h>
#include <stdio.h>

#include "base/undo.h"

/* It must stay where it is. Of two, close the later first. */
struct text_stream {
	FILE *out;
	char *text;
	size_t length, capacity;
	bool lacked_memory;
	struct undo undo;
	char buffer[256];
};

FILE *text_stream_open(struct text_stream *stream) __attribute__((returns_nonnull));
/* All that was written, for the caller to free. */
char *text_stream_close(struct text_stream *stream) __attribute__((returns_nonnull));

#endif
