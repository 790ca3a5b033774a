// SPDX-License-Identifier: MIT
/* Files that this bpfstat did not write: of a later one, of another kind, or made to harm. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <zlib.h>

#include "base/memory.h"
#include "store/format/fields.h"
#include "support/reel.h"
#include "support/restless_host.h"
#include "support/scratch.h"

#define SIZE_AT 16
#define BODY_CRC_AT 56
#define CRC_AT 60
#define LATER_TAG 1000
#define MEMORY_LIMIT_KB (512 << 10)

typedef void field_editor(struct wire_out *out, uint64_t tag, struct wire_in part);

static struct reel small_reel(void)
{
	struct random random = random_seeded();

	return reel_record(restless_host_new(&random, 2, 4).script, RESTLESS_OPTIONS);
}

static void put_word(uint8_t *at, uint64_t number)
{
	const uint32_t word = htole32((uint32_t)number);

	memcpy(at, &word, sizeof(word));
}

static void mend_header(uint8_t *header)
{
	put_word(header + CRC_AT, crc32(0, header, CRC_AT));
}

static const char *file_of(const void *bytes, size_t size)
{
	const char *path = scratch_path("file");

	reel_append(path, bytes, size);
	return path;
}

static void assert_refused(const char *path, const char *words)
{
	const struct script_result result = replay_run(path, "");
	struct rusage usage;

	assert_int_equal(result.status, EXIT_FAILURE);
	assert_contains(result.err, words);
	assert_string_equal(result.out, "");
	assert_ok(getrusage(RUSAGE_CHILDREN, &usage));
	assert_between(usage.ru_maxrss, 0, MEMORY_LIMIT_KB);
}

static void other_kinds_of_file_are_refused(void)
{
	assert_refused(file_of("PERFILE2\x68\0\0\0\0\0\0\0", 16), "is not a bpfstat recording");
	assert_refused(file_of("{\"type\":\"total\"}\n", 17), "is not a bpfstat recording");
	assert_refused(file_of("", 0), "is empty");
	assert_refused(scratch_folder(), "has no history yet");
}

static void newer_version_is_refused_whatever_its_header(void)
{
	const struct reel reel = small_reel();
	uint8_t *last = reel.bytes + reel.frames[reel.count - 1].start;

	assert_refused(file_of(FRAME_SIGNATURE "\x07 and then anything", 30), "of format 7");
	last[FRAME_SIGNATURE_SIZE] = FORMAT_VERSION + 1;
	mend_header(last);
	assert_refused(file_of(reel.bytes, reel.size), "replay it with a newer bpfstat");
}

static void version_zero_is_damage(void)
{
	const struct reel reel = small_reel();

	reel.bytes[FRAME_SIGNATURE_SIZE] = 0;
	mend_header(reel.bytes);
	assert_contains(replay_output(file_of(reel.bytes, reel.size), ""), "a hole of");
}

static void put_rest(struct wire_out *out, struct wire_in in)
{
	const size_t size = (size_t)(in.end - in.next);

	memcpy(wire_make_room(out, size), in.next, size);
	out->size += size;
}

static void put_field(struct wire_out *out, uint64_t tag, struct wire_in part)
{
	wire_put(out, tag);
	wire_put_bytes(out, part.next, (size_t)(part.end - part.next));
}

static const char *edited(const struct reel *reel, size_t frame_count, field_editor *edit)
{
	const char *path = scratch_path("edited");

	for (size_t i = 0; i < frame_count; i++) {
		const struct wire_out *content = &reel->frames[i].content;
		bool is_bad = false;
		struct wire_in in = { content->bytes, content->bytes + content->size, &is_bad };
		struct wire_out out = { 0 };

		while (wire_has_more(&in)) {
			const uint64_t tag = wire_get(&in);

			edit(&out, tag, wire_get_part(&in));
		}
		reel_append_sealed(path, reel->frames[i].header, &out);
		free(out.bytes);
	}
	return path;
}

static void put_longer(struct wire_out *out, struct wire_in part)
{
	const size_t start = wire_begin_part(out);

	put_rest(out, part);
	wire_put_text(out, "a member of the future");
	wire_end_part(out, start);
}

static void put_later_column(struct wire_out *out, size_t column)
{
	wire_put(out, TAG_COLUMN);
	wire_put_bytes(out, (uint8_t[]){ (uint8_t)column, COLUMN_ZERO, 9, 9 }, 4);
}

static void add_the_future(struct wire_out *out, uint64_t tag, struct wire_in part)
{
	size_t start;

	put_field(out, LATER_TAG, part);
	if (tag == TAG_COLUMN && *part.next == COLUMN_OF(0, FIGURE_ENABLED))
		put_later_column(out, COLUMN_FIRST_EVENT - 1);
	if (tag == TAG_COLUMN && *part.next == COLUMN_OF(1, FIGURE_ENABLED))
		put_later_column(out, COLUMN_OF(0, FIGURES_PER_EVENT - 1));
	if (tag == TAG_DESCRIPTION || tag == TAG_INTERVAL || tag == TAG_END) {
		wire_put(out, tag);
		put_longer(out, part);
		return;
	}
	start = wire_begin_field(out, (unsigned int)tag);
	while ((tag == TAG_CONTEXTS || tag == TAG_NAMES) && wire_has_more(&part))
		put_longer(out, wire_get_part(&part));
	put_rest(out, part);
	wire_end_part(out, start);
}

static void unknown_fields_columns_and_members_are_skipped(void)
{
	const char *options = "--format jsonl -I 1s --show user";
	const struct reel reel = small_reel();
	const struct script_result result =
		replay_run(edited(&reel, reel.count, add_the_future), options);

	assert_string_equal(result.out, replay_output(reel.path, options));
	assert_lacks(result.err, "damaged");
}

/* A zstd frame of runs of zeros, each of which takes four bytes. */
static const char *bomb(const struct reel *reel, size_t frames, uint64_t size, bool states_size)
{
	enum {
		RUN = 128 << 10,
		HAS_SIZE = 0xc0,
		LARGEST_WINDOW = 0xa8,
		IS_RUN = 2
	};
	uint8_t *frame = test_own(xcalloc(FRAME_HEADER_SIZE + 32 + size / RUN * 4, 1));
	uint8_t *body = mempcpy(frame, reel->bytes, FRAME_HEADER_SIZE), *end = body;
	const uint64_t stated = htole64(size);
	const char *path = scratch_path("bomb");

	end = mempcpy(end, "\x28\xb5\x2f\xfd", 4);
	*end++ = states_size ? HAS_SIZE : 0;
	*end++ = LARGEST_WINDOW;
	end = mempcpy(end, &stated, states_size ? sizeof(stated) : 0);
	for (uint64_t left = size / RUN; left--; end += 4)
		put_word(end, RUN << 3 | IS_RUN | !left);
	put_word(frame + SIZE_AT, (uint64_t)(end - body));
	put_word(frame + BODY_CRC_AT, crc32_z(0, body, (size_t)(end - body)));
	mend_header(frame);
	while (frames--)
		reel_append(path, frame, (size_t)(end - frame));
	return path;
}

static void bombs_are_refused(void)
{
	const struct reel reel = small_reel();

	assert_refused(bomb(&reel, 1, UINT64_C(16) << 30, true), "would expand beyond the limit");
	assert_refused(bomb(&reel, 500, 32 << 20, true), "would expand beyond the limit");
	assert_refused(bomb(&reel, 1, UINT64_C(1) << 30, false), "would expand beyond the limit");
	put_word(reel.bytes + SIZE_AT, UINT32_MAX);
	mend_header(reel.bytes);
	assert_refused(file_of(reel.bytes, reel.frames[0].end), "has no whole interval");
}

static void put_stint_past_the_limit(struct wire_out *out, uint64_t tag, struct wire_in part)
{
	struct wire_out name = { 0 };
	size_t start;

	if (tag != TAG_NAMES) {
		put_field(out, tag, part);
		return;
	}
	part = wire_get_part(&part);
	wire_get(&part);
	wire_put(&name, wire_difference(UINT32_MAX - 1, 0));
	put_rest(&name, part);
	start = wire_begin_field(out, TAG_NAMES);
	wire_put_bytes(out, name.bytes, name.size);
	wire_end_part(out, start);
	free(name.bytes);
}

static void put_endless_cpus(struct wire_out *out, uint64_t tag, struct wire_in part)
{
	const size_t count = READING_LIMIT;

	if (tag == TAG_CPUS) {
		part.next = test_own(xcalloc(count, 1));
		part.end = part.next + count;
	}
	put_field(out, tag, part);
}

static void absurd_numbers_of_rows_are_damage(void)
{
	const struct reel reel = small_reel();

	assert_refused(edited(&reel, 1, put_stint_past_the_limit), "has no whole interval");
	assert_refused(edited(&reel, 1, put_endless_cpus), "has no whole interval");
}

/* Each claims the rest of the file as its body, which a reader would check again and again. */
static void nested_headers_are_not_checked_without_end(void)
{
	enum {
		HEADERS = 100000
	};
	const struct reel reel = small_reel();
	uint8_t *bytes = test_own(xcalloc(HEADERS, FRAME_HEADER_SIZE));

	for (size_t i = 0; i < HEADERS; i++) {
		uint8_t *header =
			memcpy(bytes + i * FRAME_HEADER_SIZE, reel.bytes, FRAME_HEADER_SIZE);

		put_word(header + SIZE_AT, (HEADERS - 1 - i) * FRAME_HEADER_SIZE + i % 2);
		mend_header(header);
	}
	assert_refused(file_of(bytes, (size_t)HEADERS * FRAME_HEADER_SIZE), "frames within frames");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(other_kinds_of_file_are_refused),
		TEST(newer_version_is_refused_whatever_its_header),
		TEST(version_zero_is_damage),
		TEST(unknown_fields_columns_and_members_are_skipped),
		TEST(bombs_are_refused),
		TEST(absurd_numbers_of_rows_are_damage),
		TEST(nested_headers_are_not_checked_without_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
