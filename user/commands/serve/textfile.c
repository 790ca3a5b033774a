// SPDX-License-Identifier: MIT
#include "commands/serve/textfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

char *textfile_folder(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? xasprintf("%.*s", (int)(slash - path + 1), path) : xstrdup(".");
}

static int explain(const char *path, int errnum, struct error *error)
{
	error_system(error, errnum, "cannot write '%s'", path);
	if (errnum == ENOSPC || errnum == EDQUOT || errnum == EFBIG)
		return error_hint(error, "make room for it, or lower --max-series");
	return error_hint(error, "give --textfile a path in a folder where bpfstat may make files");
}

int textfile_check(const char *path, struct error *error)
{
	char *folder = textfile_folder(path);
	const int errnum = faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) ? errno : 0;
	struct stat status;

	free(folder);
	if (errnum)
		return explain(path, errnum, error);
	/* Renaming would replace a device or a link, such as /dev/stdout, and not write to it. */
	if (lstat(path, &status) || S_ISREG(status.st_mode))
		return 0;
	error_usage(error, "--textfile '%s' is not a regular file", path);
	return error_hint(error, "name a file in node_exporter's folder, such as bpfstat.prom");
}

/* Closes `fd`. Returns 0 or an errno. */
static int fill(int fd, const char *bytes, size_t size)
{
	while (size) {
		const ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes, size));

		if (written < 0) {
			const int errnum = errno;

			close(fd);
			return errnum;
		}
		bytes += written;
		size -= (size_t)written;
	}
	return close(fd) ? errno : 0;
}

int textfile_replace(const char *path, const char *bytes, size_t size, struct error *error)
{
	/* Not *.prom, which would be read; and one name, so that killed runs cannot pile them up.
	 */
	char *draft = xasprintf("%s.new", path);
	int fd, errnum;

	/* The folder may be somebody else's, so never open what is already there. */
	unlink(draft);
	fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	errnum = fd < 0 ? errno : fill(fd, bytes, size);
	if (!errnum && rename(draft, path))
		errnum = errno;
	if (errnum && fd >= 0)
		unlink(draft);
	free(draft);
	return errnum ? explain(path, errnum, error) : 0;
}
