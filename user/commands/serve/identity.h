/* SPDX-License-Identifier: MIT */
/* Which scraper a request comes from. */
#ifndef BPFSTAT_COMMANDS_SERVE_IDENTITY_H
#define BPFSTAT_COMMANDS_SERVE_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#include "report/prometheus/scrapers.h"

#define SCRAPER_NAME_LIMIT 64

/* Its texts are untrusted, and may be NULL. */
struct request_origin {
	const char *name; /* from ?scraper=NAME */
	const char *user_agent;
	const char *forwarded; /* what a proxy says of its client, or of itself */
	const struct sockaddr *peer;
	uint64_t connection; /* not 0, and never reused */
};

/* False if the name is too long. Of a header, only the first 120 bytes count. */
bool identity_of_request(struct scraper_id *id, const struct request_origin *origin);

extern const struct scraper_id identity_of_textfile;

#endif
