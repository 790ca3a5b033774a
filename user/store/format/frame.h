/* SPDX-License-Identifier: MIT */
/* A recording is a row of frames: each a checked header, and one interval in zstd. */
#ifndef BPFSTAT_STORE_FORMAT_FRAME_H
#define BPFSTAT_STORE_FORMAT_FRAME_H

#include <zstd.h>

#include "store/format/wire.h"

#define FORMAT_VERSION 1
#define FRAME_HEADER_SIZE 64
/* Every version begins with these bytes, and then its number. */
#define FRAME_SIGNATURE "\x5b\x2a\x4d\x18\x38\0\0\0bpfstat"
#define FRAME_SIGNATURE_SIZE (sizeof(FRAME_SIGNATURE) - 1)
#define FRAME_SIZE_LIMIT (64U << 20) /* compressed or not */

enum frame_flag {
	FRAME_IS_KEY = 1 << 0,       /* it needs no earlier frame */
	FRAME_FOLLOWS_LOSS = 1 << 1, /* the writer could not store the one before */
};

struct frame_header {
	uint32_t size; /* of the body, which follows */
	uint32_t flags;
	uint64_t session; /* a random number, for one life of a writer */
	uint64_t sequence;
	uint64_t realtime_ns; /* at the interval's end */
	uint64_t period_ns;
	uint32_t body_crc;
	uint8_t version;
};

static inline uint64_t frame_start_ns(const struct frame_header *header)
{
	return header->realtime_ns > header->period_ns ? header->realtime_ns - header->period_ns :
							 0;
}

/* Header and body, for the caller to free. Sets the header's size. */
uint8_t *frame_seal(ZSTD_CCtx *compressor, struct frame_header *header,
		    const struct wire_out *content);

/* Whether the start of a file is that of a frame, but for a few bytes that may be damaged. */
bool frame_is_likely(const uint8_t *bytes, size_t size);
/* False unless it is whole. Of a newer version, only that number means anything. */
bool frame_read_header(const uint8_t bytes[FRAME_HEADER_SIZE], struct frame_header *header);
bool frame_body_is_whole(const struct frame_header *header, const uint8_t *body);

enum expansion {
	EXPANDED,
	EXPANSION_FAILED,
	EXPANSION_TOO_LARGE, /* no writer makes such a frame */
};

enum expansion frame_expand(ZSTD_DCtx *expander, const uint8_t *body, size_t size,
			    struct wire_out *content);

#endif
