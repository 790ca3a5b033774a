/* SPDX-License-Identifier: MIT */
/*
 * Pure parsers of what people type. Each takes the whole text, allows blanks around it, ignores
 * the locale, and leaves its result alone when it returns false.
 */
#ifndef BPFSTAT_BASE_PARSE_H
#define BPFSTAT_BASE_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* PID_MAX_LIMIT: no kernel hands out a larger id. */
#define ID_LIMIT (4 * 1024 * 1024)

/* Decimal digits. */
bool parse_number(const char *text, uint64_t *number);

/* "500ms", "1.5s", "5m", "2h", "1d"; a bare number counts `bare_unit_ns`. */
bool parse_duration(const char *text, uint64_t bare_unit_ns, uint64_t *ns);

#define DURATION_TEXT_SIZE 24

/* The reverse, to the millisecond, in the largest unit that needs no decimals. Returns `text`. */
const char *spell_duration(char text[DURATION_TEXT_SIZE], uint64_t ns);

/* "4096", "500M", "1.5GB", "2GiB": each unit is 1,024 of the one before. */
bool parse_size(const char *text, uint64_t *bytes);

/* "99.5" or "99.5%", from 0 to 100. */
bool parse_percent(const char *text, double *percent);

/* Process or thread ids, ascending and distinct. A zeroed struct is the empty list. */
struct id_list {
	pid_t *ids; /* for the owner to free */
	size_t count;
	size_t capacity;
};

/* Adds one or more ids from 1 to ID_LIMIT, separated by commas or white space. */
bool parse_ids(const char *text, struct id_list *list);
/* For ids in the order of such a list. */
bool ids_contain(const pid_t *ids, size_t count, pid_t id);

#endif
