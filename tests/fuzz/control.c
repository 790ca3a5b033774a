// SPDX-License-Identifier: MIT
/* --control: no stream of bytes stalls the reader or yields a command that it does not spell. */
#include "fuzz/fuzz.h"
#include "session/control_protocol.h"

static const char *const spellings[] = {
	[CONTROL_BLANK] = "",    [CONTROL_ENABLE] = "enable", [CONTROL_DISABLE] = "disable",
	[CONTROL_PING] = "ping", [CONTROL_UNKNOWN] = "",
};

static bool is_blank(const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (bytes[i] && !strchr(" \t\r\n", bytes[i]))
			return false;
	return true;
}

static void check_commands(const char *bytes, size_t size)
{
	enum control_command command;

	for (size_t used; (used = control_parse_command(bytes, size, &command));
	     bytes += used, size -= used) {
		const size_t length = strlen(spellings[command]);

		assert(used <= size && length <= used);
		assert(!memcmp(bytes, spellings[command], length));
		/* Nothing but an unknown command swallows text, and no command swallows a line. */
		assert(command == CONTROL_UNKNOWN || is_blank(bytes + length, used - length));
		assert(!memchr(bytes, '\n', used - 1));
	}
	/* What waits for more is an unfinished line, which fits the reader's buffer. */
	assert(size < CONTROL_LINE_LIMIT && !memchr(bytes, '\n', size) &&
	       !memchr(bytes, '\0', size));
}

static void check_end(const struct control_end *end, const char *text)
{
	assert(memchr(end->path, '\0', sizeof(end->path)) && strstr(text, end->path));
	assert(end->fd >= -1 && !(end->path[0] && end->fd >= 0));
}

static void check_address(const char *text)
{
	struct control_address address;

	if (!control_parse_address(text, &address))
		return;
	check_end(&address.commands, text);
	check_end(&address.acks, text);
	if (!strncmp(text, "fd:", 3))
		assert(address.commands.fd == strtol(text + 3, NULL, 10));
	else
		assert(!strncmp(text, "fifo:", 5) && address.commands.path[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);

	check_commands((const char *)data, size);
	check_address(text);
	free(text);
	return 0;
}
