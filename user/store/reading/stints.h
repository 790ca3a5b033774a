/* SPDX-License-Identifier: MIT */
/* What a reader knows of the accounts that are open: the names that later frames leave out. */
#ifndef BPFSTAT_STORE_READING_STINTS_H
#define BPFSTAT_STORE_READING_STINTS_H

#include "store/format/fields.h"

/* A cgroup and labels, which stints share. */
struct context;

struct known_stint {
	struct thread_sample sample; /* its names and its rest */
	struct context *context;
	uint64_t entry_frame; /* the last to have an entry for it */
	bool has_row;         /* in that frame */
	bool has_ended;
};

/* Start from zero. */
struct stints {
	struct known_stint **by_number;
	size_t capacity;
	uint64_t serial_base; /* added to each, since every writer begins anew */
	uint64_t top_serial;
	unsigned int unknown_labels; /* that the writer did not gather */

	struct context **contexts; /* of the present frame */
	size_t context_count;
	size_t context_capacity;
	size_t context_bytes; /* of all that are held */
	uint32_t *ended;
	size_t ended_count;
	size_t ended_capacity;
};

/* Frees what only the frame before needed. */
void stints_begin_frame(struct stints *stints);
void stints_get_contexts(struct stints *stints, struct wire_in *in);
void stints_get_names(struct stints *stints, struct wire_in *in);
/* It stays until the next frame. */
void stints_end(struct stints *stints, struct known_stint *stint);
void stints_forget(struct stints *stints);
void stints_free(struct stints *stints);

static inline struct known_stint *stints_find(const struct stints *stints, uint64_t number)
{
	return number < stints->capacity ? stints->by_number[number] : NULL;
}

#endif
