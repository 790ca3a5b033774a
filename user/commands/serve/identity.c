// SPDX-License-Identifier: MIT
#include "commands/serve/identity.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#define HEADER_LIMIT 120

/* The first word of a key says its kind, so that no client can pose as another kind. */
const struct scraper_id identity_of_textfile = { .key = "textfile", .is_permanent = true };

/* Without the port, which each connection has anew. */
static void write_address(char text[INET6_ADDRSTRLEN], const struct sockaddr *peer)
{
	const struct sockaddr_in6 *six = (const void *)peer;
	const struct sockaddr_in *four = (const void *)peer;

	if (peer->sa_family == AF_INET6)
		inet_ntop(AF_INET6, &six->sin6_addr, text, INET6_ADDRSTRLEN);
	else
		inet_ntop(AF_INET, &four->sin_addr, text, INET6_ADDRSTRLEN);
}

bool identity_of_request(struct scraper_id *id, const struct request_origin *origin)
{
	const char *agent = origin->user_agent ? origin->user_agent : "";
	char address[INET6_ADDRSTRLEN] = "";

	*id = (struct scraper_id){ 0 };
	if (origin->name && *origin->name) {
		snprintf(id->key, sizeof(id->key), "named %s", origin->name);
		return strlen(origin->name) <= SCRAPER_NAME_LIMIT;
	}
	write_address(address, origin->peer);
	/* A proxy sends a request down any of its connections, so those tell nothing. */
	if (origin->forwarded) {
		snprintf(id->key, sizeof(id->key), "proxied %s %.*s\n%.*s", address, HEADER_LIMIT,
			 agent, HEADER_LIMIT, origin->forwarded);
		return true;
	}
	snprintf(id->key, sizeof(id->key), "direct %s %.*s", address, HEADER_LIMIT, agent);
	id->connection = origin->connection;
	return true;
}
