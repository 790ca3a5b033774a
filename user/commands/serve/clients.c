// SPDX-License-Identifier: MIT
#include "commands/serve/clients.h"

#include <sys/socket.h>

#define ANY_CLIENT UINT64_MAX

/* Of all clients, or of those that read a page before `page`, dismisses the oldest. */
static void keep_at_most(struct clients *clients, size_t limit, uint64_t page)
{
	for (;;) {
		struct client *oldest = NULL;
		size_t count = 0;

		for (struct client *at = clients->slots; at < clients->slots + CLIENT_SLOTS; at++) {
			if (!at->is_connected || at->is_dismissed)
				continue;
			if (page != ANY_CLIENT && (!at->is_reading || at->page >= page))
				continue;
			if (!oldest || at->turn < oldest->turn)
				oldest = at;
			count++;
		}
		if (count <= limit)
			return;
		/* The server's loop then finds the connection closed, and cleans up. */
		shutdown(oldest->fd, SHUT_RDWR);
		oldest->is_dismissed = true;
	}
}

struct client *clients_add(struct clients *clients, int fd)
{
	keep_at_most(clients, CLIENT_LIMIT - 1, ANY_CLIENT);
	for (struct client *at = clients->slots; at < clients->slots + CLIENT_SLOTS; at++) {
		if (at->is_connected)
			continue;
		*at = (struct client){ .is_connected = true, .fd = fd, .turn = ++clients->turns };
		at->number = at->turn;
		return at;
	}
	return NULL;
}

void client_remove(struct client *client)
{
	client->is_connected = false;
}

void clients_note_request(struct clients *clients, struct client *client)
{
	client->turn = ++clients->turns;
}

void clients_note_page(struct clients *clients, struct client *client, uint64_t page,
		       uint64_t oldest_cached)
{
	client->is_reading = true;
	client->has_scraped = true;
	client->page = page;
	keep_at_most(clients, LAGGING_CLIENT_LIMIT, oldest_cached);
}

void client_note_answered(struct client *client)
{
	client->is_reading = false;
}
