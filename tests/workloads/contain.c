// SPDX-License-Identifier: MIT
/*
 * contain [--cgroup MOUNT_POINT] COMMAND...: runs the command as a container runtime would, with
 * mounts of its own and a /proc of its PID namespace. With --cgroup, the cgroup that it is in
 * becomes the root of a cgroup namespace, and of the v2 hierarchy at MOUNT_POINT.
 */
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

static int own_mounts(void)
{
	return unshare(CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) ||
	       mount("proc", "/proc", "proc", 0, NULL);
}

static int own_cgroups(const char *mount_point)
{
	return unshare(CLONE_NEWCGROUP) || umount2(mount_point, MNT_DETACH) ||
	       mount("cgroup2", mount_point, "cgroup2", 0, NULL);
}

int main(int argc, char **argv)
{
	const char *mount_point = argc > 2 && !strcmp(argv[1], "--cgroup") ? argv[2] : NULL;
	char **command = argv + (mount_point ? 3 : 1);

	if (!*command) {
		fputs("usage: contain [--cgroup MOUNT_POINT] COMMAND...\n", stderr);
		return 2;
	}
	if (!own_mounts() && !(mount_point && own_cgroups(mount_point)))
		execvp(*command, command);
	perror("contain");
	return 1;
}
