// SPDX-License-Identifier: MIT
#include "commands/stat/hand_over.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/letters.h"
#include "session/control_protocol.h"

#define SHORTEST_ABBREVIATION 3

static bool abbreviates(const char *word, const char *whole)
{
	return strlen(word) >= SHORTEST_ABBREVIATION && starts_with(whole, word);
}

int hand_over_check(const struct stat_settings *settings, struct error *error)
{
	char *const *command = settings->counting.session.command;

	if (!command || !(abbreviates(*command, "record") || abbreviates(*command, "report")))
		return 0;
	error_usage(error, "'perf stat record' and 'report' use a format of perf's own");
	return error_hint(error, "bpfstat has --record FILE and --replay FILE");
}

static bool is_fifo(const char *path)
{
	struct stat file;

	return path && !stat(path, &file) && S_ISFIFO(file.st_mode);
}

static void keep_open(const struct control_end *end)
{
	if (is_fifo(end->path))
		open(end->path, O_RDWR | O_NONBLOCK);
}

void hand_over_fifos(const struct report_output *output, const char *control)
{
	struct control_address address;

	if (is_fifo(output->options->path))
		fcntl(output->fd, F_DUPFD, 0);
	if (control && control_parse_address(control, &address)) {
		keep_open(&address.commands);
		keep_open(&address.acks);
	}
}
