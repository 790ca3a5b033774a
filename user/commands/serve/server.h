/* SPDX-License-Identifier: MIT */
/* The HTTP server: /metrics and /healthz, from one thread of its own that never waits for a client.
 */
#ifndef BPFSTAT_COMMANDS_SERVE_SERVER_H
#define BPFSTAT_COMMANDS_SERVE_SERVER_H

#include "base/error.h"
#include "commands/serve/credentials.h"
#include "commands/serve/exporter.h"
#include "commands/serve/listener.h"

struct server;

/* Takes the port, where clients wait until the start. `credentials` must outlive the server. */
struct server *server_open(const struct listen_address *address,
			   const struct credentials *credentials, struct error *error);

/* Starts the thread, and says where it listens. `exporter` must outlive the server. */
int server_start(struct server *server, struct exporter *exporter, struct error *error);

void server_close(struct server *server);

#endif
