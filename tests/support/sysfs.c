// SPDX-License-Identifier: MIT
#include "support/sysfs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "support/scratch.h"

struct file {
	const char *path;
	const char *line;
};

static const struct file common_files[] = {
	{ "software/type", "1" },
	{ "tracepoint/type", "2" },
	{ "power/type", "20" },
	{ "power/cpumask", "0" },
	{ "power/format/event", "config:0-7" },
	{ "power/events/energy-pkg", "event=0x02" },
	{ "uncore_imc_0/type", "21" },
	{ "uncore_imc_0/cpumask", "0" },
};

/* Intel's layout, but for an event number in two pieces, which is AMD's. */
static const struct file core_files[] = {
	{ "format/event", "config:0-7,32-35" },
	{ "format/umask", "config:8-15" },
	{ "format/edge", "config:18" },
	{ "format/inv", "config:23" },
	{ "format/cmask", "config:24-31" },
	{ "format/ldlat", "config1:0-15" },
	{ "format/frontend", "config2:8-31" },
	{ "events/cpu-cycles", "event=0x3c" },
	{ "events/instructions", "event=0xc0" },
	{ "events/mem-loads", "event=0xcd,umask=0x1,ldlat=3" },
	{ "events/by-mask", "event=0x11,cmask=?" },
	{ "events/lines-in", "event=0xf1,umask=0x1f" },
	{ "events/lines-in.scale", "6.103515625e-5" },
	{ "events/lines-in.unit", "MiB" },
};

void sysfs_write(const char *sysfs, const char *path, const char *line)
{
	scratch_write(test_format("%s/%s", sysfs, path), test_format("%s\n", line));
}

static void add_core(const char *sysfs, const char *name, int type)
{
	const char *folder = test_format("%s/%s", sysfs, name);

	sysfs_write(folder, "type", test_format("%d", type));
	for (size_t i = 0; i < ARRAY_SIZE(core_files); i++)
		sysfs_write(folder, core_files[i].path, core_files[i].line);
}

const char *sysfs_without_core(void)
{
	const char *sysfs = scratch_folder();

	assert_ok(chmod(sysfs, 0755));
	for (size_t i = 0; i < ARRAY_SIZE(common_files); i++)
		sysfs_write(sysfs, common_files[i].path, common_files[i].line);
	return sysfs;
}

const char *sysfs_with_core(void)
{
	const char *sysfs = sysfs_without_core();

	add_core(sysfs, "cpu", BIG_CORE_TYPE);
	return sysfs;
}

const char *sysfs_hybrid(int first_small_cpu)
{
	const char *sysfs = sysfs_without_core();
	const long last_cpu = sysconf(_SC_NPROCESSORS_CONF) - 1;

	add_core(sysfs, "cpu_core", BIG_CORE_TYPE);
	sysfs_write(sysfs, "cpu_core/cpus", test_format("0-%d", first_small_cpu - 1));
	add_core(sysfs, "cpu_atom", SMALL_CORE_TYPE);
	sysfs_write(sysfs, "cpu_atom/cpus",
		    test_format("%d-%ld", first_small_cpu,
				last_cpu > first_small_cpu ? last_cpu : first_small_cpu));
	return sysfs;
}

const char *sysfs_add_topdown(const char *sysfs)
{
	const bool is_hybrid = !access(test_format("%s/cpu_core", sysfs), F_OK);
	const char *big = test_format("%s/%s/events", sysfs, is_hybrid ? "cpu_core" : "cpu");

	sysfs_write(big, "slots", "event=0x00,umask=0x4");
	sysfs_write(big, "topdown-retiring", "event=0x00,umask=0x80");
	sysfs_write(big, "topdown-be-bound", "event=0x00,umask=0x83");
	if (is_hybrid) {
		sysfs_write(sysfs, "cpu_atom/events/topdown-retiring", "event=0xc2,umask=0x0");
		sysfs_write(sysfs, "cpu_atom/events/topdown-be-bound", "event=0x74,umask=0x0");
	}
	return sysfs;
}
