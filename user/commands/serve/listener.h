/* SPDX-License-Identifier: MIT */
/* The socket that --listen asks for. */
#ifndef BPFSTAT_COMMANDS_SERVE_LISTENER_H
#define BPFSTAT_COMMANDS_SERVE_LISTENER_H

#include <netdb.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#include "base/error.h"

#define LISTEN_DEFAULT_HOST "127.0.0.1"
#define LISTEN_DEFAULT_PORT 9743
#define LISTEN_HOST_SIZE 256

struct listen_address {
	char host[LISTEN_HOST_SIZE]; /* a name or a number; "" is every address */
	uint16_t port;               /* 0 is any free one */
};

struct listener {
	int fd; /* does not block; the caller's to close */
	bool is_loopback;
	char name[LISTEN_HOST_SIZE]; /* as in a URL, with the port that it got */
};

/* "HOST:PORT", "[IPV6]:PORT", ":PORT", "PORT" or "HOST". False if it is none of them. */
bool listen_address_parse(struct listen_address *address, const char *text);

bool address_is_loopback(const struct sockaddr *address);

int listener_open(struct listener *listener, const struct listen_address *address,
		  struct error *error);

#endif
