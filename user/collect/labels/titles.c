// SPDX-License-Identifier: MIT
#include "collect/labels/titles.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "bpf/abi.h"

/* The kernel gives either file in one read. 0 on failure. */
static size_t read_of_process(int32_t pid, const char *file, char *buffer, size_t size)
{
	char path[sizeof("/proc/-2147483648/cmdline")];
	ssize_t got;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	got = read(fd, buffer, size);
	close(fd);
	return got < 0 ? 0 : (size_t)got;
}

static void read_line(struct title *title)
{
	char buffer[LONGEST_COMMAND + 1];
	const size_t size = read_of_process(title->pid, "cmdline", buffer, sizeof(buffer));

	title->errand.result = calloc(size + 1, 1);
	title->errand.lacked_memory = !title->errand.result;
	if (title->errand.result)
		memcpy(title->errand.result, buffer, size);
	title->line = (struct command_line){ title->errand.result, MIN(size, LONGEST_COMMAND),
					     size > LONGEST_COMMAND };
}

static void read_title(struct errand *errand)
{
	struct title *title = (struct title *)errand;
	size_t size;

	if (!title->is_kernel_thread)
		read_line(title);
	size = read_of_process(title->pid, "comm", title->name, sizeof(title->name));
	/* In place of the newline. */
	title->name[size ? size - 1 : 0] = '\0';
}

struct title *title_new(const struct thread_identity *identity)
{
	struct title *title = xcalloc(1, sizeof(*title));

	title->errand.run = read_title;
	title->process = identity->process;
	title->pid = identity->pid;
	title->is_kernel_thread = identity->is_kernel_thread;
	memcpy(title->expected_comm, identity->process_comm, THREAD_NAME_SIZE);
	return title;
}
