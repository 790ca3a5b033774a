// SPDX-License-Identifier: MIT
#include "events/tables/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/undo.h"

#define CHUNK_SIZE 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct input {
	int fd;
	const char *origin;
	char *text;
	size_t length, capacity;
};

static int read_to_end(struct input *input, int wait_limit_ms, struct error *error)
{
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	while (input->length <= (size_t)TABLE_FILE_LIMIT_MB << 20) {
		const int64_t left_ms =
			wait_limit_ms -
			(int64_t)((clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_MS);
		struct pollfd wanted = { .fd = input->fd, .events = POLLIN };
		const int ready = poll(&wanted, 1, left_ms > 0 ? (int)left_ms : 0);
		ssize_t got;

		if (!ready) {
			error_usage(error, "'%s' did not end within %g s", input->origin,
				    wait_limit_ms / 1000.0);
			return error_hint(error, "save the table in a file first");
		}
		input->text =
			xreserve(input->text, &input->capacity, input->length + CHUNK_SIZE + 1, 1);
		got = ready < 0 ? -1 : read(input->fd, input->text + input->length, CHUNK_SIZE);
		if (!got)
			return 0;
		if (got > 0)
			input->length += (size_t)got;
		else if (errno != EINTR && errno != EAGAIN)
			return error_system(error, errno, "cannot read '%s'", input->origin);
	}
	error_usage(error, "'%s' is larger than %d MB", input->origin, TABLE_FILE_LIMIT_MB);
	return error_hint(error, "no table of events is; check the path");
}

static int make_string(struct input *input, struct error *error)
{
	const size_t mark = strlen(BYTE_ORDER_MARK);

	input->text[input->length] = '\0';
	if (strlen(input->text) != input->length) {
		error_usage(error, "'%s' is not text in UTF-8", input->origin);
		return error_hint(error, "unpack it if it is an archive, or save it as UTF-8");
	}
	if (!strncmp(input->text, BYTE_ORDER_MARK, mark))
		memmove(input->text, input->text + mark, input->length - mark + 1);
	return 0;
}

char *table_input_read(int fd, const char *origin, int wait_limit_ms, struct error *error)
{
	struct input input = { .fd = fd, .origin = origin, .text = xstrdup(""), .capacity = 1 };

	if (!read_to_end(&input, wait_limit_ms, error) && !make_string(&input, error))
		return input.text;
	free(input.text);
	return NULL;
}

char *table_input_read_file(const char *path, struct error *error)
{
	/* Opening a FIFO would otherwise wait for a writer, without a limit. */
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char *text;
	UNDO_WITHOUT_MEMORY(undo_open, &fd);

	if (fd < 0) {
		error_usage(error, "cannot read the event table '%s': %s", path, strerror(errno));
		error_hint(error, "give a file, or a folder such as Linux's tools/perf/pmu-events");
		return NULL;
	}
	text = table_input_read(fd, path, TABLE_WAIT_LIMIT_MS, error);
	close(fd);
	return text;
}
