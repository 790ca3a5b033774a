// SPDX-License-Identifier: MIT
#include "events/open/perf_fd.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/memory.h"
#include "base/owner.h"
#include "base/thread.h"

struct opening {
	struct perf_event_attr *attr;
	int cpu;
	int leader;
	int result;
};

static void *open_event(void *context)
{
	struct opening *opening = context;
	const long fd = syscall(SYS_perf_event_open, opening->attr, opening->cpu < 0 ? 0 : -1,
				opening->cpu, opening->leader, PERF_FLAG_FD_CLOEXEC);

	opening->result = fd < 0 ? -errno : (int)fd;
	return NULL;
}

/*
 * prctl(PR_TASK_PERF_EVENTS_DISABLE) stops all events that its thread has opened, even those of a
 * CPU, and they go on reading without an error. So in a library, a thread opens them and exits.
 */
int perf_open(struct perf_event_attr *attr, int cpu, int leader)
{
	struct opening opening = { attr, cpu, leader, 0 };
	pthread_t thread;
	int cause;

	if (owner.is_alone || cpu < 0) {
		open_event(&opening);
		return opening.result;
	}
	cause = thread_start(&thread, open_event, &opening);
	/* Callers hold descriptors, and many take any failure for an event that is not there. */
	if (cause == ENOMEM)
		memory_exhausted_soon();
	if (cause)
		return -cause;
	pthread_join(thread, NULL);
	return opening.result;
}

void perf_close(int *fd)
{
	descriptor_close(fd);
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
