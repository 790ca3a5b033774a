// SPDX-License-Identifier: MIT
#include "commands/stat/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "session/signals.h"

/* After a signal to stop, a reader that takes nothing for one or two of these is given up. */
#define PATIENCE_MS 1000
#define FILE_MODE 0666

static bool names_file(const struct output_options *options)
{
	return options->path && strcmp(options->path, "-") != 0;
}

static bool names_descriptor(const struct output_options *options)
{
	return options->fd <= INT_MAX;
}

/* Where the report goes unless a file is named. */
static int callers_descriptor(const struct output_options *options)
{
	if (names_descriptor(options))
		return (int)options->fd;
	return options->prefers_stderr && !options->path ? STDERR_FILENO : STDOUT_FILENO;
}

static bool is_writable(int fd)
{
	const int flags = fcntl(fd, F_GETFL);

	return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

static bool writes_to(int fd, const struct stat *file)
{
	struct stat status;

	return is_writable(fd) && !fstat(fd, &status) && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino;
}

int output_check(const struct output_options *options, struct error *error)
{
	const int fd = callers_descriptor(options);

	if (names_file(options) || is_writable(fd))
		return 0;
	error_set(error, EBADF, "%sdescriptor %d is not open for writing",
		  names_descriptor(options) ? "--log-fd: " : "cannot write the report: ", fd);
	return error_hint(error, "%sname a file with -o",
			  fd > STDERR_FILENO ? "sudo closes descriptors above 2; " : "");
}

bool output_shares_stderr(const struct output_options *options)
{
	struct stat file;

	if (names_file(options) ? stat(options->path, &file) :
				  fstat(callers_descriptor(options), &file))
		return false;
	return writes_to(STDERR_FILENO, &file);
}

/* The session blocks the signals that stop it, so no write may wait for ever. */
static bool await_room(struct report_output *output)
{
	struct pollfd room = { .fd = output->fd, .events = POLLOUT };
	bool asked_to_stop = false;

	while (!TEMP_FAILURE_RETRY(poll(&room, 1, PATIENCE_MS))) {
		if (asked_to_stop) {
			output->gave_up = true;
			errno = ETIMEDOUT;
			return false;
		}
		asked_to_stop = signals_stop_is_pending();
	}
	return true;
}

static ssize_t write_some(struct report_output *output, const char *bytes, size_t size)
{
	if (!output->can_stall)
		return write(output->fd, bytes, size);
	/* A pipe that has room has this much. */
	return await_room(output) ? write(output->fd, bytes, size < PIPE_BUF ? size : PIPE_BUF) :
				    -1;
}

static ssize_t write_stream(void *cookie, const char *bytes, size_t size)
{
	struct report_output *output = cookie;
	size_t done = 0;

	while (done < size && !output->write_errno) {
		const ssize_t written = write_some(output, bytes + done, size - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR && errno != EAGAIN)
			output->write_errno = errno;
	}
	if (output->write_errno)
		errno = output->write_errno;
	return (ssize_t)done;
}

static int open_file(struct report_output *output)
{
	const struct output_options *options = output->options;
	const int flags =
		O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (options->append ? O_APPEND : 0);
	struct stat file;
	int fd;

	/* As with /dev/stdout. Opened anew, it would overwrite what the COMMAND writes there. */
	if (!stat(options->path, &file))
		for (fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
			if (writes_to(fd, &file))
				return fcntl(fd, F_DUPFD_CLOEXEC, 0);

	fd = open(options->path, flags | O_EXCL, FILE_MODE);
	output->is_new_file = fd >= 0;
	if (fd >= 0 || errno != EEXIST)
		return fd;
	output->must_truncate = !options->append;
	return open(options->path, flags, FILE_MODE);
}

static int explain(const struct output_options *options, int errnum, struct error *error)
{
	static const char *const standard[] = { "input", "output", "error" };
	const int fd = callers_descriptor(options);

	if (names_file(options))
		error_system(error, errnum, "cannot write the report to '%.300s'", options->path);
	else if (fd < (int)ARRAY_SIZE(standard))
		error_system(error, errnum, "cannot write the report to standard %s", standard[fd]);
	else
		error_system(error, errnum, "cannot write the report to descriptor %d", fd);

	if (errnum == EPIPE)
		error_hint(
			error,
			"its reader has gone; --duration, --interval-count and --limit shorten it");
	else if (errnum == ENOSPC || errnum == EDQUOT)
		error_hint(error, "free some space, or name a file elsewhere with -o");
	else if (errnum == EFBIG)
		error_hint(error, "raise the limit on the size of files (ulimit -f)");
	else if (!error->hint[0])
		error_hint(error, "give -o a file that you may write, in a folder that exists");
	return -1;
}

int output_open(struct report_output *output, const struct output_options *options,
		struct error *error)
{
	const cookie_io_functions_t functions = { .write = write_stream };
	struct stat file = { 0 };

	*output = (struct report_output){ .options = options };
	output->fd = names_file(options) ? open_file(output) :
					   fcntl(callers_descriptor(options), F_DUPFD_CLOEXEC, 0);
	if (output->fd < 0)
		return explain(options, errno, error);
	fstat(output->fd, &file);
	output->can_stall = !S_ISREG(file.st_mode);
	output->must_truncate &= S_ISREG(file.st_mode);
	output->has_content = options->append && file.st_size > 0;
	output->is_stderr = writes_to(STDERR_FILENO, &file);
	output->stream = memory_check(fopencookie(output, "w", functions));
	return 0;
}

int output_commit(struct report_output *output, struct error *error)
{
	if (output->must_truncate && ftruncate(output->fd, 0))
		return explain(output->options, errno, error);
	output->is_new_file = output->must_truncate = false;
	return 0;
}

/* The descriptor is open for writing only. */
static void read_first_line(const struct report_output *output, char line[FIRST_LINE_SIZE])
{
	char *path = xasprintf("/proc/self/fd/%d", output->fd);
	FILE *file = fopen(path, "re");

	if (file && fgets(line, FIRST_LINE_SIZE, file))
		line[strcspn(line, "\r\n")] = '\0';
	if (file)
		fclose(file);
	free(path);
}

void output_describe(const struct report_output *output, struct format_context *context)
{
	struct winsize size = { 0 };

	context->out = output->stream;
	context->is_stderr = output->is_stderr;
	context->is_file = names_file(output->options);
	context->is_appended = output->has_content;
	if (output->has_content)
		read_first_line(output, context->first_line);
	context->is_tty = !ioctl(output->fd, TIOCGWINSZ, &size);
	context->width = size.ws_col;
	context->height = size.ws_row;
}

int output_explain_failure(const struct report_output *output, struct error *error)
{
	if (!output->gave_up)
		return explain(output->options, output->write_errno, error);
	error_set(error, ETIMEDOUT,
		  "the report is incomplete: asked to stop while its reader took nothing");
	return error_hint(error, "read it as it comes, or name a file with -o");
}

bool output_close(struct report_output *output)
{
	if (!output->stream)
		return true;
	fclose(output->stream);
	output->stream = NULL;
	/* NFS reports a full disk only now. */
	if (close(output->fd) && !output->write_errno)
		output->write_errno = errno;
	if (output->is_new_file)
		unlink(output->options->path);
	return !output->write_errno;
}
