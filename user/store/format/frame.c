// SPDX-License-Identifier: MIT
#include "store/format/frame.h"

#include <endian.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "base/memory.h"

/* Counts hardly repeat, so a higher level gains little. */
#define COMPRESSION_LEVEL 1
/* A body may grow by this factor, and this much. It bounds the work that a small file makes. */
#define GROWTH_LIMIT 32
#define FREE_GROWTH (4U << 10)
#define DAMAGED_SIGNATURE_BYTES 3

/* Little-endian. To zstd, it is a frame to skip, so its tools can expand a whole recording. */
struct stored_header {
	char signature[FRAME_SIGNATURE_SIZE];
	uint8_t version;
	uint32_t size;
	uint32_t flags;
	uint64_t session;
	uint64_t sequence;
	uint64_t realtime_ns;
	uint64_t period_ns;
	uint32_t body_crc;
	uint32_t crc;
};

_Static_assert(sizeof(struct stored_header) == FRAME_HEADER_SIZE, "it has no padding");

static uint32_t crc_of(const void *bytes, size_t size)
{
	return (uint32_t)crc32_z(0, bytes, size);
}

static void write_header(uint8_t *frame, const struct frame_header *header)
{
	struct stored_header stored = {
		.version = FORMAT_VERSION,
		.size = htole32(header->size),
		.flags = htole32(header->flags),
		.session = htole64(header->session),
		.sequence = htole64(header->sequence),
		.realtime_ns = htole64(header->realtime_ns),
		.period_ns = htole64(header->period_ns),
		.body_crc = htole32(crc_of(frame + FRAME_HEADER_SIZE, header->size)),
	};

	memcpy(stored.signature, FRAME_SIGNATURE, FRAME_SIGNATURE_SIZE);
	stored.crc = htole32(crc_of(&stored, offsetof(struct stored_header, crc)));
	memcpy(frame, &stored, sizeof(stored));
}

static uint64_t largest_content(size_t body_size)
{
	return MIN((uint64_t)body_size * GROWTH_LIMIT + FREE_GROWTH, FRAME_SIZE_LIMIT);
}

/* A body that came out too small to be believed gets zeros, which zstd skips. */
static size_t pad(uint8_t *end, size_t content_size)
{
	const uint32_t zeros = (uint32_t)(content_size / GROWTH_LIMIT);
	const uint32_t start[] = { htole32(ZSTD_MAGIC_SKIPPABLE_START), htole32(zeros) };

	memcpy(end, start, sizeof(start));
	memset(end + sizeof(start), 0, zeros);
	return sizeof(start) + zeros;
}

uint8_t *frame_seal(ZSTD_CCtx *compressor, struct frame_header *header,
		    const struct wire_out *content)
{
	const size_t room = ZSTD_compressBound(content->size);
	uint8_t *frame = xcalloc(1, FRAME_HEADER_SIZE + room), *body = frame + FRAME_HEADER_SIZE;
	size_t size = ZSTD_compressCCtx(compressor, body, room, content->bytes, content->size,
					COMPRESSION_LEVEL);

	/* With that much room, only memory can lack. */
	memory_check(ZSTD_isError(size) ? NULL : frame);
	if (content->size > largest_content(size))
		size += pad(body + size, content->size);
	header->size = (uint32_t)size;
	write_header(frame, header);
	return frame;
}

bool frame_is_likely(const uint8_t *bytes, size_t size)
{
	size_t wrong = 0;

	for (size_t i = 0; i < MIN(size, FRAME_SIGNATURE_SIZE); i++)
		wrong += bytes[i] != (uint8_t)FRAME_SIGNATURE[i];
	return wrong <= (size < FRAME_SIGNATURE_SIZE ? 0 : DAMAGED_SIGNATURE_BYTES);
}

bool frame_read_header(const uint8_t bytes[FRAME_HEADER_SIZE], struct frame_header *header)
{
	struct stored_header stored;

	memcpy(&stored, bytes, sizeof(stored));
	*header = (struct frame_header){
		.size = le32toh(stored.size),
		.flags = le32toh(stored.flags),
		.session = le64toh(stored.session),
		.sequence = le64toh(stored.sequence),
		.realtime_ns = le64toh(stored.realtime_ns),
		.period_ns = le64toh(stored.period_ns),
		.body_crc = le32toh(stored.body_crc),
		.version = stored.version,
	};
	return !memcmp(stored.signature, FRAME_SIGNATURE, FRAME_SIGNATURE_SIZE) &&
	       le32toh(stored.crc) == crc_of(&stored, offsetof(struct stored_header, crc));
}

bool frame_body_is_whole(const struct frame_header *header, const uint8_t *body)
{
	return crc_of(body, header->size) == header->body_crc;
}

enum expansion frame_expand(ZSTD_DCtx *expander, const uint8_t *body, size_t size,
			    struct wire_out *content)
{
	const unsigned long long stated = ZSTD_getFrameContentSize(body, size);

	content->size = 0;
	if (stated == ZSTD_CONTENTSIZE_ERROR)
		return EXPANSION_FAILED;
	if (stated > largest_content(size))
		return EXPANSION_TOO_LARGE;
	/* In one call, zstd needs no window of its own, whatever the body asks for. */
	if (ZSTD_decompressDCtx(expander, wire_make_room(content, stated), stated, body, size) !=
	    stated)
		return EXPANSION_FAILED;
	content->size = stated;
	return EXPANDED;
}
