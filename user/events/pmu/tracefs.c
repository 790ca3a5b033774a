// SPDX-License-Identifier: MIT
#include "events/pmu/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/mount.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/privilege.h"
#include "events/pmu/directory.h"

#define MOUNT_POINT "/sys/kernel/tracing"
#define DEBUGFS_MOUNT_POINT "/sys/kernel/debug/tracing"
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define ID_SIZE 24

struct walk {
	int tracefs;
	const char *event_pattern;
	tracepoint_visitor *visit;
	void *context;
	size_t visited;
};

static void close_keeping_errno(int fd)
{
	const int errnum = errno;

	close(fd);
	errno = errnum;
}

/* By system call, since glibc has had wrappers only since 2.36. */
static int open_detached(void)
{
	const int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
	int root = -1, events;

	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close_keeping_errno(context);
	if (root < 0)
		return -1;
	events = openat(root, "events", DIRECTORY_FLAGS);
	close_keeping_errno(root);
	return events;
}

static int explain(int open_errnum, int mount_errnum, struct error *error)
{
	if (is_locked_down()) {
		error_set(error, EPERM, "cannot look up tracepoints: the kernel is locked down");
		return error_hint(error, "boot with lockdown=integrity or without lockdown");
	}
	if (open_errnum == EACCES) {
		error_set(error, EACCES,
			  "cannot look up tracepoints in " MOUNT_POINT ": permission denied");
		return error_hint(error, "run with sudo, or with CAP_DAC_READ_SEARCH");
	}
	if (mount_errnum == EPERM || mount_errnum == EACCES) {
		error_set(
			error, EPERM,
			"cannot look up tracepoints: tracefs is not mounted, and mounting it needs CAP_SYS_ADMIN");
		return error_hint(
			error, "run with sudo, or mount it: mount -t tracefs nodev " MOUNT_POINT);
	}
	if (mount_errnum == ENODEV || mount_errnum == ENOENT) {
		error_set(error, ENODEV, "this kernel offers no tracepoints");
		return error_hint(
			error, "they need CONFIG_EVENT_TRACING, and no lockdown=confidentiality");
	}
	return error_system(error, mount_errnum, "cannot mount tracefs to look up tracepoints");
}

int tracefs_open(struct error *error)
{
	int fd = open(MOUNT_POINT "/events", DIRECTORY_FLAGS);
	const int open_errnum = errno;
	int mount_errnum;

	if (fd < 0)
		fd = open_detached();
	mount_errnum = errno;
	/* Last, because merely looking there makes the kernel mount it for everybody. */
	if (fd < 0)
		fd = open(DEBUGFS_MOUNT_POINT "/events", DIRECTORY_FLAGS);
	return fd < 0 ? explain(open_errnum, mount_errnum, error) : fd;
}

char *tracefs_read(int tracefs, const char *path)
{
	return file_read("/proc/self/fd/%d/%s", tracefs, path);
}

/* Not for the directory's own files, nor for the tracer's records, which perf cannot count. */
static bool read_id(int tracefs, const char *system, const char *event, uint64_t *id)
{
	char *path = xasprintf("%s/%s/id", system, event), *end;
	const int fd = openat(tracefs, path, O_RDONLY | O_CLOEXEC);
	char text[ID_SIZE] = "";
	ssize_t length;

	free(path);
	if (fd < 0)
		return false;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	*id = strtoull(text, &end, 10);
	return length > 0 && end != text;
}

static int visit_event(struct walk *walk, const char *system, const char *event)
{
	uint64_t id;
	char *name;
	int result;

	if (!read_id(walk->tracefs, system, event, &id))
		return 0;
	name = xasprintf("%s:%s", system, event);
	result = walk->visit(walk->context, name, id);
	walk->visited++;
	free(name);
	return result;
}

static int visit_system(struct walk *walk, const char *system)
{
	struct directory events = directory_read(walk->tracefs, system);
	int result = 0;

	for (size_t i = 0; i < events.count && !result; i++)
		if (!fnmatch(walk->event_pattern, events.names[i], FNM_CASEFOLD))
			result = visit_event(walk, system, events.names[i]);
	directory_free(&events);
	return result;
}

static int visit_systems(struct walk *walk, const char *system_pattern)
{
	struct directory systems = directory_read(walk->tracefs, ".");
	int result = 0;

	for (size_t i = 0; i < systems.count && !result; i++)
		if (!fnmatch(system_pattern, systems.names[i], FNM_CASEFOLD))
			result = visit_system(walk, systems.names[i]);
	directory_free(&systems);
	return result;
}

int tracefs_visit(int tracefs, const char *pattern, tracepoint_visitor *visit, void *context)
{
	const char *colon = strchr(pattern, ':');
	struct walk walk = { .tracefs = tracefs, .visit = visit, .context = context };
	char *system;
	int result;

	if (!colon)
		return 0;
	walk.event_pattern = colon + 1;
	system = memory_check(strndup(pattern, (size_t)(colon - pattern)));
	/* An exact name, the usual case, needs no directory read. */
	result = visit_event(&walk, system, walk.event_pattern);
	if (!walk.visited)
		result = visit_systems(&walk, system);
	free(system);
	return result;
}
