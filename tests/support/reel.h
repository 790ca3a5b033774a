/* SPDX-License-Identifier: MIT */
/* Recordings of scripts: making them, taking them apart, and putting other ones together. */
#ifndef BPFSTAT_SUPPORT_REEL_H
#define BPFSTAT_SUPPORT_REEL_H

#include "store/format/frame.h"
#include "support/report.h"
#include "support/script.h"

struct reel_frame {
	size_t start;
	size_t end;
	struct frame_header header;
	struct wire_out content;
};

struct reel {
	const char *path;
	uint8_t *bytes;
	size_t size;
	struct reel_frame *frames;
	size_t count;
};

/* Of a file without damage. */
struct reel reel_read(const char *path);
/* With stat, into a new file. */
struct reel reel_record(const struct script *script, const char *options);

/* Each makes the file if need be. */
void reel_append(const char *path, const void *bytes, size_t size);
/* From `first` up to, but without, `end`. */
void reel_append_frames(const char *path, const struct reel *reel, size_t first, size_t end);
void reel_append_sealed(const char *path, struct frame_header header,
			const struct wire_out *content);

/* Runs stat --replay. The others need it to exit 0. */
struct script_result replay_run(const char *path, const char *options);
const char *replay_output(const char *path, const char *options);
const struct report *replay_report(const char *path, const char *options);
/* As report_parse(), past the lines of holes and clock steps. */
const struct report *replay_parse(const char *text);

#endif
