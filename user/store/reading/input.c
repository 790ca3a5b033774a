// SPDX-License-Identifier: MIT
#include "store/reading/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"

#define PIPE_READ_SIZE 65536
#define PATIENCE_MS 100

static void read_file(struct input *input, size_t wanted)
{
	while (input->size < wanted) {
		const ssize_t size =
			pread(input->fd, input->bytes + input->size, wanted - input->size,
			      (off_t)(input->offset + input->size));

		if (size < 0)
			input->cause = errno;
		if (size <= 0)
			return;
		input->size += (size_t)size;
	}
}

static void read_pipe(struct input *input, size_t wanted)
{
	while (input->size < wanted && !input->has_ended) {
		ssize_t size;

		if (poll(&(struct pollfd){ input->fd, POLLIN, 0 }, 1, PATIENCE_MS) <= 0) {
			input->was_interrupted = input->is_interrupted && input->is_interrupted();
			input->has_ended = input->was_interrupted;
			continue;
		}
		size = read(input->fd, input->bytes + input->size, input->capacity - input->size);
		if (size < 0)
			input->cause = errno;
		input->has_ended = size <= 0;
		input->size += (size_t)MAX(size, 0);
	}
}

const uint8_t *input_read(struct input *input, uint64_t offset, size_t *size)
{
	const uint64_t end = input->offset + input->size;
	const size_t kept = offset >= input->offset && offset < end ? end - offset : 0;

	input->bytes = xreserve(input->bytes, &input->capacity, MAX(*size, PIPE_READ_SIZE), 1);
	if (kept >= *size)
		return input->bytes + input->size - kept;
	memmove(input->bytes, input->bytes + input->size - kept, kept);
	input->offset = offset;
	input->size = kept;
	if (input->is_seekable)
		read_file(input, *size);
	else
		read_pipe(input, *size);
	*size = MIN(*size, input->size);
	return input->bytes;
}

size_t input_ready(struct input *input, uint64_t offset, size_t limit)
{
	size_t size = input->is_seekable ? limit : 1;

	input_read(input, offset, &size);
	return size ? MIN(input->offset + input->size - offset, limit) : 0;
}

static bool copy_all(struct input *input, FILE *copy)
{
	size_t size = PIPE_READ_SIZE;

	for (uint64_t offset = 0; size; offset += size) {
		const uint8_t *bytes = input_read(input, offset, &size);

		if (fwrite(bytes, 1, size, copy) != size)
			return false;
	}
	return !fflush(copy);
}

int input_make_seekable(struct input *input, struct error *error)
{
	FILE *copy;
	int result = 0;

	if (input->is_seekable)
		return 0;
	copy = tmpfile();
	if (!copy || !copy_all(input, copy) || dup3(fileno(copy), input->fd, O_CLOEXEC) < 0)
		result =
			error_system(error, errno, "cannot copy the recording to a temporary file");
	if (copy)
		fclose(copy);
	input->is_seekable = true;
	input->size = 0;
	return result;
}
