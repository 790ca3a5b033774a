// SPDX-License-Identifier: MIT
#include "support/sabotage.h"

#include <bpf/bpf.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DESCRIPTORS_TO_SEARCH 4096

struct mapping {
	char *base;
	size_t size;
};

static int open_map(const struct process *bpfstat, const char *name, struct bpf_map_info *info)
{
	for (int fd = 0; fd < DESCRIPTORS_TO_SEARCH; fd++) {
		const int copy = (int)syscall(SYS_pidfd_getfd, bpfstat->pidfd, fd, 0);
		uint32_t size = sizeof(*info);

		*info = (struct bpf_map_info){ 0 };
		if (copy < 0)
			continue;
		if (!bpf_obj_get_info_by_fd(copy, info, &size) && !strcmp(info->name, name))
			return copy;
		close(copy);
	}
	test_fail("bpfstat has no map called %s", name);
}

static void unmap(void *subject)
{
	const struct mapping *mapping = subject;

	munmap(mapping->base, mapping->size);
}

void *sabotage_entry(const struct process *bpfstat, const char *array, uint32_t index)
{
	struct mapping *mapping = test_own(calloc(1, sizeof(*mapping)));
	struct bpf_map_info info;
	const int fd = open_map(bpfstat, array, &info);

	mapping->size = (size_t)info.max_entries * info.value_size;
	mapping->base = mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	assert_ptr_not_equal(mapping->base, MAP_FAILED);
	test_defer(unmap, mapping);
	return mapping->base + (size_t)index * info.value_size;
}

static void leave_cpu(void *earlier_cpus)
{
	sched_setaffinity(0, sizeof(cpu_set_t), earlier_cpus);
}

void sabotage_stay_on(int cpu)
{
	cpu_set_t *earlier_cpus = test_own(malloc(sizeof(*earlier_cpus))), one;

	assert_ok(sched_getaffinity(0, sizeof(*earlier_cpus), earlier_cpus));
	test_defer(leave_cpu, earlier_cpus);
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	assert_ok(sched_setaffinity(0, sizeof(one), &one));
}

void sabotage_stall_hook(struct cpu_state *state)
{
	/* A real hook may have been preempted here. */
	while (__atomic_exchange_n(&state->busy, true, __ATOMIC_SEQ_CST))
		sched_yield();
}

void sabotage_resume_hook(void *state)
{
	__atomic_store_n(&((struct cpu_state *)state)->busy, false, __ATOMIC_SEQ_CST);
}

void sabotage_lose_name(const struct process *bpfstat, const char *folder)
{
	struct stat status;
	__u64 *known;

	assert_ok(stat(folder, &status));
	known = sabotage_entry(bpfstat, "known_cgroups", cgroup_cache_index(status.st_ino));
	*known = status.st_ino << CGROUP_FACT_BITS | CGROUP_ANNOUNCED;
}
