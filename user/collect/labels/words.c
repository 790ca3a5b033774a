// SPDX-License-Identifier: MIT

#include "collect/labels/words.h"

bool words_next(struct words *words, struct word *word)
{
	const struct word rest = words->rest;
	const char *end = memchr(rest.bytes, words->separator, rest.size);

	*word = end ? word_head(rest, end - rest.bytes) : rest;
	words->rest = word_skip(rest, word->size + 1);
	return end || (rest.size && !words->is_cut);
}

static bool is_in_set(char byte, const char *set)
{
	return byte && strchr(set, byte);
}

struct word word_while(struct word word, const char *set)
{
	size_t size = 0;

	while (size < word.size && is_in_set(word.bytes[size], set))
		size++;
	return word_head(word, size);
}

struct word word_until(struct word word, const char *set)
{
	size_t size = 0;

	while (size < word.size && !is_in_set(word.bytes[size], set))
		size++;
	return word_head(word, size);
}

struct word word_trim(struct word word, const char *set)
{
	while (word.size && is_in_set(word.bytes[word.size - 1], set))
		word.size--;
	return word;
}

struct word word_after_last(struct word word, char byte)
{
	const char *last = memrchr(word.bytes, byte, word.size);

	return last ? word_skip(word, last + 1 - word.bytes) : word;
}

static bool is_plain(char byte)
{
	return (byte & 0x80) || is_in_set(byte, WORD_LOWER WORD_UPPER WORD_DIGITS "._-+");
}

struct word word_plain(struct word word)
{
	size_t size = 0;

	while (size < word.size && is_plain(word.bytes[size]))
		size++;
	return word_head(word, size);
}

bool word_is_in(struct word word, const char *list)
{
	struct words entries = { word_of(list ? list : ""), ' ', false };

	for (struct word entry; words_next(&entries, &entry);) {
		const struct word stem = word_trim(entry, "*");

		if (stem.size < entry.size ? word_starts(word, stem) : word_equals(word, entry))
			return true;
	}
	return false;
}
