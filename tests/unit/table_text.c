// SPDX-License-Identifier: MIT
/* How the table words numbers and cgroups. */
#include <stdlib.h>
#include <string.h>

#include "model/cgroup_name.h"
#include "report/table/quantity.h"
#include "support/random.h"
#include "support/test.h"

#define ID "3f2a1b9c0d12e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b9c0d1e2f3a4b5c6d7e8f9"

static void numbers_change_unit_before_they_grow_a_digit(void)
{
	assert_string_equal(quantity_exact(999).text, "999");
	assert_string_equal(quantity_exact(1002003).text, "1,002,003");
	assert_string_equal(quantity_exact(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(quantity_rounded(9994).text, "9.99k");
	assert_string_equal(quantity_rounded(9996).text, "10.0k");
	assert_string_equal(quantity_rounded(999499).text, "999k");
	assert_string_equal(quantity_rounded(999500).text, "1.00M");
	assert_string_equal(quantity_time(7).text, "7ns");
	assert_string_equal(quantity_time(999999999).text, "1.00s");
	assert_string_equal(quantity_time(1200e9).text, "20.0min");
	assert_string_equal(quantity_time((double)UINT64_MAX).text, "585y");
	assert_string_equal(quantity_percent(256).text, "25600");
}

static void a_rounded_count_is_within_half_a_percent(void)
{
	static const char prefixes[] = "kMGTPE";
	struct random random = random_seeded();

	for (int round = 0; round < 10000; round++) {
		double count = (double)random_awkward(&random);
		struct quantity shown = quantity_rounded(count);
		char *unit;
		double value = strtod(shown.text, &unit);

		for (const char *prefix = prefixes; *unit && prefix <= strchr(prefixes, *unit);
		     prefix++)
			value *= 1000;
		assert_between(value, count * 0.995, count * 1.005);
		assert_in_range(strlen(shown.text), 1, 5);
	}
}

static void only_nothing_is_zero_and_only_all_is_100_percent(void)
{
	assert_string_equal(quantity_percent(0).text, "0.0");
	assert_string_equal(quantity_percent(1e-9).text, "<0.1");
	assert_string_equal(quantity_ratio(0.004).text, "<0.01");
	assert_string_equal(quantity_rounded(0.004).text, "4e-03");
	assert_string_equal(quantity_coverage(0).text, "0%");
	assert_string_equal(quantity_coverage(1e-9).text, "<1%");
	assert_string_equal(quantity_coverage(0.29).text, "29%");
	assert_string_equal(quantity_coverage(1 - 1e-15).text, "99%");
	assert_string_equal(quantity_coverage(1).text, "100%");
}

static void cgroups_go_by_their_unit_or_container(void)
{
	static const char *const cases[][2] = {
		{ "/", "/" },
		{ "", "" },
		{ "/batch/job-7", "/batch/job-7" },
		{ "/system.slice", "/system.slice" },
		{ "/system.slice/redis-server.service", "redis-server.service" },
		{ "/system.slice/systemd-udevd.service/udev", "systemd-udevd.service/udev" },
		{ "/user.slice/user-1000.slice/user@1000.service/app.slice/dbus.service",
		  "user@1000.service/dbus.service" },
		{ "/lxc.payload.web/system.slice/cron.service", "lxc.payload.web/cron.service" },
		{ "/system.slice/docker-" ID ".scope", "docker-3f2a1b9c0d12" },
		{ "/docker/" ID, "docker/3f2a1b9c0d12" },
		{ "/docker/" ID "/system.slice/a.service", "docker/3f2a1b9c0d12/a.service" },
		{ "/kubepods/burstable/pod0a1b2c3d-0000/" ID, "kubepods/3f2a1b9c0d12" },
		{ "/kubepods.slice/kubepods-pod0a1b.slice/cri-containerd-" ID ".scope",
		  "cri-containerd-3f2a1b9c0d12" },
		{ "/machine.slice/libpod-" ID ".scope/container", "libpod-3f2a1b9c0d12/container" },
		{ "/jobs/" ID "0", "/jobs/" ID "0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(test_own(cgroup_short_name(cases[i][0])), cases[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(numbers_change_unit_before_they_grow_a_digit),
		TEST(a_rounded_count_is_within_half_a_percent),
		TEST(only_nothing_is_zero_and_only_all_is_100_percent),
		TEST(cgroups_go_by_their_unit_or_container),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
