// SPDX-License-Identifier: MIT
#include "support/pmu.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/machine.h"

static int open_pinned(void)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
		.pinned = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attributes, -1, machine_cpu(0), -1,
			    PERF_FLAG_FD_CLOEXEC);
}

/* A pinned event that has lost its counter reads as the end of a file. */
static bool is_counting(int fd)
{
	uint64_t count;

	return read(fd, &count, sizeof(count)) == sizeof(count) && count;
}

static void competitor_stop(void *subject)
{
	struct competitor *competitor = subject;

	while (competitor->count)
		close(competitor->fds[--competitor->count]);
}

static void take_counters(struct competitor *competitor, int wanted)
{
	while (competitor->count < wanted) {
		const int fd = open_pinned();

		if (fd < 0)
			return;
		if (!is_counting(fd)) {
			close(fd);
			return;
		}
		competitor->fds[competitor->count++] = fd;
	}
}

int require_pmu(void)
{
	struct competitor probe = { 0 };
	cpu_set_t cpus;
	int counters;

	require_root();
	CPU_ZERO(&cpus);
	CPU_SET(machine_cpu(0), &cpus);
	assert_ok(sched_setaffinity(0, sizeof(cpus), &cpus));
	take_counters(&probe, PMU_MAX_COUNTERS);
	counters = probe.count;
	competitor_stop(&probe);
	if (counters >= 2)
		return counters;
	if (machine_is_guest())
		test_fail("the guest's PMU has %d counters that count instructions", counters);
	test_skip("no PMU here counts instructions; 'make test-vm' has one");
}

const char *pmu_copy(int index)
{
	return test_format("copy%d", index);
}

const char *pmu_copies(int count)
{
	const char *list = "";

	for (int i = 0; i < count; i++)
		list = test_format("%s%sinstructions/name=%s/u", list, i ? "," : "", pmu_copy(i));
	return list;
}

struct competitor *competitor_start(int count)
{
	struct competitor *competitor = test_own(calloc(1, sizeof(*competitor)));

	test_defer(competitor_stop, competitor);
	take_counters(competitor, count);
	assert_int_equal(competitor->count, count);
	return competitor;
}

bool competitor_kept_its_counters(const struct competitor *competitor)
{
	for (int i = 0; i < competitor->count; i++)
		if (!is_counting(competitor->fds[i]))
			return false;
	return true;
}
