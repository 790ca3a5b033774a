// SPDX-License-Identifier: MIT
#include "support/guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "support/scratch.h"

void guest_require(void)
{
	/* Not the environment: a variable set by mistake must not cost a real host its CPUs. */
	char *command_line = file_read("/proc/cmdline");
	const bool is_guest = command_line && strstr(command_line, " BPFSTAT_GUEST=");

	free(command_line);
	if (is_guest)
		return;
	fputs("this test changes the kernel's settings; run it with 'make test-vm'\n", stderr);
	exit(EXIT_FAILURE);
}

void guest_set(const char *path, const char *value)
{
	const char *old;

	guest_require();
	old = scratch_read(path);
	scratch_write(path, value);
	scratch_write_at_the_end(path, old);
}

void guest_set_cpu_online(int cpu, bool online)
{
	guest_set(test_format("/sys/devices/system/cpu/cpu%d/online", cpu), online ? "1" : "0");
}

static void unmount(void *folder)
{
	umount2(folder, MNT_DETACH);
}

void guest_mount(const char *type, const char *folder, const char *options)
{
	guest_require();
	mkdir(folder, 0755);
	assert_ok(mount(type, folder, type, 0, options));
	test_defer(unmount, test_format("%s", folder));
}
