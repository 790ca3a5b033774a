// SPDX-License-Identifier: MIT
#include "store/format/wire.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define LONGEST_NUMBER 10
#define TEXT_LIMIT (1U << 20)
/* Products of several must stay finite. */
#define REAL_LIMIT 1e60

uint8_t *wire_make_room(struct wire_out *out, size_t size)
{
	if (!out->bytes || out->size + size > out->capacity)
		out->bytes = xreserve(out->bytes, &out->capacity, out->size + size + 1, 1);
	return out->bytes + out->size;
}

static size_t spell(uint8_t *digits, uint64_t number)
{
	size_t count = 0;

	for (; number >= WIRE_MORE; number >>= WIRE_DIGIT_BITS)
		digits[count++] = (uint8_t)(number | WIRE_MORE);
	digits[count++] = (uint8_t)number;
	return count;
}

void wire_put(struct wire_out *out, uint64_t number)
{
	const size_t size = spell(wire_make_room(out, LONGEST_NUMBER), number);

	out->size += size;
}

void wire_put_signed(struct wire_out *out, int64_t number)
{
	wire_put(out, wire_difference((uint64_t)number, 0));
}

/* Swapped, the zeros that end a whole number's mantissa take no room. */
void wire_put_real(struct wire_out *out, double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	wire_put(out, __builtin_bswap64(bits));
}

void wire_put_bytes(struct wire_out *out, const void *bytes, size_t size)
{
	wire_put(out, size);
	if (size)
		memcpy(wire_make_room(out, size), bytes, size);
	out->size += size;
}

void wire_put_text(struct wire_out *out, const char *text)
{
	wire_put_bytes(out, text, text ? strnlen(text, TEXT_LIMIT) : 0);
}

size_t wire_begin_part(const struct wire_out *out)
{
	return out->size;
}

void wire_end_part(struct wire_out *out, size_t start)
{
	uint8_t digits[LONGEST_NUMBER];
	const size_t count = spell(digits, out->size - start);

	wire_make_room(out, count);
	memmove(out->bytes + start + count, out->bytes + start, out->size - start);
	memcpy(out->bytes + start, digits, count);
	out->size += count;
}

size_t wire_begin_field(struct wire_out *out, unsigned int tag)
{
	wire_put(out, tag);
	return wire_begin_part(out);
}

bool wire_require(struct wire_in *in, bool holds)
{
	if (!holds) {
		*in->is_bad = true;
		in->next = in->end;
	}
	return holds;
}

uint64_t wire_get_long(struct wire_in *in)
{
	uint64_t number = 0;

	for (unsigned int i = 0; i < LONGEST_NUMBER && in->next < in->end; i++) {
		const uint64_t digit = *in->next++;

		number |= (digit & ~WIRE_MORE) << i * WIRE_DIGIT_BITS;
		if (digit < WIRE_MORE)
			return number;
	}
	return wire_require(in, false);
}

uint64_t wire_get_below(struct wire_in *in, uint64_t limit)
{
	const uint64_t number = wire_get(in);

	return wire_require(in, number < limit) ? number : 0;
}

int32_t wire_get_signed(struct wire_in *in)
{
	return (int32_t)wire_add_difference(0, wire_get_below(in, (uint64_t)UINT32_MAX + 1));
}

double wire_get_real(struct wire_in *in)
{
	const uint64_t bits = __builtin_bswap64(wire_get(in));
	double number;

	memcpy(&number, &bits, sizeof(number));
	return wire_require(in, fabs(number) < REAL_LIMIT) ? number : 0;
}

struct wire_in wire_get_part(struct wire_in *in)
{
	const uint64_t size = wire_get(in);
	struct wire_in part;

	wire_require(in, size <= (size_t)(in->end - in->next));
	part = *in;
	if (!*in->is_bad)
		in->next += size;
	part.end = in->next;
	return part;
}

static struct wire_in get_letters(struct wire_in *in, size_t limit)
{
	struct wire_in text = wire_get_part(in);
	const size_t length = (size_t)(text.end - text.next);

	wire_require(&text, length <= limit && (!length || !memchr(text.next, '\0', length)));
	return text;
}

char *wire_get_text(struct wire_in *in)
{
	const struct wire_in text = get_letters(in, TEXT_LIMIT);

	if (!wire_has_more(&text))
		return NULL;
	return memory_check(strndup((const char *)text.next, (size_t)(text.end - text.next)));
}

void wire_get_name(struct wire_in *in, char *name, size_t size)
{
	const struct wire_in text = get_letters(in, size - 1);

	memset(name, 0, size);
	if (wire_has_more(&text))
		memcpy(name, text.next, (size_t)(text.end - text.next));
}
