/* SPDX-License-Identifier: MIT */
/* The other end of bpfstat's --control. */
#ifndef BPFSTAT_SUPPORT_REMOTE_H
#define BPFSTAT_SUPPORT_REMOTE_H

#include "support/test.h"

struct remote {
	const char *option; /* for bpfstat's command line */
	int commands;
	int acks;
};

struct remote *remote_new(void);

void remote_send(const struct remote *remote, const char *bytes, size_t size);
void remote_await_ack(const struct remote *remote);
/* Sends it, and waits for the acknowledgement. */
void remote_command(const struct remote *remote, const char *text);

/* Returns once bpfstat has taken any snapshot that its hooks have asked for so far. */
void remote_let_catch_up(const struct remote *remote);

#endif
