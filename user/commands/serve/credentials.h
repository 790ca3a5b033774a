/* SPDX-License-Identifier: MIT */
/* The bearer token and the TLS key pair. They are read once, while bpfstat still may. */
#ifndef BPFSTAT_COMMANDS_SERVE_CREDENTIALS_H
#define BPFSTAT_COMMANDS_SERVE_CREDENTIALS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define TOKEN_LIMIT 4096

/* The paths may be NULL; what is read from them then stays NULL. */
struct credentials {
	const char *token_path;
	const char *certificate_path;
	const char *key_path;

	char *token;
	char *certificate;
	char *key;
};

/* Free them whatever the result. No error quotes a secret. */
int credentials_read(struct credentials *credentials, struct error *error);
void credentials_free(struct credentials *credentials);

/* `authorization` is that header, or NULL. The time taken depends only on its length. */
bool credentials_admit(const struct credentials *credentials, const char *authorization);

/* What a server beyond loopback lacks, as the end of a sentence; NULL if nothing. */
const char *credentials_shortfall(const struct credentials *credentials);

#endif
