// SPDX-License-Identifier: MIT
#include "base/descriptors.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"

size_t descriptors_lacking(size_t wanted)
{
	int *fds = xcalloc(wanted, sizeof(*fds));
	size_t taken = 0;
	int errnum;

	while (taken < wanted && (fds[taken] = eventfd(0, EFD_CLOEXEC)) >= 0)
		taken++;
	errnum = errno;
	for (size_t i = 0; i < taken; i++)
		close(fds[i]);
	free(fds);
	errno = errnum;
	return wanted - taken;
}

void descriptor_close(int *fd)
{
	const int number = *fd;

	*fd = -1;
	if (number >= 0)
		close(number);
}
