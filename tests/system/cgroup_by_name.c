// SPDX-License-Identifier: MIT
/* Cgroup targets by the name of a service or the id of a container, and doctor's word on names. */
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/doctor.h"
#include "support/scratch.h"

/* Names are sought on the whole machine, where other tests make cgroups too. */
static const char *own_name(void)
{
	return test_format("db%d", getpid());
}

static const char *own_id(void)
{
	return test_format("%012x%052d", getpid(), 0);
}

static struct cgroup make_service(void)
{
	return scratch_cgroup_below(scratch_cgroup(), test_format("%s.service", own_name()));
}

static struct cgroup make_container(void)
{
	return scratch_cgroup_below(scratch_cgroup(), test_format("docker-%s.scope", own_id()));
}

static void assert_reaches(const char *option, const char *name, struct cgroup cgroup)
{
	struct counting *counting = counting_start("-e " ORACLE " %s %s", option, name);

	process_output("actor calls=100 sleep=20 cgroup=%s sleep=20 calls=7", cgroup.folder);
	assert_exact(report_total(counting_stop(counting)), ORACLE, 7);
}

static void service_is_a_target_by_its_name(void)
{
	const struct cgroup inner = scratch_cgroup_below(make_service(), "workers");

	assert_reaches("-G", own_name(), inner);
	assert_reaches("-G", test_format("%s.service", own_name()), inner);
	assert_reaches("--for-each-cgroup", own_name(), inner);
}

static void container_is_a_target_by_its_id(void)
{
	const struct cgroup container = make_container();

	assert_reaches("-G", own_id(), container);
	assert_reaches("-G", test_format("%.12s", own_id()), container);
}

static void ambiguous_name_is_refused_with_the_candidates(void)
{
	const struct cgroup first = make_service(), second = make_service();
	struct process *run = process_run("bpfstat -G %s --duration 1ms", own_name());

	assert_status(run, 2);
	assert_contains(run->err.text, "is ambiguous");
	assert_contains(run->err.text, first.path);
	assert_contains(run->err.text, second.path);
}

static void path_goes_before_a_name(void)
{
	const struct cgroup top = scratch_cgroup();

	scratch_cgroup_below(scratch_cgroup(), test_format("%s.service", top.path + 1));
	assert_reaches("-G", top.path + 1, top);
}

static void doctor_warns_of_a_container_without_a_name(void)
{
	const json_t *finding;

	make_container();
	finding = doctor_finding(doctor_run("", 0), "container-names");
	assert_string_equal(member_string(finding, "status"), "warning");
	assert_contains(member_string(finding, "detail"), "ids stand in");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(service_is_a_target_by_its_name),
		TEST(container_is_a_target_by_its_id),
		TEST(ambiguous_name_is_refused_with_the_candidates),
		TEST(path_goes_before_a_name),
		TEST(doctor_warns_of_a_container_without_a_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
