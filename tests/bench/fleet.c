// SPDX-License-Identifier: MIT
#include "bench/fleet.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "support/bpfstat.h"

struct fleet fleet_start(struct fleet_shape shape)
{
	struct fleet fleet = { .cgroup = scratch_cgroup() };

	for (int i = 0; i < shape.services; i++)
		scratch_cgroup_below(fleet.cgroup, test_format("app-%d.service", i));
	fleet.process = actor_start(
		"fork=%d [ cgroup=%s/app-#.service title=app-# name=app-# "
		"thread=%d [ name=busy-# repeat [ sleep=300 calls=20 faults=1 ] ] "
		"thread=%d [ name=idle-# hold ] hold ] gather=%d say=up wait",
		shape.services, fleet.cgroup.folder, shape.busy, shape.threads - shape.busy - 1,
		shape.services * (shape.threads - shape.busy));
	return fleet;
}

void fleet_stop(struct fleet fleet)
{
	process_release(fleet.process);
	scratch_cgroup_remove(fleet.cgroup);
}

uint64_t reader_cpu_ns(const struct process *reader)
{
	clockid_t clock;

	assert_int_equal(clock_getcpuclockid(reader->pid, &clock), 0);
	return clock_ns(clock);
}

static double number_after(const char *text, const char *label)
{
	const char *at = text ? strstr(text, label) : NULL;

	return at ? strtod(at + strlen(label), NULL) : 0;
}

static double map_bytes(pid_t pid)
{
	double bytes = 0;
	glob_t found;

	assert_int_equal(glob(test_format("/proc/%d/fdinfo/*", pid), 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *info = file_read("%s", found.gl_pathv[i]);

		if (info && strstr(info, "\nmap_type:"))
			bytes += number_after(info, "\nmemlock:");
		free(info);
	}
	globfree(&found);
	return bytes;
}

/* `field` of /proc/PID/status includes the mapped parts of maps, which must not count twice. */
static double mb_with_maps(pid_t pid, const char *field)
{
	const char *smaps = scratch_read(test_format("/proc/%d/smaps", pid));
	double kib = (double)status_field(pid, field, 10);

	for (const char *at = smaps; (at = strstr(at, "anon_inode:bpf-map")); at++)
		kib -= number_after(at, "\nRss:");
	return (kib * 1024 + map_bytes(pid)) / BYTES_PER_MB;
}

double reader_mb(const struct process *reader)
{
	return mb_with_maps(reader->pid, "VmRSS");
}

double reader_peak_mb(const struct process *reader)
{
	return mb_with_maps(reader->pid, "VmHWM");
}

const char *reader_scrape(const struct serving *serving)
{
	require_program("curl");
	return process_output("curl -sf --noproxy * --compressed -m 10 %s", serving->url);
}
