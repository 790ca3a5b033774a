// SPDX-License-Identifier: MIT
/* The ways in which hosts mount cgroups: each gives the right cgroup, or names the layout. */
#include <sys/mount.h>
#include <sys/stat.h>

#include "support/guest.h"
#include "support/states.h"

#define TOP "/sys/fs/cgroup"

/* Cgroups outlive their mount, so each test has its own names. */
static const char *make_cgroup(const char *mount_point, const char *path)
{
	const char *folder = test_format("%s%s", mount_point, path);

	assert_ok(mkdir(folder, 0755));
	return folder;
}

/* `path` is below `mount_point`. `decoy` is a cgroup of another hierarchy, or the same root. */
static void assert_cgroups_come_from(const char *mount_point, const char *path, const char *decoy)
{
	const char *child = test_format("%s/child", path);
	const char *folder = make_cgroup(mount_point, path);
	const char *script =
		test_format("actor cgroup=%s calls=1 cgroup=%s sleep=1 calls=20 sleep=1 "
			    "cgroup=%s sleep=1 calls=300",
			    decoy, folder, make_cgroup(mount_point, child));
	const struct report *report = bpfstat_report("--by cgroup -e " ORACLE " -- %s", script);

	assert_exact(report_row(report, .cgroup = path), ORACLE, 20);
	assert_exact(report_row(report, .cgroup = child), ORACLE, 300);
	assert_exact(report_total(report), ORACLE, 321);
	report = bpfstat_report("-G %s -e " ORACLE " -- %s", path, script);
	assert_exact(report_total(report), ORACLE, 320);
	report = bpfstat_report("-G %s/child -e " ORACLE " -- %s", folder, script);
	assert_exact(report_total(report), ORACLE, 300);
}

static void assert_cgroups_refused(const char *layout)
{
	static const char *const needs_cgroups[] = { "-G service", "-a --by cgroup" };

	for (size_t i = 0; i < ARRAY_SIZE(needs_cgroups); i++) {
		struct process *bpfstat =
			process_run("bpfstat --duration 1ms %s", needs_cgroups[i]);

		assert_status(bpfstat, 1);
		assert_contains(bpfstat->err.text, layout);
		assert_contains(bpfstat->err.text, "hint: mount cgroup v2");
	}
	assert_exact(report_total(bpfstat_report("-e " ORACLE " -- actor calls=7")), ORACLE, 7);
}

static void without_cgroups_only_what_needs_them_is_refused(void)
{
	assert_cgroups_refused("neither cgroup v2 nor cgroup v1 is mounted");
}

static void v1_without_perf_event_is_named_as_such(void)
{
	guest_mount("tmpfs", TOP, NULL);
	guest_mount("cgroup", TOP "/cpu", "cpu");
	assert_cgroups_refused("only cgroup v1 is mounted, without its perf_event controller");
}

static void v1_uses_the_perf_event_hierarchy(void)
{
	guest_mount("tmpfs", TOP, NULL);
	guest_mount("cgroup", TOP "/cpu", "cpu");
	guest_mount("cgroup", TOP "/perf_event", "perf_event");
	assert_cgroups_come_from(TOP "/perf_event", "/legacy", make_cgroup(TOP "/cpu", "/decoy"));
}

static void quotas_of_v1_throttle_too(void)
{
	guest_mount("tmpfs", TOP, NULL);
	guest_mount("cgroup", TOP "/cpu", "cpu");
	check_throttling(false);
	check_throttling(true);
}

static void hybrid_layout_uses_v2(void)
{
	guest_mount("tmpfs", TOP, NULL);
	guest_mount("cgroup", TOP "/perf_event", "perf_event");
	guest_mount("cgroup2", TOP "/unified", NULL);
	assert_cgroups_come_from(TOP "/unified", "/hybrid",
				 make_cgroup(TOP "/perf_event", "/decoy"));
}

static void v2_is_found_wherever_it_is_mounted(void)
{
	guest_mount("cgroup2", "/run/elsewhere", NULL);
	assert_cgroups_come_from("/run/elsewhere", "/modern", "/run/elsewhere");
}

static int unmount_cgroups(void **state)
{
	(void)state;
	guest_require();
	return umount(TOP);
}

int main(void)
{
	/* v1 comes first: it cannot have a controller that a cgroup of v2 has used. */
	const struct CMUnitTest tests[] = {
		TEST(without_cgroups_only_what_needs_them_is_refused),
		TEST(v1_without_perf_event_is_named_as_such),
		TEST(v1_uses_the_perf_event_hierarchy),
		TEST(quotas_of_v1_throttle_too),
		TEST(hybrid_layout_uses_v2),
		TEST(v2_is_found_wherever_it_is_mounted),
	};

	return cmocka_run_group_tests(tests, unmount_cgroups, NULL);
}
