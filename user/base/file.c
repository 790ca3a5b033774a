// SPDX-License-Identifier: MIT
#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/undo.h"

#define CHUNK_SIZE 4096
#define LARGEST_FILE (1 << 20)

static char *read_text(int fd)
{
	size_t length = 0, capacity = 0;
	char *text = NULL;
	ssize_t got;
	UNDO_WITHOUT_MEMORY(undo_open, &fd);

	do {
		text = xreserve(text, &capacity, length + CHUNK_SIZE + 1, 1);
		got = TEMP_FAILURE_RETRY(read(fd, text + length, CHUNK_SIZE));
		if (got < 0 || length > LARGEST_FILE) {
			const int errnum = got < 0 ? errno : EFBIG;

			free(text);
			errno = errnum;
			return NULL;
		}
		length += (size_t)got;
	} while (got);

	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

PRINTF_LIKE(1, 0)
static char *read_path(const char *path_format, va_list values)
{
	char path[PATH_MAX];
	int fd, errnum;
	char *text;

	if (vsnprintf(path, sizeof(path), path_format, values) >= (int)sizeof(path)) {
		errno = ENAMETOOLONG;
		return NULL;
	}
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		memory_check_errno();
		return NULL;
	}
	text = read_text(fd);
	errnum = errno;
	close(fd);
	errno = errnum;
	return text;
}

char *file_read(const char *path_format, ...)
{
	va_list values;
	char *text;

	va_start(values, path_format);
	text = read_path(path_format, values);
	va_end(values);
	return text;
}

bool file_read_long(long *value, const char *path_format, ...)
{
	va_list values;
	char *text, *end;
	bool is_number;

	va_start(values, path_format);
	text = read_path(path_format, values);
	va_end(values);
	if (!text)
		return false;
	errno = 0;
	*value = strtol(text, &end, 10);
	is_number = !errno && end != text && !*end;
	free(text);
	return is_number;
}

bool proc_shows_our_ids(void)
{
	char self[sizeof("4194304")] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}
