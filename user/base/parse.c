// SPDX-License-Identifier: MIT
#include "base/parse.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/letters.h"
#include "base/macros.h"
#include "base/memory.h"

#define ID_SEPARATORS "," WHITE_SPACE
#define LOWER_CASE_BIT 0x20
#define UNIT_SHIFT 10
#define BILLION UINT64_C(1000000000)

/* Digits after the ninth decimal are dropped. */
struct decimal {
	uint64_t whole;
	uint64_t billionths;
};

static const struct {
	const char *suffix;
	uint64_t ns;
} time_units[] = {
	{ "ms", NS_PER_MS },           { "s", NS_PER_SECOND },         { "m", 60 * NS_PER_SECOND },
	{ "h", 3600 * NS_PER_SECOND }, { "d", 86400 * NS_PER_SECOND },
};

static bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, WHITE_SPACE);
}

/* Whether `text` is `word`, blanks aside. */
static bool is_only(const char *text, const char *word)
{
	const size_t length = strlen(word);

	text = skip_blanks(text);
	return !strncmp(text, word, length) && !*skip_blanks(text + length);
}

/* The scanners return the text after what they read, or NULL. */
static const char *scan_number(const char *text, uint64_t *number)
{
	if (!is_digit(*text))
		return NULL;
	for (*number = 0; is_digit(*text); text++)
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, *text - '0', number))
			return NULL;
	return text;
}

static const char *scan_decimal(const char *text, struct decimal *decimal)
{
	*decimal = (struct decimal){ 0 };
	if (*text != '.')
		text = scan_number(text, &decimal->whole);
	if (!text || *text != '.')
		return text;
	if (!is_digit(*++text))
		return NULL;
	for (uint64_t weight = BILLION / 10; is_digit(*text); text++, weight /= 10)
		decimal->billionths += weight * (uint64_t)(*text - '0');
	return text;
}

bool parse_number(const char *text, uint64_t *number)
{
	uint64_t value;
	const char *rest = scan_number(skip_blanks(text), &value);

	if (!rest || !is_only(rest, ""))
		return false;
	*number = value;
	return true;
}

/* 0 for a suffix that is no unit. */
static uint64_t unit_of(const char *suffix, uint64_t bare_unit_ns)
{
	for (size_t i = 0; i < ARRAY_SIZE(time_units); i++)
		if (is_only(suffix, time_units[i].suffix))
			return time_units[i].ns;
	return is_only(suffix, "") ? bare_unit_ns : 0;
}

bool parse_duration(const char *text, uint64_t bare_unit_ns, uint64_t *ns)
{
	struct decimal decimal;
	const char *suffix = scan_decimal(skip_blanks(text), &decimal);
	const uint64_t unit = suffix ? unit_of(suffix, bare_unit_ns) : 0;
	/* In two parts, neither of which can overflow. */
	const uint64_t fraction = decimal.billionths * (unit / BILLION) +
				  decimal.billionths * (unit % BILLION) / BILLION;
	uint64_t sum;

	if (!unit || __builtin_mul_overflow(decimal.whole, unit, &sum) ||
	    __builtin_add_overflow(sum, fraction, &sum))
		return false;
	*ns = sum;
	return true;
}

const char *spell_duration(char text[DURATION_TEXT_SIZE], uint64_t ns)
{
	size_t unit = 0;

	while (ns && unit + 1 < ARRAY_SIZE(time_units) && ns % time_units[unit + 1].ns == 0)
		unit++;
	snprintf(text, DURATION_TEXT_SIZE, "%" PRIu64 "%s", ns / time_units[unit].ns,
		 time_units[unit].suffix);
	return text;
}

bool parse_size(const char *text, uint64_t *bytes)
{
	static const char units[] = "KMGT";
	struct decimal decimal;
	const char *rest = scan_decimal(skip_blanks(text), &decimal), *unit;
	unsigned __int128 size;
	int shift = 0;

	if (!rest)
		return false;
	rest = skip_blanks(rest);
	unit = *rest ? strchr(units, *rest & ~LOWER_CASE_BIT) : NULL;
	if (unit && *unit) {
		shift = (int)(unit - units + 1) * UNIT_SHIFT;
		rest += rest[1] == 'i' ? 2 : 1;
	}
	size = ((unsigned __int128)decimal.whole << shift) +
	       ((unsigned __int128)decimal.billionths << shift) / BILLION;
	if (!(is_only(rest, "") || is_only(rest, "B") || is_only(rest, "b")) || size > UINT64_MAX)
		return false;
	*bytes = (uint64_t)size;
	return true;
}

bool parse_percent(const char *text, double *percent)
{
	struct decimal decimal;
	const char *rest = scan_decimal(skip_blanks(text), &decimal);

	if (!rest || !(is_only(rest, "") || is_only(rest, "%")))
		return false;
	if (decimal.whole > 100 || (decimal.whole == 100 && decimal.billionths))
		return false;
	*percent = (double)(decimal.whole * BILLION + decimal.billionths) / (double)BILLION;
	return true;
}

static int compare_ids(const void *left, const void *right)
{
	return *(const pid_t *)left - *(const pid_t *)right;
}

static void sort_and_drop_repeats(struct id_list *list)
{
	size_t kept = 0;

	qsort(list->ids, list->count, sizeof(*list->ids), compare_ids);
	for (size_t i = 0; i < list->count; i++)
		if (!kept || list->ids[i] != list->ids[kept - 1])
			list->ids[kept++] = list->ids[i];
	list->count = kept;
}

bool ids_contain(const pid_t *ids, size_t count, pid_t id)
{
	return count && bsearch(&id, ids, count, sizeof(id), compare_ids);
}

bool parse_ids(const char *text, struct id_list *list)
{
	size_t count = list->count;

	while (*(text += strspn(text, ID_SEPARATORS))) {
		uint64_t id;

		text = scan_number(text, &id);
		if (!text || !id || id > ID_LIMIT)
			return false;
		list->ids = xreserve(list->ids, &list->capacity, count + 1, sizeof(*list->ids));
		list->ids[count++] = (pid_t)id;
	}
	if (count == list->count)
		return false;
	list->count = count;
	sort_and_drop_repeats(list);
	return true;
}
