// SPDX-License-Identifier: MIT
#include "store/reading/tape.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"

#define SEARCH_SIZE 65536
/* Damage is read a few times over, to play it and to find a way past it. */
#define WASTE_FACTOR 16
#define FREE_WASTE (4 * (uint64_t)FRAME_SIZE_LIMIT)

/* For the caller to free. */
static char *name_of_file(const struct tape *tape)
{
	if (tape->folder < 0)
		return xstrdup(tape->path);
	return xasprintf("%s/%s", tape->path, tape->files.items[tape->position.file].name);
}

static int explain_unreadable(const char *name, int cause, struct error *error)
{
	error_system(error, cause, "cannot read '%s'", name);
	if (cause == EACCES)
		error_hint(error,
			   "recordings are for their owner and group: join that, or use sudo");
	else if (cause == ENOENT)
		error_hint(error, "name a recording, or a folder of them");
	return -1;
}

static int refuse_file(const struct tape *tape, int cause, struct error *error)
{
	char *name = name_of_file(tape);

	if (cause) {
		explain_unreadable(name, cause, error);
	} else {
		error_set(error, ENOTSUP,
			  "'%s' is a recording of format %u, and this bpfstat reads %u", name,
			  tape->newer_version, FORMAT_VERSION);
		error_hint(error, "replay it with a newer bpfstat");
	}
	free(name);
	return -1;
}

static void look_at_start(struct tape *tape)
{
	size_t size = FRAME_SIGNATURE_SIZE + 1;
	const uint8_t *start = input_read(&tape->input, 0, &size);

	tape->newer_version = 0;
	tape->wasted_bytes = 0;
	if (size > FRAME_SIGNATURE_SIZE && !memcmp(start, FRAME_SIGNATURE, FRAME_SIGNATURE_SIZE) &&
	    start[FRAME_SIGNATURE_SIZE] > FORMAT_VERSION)
		tape->newer_version = start[FRAME_SIGNATURE_SIZE];
	tape->has_found_frame = tape->has_warned = tape->is_within_frame = false;
}

static void close_file(struct tape *tape)
{
	if (tape->input.fd >= 0)
		close(tape->input.fd);
	tape->input.fd = -1;
	tape->input.size = 0;
}

/* One that has been dropped since the folder was listed is left closed. */
static int open_file_of_folder(struct tape *tape, struct error *error)
{
	tape->input.fd = folder_open_file(tape->folder, &tape->files.items[tape->position.file]);
	if (tape->input.fd < 0)
		return errno == ENOENT ? 0 : refuse_file(tape, errno, error);
	look_at_start(tape);
	return 0;
}

int tape_list_anew(struct tape *tape, struct error *error)
{
	if (tape->folder < 0)
		return 0;
	close_file(tape);
	free(tape->files.items);
	if (folder_list(tape->folder, &tape->files))
		return explain_unreadable(tape->path, errno, error);
	if (tape->files.count)
		return 0;
	error_set(error, ENOENT, "the folder '%s' has no history yet", tape->path);
	return error_hint(
		error,
		"only files named bpfstat-NUMBER-TIME.rec are read there; name another recording itself");
}

static int check_kind(struct tape *tape, struct error *error)
{
	size_t size = FRAME_SIGNATURE_SIZE;
	const uint8_t *start = input_read(&tape->input, 0, &size);

	if (tape->input.cause)
		return refuse_file(tape, tape->input.cause, error);
	if (!size) {
		error_set(error, ENODATA, "'%s' is empty", tape->path);
		return error_hint(error, "a recording gets its first frame after one interval");
	}
	if (!frame_is_likely(start, size)) {
		error_set(error, EILSEQ, "'%s' is not a bpfstat recording", tape->path);
		return error_hint(error,
				  "a report or a perf.data cannot be replayed, and a recording "
				  "that was packed must be unpacked first");
	}
	look_at_start(tape);
	return 0;
}

int tape_open(struct tape *tape, const char *path, int fd, bool (*is_interrupted)(void),
	      struct error *error)
{
	struct stat status;

	*tape = (struct tape){ .path = path, .folder = -1, .input.is_interrupted = is_interrupted };
	tape->expander = memory_check(ZSTD_createDCtx());
	tape->input.fd = fd >= 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 0) :
				   open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (tape->input.fd < 0 || fstat(tape->input.fd, &status))
		return explain_unreadable(path, errno, error);
	tape->input.is_seekable = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
	if (!S_ISDIR(status.st_mode))
		return check_kind(tape, error);
	tape->folder = tape->input.fd;
	tape->input.fd = -1;
	return tape_list_anew(tape, error);
}

void tape_close(struct tape *tape)
{
	close_file(tape);
	if (tape->folder >= 0)
		close(tape->folder);
	free(tape->files.items);
	free(tape->input.bytes);
	free(tape->content.bytes);
	ZSTD_freeDCtx(tape->expander);
}

size_t tape_file_count(const struct tape *tape)
{
	return tape->folder < 0 ? 1 : tape->files.count;
}

static void warn(struct tape *tape, const char *state, uint64_t offset)
{
	char *name;

	if (tape->is_quiet || tape->has_warned || tape->input.was_interrupted)
		return;
	name = name_of_file(tape);
	log_warning("'%s' is %s at byte %" PRIu64 "; only its whole intervals are used", name,
		    state, offset);
	free(name);
	tape->has_warned = true;
}

void tape_note_damage(struct tape *tape)
{
	warn(tape, "damaged", tape->position.offset);
}

/* A writer may be in the middle of the last frame. */
static void note_cut(struct tape *tape, uint64_t offset)
{
	if (!file_is_being_written(tape->input.fd))
		warn(tape, "cut short or damaged", offset);
}

/* To the next place that a header could be at. */
static void skip_damage(struct tape *tape)
{
	size_t size = input_ready(&tape->input, ++tape->position.offset, SEARCH_SIZE);
	const uint8_t *bytes = input_read(&tape->input, tape->position.offset, &size);
	const uint8_t *found = memmem(bytes, size, FRAME_SIGNATURE, FRAME_SIGNATURE_SIZE);

	tape->position.offset +=
		found ? (size_t)(found - bytes) : size - MIN(size, FRAME_SIGNATURE_SIZE - 1);
}

/* False at the end of the file. */
static bool read_header(struct tape *tape, uint64_t offset, bool *is_whole)
{
	size_t size = FRAME_HEADER_SIZE;
	const uint8_t *bytes = input_read(&tape->input, offset, &size);

	*is_whole = size == FRAME_HEADER_SIZE && frame_read_header(bytes, &tape->header) &&
		    (tape->header.version > FORMAT_VERSION ||
		     (tape->header.version && tape->header.size <= FRAME_SIZE_LIMIT));
	if (size && size < FRAME_HEADER_SIZE)
		note_cut(tape, offset);
	return size == FRAME_HEADER_SIZE;
}

/* NULL if it is not whole. */
static const uint8_t *read_body(struct tape *tape)
{
	const size_t whole_size = FRAME_HEADER_SIZE + tape->header.size;
	size_t size = whole_size;
	const uint8_t *frame = input_read(&tape->input, tape->position.offset, &size);

	if (size < whole_size)
		note_cut(tape, tape->position.offset);
	else if (!tape->was_checked &&
		 !frame_body_is_whole(&tape->header, frame + FRAME_HEADER_SIZE))
		tape_note_damage(tape);
	else
		tape->was_checked = true;
	if (tape->was_checked && size == whole_size)
		return frame + FRAME_HEADER_SIZE;
	tape->wasted_bytes += size;
	return NULL;
}

/* A frame that was not read may be torn, with the frames of a later writer inside its length. */
static void leave_frame(struct tape *tape)
{
	const uint64_t end = tape->position.offset + FRAME_HEADER_SIZE + tape->header.size;
	bool is_whole = tape->was_checked;

	if (!is_whole && tape->input.is_seekable) {
		const struct frame_header own = tape->header;

		read_header(tape, end, &is_whole);
		is_whole = is_whole && tape->header.session == own.session;
		tape->header = own;
	}
	tape->is_within_frame = !is_whole && !read_body(tape);
	if (tape->is_within_frame)
		skip_damage(tape);
	else
		tape->position.offset = end;
	tape->is_at_frame = false;
}

/* If each of many headers claims the others as its body, checking them all would take days. */
static int check_waste(const struct tape *tape, struct error *error)
{
	char *name;

	if (tape->wasted_bytes <= FREE_WASTE + WASTE_FACTOR * tape->position.offset)
		return 0;
	name = name_of_file(tape);
	error_set(error, EILSEQ, "'%s' has frames within frames, up to byte %" PRIu64, name,
		  tape->position.offset);
	free(name);
	return error_hint(error, "bpfstat writes no such file; get the recording anew");
}

static int find_header(struct tape *tape, struct error *error)
{
	bool is_whole;

	if (check_waste(tape, error))
		return -1;
	while (read_header(tape, tape->position.offset, &is_whole)) {
		if (is_whole && tape->header.version > FORMAT_VERSION) {
			tape->newer_version = tape->header.version;
			return refuse_file(tape, 0, error);
		}
		if (is_whole) {
			tape->is_at_frame = tape->has_found_frame = true;
			tape->was_checked = false;
			return 1;
		}
		/* The rest of a frame that is being written is no damage. */
		if (!tape->is_within_frame)
			tape_note_damage(tape);
		skip_damage(tape);
	}
	if (tape->input.cause || (tape->newer_version && !tape->has_found_frame))
		return refuse_file(tape, tape->input.cause, error);
	tape->is_being_written = file_is_being_written(tape->input.fd);
	return 0;
}

int tape_next(struct tape *tape, struct error *error)
{
	if (tape->is_at_frame)
		leave_frame(tape);
	if (tape->folder < 0)
		return find_header(tape, error);
	for (; tape->position.file < tape->files.count; tape->position.file++) {
		int found;

		if (tape->input.fd < 0 && open_file_of_folder(tape, error))
			return -1;
		found = tape->input.fd < 0 ? 0 : find_header(tape, error);
		if (found)
			return found;
		close_file(tape);
		tape->position.offset = 0;
	}
	return 0;
}

int tape_expand(struct tape *tape, struct error *error)
{
	const uint8_t *body = read_body(tape);
	enum expansion result;
	char *name;

	if (!body)
		return 0;
	result = frame_expand(tape->expander, body, tape->header.size, &tape->content);
	if (result == EXPANSION_FAILED)
		tape_note_damage(tape);
	if (result != EXPANSION_TOO_LARGE)
		return result == EXPANDED;
	name = name_of_file(tape);
	error_set(error, EFBIG,
		  "'%s' has a frame at byte %" PRIu64 " that would expand beyond the limit", name,
		  tape->position.offset);
	free(name);
	return error_hint(error, "bpfstat writes no such frame; get the recording anew");
}

void tape_seek(struct tape *tape, struct tape_position position)
{
	if (tape->folder >= 0 && position.file != tape->position.file)
		close_file(tape);
	tape->position = position;
	tape->wasted_bytes = 0;
	tape->is_at_frame = tape->is_within_frame = false;
}
