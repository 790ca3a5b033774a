/* SPDX-License-Identifier: MIT */
/*
 * The one place where untrusted bytes (names of threads, cgroups and events) become text.
 *
 * Whatever goes in, what comes out is valid UTF-8 on one line, without control characters. A byte
 * that cannot be shown is written as \xNN. Only the terminal functions depend on the locale, and
 * only on LC_CTYPE. Write errors are left in the stream for the caller's ferror().
 */
#ifndef BPFSTAT_BASE_TEXT_H
#define BPFSTAT_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The most that one byte can grow to on a terminal. */
#define TEXT_ESCAPE_SIZE 4

/* A JSON string with its quotes. Valid UTF-8 parses back to the same bytes. */
void text_write_json(FILE *out, const char *text);

/* An RFC 4180 field, quoted if need be. What a spreadsheet would evaluate gets a leading '. */
void text_write_csv(FILE *out, const char *text);

/*
 * A whole field of perf's -x format, which has no quoting: the separator, double quotes, and a
 * first character that would start a formula or a comment are escaped.
 */
void text_write_separated(FILE *out, const char *text, const char *separator);

/* A Prometheus label value, without its quotes. Distinct texts give distinct values. */
void text_write_label(FILE *out, const char *text);

/* The text of an HTML element, or an attribute's value without its quotes. Not for a script. */
void text_write_html(FILE *out, const char *text);

/* For a terminal. Outside a UTF-8 locale this is ASCII. Escaping twice changes nothing. */
void text_write_terminal(FILE *out, const char *text);

/* The same into `buffer`, without allocating. What does not fit in `size` (not 0) is left out. */
void text_escape(char *buffer, size_t size, const char *text);

/* The columns that text_write_terminal() fills. */
size_t text_width(const char *text);

/* What stands for text that was left out, in one column. */
const char *text_cut_mark(void);

/* The same text in at most `columns`, cut in the middle if need be. The caller frees it. */
char *text_fit(const char *text, size_t columns) __attribute__((returns_nonnull));

#endif
