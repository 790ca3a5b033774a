// SPDX-License-Identifier: MIT
#include "support/residue.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define LINK_TEXT_SIZE 64

static const struct {
	const char *field; /* of fdinfo */
	int (*next_id)(uint32_t after, uint32_t *id);
} kinds[] = {
	{ "\nprog_id:", bpf_prog_get_next_id },
	{ "\nmap_id:", bpf_map_get_next_id },
	{ "\nlink_id:", bpf_link_get_next_id },
};

struct residue {
	struct {
		uint32_t *ids;
		size_t count;
		size_t capacity;
	} objects[ARRAY_SIZE(kinds)];
	/* Perf events cannot be listed. But epoll lists a file until its last reference goes. */
	int epoll;
	size_t perf_events;
};

static void destroy(void *subject)
{
	struct residue *residue = subject;

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++)
		free(residue->objects[kind].ids);
	close(residue->epoll);
	free(residue);
}

struct residue *residue_new(void)
{
	struct residue *residue = xcalloc(1, sizeof(*residue));

	residue->epoll = epoll_create1(EPOLL_CLOEXEC);
	test_defer(destroy, residue);
	assert_ok(residue->epoll);
	return residue;
}

static bool holds_perf_events(const struct residue *residue)
{
	char *info = memory_check(file_read("/proc/self/fdinfo/%d", residue->epoll));
	const bool holds = strstr(info, "tfd:");

	free(info);
	return holds;
}

static void note_perf_event(struct residue *residue, const struct process *process, int fd)
{
	const int copy = (int)syscall(SYS_pidfd_getfd, process->pidfd, fd, 0);

	assert_ok(copy);
	assert_ok(epoll_ctl(residue->epoll, EPOLL_CTL_ADD, copy, &(struct epoll_event){ 0 }));
	close(copy);
	assert_true(holds_perf_events(residue));
	residue->perf_events++;
}

static void note_ids(struct residue *residue, const char *info)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		const char *field = strstr(info, kinds[kind].field);
		typeof(residue->objects[0]) *objects = &residue->objects[kind];

		if (!field)
			continue;
		objects->ids = xreserve(objects->ids, &objects->capacity, objects->count + 1,
					sizeof(*objects->ids));
		objects->ids[objects->count++] =
			(uint32_t)strtoul(field + strlen(kinds[kind].field), NULL, 10);
	}
}

void residue_note(struct residue *residue, const struct process *process, int fd)
{
	char link[LINK_TEXT_SIZE] = "";

	if (readlink(test_format("/proc/%d/fd/%d", process->pid, fd), link, sizeof(link) - 1) < 0)
		return;
	if (strstr(link, "perf_event"))
		note_perf_event(residue, process, fd);
	else if (strstr(link, "anon_inode:bpf"))
		note_ids(residue, test_own(file_read("/proc/%d/fdinfo/%d", process->pid, fd)));
}

static void close_folder(void *folder)
{
	closedir(folder);
}

struct residue *residue_of(const struct process *process)
{
	struct residue *residue = residue_new();
	DIR *folder = memory_check(opendir(test_format("/proc/%d/fd", process->pid)));

	test_defer(close_folder, folder);
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			residue_note(residue, process, (int)strtol(entry->d_name, NULL, 10));
	return residue;
}

static bool is_gone(void *context)
{
	const struct residue *residue = context;

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		for (size_t i = 0; i < residue->objects[kind].count; i++) {
			const uint32_t id = residue->objects[kind].ids[i];
			uint32_t next;

			if (!kinds[kind].next_id(id - 1, &next) && next == id)
				return false;
		}
	}
	return !holds_perf_events(residue);
}

void assert_gone(struct residue *residue)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++)
		assert_true(residue->objects[kind].count > 0);
	assert_true(residue->perf_events > 0);
	process_await_condition(is_gone, residue, "the kernel to free what bpfstat had loaded");
}
