/* SPDX-License-Identifier: MIT */
/* Who had the CPU while a row waited for it: the largest holders, in a list of bounded length. */
#ifndef BPFSTAT_MODEL_READINGS_BLAME_H
#define BPFSTAT_MODEL_READINGS_BLAME_H

#include <stddef.h>
#include <stdint.h>

#define HOLDER_LIMIT 64
#define HOLDER_IDLE "[idle]"
#define HOLDER_UNKNOWN "[unknown]"
/* A program can have those names too. */
#define HOLDER_IDLE_ID UINT64_MAX
#define HOLDER_UNKNOWN_ID (UINT64_MAX - 1)

struct holder {
	char *name;  /* untrusted */
	uint64_t id; /* tells holders of one name apart; else 0 */
	int32_t pid; /* these two are 0 if it is no such thing */
	int32_t tid;
	uint64_t ns;
};

/* NULL is the empty list. */
struct blame {
	size_t count;
	size_t capacity;
	struct holder *holders; /* the largest first */
};

/* Copies the name. In a full list the smallest drops out, and so becomes unknown. */
void blame_add_holder(struct blame **list, const struct holder *holder);
void blame_add(struct blame **blame, const struct blame *other);
void blame_free(struct blame *blame);

/*
 * The holders of a wait of `ns`, the largest first, with HOLDER_UNKNOWN for the rest. Returns how
 * many. Their names are borrowed.
 */
size_t blame_list(const struct blame *blame, uint64_t ns, struct holder list[HOLDER_LIMIT + 1]);

#endif
