// SPDX-License-Identifier: MIT
#include "commands/wrapper/real_perf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/options/find_perf.h"
#include "commands/options/same_file.h"

/* Every release must have these bytes, by which the others know it. */
static const char signature[] = "bpfstat's perf wrapper";

static bool has_signature(const char *path, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	const bool found = bytes != MAP_FAILED && memmem(bytes, size, signature, strlen(signature));

	if (bytes != MAP_FAILED)
		munmap(bytes, size);
	if (fd >= 0)
		close(fd);
	return found;
}

/* Two installations, or two copies, would otherwise hand over to each other for ever. */
static bool is_real_perf(const char *path)
{
	struct stat file;

	return !stat(path, &file) && S_ISREG(file.st_mode) &&
	       !is_same_file(path, "/proc/self/exe") && !has_signature(path, (size_t)file.st_size);
}

int real_perf_exec(char *const *argv, struct error *error)
{
	char *path = find_perf(is_real_perf);

	if (!path) {
		error_set(error, ENOENT, "this needs the real perf, and PATH has only %s",
			  signature);
		return error_hint(error,
				  "install perf (Debian: linux-perf), or add its folder to PATH");
	}
	execvp(path, argv);
	error_system(error, errno, "cannot run '%.300s'", path);
	free(path);
	return -1;
}
