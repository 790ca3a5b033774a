/* SPDX-License-Identifier: MIT */
/* What <string.h> lacks for comparing names. */
#ifndef BPFSTAT_BASE_LETTERS_H
#define BPFSTAT_BASE_LETTERS_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define WHITE_SPACE " \t\r\n"

/* Either may be NULL. */
static inline bool is_same_text(const char *left, const char *right)
{
	return left && right ? !strcmp(left, right) : left == right;
}

/* False for a NULL text. */
static inline bool starts_with(const char *text, const char *start)
{
	return text && !strncmp(text, start, strlen(start));
}

/* In place. Returns the text. */
static inline char *lower_case(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return text;
}

#endif
