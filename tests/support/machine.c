// SPDX-License-Identifier: MIT
#include "support/machine.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void require_root(void)
{
	if (geteuid())
		test_skip_outside_ci("it needs root");
}

void require_program(const char *name)
{
	const char *path = getenv("PATH");
	char *folders = test_format("%s", path ? path : "");

	while (folders)
		if (!access(test_format("%s/%s", strsep(&folders, ":"), name), X_OK))
			return;
	test_skip_outside_ci("%s is not installed", name);
}

static cpu_set_t allowed_cpus(void)
{
	cpu_set_t allowed;

	assert_ok(sched_getaffinity(0, sizeof(allowed), &allowed));
	return allowed;
}

void require_cpus(int count)
{
	const cpu_set_t allowed = allowed_cpus();

	if (CPU_COUNT(&allowed) < count)
		test_skip("it needs %d CPUs", count);
}

int machine_online_cpus(void)
{
	return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

int machine_cpu(int index)
{
	const cpu_set_t allowed = allowed_cpus();
	int cpu = 0;

	require_cpus(index + 1);
	while (!CPU_ISSET(cpu, &allowed) || index--)
		cpu++;
	return cpu;
}

bool machine_is_guest(void)
{
	return getenv("BPFSTAT_GUEST") != NULL;
}

int machine_scale(int on_host, int in_guest)
{
	return machine_is_guest() ? in_guest : on_host;
}
