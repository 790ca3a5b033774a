/* SPDX-License-Identifier: MIT */
/* Pieces of a command line, read in place. Nothing here needs a terminator, or knows a locale. */
#ifndef BPFSTAT_COLLECT_LABELS_WORDS_H
#define BPFSTAT_COLLECT_LABELS_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define WORD_DIGITS "0123456789"
#define WORD_LOWER "abcdefghijklmnopqrstuvwxyz"
#define WORD_UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD_BLANKS " \t\n\v\f\r"

/* Borrows its bytes. */
struct word {
	const char *bytes;
	size_t size;
};

/* The words that are still to be read. Copy it to look ahead. */
struct words {
	struct word rest;
	char separator;
	bool is_cut;
};

/* False at the end, and for a last word that may have been cut. */
bool words_next(struct words *words, struct word *word);

static inline struct word word_of(const char *text)
{
	return (struct word){ text, strlen(text) };
}

/* At most the first `size` bytes. */
static inline struct word word_head(struct word word, size_t size)
{
	return (struct word){ word.bytes, size < word.size ? size : word.size };
}

/* What follows the first `size` bytes, if anything. */
static inline struct word word_skip(struct word word, size_t size)
{
	size = word_head(word, size).size;
	return (struct word){ word.bytes + size, word.size - size };
}

static inline bool word_equals(struct word a, struct word b)
{
	return a.size == b.size && !memcmp(a.bytes, b.bytes, a.size);
}

static inline bool word_starts(struct word word, struct word prefix)
{
	return word_equals(word_head(word, prefix.size), prefix);
}

static inline bool word_contains(struct word word, const char *text)
{
	return memmem(word.bytes, word.size, text, strlen(text));
}

/* The longest head with only bytes of `set`, and the longest with none. */
struct word word_while(struct word word, const char *set);
struct word word_until(struct word word, const char *set);

static inline bool word_has_only(struct word word, const char *set)
{
	return word_while(word, set).size == word.size;
}

static inline bool word_has_any(struct word word, const char *set)
{
	return word_until(word, set).size < word.size;
}

/* Without the bytes of `set` at its end. */
struct word word_trim(struct word word, const char *set);

/* What follows the last `byte`, or the whole word if it has none. */
struct word word_after_last(struct word word, char byte);

/* The longest head that could be a plain file name: letters, digits, "._-+" and all but ASCII. */
struct word word_plain(struct word word);

/* `list` has spaces between its entries, or is NULL. An entry that ends in '*' is a prefix. */
bool word_is_in(struct word word, const char *list);

#endif
