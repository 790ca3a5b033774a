// SPDX-License-Identifier: MIT
#include "support/pty.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

#define TEXT_SIZE 65536

struct pty {
	int master;
	bool reads_keys;
};

static void destroy(void *subject)
{
	struct pty *pty = subject;

	close(pty->master);
	free(pty);
}

struct pty *pty_new(void)
{
	struct pty *pty = xcalloc(1, sizeof(*pty));

	pty->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	test_defer(destroy, pty);
	assert_ok(unlockpt(pty->master));
	return pty;
}

static void attach(void *context)
{
	const struct pty *pty = context;
	int slave;

	/* The leader of a process group cannot start a session, and the parent may make it one. */
	do
		setpgid(0, getpgid(getppid()));
	while (setsid() < 0);
	slave = open(ptsname(pty->master), O_RDWR | O_CLOEXEC);
	dup2(slave, STDERR_FILENO);
	if (pty->reads_keys)
		dup2(slave, STDIN_FILENO);
}

struct process *pty_start(struct pty *pty, bool reads_keys, const char *command_format, ...)
{
	const char *command;

	TEST_FORMAT_ARGUMENTS(command, command_format);
	pty->reads_keys = reads_keys;
	return process_start_argv(process_split(command), attach, pty);
}

void pty_type(const struct pty *pty, const char *keys)
{
	assert_int_equal(write(pty->master, keys, strlen(keys)), strlen(keys));
}

const char *pty_read_until(const struct pty *pty, const char *end)
{
	char *text = test_own(calloc(TEXT_SIZE, 1));

	for (size_t length = 0; !strstr(text, end); length++) {
		process_await_fd(pty->master);
		if (length + 1 == TEXT_SIZE || read(pty->master, text + length, 1) != 1)
			test_fail("the terminal never showed '%s', but:\n%s", end, text);
	}
	return text;
}
