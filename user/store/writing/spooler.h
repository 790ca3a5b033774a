/* SPDX-License-Identifier: MIT */
/* Writes frames on a thread of its own, so that counting never waits for a disk. */
#ifndef BPFSTAT_STORE_WRITING_SPOOLER_H
#define BPFSTAT_STORE_WRITING_SPOOLER_H

#include "store/writing/destination.h"

/* Frames that would wait behind more than this are dropped. */
#define SPOOLER_BACKLOG_BYTES (16U << 20)

struct spooler_state {
	uint64_t lost;       /* frames, so far */
	int cause;           /* why the last one was; 0 once a later one has been written */
	uint64_t waiting_ns; /* for how long the present write has been going on */
	size_t backlog;      /* frames */
};

struct spooler;

/* NULL on failure. */
struct spooler *spooler_open(const struct destination_options *options, struct error *error);
bool spooler_has_folder(const struct spooler *spooler);
/*
 * Takes the bytes over. After a loss, all is lost up to the next key frame. The first call starts
 * the thread, which has the caller's capabilities of that time.
 */
void spooler_add(struct spooler *spooler, const struct sealed_frame *frame);
struct spooler_state spooler_state(struct spooler *spooler);
/* False if frames are still waiting after that time. */
bool spooler_await(struct spooler *spooler, uint64_t ns);
/* Does not wait: a thread that is stuck cleans up when it can. */
void spooler_close(struct spooler *spooler);

#endif
