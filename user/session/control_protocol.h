/* SPDX-License-Identifier: MIT */
/* perf's --control protocol: its address and its commands. Pure. */
#ifndef BPFSTAT_SESSION_CONTROL_PROTOCOL_H
#define BPFSTAT_SESSION_CONTROL_PROTOCOL_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* With the terminator: perf sends five bytes. */
#define CONTROL_ACK "ack\n"
/* A line of this length is unknown, whatever follows. */
#define CONTROL_LINE_LIMIT 64

struct control_end {
	char path[PATH_MAX]; /* of a FIFO, or "" */
	int fd;              /* or -1 */
};

struct control_address {
	struct control_end commands;
	struct control_end acks; /* may be neither a FIFO nor a descriptor */
};

/* "fifo:CTL[,ACK]" or "fd:CTL[,ACK]". */
bool control_parse_address(const char *text, struct control_address *address);

enum control_command {
	CONTROL_BLANK,
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_PING,
	CONTROL_UNKNOWN,
};

/*
 * Reads the first command of the bytes received so far, and returns how many it takes up; 0 if
 * more must come first. A command ends with a newline or NUL. As in perf, a known one need not.
 */
size_t control_parse_command(const char *bytes, size_t size, enum control_command *command);

#endif
