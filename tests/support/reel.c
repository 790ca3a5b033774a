// SPDX-License-Identifier: MIT
#include "support/reel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/scratch.h"

static void take_apart(struct reel *reel)
{
	ZSTD_DCtx *expander = ZSTD_createDCtx();

	reel->frames = test_own(xcalloc(reel->size / FRAME_HEADER_SIZE + 1, sizeof(*reel->frames)));
	for (size_t start = 0; start < reel->size; start = reel->frames[reel->count++].end) {
		struct reel_frame *frame = &reel->frames[reel->count];

		assert_true(frame_read_header(reel->bytes + start, &frame->header));
		frame->start = start;
		frame->end = start + FRAME_HEADER_SIZE + frame->header.size;
		assert_int_equal(frame_expand(expander, reel->bytes + start + FRAME_HEADER_SIZE,
					      frame->header.size, &frame->content),
				 EXPANDED);
		test_own(frame->content.bytes);
	}
	ZSTD_freeDCtx(expander);
}

struct reel reel_read(const char *path)
{
	const int fd = open(path, O_RDONLY);
	struct reel reel = { .path = path };
	struct stat status;

	assert_ok(fstat(fd, &status));
	reel.size = (size_t)status.st_size;
	reel.bytes = test_own(xcalloc(reel.size + 1, 1));
	assert_int_equal(read(fd, reel.bytes, reel.size), reel.size);
	close(fd);
	take_apart(&reel);
	return reel;
}

struct reel reel_record(const struct script *script, const char *options)
{
	const char *path = scratch_path("recording");

	script_output(script, command_stat, "--record %s -o /dev/null %s", path, options);
	return reel_read(path);
}

void reel_append(const char *path, const void *bytes, size_t size)
{
	const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

	assert_int_equal(write(fd, bytes, size), size);
	close(fd);
}

void reel_append_frames(const char *path, const struct reel *reel, size_t first, size_t end)
{
	const size_t start = reel->frames[first].start;

	reel_append(path, reel->bytes + start, reel->frames[end - 1].end - start);
}

void reel_append_sealed(const char *path, struct frame_header header,
			const struct wire_out *content)
{
	ZSTD_CCtx *compressor = ZSTD_createCCtx();
	const uint8_t *frame = test_own(frame_seal(compressor, &header, content));

	ZSTD_freeCCtx(compressor);
	reel_append(path, frame, FRAME_HEADER_SIZE + header.size);
}

struct script_result replay_run(const char *path, const char *options)
{
	struct script *unused = script_new();

	script_scene(unused);
	return script_run(unused, command_stat, "--replay %s -o - %s", path, options);
}

const char *replay_output(const char *path, const char *options)
{
	return script_succeed(replay_run(path, options));
}

const struct report *replay_report(const char *path, const char *options)
{
	return replay_parse(replay_output(path, test_format("--format jsonl %s", options)));
}

const struct report *replay_parse(const char *text)
{
	char *kept = test_own(xcalloc(strlen(text) + 1, 1)), *end = kept;

	for (size_t length; *text; text += length) {
		length = strcspn(text, "\n");
		length += text[length] != '\0';
		if (!memmem(text, length, ",\"from\":", strlen(",\"from\":")))
			end = mempcpy(end, text, length);
	}
	return report_parse(kept);
}
