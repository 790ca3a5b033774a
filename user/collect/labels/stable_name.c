// SPDX-License-Identifier: MIT

#include <limits.h>

#include "base/memory.h"
#include "collect/labels/stable_name.h"

/* They divide a name into parts. */
#define SEPARATORS "._-"

#define MKSTEMP_SIZE 6  /* the XXXXXX of mkstemp() */
#define TEMPFILE_SIZE 8 /* what Python's tempfile adds to "tmp" */
#define HASH_SIZE 16
/* Numbers this long are taken for pids, ports or times. Shorter ones are versions, as in x264. */
#define NUMBER_SIZE 6
#define TEMPORARY_NUMBER_SIZE 3

/* So many bytes at the start of a text stay, and so many after them become a '*'. */
struct fold {
	size_t kept;
	size_t folded;
};

static bool is_in_temporary_folder(struct word path)
{
	/* As if cut, to leave out the file's own name. */
	struct words folders = { path, '/', true };

	for (struct word folder; words_next(&folders, &folder);)
		if (word_is_in(folder, "tmp tmp.* .tmp* temp _temp shm"))
			return true;
	return false;
}

/* tmp.Ab12Cd and tmpk3j_9x2a. These may be all letters, so only the prefix gives them away. */
static struct fold fold_tmp_prefix(struct word name, bool is_temporary)
{
	const size_t start = word_while(name, ".").size;
	const struct word rest = word_skip(name, start + strlen("tmp"));
	const size_t dots = word_while(rest, ".").size;
	const size_t size = word_until(word_skip(rest, dots), ".").size;

	if (!word_starts(word_skip(name, start), word_of("tmp")) || size < MKSTEMP_SIZE ||
	    !(is_temporary || start || dots || size == TEMPFILE_SIZE))
		return (struct fold){ 0 };
	return (struct fold){ name.size - rest.size + dots, size };
}

/* The size of the hash or UUID that `text` starts with, or 0. */
static size_t hash_size(struct word text)
{
	struct word hash = word_while(text, WORD_DIGITS "abcdef-");

	/* Not the "de" of "-deploy". */
	if (word_until(word_skip(text, hash.size), SEPARATORS).size)
		hash.size -= word_after_last(hash, '-').size;
	hash = word_trim(hash, "-");
	return hash.size >= HASH_SIZE && word_has_any(hash, WORD_DIGITS) ? hash.size : 0;
}

static bool is_at(struct word word, size_t index, const char *set)
{
	return word_has_any(word_head(word_skip(word, index), 1), set);
}

/* The first part is mostly chosen by a person (BillingJob, s3sync), so it takes more evidence. */
static bool looks_random(struct word part, bool is_first)
{
	int capitals = 0, inner_numbers = 0;

	if (part.size < MKSTEMP_SIZE)
		return false;
	for (size_t i = 1; i < part.size; i++) {
		capitals += is_at(part, i, WORD_UPPER);
		inner_numbers += is_at(part, i - 1, WORD_DIGITS) && !is_at(part, i, WORD_DIGITS);
	}
	if (!is_first)
		return capitals || word_has_any(part, WORD_DIGITS);
	/* The name of a class may have any number of capitals. */
	if (capitals && is_at(part, 0, WORD_UPPER))
		capitals = 1;
	return capitals + inner_numbers >= 2;
}

/* For the part that `text` starts with, or for one separator. */
static struct fold fold_part(struct word text, bool is_first, bool is_temporary)
{
	const struct word part = word_until(text, SEPARATORS);
	const size_t stem = word_trim(part, WORD_DIGITS).size;
	const size_t hash = hash_size(text);

	if (!part.size)
		return (struct fold){ 1, 0 };
	if (hash)
		return (struct fold){ 0, hash };
	if (is_temporary && looks_random(part, is_first))
		return (struct fold){ 0, part.size };
	if (part.size - stem >= (is_temporary ? TEMPORARY_NUMBER_SIZE : NUMBER_SIZE))
		return (struct fold){ stem, part.size - stem };
	return (struct fold){ part.size, 0 };
}

char *stable_name(struct word path)
{
	const bool is_temporary = is_in_temporary_folder(path);
	struct word rest = word_head(word_after_last(path, '/'), NAME_MAX);
	struct fold fold = fold_tmp_prefix(rest, is_temporary);
	char *name = xcalloc(rest.size + 1, 1);
	char *end = name;

	/* A descriptor's number, or a pid. */
	if (word_has_only(rest, WORD_DIGITS))
		fold = (struct fold){ 0, rest.size };
	while (rest.size) {
		end = mempcpy(end, rest.bytes, fold.kept);
		if (fold.folded)
			*end++ = '*';
		rest = word_skip(rest, fold.kept + fold.folded);
		fold = fold_part(rest, end == name, is_temporary);
	}
	return name;
}
