/* SPDX-License-Identifier: MIT */
/*
 * Keeps stuck clients from using up what others need. At a limit, the server hangs up on whoever
 * has gone longest without a request, rather than turn a newcomer away.
 */
#ifndef BPFSTAT_COMMANDS_SERVE_CLIENTS_H
#define BPFSTAT_COMMANDS_SERVE_CLIENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLIENT_LIMIT 128
/* Each client that is still reading a page that is no longer cached may keep that page in memory.
 */
#define LAGGING_CLIENT_LIMIT 16
/* Those that were hung up on stay until the server has noticed. */
#define CLIENT_SLOTS (CLIENT_LIMIT + 32)

struct client {
	bool is_connected;
	bool is_dismissed;
	bool is_reading;
	bool has_scraped;
	int fd;
	uint64_t number; /* of its connection; not 0, and never reused */
	uint64_t page;   /* the number of the one that it is reading */
	uint64_t turn;   /* when it last connected or asked; only the order matters */
};

/* A zeroed struct has no clients. */
struct clients {
	struct client slots[CLIENT_SLOTS];
	uint64_t turns;
};

/* NULL if no slot is free. The socket stays the caller's: remove the client before closing it. */
struct client *clients_add(struct clients *clients, int fd);
void client_remove(struct client *client);

void clients_note_request(struct clients *clients, struct client *client);
/* Pages before `oldest_cached` are in memory only for those that still read them. */
void clients_note_page(struct clients *clients, struct client *client, uint64_t page,
		       uint64_t oldest_cached);
void client_note_answered(struct client *client);

#endif
