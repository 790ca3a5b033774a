/* SPDX-License-Identifier: MIT */
/* The whole frames of a file, a pipe or a folder, in their order. It finds its way past damage. */
#ifndef BPFSTAT_STORE_READING_TAPE_H
#define BPFSTAT_STORE_READING_TAPE_H

#include "base/error.h"
#include "store/folder.h"
#include "store/format/frame.h"
#include "store/reading/input.h"

struct tape_position {
	size_t file;
	uint64_t offset;
};

struct tape {
	const char *path;
	int folder; /* or -1 */
	struct folder_files files;
	struct input input;
	struct tape_position position; /* of the present frame, or else where to look for one */
	bool is_at_frame;
	bool was_checked;     /* that frame's body */
	bool is_within_frame; /* one that is not whole, and has been told of */
	bool is_quiet;        /* damage is not told */
	bool is_being_written;
	bool has_warned;
	bool has_found_frame;       /* in this file */
	unsigned int newer_version; /* that this file's first bytes have; or 0 */
	uint64_t wasted_bytes; /* of bodies in this file that were not whole, since the last seek */
	struct frame_header header;
	struct wire_out content;
	ZSTD_DCtx *expander;
};

/* `fd` stands in for the path, and stays the caller's; or is -1. Close it whatever the result. */
int tape_open(struct tape *tape, const char *path, int fd, bool (*is_interrupted)(void),
	      struct error *error);
void tape_close(struct tape *tape);

/* Goes to the next header: 1, or 0 at the end. In a pipe, it waits for one. */
int tape_next(struct tape *tape, struct error *error);
/* Fills `content` from the present frame: 1, or 0 if that is damaged. */
int tape_expand(struct tape *tape, struct error *error);
/* For a body that was whole, and made no sense. */
void tape_note_damage(struct tape *tape);

/* The next header is then the first one there. In a pipe, only back to the present frame. */
void tape_seek(struct tape *tape, struct tape_position position);
/* For a folder that is being written. Positions are then void. */
int tape_list_anew(struct tape *tape, struct error *error);
size_t tape_file_count(const struct tape *tape);

#endif
