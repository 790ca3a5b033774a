// SPDX-License-Identifier: MIT
#include "events/open/perf_fd.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int perf_open(struct perf_event_attr *attr, int cpu, int leader)
{
	const long fd = syscall(SYS_perf_event_open, attr, cpu < 0 ? 0 : -1, cpu, leader,
				PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

void perf_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

bool errno_is_refusal(int errnum)
{
	return errnum == ENOENT || errnum == EINVAL || errnum == EOPNOTSUPP || errnum == ENODEV ||
	       errnum == ENXIO || errnum == ENOSPC;
}

bool errno_is_denial(int errnum)
{
	return errnum == EACCES || errnum == EPERM;
}

bool perf_enable(int fd)
{
	return !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

void perf_disable(int fd)
{
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

bool perf_read(int fd, struct perf_reading *reading)
{
	return read(fd, reading, sizeof(*reading)) == (ssize_t)sizeof(*reading);
}
