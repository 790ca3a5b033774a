// SPDX-License-Identifier: MIT
#include "support/remote.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/process.h"
#include "support/scratch.h"

static void remote_close(void *subject)
{
	const struct remote *remote = subject;

	close(remote->commands);
	close(remote->acks);
}

static int open_new_fifo(const char *path)
{
	assert_ok(mkfifo(path, 0600));
	return open(path, O_RDWR | O_CLOEXEC);
}

struct remote *remote_new(void)
{
	struct remote *remote = test_own(calloc(1, sizeof(*remote)));
	const char *commands = scratch_path("ctl"), *acks = scratch_path("ack");

	remote->option = test_format("--control fifo:%s,%s", commands, acks);
	remote->commands = open_new_fifo(commands);
	remote->acks = open_new_fifo(acks);
	test_defer(remote_close, remote);
	return remote;
}

void remote_send(const struct remote *remote, const char *bytes, size_t size)
{
	assert_int_equal(write(remote->commands, bytes, size), size);
}

void remote_await_ack(const struct remote *remote)
{
	char answer[5];

	process_await_fd(remote->acks);
	assert_int_equal(read(remote->acks, answer, sizeof(answer)), sizeof(answer));
	assert_memory_equal(answer, "ack\n\0", sizeof(answer));
}

void remote_command(const struct remote *remote, const char *text)
{
	remote_send(remote, text, strlen(text));
	remote_await_ack(remote);
}

/* A round of bpfstat's loop answers commands before hooks, so the second ping marks its end. */
void remote_let_catch_up(const struct remote *remote)
{
	remote_command(remote, "ping\n");
	remote_command(remote, "ping\n");
}
