/* SPDX-License-Identifier: MIT */
/* Where frames go: a file, a stream, or a folder whose oldest files are dropped. */
#ifndef BPFSTAT_STORE_WRITING_DESTINATION_H
#define BPFSTAT_STORE_WRITING_DESTINATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct destination_options {
	const char *path; /* it must last until the process ends */
	int fd;           /* to take over in place of opening the path; or -1 */
	bool appends;     /* to a file that exists, in place of replacing it */
	uint64_t keep_ns;
	uint64_t keep_bytes;
};

struct sealed_frame {
	uint8_t *bytes;
	size_t size;
	uint64_t realtime_ns;
	bool is_key;
	bool starts_file; /* in a folder */
};

struct destination {
	struct destination_options options;
	int folder; /* or -1 */
	int lock;   /* of that */
	int fd;     /* -1 between the files of a folder */
	bool is_regular;
	bool is_new; /* a file that was made for it */
	bool has_begun;
	uint64_t size;        /* of the file's whole frames */
	uint64_t folder_size; /* of all its files */
	uint64_t number;      /* of its newest file */
};

/* Changes no recording yet. Close it whatever the result. */
int destination_open(struct destination *destination, const struct destination_options *options,
		     struct error *error);
/* 0, or an errno. A file then keeps no part of the frame. This can block for any time. */
int destination_write(struct destination *destination, const struct sealed_frame *frame);
void destination_close(struct destination *destination);

#endif
