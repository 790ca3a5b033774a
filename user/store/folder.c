// SPDX-License-Identifier: MIT
#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "store/format/frame.h"

#define PREFIX "bpfstat-"
#define NAME_PATTERN PREFIX "+([0-9])-+([0-9])T+([0-9])Z.rec"

struct folder_file folder_name_file(uint64_t number, uint64_t realtime_ns)
{
	const time_t seconds = (time_t)(realtime_ns / NS_PER_SECOND);
	struct folder_file file = { .number = number };
	const int length = snprintf(file.name, sizeof(file.name), PREFIX "%08" PRIu64, number);
	struct tm time;

	strftime(file.name + length, sizeof(file.name) - (size_t)length, "-%Y%m%dT%H%M%SZ.rec",
		 gmtime_r(&seconds, &time));
	return file;
}

static int has_our_name(const struct dirent *entry)
{
	return strlen(entry->d_name) < FOLDER_NAME_SIZE &&
	       !fnmatch(NAME_PATTERN, entry->d_name, FNM_EXTMATCH);
}

static uint64_t number_of(const struct dirent *entry)
{
	return strtoull(entry->d_name + strlen(PREFIX), NULL, 10);
}

static int compare_entries(const struct dirent **left, const struct dirent **right)
{
	if (number_of(*left) != number_of(*right))
		return number_of(*left) < number_of(*right) ? -1 : 1;
	return strcmp((*left)->d_name, (*right)->d_name);
}

int folder_list(int folder, struct folder_files *files)
{
	struct dirent **entries;
	const int count = scandirat(folder, ".", &entries, has_our_name, compare_entries);

	*files = (struct folder_files){ 0 };
	if (count < 0)
		return -1;
	files->count = (size_t)count;
	files->items = xcalloc(files->count + 1, sizeof(*files->items));
	for (size_t i = 0; i < files->count; i++) {
		files->items[i].number = number_of(entries[i]);
		memccpy(files->items[i].name, entries[i]->d_name, '\0', FOLDER_NAME_SIZE - 1);
		free(entries[i]);
	}
	free(entries);
	return 0;
}

int folder_open_file(int folder, const struct folder_file *file)
{
	const int fd = openat(folder, file->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	struct stat status;

	if (fd < 0 && errno != ELOOP)
		return -1;
	if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode))
		return fd;
	if (fd >= 0)
		close(fd);
	errno = ENOENT;
	return -1;
}

bool is_recording(const char *path)
{
	char start[FRAME_SIGNATURE_SIZE];
	struct stat status;
	const int fd = !stat(path, &status) && S_ISREG(status.st_mode) ?
			       open(path, O_RDONLY | O_CLOEXEC) :
			       -1;
	bool has_signature;

	if (fd < 0)
		return false;
	has_signature = pread(fd, start, sizeof(start), 0) == sizeof(start) &&
			!memcmp(start, FRAME_SIGNATURE, sizeof(start));
	close(fd);
	return has_signature;
}

/* A file system without locks is no reason not to record. */
bool file_lock_for_writing(int fd)
{
	struct flock lock = { .l_type = F_WRLCK };

	return !fcntl(fd, F_OFD_SETLK, &lock) || (errno != EAGAIN && errno != EACCES);
}

bool file_is_being_written(int fd)
{
	struct flock lock = { .l_type = F_RDLCK };

	return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}
