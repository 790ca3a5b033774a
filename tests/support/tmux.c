// SPDX-License-Identifier: MIT
#include "support/tmux.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/machine.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/table.h"

static const char *socket_path;

const char *tmux(const char *format, ...)
{
	const char *arguments;

	TEST_FORMAT_ARGUMENTS(arguments, format);
	return process_output("tmux -u -S %s %s", socket_path, arguments);
}

static bool server_listens(void *context)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	bool listens;

	(void)context;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", socket_path);
	listens = !connect(fd, (struct sockaddr *)&address, sizeof(address));
	close(fd);
	return listens;
}

struct sighting {
	const char *wanted;
	const char *unwanted;
	const char *screen;
	char complaint[8192];
};

/* The same twice over, so that it is no half-drawn frame. */
static bool is_on_screen(void *context)
{
	struct sighting *sighting = context;
	const char *before = sighting->screen;

	sighting->screen = tmux("capture-pane -p");
	snprintf(sighting->complaint, sizeof(sighting->complaint), "'%s' on this screen:\n%s",
		 sighting->wanted, sighting->screen);
	return !strcmp(before, sighting->screen) &&
	       strstr(table_words(sighting->screen), sighting->wanted) &&
	       !(sighting->unwanted && strstr(sighting->screen, sighting->unwanted));
}

const char *await_screen_without(const char *wanted, const char *unwanted)
{
	struct sighting sighting = { wanted, unwanted, "", "" };

	process_await_condition(is_on_screen, &sighting, sighting.complaint);
	return sighting.screen;
}

const char *await_screen(const char *wanted)
{
	return await_screen_without(wanted, NULL);
}

/* The server stays a child, so that it ends with the test. */
void run_in_terminal(const char *format, ...)
{
	const char *command;

	TEST_FORMAT_ARGUMENTS(command, format);
	require_root();
	require_program("tmux");
	socket_path = scratch_path("tmux");
	process_start("tmux -u -D -f /dev/null -S %s", socket_path);
	process_await_condition(server_listens, NULL, "tmux to listen");
	tmux("new-session -d -x 120 -y 24 env 'PS1=" PROMPT " ' 'PATH=%s' HISTFILE= bash --norc",
	     getenv("PATH"));
	await_screen(PROMPT);
	tmux("send-keys '%s' Enter", command);
}
