// SPDX-License-Identifier: MIT
#include "support/controllers.h"

#include <fcntl.h>
#include <linux/loop.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "support/guest.h"
#include "support/machine.h"
#include "support/table.h"

#define DISK_BYTES (1 << 20)
#define BYTES_PER_SECOND 2048

/* Only a guest's layout may be changed. */
static struct controlled controlled_by(const char *v1_name, const char *v2_name)
{
	const char *v1 = cgroup_v1_mount_point(v1_name), *enabled;

	if (v1)
		return (struct controlled){ scratch_cgroup_in(v1), false };
	enabled = test_format("%s/cgroup.subtree_control", cgroup_mount_point());
	if (machine_is_guest())
		scratch_write(enabled, test_format("+%s", v2_name));
	if (!strstr(test_format(" %s ", table_words(scratch_read(enabled))),
		    test_format(" %s ", v2_name)))
		test_skip("the cgroup controller %s is not enabled", v2_name);
	return (struct controlled){ scratch_cgroup(), true };
}

static const char *file_of(struct controlled group, const char *name)
{
	return test_format("%s/%s", group.cgroup.folder, name);
}

struct controlled controlled_cpu(void)
{
	return controlled_by("cpu", "cpu");
}

struct controlled controlled_cpu_below(struct controlled parent)
{
	if (parent.is_v2)
		scratch_write(file_of(parent, "cgroup.subtree_control"), "+cpu");
	return (struct controlled){ scratch_cgroup_below(parent.cgroup, "below"), parent.is_v2 };
}

void controlled_set_quota(struct controlled group, int quota_ms, int period_ms)
{
	if (group.is_v2) {
		scratch_write(file_of(group, "cpu.max"),
			      test_format("%d000 %d000", quota_ms, period_ms));
		return;
	}
	scratch_write(file_of(group, "cpu.cfs_period_us"), test_format("%d000", period_ms));
	scratch_write(file_of(group, "cpu.cfs_quota_us"), test_format("%d000", quota_ms));
}

uint64_t controlled_throttled_ns(struct controlled group)
{
	const char *key = group.is_v2 ? "\nthrottled_usec " : "\nthrottled_time ";
	const char *text = scratch_read(file_of(group, "cpu.stat"));

	assert_contains(text, key);
	return strtoull(strstr(text, key) + strlen(key), NULL, 10) * (group.is_v2 ? 1000 : 1);
}

struct cgroup controlled_v1_freezer(void)
{
	if (machine_is_guest())
		guest_mount("cgroup", scratch_path("freezer"), "freezer");
	if (!cgroup_v1_mount_point("freezer"))
		test_skip("the freezer of cgroup v1 is not mounted");
	return scratch_cgroup_in(cgroup_v1_mount_point("freezer"));
}

static void close_descriptor(void *fd)
{
	close(*(int *)fd);
}

static int open_for_the_test(const char *path, int flags)
{
	int *fd = test_own(malloc(sizeof(*fd)));

	*fd = open(path, flags | O_CLOEXEC, 0600);
	assert_ok(*fd);
	test_defer(close_descriptor, fd);
	return *fd;
}

/* It goes when the last descriptor is closed. */
static const char *new_loop_device(void)
{
	const int file = open_for_the_test(scratch_path("disk"), O_RDWR | O_CREAT);
	const struct loop_config config = { .fd = (__u32)file,
					    .info.lo_flags = LO_FLAGS_AUTOCLEAR };
	const int number = ioctl(open_for_the_test("/dev/loop-control", O_RDWR), LOOP_CTL_GET_FREE);
	const char *device = test_format("/dev/loop%d", number);

	assert_ok(number);
	assert_ok(ftruncate(file, DISK_BYTES));
	assert_ok(ioctl(open_for_the_test(device, O_RDWR), LOOP_CONFIGURE, &config));
	return device;
}

struct slow_disk *slow_disk_new(void)
{
	struct slow_disk *disk = test_own(malloc(sizeof(*disk)));
	const struct controlled group = controlled_by("blkio", "io");
	const char *start;
	struct stat status;

	disk->device = new_loop_device();
	assert_ok(stat(disk->device, &status));
	start = test_format("%u:%u %s", major(status.st_rdev), minor(status.st_rdev),
			    group.is_v2 ? "rbps=" : "");
	disk->folder = group.cgroup.folder;
	disk->limit_path =
		file_of(group, group.is_v2 ? "io.max" : "blkio.throttle.read_bps_device");
	disk->no_limit = test_format("%s%s", start, group.is_v2 ? "max" : "0");
	scratch_write(disk->limit_path, test_format("%s%d", start, BYTES_PER_SECOND));
	return disk;
}

void slow_disk_lift_at_the_end(struct slow_disk *disk)
{
	scratch_write_at_the_end(disk->limit_path, disk->no_limit);
}
