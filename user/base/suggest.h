/* SPDX-License-Identifier: MIT */
/* The known name that a mistyped one most likely meant. */
#ifndef BPFSTAT_BASE_SUGGEST_H
#define BPFSTAT_BASE_SUGGEST_H

#include <stddef.h>

#define SUGGESTION_SIZE 128

/* Set `typed`, zero the rest, then offer each known name. */
struct suggestion {
	const char *typed;
	char best[SUGGESTION_SIZE]; /* "" while nothing comes close; the first of equals */
	size_t distance;
};

/* Letter case is ignored. */
void suggestion_offer(struct suggestion *suggestion, const char *name);

#endif
