/* SPDX-License-Identifier: MIT */
/* The bytes of a file by their offset. A pipe has only those that lie ahead. */
#ifndef BPFSTAT_STORE_READING_INPUT_H
#define BPFSTAT_STORE_READING_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Start from zero, with the first three set. Free `bytes`. */
struct input {
	int fd;
	bool is_seekable;
	bool (*is_interrupted)(void); /* asked while a pipe is silent; may be NULL */

	uint8_t *bytes;
	size_t size;
	size_t capacity;
	uint64_t offset; /* of those */
	bool has_ended;  /* a pipe */
	bool was_interrupted;
	int cause; /* of a read that failed */
};

/*
 * Valid until the next call. Sets `size` to less only at the end, or if a read fails. For a pipe,
 * all before `offset` is then gone.
 */
const uint8_t *input_read(struct input *input, uint64_t offset, size_t *size);
/* Without waiting for more than one byte: how many there are at once, up to `limit`. */
size_t input_ready(struct input *input, uint64_t offset, size_t limit);
/* Copies a pipe, of which nothing is gone yet, into a temporary file without a name. */
int input_make_seekable(struct input *input, struct error *error);

#endif
