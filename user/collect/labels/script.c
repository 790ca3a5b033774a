// SPDX-License-Identifier: MIT

#include <limits.h>

#include "collect/labels/script.h"

struct search {
	const struct interpreter *interpreter;
	struct words arguments;
	struct word candidate;
	/* The candidate may be an option's value or the script's argument, for all we know. */
	bool is_unsure;
};

enum step {
	GO_ON,
	FOUND,
	GIVE_UP
};

static enum step take_next(struct search *search)
{
	return words_next(&search->arguments, &search->candidate) ? FOUND : GIVE_UP;
}

static enum step skip_next(struct search *search)
{
	struct word value;

	return words_next(&search->arguments, &value) ? GO_ON : GIVE_UP;
}

/* `attached` is the value within the option's own word, or NULL. */
static enum step apply_option(struct search *search, enum option_kind kind,
			      const struct word *attached)
{
	switch (kind) {
	case OPTION_NO_SCRIPT:
		return GIVE_UP;
	case OPTION_SCRIPT:
	case OPTION_LAST:
		if (!attached)
			return take_next(search);
		search->candidate = *attached;
		return FOUND;
	case OPTION_VALUE:
	case OPTION_NEXT:
		return attached ? GO_ON : skip_next(search);
	case OPTION_HIDING:
		search->is_unsure = true;
		return GO_ON;
	case OPTION_UNKNOWN:
		search->is_unsure |= !attached;
		return GO_ON;
	default:
		return GO_ON;
	}
}

/* "uBm" of -uBm. */
static enum step read_cluster(struct search *search, struct word letters)
{
	for (size_t i = 0; i < letters.size; i++) {
		const char option[] = { '-', letters.bytes[i], '\0' };
		const enum option_kind kind =
			interpreter_option(search->interpreter, word_of(option));
		const struct word rest = word_skip(letters, i + 1);

		if (kind == OPTION_NEXT)
			skip_next(search);
		else if (kind != OPTION_UNKNOWN)
			return apply_option(search, kind, rest.size ? &rest : NULL);
	}
	return GO_ON;
}

/* --name or --name=value. */
static enum step read_long_option(struct search *search, struct word word)
{
	const struct word name = word_until(word, "=");
	const struct word value = word_skip(word, name.size + 1);

	return apply_option(search, interpreter_option(search->interpreter, name),
			    name.size < word.size ? &value : NULL);
}

static enum step read_word(struct search *search, struct word word)
{
	const struct interpreter *interpreter = search->interpreter;
	enum option_kind kind;

	if (word_starts(word, word_of("--")))
		return read_long_option(search, word);
	kind = interpreter_option(interpreter, word);
	if (kind != OPTION_UNKNOWN)
		return apply_option(search, kind, NULL);
	if (word_has_any(word_head(word, 1), interpreter->has_plus_options ? "-+" : "-"))
		return interpreter->has_clusters ? read_cluster(search, word_skip(word, 1)) : GO_ON;
	search->candidate = word;
	return FOUND;
}

/* Not a number, an address, ".", an option, or a piece of code. */
static bool is_file_name(struct word name)
{
	return name.size <= NAME_MAX && word_plain(name).size == name.size &&
	       !word_has_only(name, WORD_DIGITS ".") && name.bytes[0] != '-';
}

/* com.example.Main. Two dots at least, since a password may well look like john.Doe1. */
static bool is_class(struct word name)
{
	const struct word class = word_after_last(name, '.');
	const struct word package = word_trim(word_head(name, name.size - class.size), ".");

	return word_has_any(word_head(class, 1), WORD_UPPER) && word_contains(package, ".") &&
	       word_has_only(package, WORD_LOWER WORD_DIGITS "._");
}

static bool is_clearly_script(const struct interpreter *interpreter, struct word name)
{
	const struct word extension = word_after_last(name, '.');

	return (extension.size < name.size && word_is_in(extension, interpreter->extensions)) ||
	       (interpreter->has_classes && is_class(name));
}

/* "/opt/My App/" and "node_modules/@scope/" are folders; "cat /run/" and "me@host/" may not be. */
static bool is_clearly_folder(struct word folder)
{
	if (word_has_any(folder, WORD_BLANKS))
		return word_has_any(word_head(folder, 1), "/.") && !word_contains(folder, " -") &&
		       !word_contains(folder, " /");
	return !word_has_any(word_until(folder, "/"), "@");
}

/* The last defence, for when the table is wrong or the user has left out a -c. */
static bool candidate_is_script(const struct search *search)
{
	const struct word path = search->candidate;
	const struct word name = word_after_last(path, '/');
	const struct word folder = word_head(path, path.size - name.size);

	if (!is_file_name(name) || word_has_any(folder, "=#:'\"`|&;$<>()"))
		return false;
	return is_clearly_script(search->interpreter, name) ||
	       (!search->is_unsure && is_clearly_folder(folder));
}

bool script_find(const struct interpreter *interpreter, struct words arguments, struct word *script)
{
	struct search search = {
		.interpreter = interpreter,
		.arguments = arguments,
		/* Where spaces join the words, one argument can pass for several. */
		.is_unsure = arguments.separator != '\0',
	};
	enum step step = GO_ON;

	for (struct word word; step == GO_ON && words_next(&search.arguments, &word);)
		step = read_word(&search, word);
	*script = search.candidate;
	return step == FOUND && candidate_is_script(&search);
}
