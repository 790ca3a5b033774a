// SPDX-License-Identifier: MIT
#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/machine.h"

#define WALK_DESCRIPTORS 16
#define CHUNK_SIZE 65536
#define REMOVAL_TRIES 1000
#define REMOVAL_PAUSE_US 10000

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	remove(path);
	return 0;
}

static void remove_folder(void *path)
{
	nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static char *make_folder(const char *parent, void (*undo)(void *path))
{
	char *path = test_format("%s/bpfstat-test-XXXXXX", parent);

	if (!mkdtemp(path))
		test_fail("cannot make %s: %s", path, strerror(errno));
	test_defer(undo, path);
	return path;
}

const char *scratch_folder(void)
{
	const char *parent = getenv("TMPDIR");

	return make_folder(parent && *parent ? parent : "/tmp", remove_folder);
}

const char *scratch_folder_on_disk(void)
{
	const char *folder = scratch_folder();
	struct statfs where;

	assert_ok(statfs(folder, &where));
	if (where.f_type == TMPFS_MAGIC)
		test_skip_outside_ci("%s is not on a disk; set TMPDIR", folder);
	return folder;
}

const char *scratch_path(const char *name)
{
	return test_format("%s/%s", scratch_folder(), name);
}

char *scratch_read(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t length = 0, capacity = 0;
	char *text = NULL;
	ssize_t got;

	if (fd < 0)
		test_fail("cannot open %s: %s", path, strerror(errno));
	do {
		text = xreserve(text, &capacity, length + CHUNK_SIZE + 1, 1);
		got = read(fd, text + length, CHUNK_SIZE);
		length += got > 0 ? (size_t)got : 0;
	} while (got > 0);
	close(fd);
	text[length] = '\0';
	test_own(text);
	assert_ok(got);
	return text;
}

static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
}

void scratch_write(const char *path, const char *text)
{
	FILE *file;

	make_parents(test_format("%s", path));
	file = fopen(path, "we");
	if (!file || fputs(text, file) < 0 || fclose(file))
		test_fail("cannot write %s: %s", path, strerror(errno));
}

struct setting {
	const char *path;
	const char *value;
};

static void write_setting(void *subject)
{
	const struct setting *setting = subject;
	const int fd = open(setting->path, O_WRONLY | O_CLOEXEC);

	if (write(fd, setting->value, strlen(setting->value)) < 0)
		print_error("cannot write %s\n", setting->path);
	close(fd);
}

void scratch_write_at_the_end(const char *path, const char *text)
{
	struct setting *setting = test_own(malloc(sizeof(*setting)));

	*setting = (struct setting){ test_format("%s", path), test_format("%s", text) };
	test_defer(write_setting, setting);
}

static const char *find_mount(const char *type, const char *option)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	const char *found = NULL;

	assert_non_null(mounts);
	while (!found && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, type) && hasmntopt(mount, option))
			found = test_format("%s", mount->mnt_dir);
	endmntent(mounts);
	return found;
}

const char *cgroup_mount_point(void)
{
	const char *found = find_mount("cgroup2", "rw");

	if (!found)
		found = find_mount("cgroup", "perf_event");
	if (!found)
		test_skip_outside_ci("neither cgroup v2 nor v1's perf_event is mounted");
	return found;
}

/* A killed program's descendants leave their cgroup a moment later. */
static void remove_cgroup(void *folder)
{
	for (int i = 0; i < REMOVAL_TRIES; i++) {
		remove_folder(folder);
		if (access(folder, F_OK))
			return;
		usleep(REMOVAL_PAUSE_US);
	}
	print_error("cannot remove %s\n", (char *)folder);
}

const char *cgroup_v1_mount_point(const char *controller)
{
	return find_mount("cgroup", controller);
}

struct cgroup scratch_cgroup_in(const char *mount_point)
{
	const char *folder;

	require_root();
	folder = make_folder(mount_point, remove_cgroup);
	assert_ok(chmod(folder, 0755));
	return (struct cgroup){ strrchr(folder, '/'), folder };
}

struct cgroup scratch_cgroup(void)
{
	require_root();
	return scratch_cgroup_in(cgroup_mount_point());
}

struct cgroup scratch_cgroup_below(struct cgroup parent, const char *name)
{
	const struct cgroup child = { test_format("%s/%s", parent.path, name),
				      test_format("%s/%s", parent.folder, name) };

	assert_ok(mkdir(child.folder, 0755));
	return child;
}

void scratch_cgroup_remove(struct cgroup cgroup)
{
	remove_cgroup(test_format("%s", cgroup.folder));
	assert_true(access(cgroup.folder, F_OK));
}
