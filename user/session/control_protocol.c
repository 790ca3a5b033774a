// SPDX-License-Identifier: MIT
#include "session/control_protocol.h"

#include <string.h>

#include "base/letters.h"
#include "base/macros.h"
#include "base/parse.h"

#define FIFO_PREFIX "fifo:"
#define FD_PREFIX "fd:"

static const char *const words[] = {
	[CONTROL_ENABLE] = "enable",
	[CONTROL_DISABLE] = "disable",
	[CONTROL_PING] = "ping",
};

static bool parse_end(const char *text, size_t length, bool is_fifo, struct control_end *end)
{
	uint64_t fd;

	if (!length || length >= sizeof(end->path))
		return false;
	memcpy(end->path, text, length);
	end->path[length] = '\0';
	if (is_fifo)
		return true;
	if (!parse_number(end->path, &fd) || fd > INT_MAX)
		return false;
	end->path[0] = '\0';
	end->fd = (int)fd;
	return true;
}

bool control_parse_address(const char *text, struct control_address *address)
{
	const bool is_fifo = starts_with(text, FIFO_PREFIX);
	size_t length;

	*address = (struct control_address){ .commands.fd = -1, .acks.fd = -1 };
	if (!is_fifo && !starts_with(text, FD_PREFIX))
		return false;
	text += strlen(is_fifo ? FIFO_PREFIX : FD_PREFIX);
	length = strcspn(text, ",");
	if (!parse_end(text, length, is_fifo, &address->commands))
		return false;
	if (!text[length])
		return true;
	text += length + 1;
	text += strspn(text, " ");
	return !*text || parse_end(text, strlen(text), is_fifo, &address->acks);
}

static bool is_terminator(char byte)
{
	return byte == '\n' || byte == '\0';
}

static size_t count_blanks(const char *bytes, size_t size)
{
	size_t count = 0;

	while (count < size &&
	       (bytes[count] == ' ' || bytes[count] == '\t' || bytes[count] == '\r'))
		count++;
	return count;
}

static enum control_command leading_word(const char *bytes, size_t size)
{
	for (enum control_command word = CONTROL_ENABLE; word < ARRAY_SIZE(words); word++)
		if (size >= strlen(words[word]) && !memcmp(bytes, words[word], strlen(words[word])))
			return word;
	return CONTROL_UNKNOWN;
}

/* The length of the known command that the bytes start with, or 0. */
static size_t measure_known(const char *bytes, size_t size, enum control_command word)
{
	size_t length;

	if (word == CONTROL_UNKNOWN)
		return 0;
	length = strlen(words[word]);
	/* Two writes without terminators can arrive as one. */
	if (leading_word(bytes + length, size - length) != CONTROL_UNKNOWN)
		return length;
	length += count_blanks(bytes + length, size - length);
	if (length == size)
		return length;
	return is_terminator(bytes[length]) ? length + 1 : 0;
}

size_t control_parse_command(const char *bytes, size_t size, enum control_command *command)
{
	size_t length = size && is_terminator(*bytes) ? 1 : count_blanks(bytes, size);

	*command = CONTROL_BLANK;
	if (length || !size)
		return length;

	*command = leading_word(bytes, size);
	length = measure_known(bytes, size, *command);
	if (length)
		return length;

	*command = CONTROL_UNKNOWN;
	for (; length < size && length < CONTROL_LINE_LIMIT; length++)
		if (is_terminator(bytes[length]))
			return length + 1;
	return length == CONTROL_LINE_LIMIT ? length : 0;
}
