// SPDX-License-Identifier: MIT
#include "store/writing/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "store/folder.h"
#include "store/format/frame.h"

/* Command lines are in it. A folder's group says who else may read them. */
#define FILE_MODE 0640
#define LOCK_MODE 0600
#define LOCK_NAME ".bpfstat.lock"

static bool is_recording_or_empty(int fd)
{
	uint8_t start[FRAME_SIGNATURE_SIZE];
	const ssize_t size = pread(fd, start, sizeof(start), 0);

	return size >= 0 && frame_is_likely(start, (size_t)size);
}

static int refuse_second_writer(const struct destination *destination, struct error *error)
{
	error_set(error, EBUSY, "another bpfstat is recording to '%s'", destination->options.path);
	return error_hint(error,
			  "name another place, or replay that one: it can be read meanwhile");
}

static int explain_unopened(const struct destination *destination, struct error *error)
{
	const int cause = errno;

	error_system(error, cause, "cannot record to '%s'", destination->options.path);
	if (cause == ENOENT || cause == EISDIR)
		error_hint(error, "make the folder first");
	else if (cause == EACCES || cause == EROFS)
		error_hint(error, "name a place that this user may write");
	return -1;
}

static int open_folder(struct destination *destination, struct error *error)
{
	destination->lock =
		openat(destination->folder, LOCK_NAME,
		       O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, LOCK_MODE);
	if (destination->lock < 0 || faccessat(destination->folder, ".", W_OK, AT_EACCESS))
		return explain_unopened(destination, error);
	return file_lock_for_writing(destination->lock) ? 0 :
							  refuse_second_writer(destination, error);
}

static int open_file(struct destination *destination, struct error *error)
{
	const char *path = destination->options.path;
	struct stat status;
	const bool exists = !stat(path, &status);

	destination->is_regular = !exists || S_ISREG(status.st_mode);
	destination->fd =
		open(path,
		     (destination->is_regular ? O_RDWR | O_CREAT : O_WRONLY) | O_CLOEXEC | O_NOCTTY,
		     FILE_MODE);
	if (destination->fd < 0)
		return explain_unopened(destination, error);
	if (!destination->is_regular)
		return 0;
	if (!file_lock_for_writing(destination->fd))
		return refuse_second_writer(destination, error);
	destination->is_new = !exists;
	if (is_recording_or_empty(destination->fd))
		return 0;
	error_set(error, EEXIST, "'%s' exists, and is no recording", path);
	return error_hint(error, "name a new file, or remove that one");
}

int destination_open(struct destination *destination, const struct destination_options *options,
		     struct error *error)
{
	*destination = (struct destination){ *options, -1, -1, .fd = options->fd };
	if (options->fd >= 0)
		return 0;
	destination->folder = open(options->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return destination->folder >= 0 ? open_folder(destination, error) :
					  open_file(destination, error);
}

struct kept_file {
	uint64_t size;
	bool is_ours;
	bool is_old;
};

static struct kept_file look_at(const struct destination *destination,
				const struct folder_file *file, uint64_t now_ns)
{
	const int fd = folder_open_file(destination->folder, file);
	struct kept_file kept = { 0 };
	struct stat status;

	if (fd < 0)
		return kept;
	kept.is_ours = !fstat(fd, &status) && is_recording_or_empty(fd);
	if (kept.is_ours) {
		const double age_ns = (double)now_ns -
				      (double)status.st_mtim.tv_sec * NS_PER_SECOND -
				      (double)status.st_mtim.tv_nsec;

		kept.size = (uint64_t)status.st_size;
		kept.is_old = age_ns > (double)destination->options.keep_ns;
	}
	close(fd);
	return kept;
}

/* Leaves room for `size` more bytes, and never drops the file that is open. */
static void drop_old_files(struct destination *destination, size_t size)
{
	const uint64_t now_ns = clock_ns(CLOCK_REALTIME);
	struct folder_files files;
	struct kept_file *kept;

	if (folder_list(destination->folder, &files))
		return;
	kept = xcalloc(files.count + 1, sizeof(*kept));
	destination->folder_size = 0;
	for (size_t i = 0; i < files.count; i++) {
		kept[i] = look_at(destination, &files.items[i], now_ns);
		destination->folder_size += kept[i].size;
	}
	if (files.count && destination->fd < 0)
		destination->number = files.items[files.count - 1].number;
	for (size_t i = 0; i < files.count; i++) {
		const bool lacks_room =
			destination->folder_size + size > destination->options.keep_bytes;

		if (destination->fd >= 0 && files.items[i].number == destination->number)
			continue;
		if (kept[i].is_ours && (kept[i].is_old || lacks_room) &&
		    !unlinkat(destination->folder, files.items[i].name, 0))
			destination->folder_size -= kept[i].size;
	}
	free(kept);
	free(files.items);
}

static void close_file(struct destination *destination)
{
	if (destination->fd >= 0)
		close(destination->fd);
	destination->fd = -1;
}

static bool was_removed(int fd)
{
	struct stat status;

	return fd >= 0 && !fstat(fd, &status) && !status.st_nlink;
}

static int prepare_folder(struct destination *destination, const struct sealed_frame *frame)
{
	struct folder_file file;

	/* While the disk is full, the same empty file serves every attempt. */
	if ((frame->starts_file && destination->size) || was_removed(destination->fd))
		close_file(destination);
	if (destination->fd < 0 && !frame->is_key)
		return ENOENT;
	if (destination->fd < 0 || frame->starts_file ||
	    destination->folder_size + frame->size > destination->options.keep_bytes)
		drop_old_files(destination, frame->size);
	if (destination->fd >= 0)
		return 0;
	file = folder_name_file(++destination->number, frame->realtime_ns);
	destination->fd = openat(destination->folder, file.name,
				 O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
	if (destination->fd < 0)
		return errno;
	file_lock_for_writing(destination->fd);
	destination->is_regular = true;
	destination->size = 0;
	return 0;
}

static int prepare_file(struct destination *destination)
{
	struct stat status;

	if (!destination->is_regular || destination->has_begun)
		return 0;
	if ((!destination->options.appends && ftruncate(destination->fd, 0)) ||
	    fstat(destination->fd, &status))
		return errno;
	if (status.st_mode & S_IRWXO)
		fchmod(destination->fd, status.st_mode & (S_IRWXU | S_IRWXG));
	destination->size = (uint64_t)status.st_size;
	destination->has_begun = true;
	return 0;
}

static int write_all(const struct destination *destination, const struct sealed_frame *frame)
{
	for (size_t done = 0; done < frame->size;) {
		const uint8_t *rest = frame->bytes + done;
		const ssize_t size = destination->is_regular ?
					     pwrite(destination->fd, rest, frame->size - done,
						    (off_t)(destination->size + done)) :
					     write(destination->fd, rest, frame->size - done);

		if (size >= 0)
			done += (size_t)size;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ destination->fd, POLLOUT, 0 }, 1, -1);
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

int destination_write(struct destination *destination, const struct sealed_frame *frame)
{
	int cause = destination->folder >= 0 ? prepare_folder(destination, frame) :
					       prepare_file(destination);

	if (cause)
		return cause;
	cause = write_all(destination, frame);
	if (!cause) {
		destination->size += frame->size;
		destination->folder_size += frame->size;
	} else if (destination->is_regular) {
		/* If this fails too, the next frame overwrites the part, and a reader skips the
		 * rest. */
		(void)!ftruncate(destination->fd, (off_t)destination->size);
	}
	return cause;
}

void destination_close(struct destination *destination)
{
	if (destination->is_new && !destination->size)
		unlink(destination->options.path);
	close_file(destination);
	if (destination->lock >= 0)
		close(destination->lock);
	if (destination->folder >= 0)
		close(destination->folder);
}
