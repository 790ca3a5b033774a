/* SPDX-License-Identifier: MIT */
/* The channel of --control. Whatever its other end does, it never blocks the session. */
#ifndef BPFSTAT_SESSION_CONTROL_H
#define BPFSTAT_SESSION_CONTROL_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "session/control_protocol.h"

#define CONTROL_BUFFER_SIZE 4096

struct control {
	int commands; /* -1 without a channel, and once its last writer has gone */
	int acks;     /* or -1 */
	bool warned_of_command;
	bool warned_of_ack;
	size_t start, end; /* of what has been received and not yet taken */
	char buffer[CONTROL_BUFFER_SIZE];
};

/*
 * Checks the address, and that the descriptors in it are open. Call it before opening anything,
 * since afterwards such a number could be one of bpfstat's own.
 */
int control_check(const char *address, struct error *error);

/* `address` may be NULL. Close the channel whatever the result. */
int control_open(struct control *control, const char *address, struct error *error);
void control_close(struct control *control);

/* When `commands` is readable: reads once. Then take commands until there is none. */
void control_receive(struct control *control);
/* False when no whole command is left. Passes over blank lines and unknown commands. */
bool control_take(struct control *control, enum control_command *command);
void control_acknowledge(struct control *control);

#endif
