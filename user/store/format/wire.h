/* SPDX-License-Identifier: MIT */
/* The numbers, texts and nested parts that frames are made of. */
#ifndef BPFSTAT_STORE_FORMAT_WIRE_H
#define BPFSTAT_STORE_FORMAT_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WIRE_DIGIT_BITS 7
#define WIRE_MORE 0x80U

/* Start from zero, and free `bytes`. */
struct wire_out {
	uint8_t *bytes;
	size_t size;
	size_t capacity;
};

/* Small for a small difference of either sign. It wraps, so any two numbers have one. */
static inline uint64_t wire_difference(uint64_t number, uint64_t base)
{
	return (number - base) << 1 ^ (uint64_t)((int64_t)(number - base) >> 63);
}

static inline uint64_t wire_add_difference(uint64_t base, uint64_t difference)
{
	return base + (difference >> 1 ^ -(difference & 1));
}

/* Returns where they go. */
uint8_t *wire_make_room(struct wire_out *out, size_t size);
void wire_put(struct wire_out *out, uint64_t number);
void wire_put_signed(struct wire_out *out, int64_t number);
void wire_put_real(struct wire_out *out, double number);
/* As a part. */
void wire_put_bytes(struct wire_out *out, const void *bytes, size_t size);
/* NULL is stored as the empty text. */
void wire_put_text(struct wire_out *out, const char *text);
/* What is put between these two is a part, which a reader can skip. */
size_t wire_begin_part(const struct wire_out *out);
void wire_end_part(struct wire_out *out, size_t start);
/* A field is a tag and a part. */
size_t wire_begin_field(struct wire_out *out, unsigned int tag);

/* Untrusted bytes. A read that fails sets the flag, gives zero, and leaves nothing to read. */
struct wire_in {
	const uint8_t *next;
	const uint8_t *end;
	bool *is_bad; /* shared with its parts */
};

static inline bool wire_has_more(const struct wire_in *in)
{
	return in->next < in->end && !*in->is_bad;
}

/* Returns `holds`, and fails the reading unless it does. */
bool wire_require(struct wire_in *in, bool holds);
uint64_t wire_get_long(struct wire_in *in);

static inline uint64_t wire_get(struct wire_in *in)
{
	return in->next < in->end && *in->next < WIRE_MORE ? *in->next++ : wire_get_long(in);
}

uint64_t wire_get_below(struct wire_in *in, uint64_t limit);
int32_t wire_get_signed(struct wire_in *in);
/* Only a finite one. */
double wire_get_real(struct wire_in *in);
struct wire_in wire_get_part(struct wire_in *in);
/* For the caller to free; NULL if it is empty. */
char *wire_get_text(struct wire_in *in);
/* Into `size` bytes, which it pads with zeros. */
void wire_get_name(struct wire_in *in, char *name, size_t size);

#endif
