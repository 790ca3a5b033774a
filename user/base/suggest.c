// SPDX-License-Identifier: MIT
#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#define SHORTEST_PART 4

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, over the last three rows. */
static size_t edit_distance(const char *a, const char *b)
{
	const size_t a_length = strlen(a), b_length = strlen(b);
	size_t rows[3][SUGGESTION_SIZE] = { 0 };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
		size_t *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			const size_t replaced = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);

			row[j] = MIN(replaced, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

/* SIZE_MAX for a name that is too far off to be a help. */
static size_t distance_to(const char *typed, const char *name)
{
	const size_t length = strlen(typed), tolerance = (length + 2) / 3;
	const size_t fewest_edits = MAX(length, strlen(name)) - MIN(length, strlen(name));
	const bool is_part = length >= SHORTEST_PART && strcasestr(name, typed);
	size_t edits;

	if (!is_part && fewest_edits > tolerance)
		return SIZE_MAX;
	edits = edit_distance(typed, name);
	/* A name that was typed in part ranks between one slip and two. */
	if (is_part && edits > 1)
		return SUGGESTION_SIZE + edits;
	return edits <= tolerance && edits < length ? edits * SUGGESTION_SIZE : SIZE_MAX;
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	const size_t length = strlen(name);
	size_t distance;

	if (length >= SUGGESTION_SIZE || strlen(suggestion->typed) >= SUGGESTION_SIZE)
		return;
	distance = distance_to(suggestion->typed, name);
	if (distance == SIZE_MAX || (suggestion->best[0] && distance >= suggestion->distance))
		return;
	memcpy(suggestion->best, name, length + 1);
	suggestion->distance = distance;
}
