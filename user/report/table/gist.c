// SPDX-License-Identifier: MIT
#include "report/table/gist.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/macros.h"
#include "base/memory.h"
#include "base/text.h"

/* A command of more words is mostly boilerplate, which is not worth filling the room with. */
#define LONG_COMMAND 12
/* A blank and the mark that says that something was left out. */
#define MARK_WIDTH 2

/* What a word says of the work, by its looks. */
enum worth {
	WORTH_NOTHING,
	WORTH_BYPRODUCT,
	WORTH_OPTION,
	WORTH_OPERAND = 4,
	WORTH_OUTPUT = 6,
	WORTH_FILE,
};

/* For a word that some peer lacks. Such an operand outranks a shared file; an option does not. */
#define TELLING_BONUS 4

/* The first that matches counts. */
static const struct {
	const char *option; /* whose value the word is, without the dash; NULL for any word */
	const char *pattern;
	enum worth worth;
} looks[] = {
	/* Temporary names and class paths differ, but tell a person nothing. */
	{ NULL, "*/cc??????.[so]", WORTH_NOTHING },
	{ NULL, "*/cc??????.res", WORTH_NOTHING },
	{ NULL, "/tmp/tmp*", WORTH_NOTHING },
	{ NULL, "*.jar:*", WORTH_NOTHING },
	{ NULL, "-*", WORTH_OPTION },
	{ "o", "*", WORTH_OUTPUT },
	{ "cp", "*", WORTH_BYPRODUCT },
	{ "classpath", "*", WORTH_BYPRODUCT },
	{ "include", "*", WORTH_BYPRODUCT },
	{ "dumpbase", "*", WORTH_BYPRODUCT },
	{ "dumpdir", "*", WORTH_BYPRODUCT },
	{ NULL, "*.[ado]", WORTH_BYPRODUCT },
	{ NULL, "*.so", WORTH_BYPRODUCT },
};

struct use {
	size_t commands;
	size_t last_command; /* so that a word counts once in each */
};

struct word {
	const char *text;
	const char *shown; /* a tail of the text; NULL while it is left out */
	enum worth worth;
	int score;
	size_t uses;
};

/* A command, split at its blanks. The first word is the program. */
struct words {
	char *bytes;
	struct word *items;
	size_t count;
};

/* Without its folders. Not for what only has a slash, such as kworker/0:1 or -I/usr/include. */
static const char *last_name(const char *text)
{
	const char *slash = strrchr(text, '/');

	if (!slash || !slash[1] || *text == '-')
		return text;
	return *text == '/' || *text == '.' || strchr(slash, '.') ? slash + 1 : text;
}

static struct words split(const char *command)
{
	struct words words = { .bytes = xstrdup(command) };
	size_t capacity = 0;
	char *rest;

	for (char *text = strtok_r(words.bytes, " ", &rest); text;
	     text = strtok_r(NULL, " ", &rest)) {
		words.items =
			xreserve(words.items, &capacity, words.count + 1, sizeof(struct word));
		words.items[words.count++] = (struct word){ .text = text };
	}
	return words;
}

static void free_words(struct words *words)
{
	free(words->items);
	free(words->bytes);
}

/* Only commands of one program are compared, since the program tells the others apart. */
static char *key_of(const struct words *words, size_t index)
{
	return xasprintf("%s %s", last_name(words->items[0].text),
			 index ? words->items[index].text : "");
}

void gist_peers_add(struct gist_peers *peers, const char *command)
{
	struct words words = split(command);

	peers->count++;
	for (size_t i = 0; i < words.count; i++) {
		char *key = key_of(&words, i);
		struct use *use = hashmap_get(&peers->uses, key, strlen(key));

		if (!use) {
			use = xcalloc(1, sizeof(*use));
			hashmap_put(&peers->uses, key, strlen(key), use);
		}
		use->commands += use->last_command != peers->count;
		use->last_command = peers->count;
		free(key);
	}
	free_words(&words);
}

void gist_peers_clear(struct gist_peers *peers)
{
	hashmap_clear(&peers->uses, free);
	peers->count = 0;
}

static size_t count_uses(const struct gist_peers *peers, const struct words *words, size_t index)
{
	char *key = key_of(words, index);
	const struct use *use = hashmap_get(&peers->uses, key, strlen(key));

	free(key);
	return use ? use->commands : 1;
}

static enum worth worth_of(const char *before, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(looks); i++)
		if ((!looks[i].option ||
		     (*before == '-' && !strcmp(looks[i].option, before + 1))) &&
		    !fnmatch(looks[i].pattern, text, 0))
			return looks[i].worth;
	/* A name with an extension, which a Java class has too. */
	text = strrchr(last_name(text) + 1, '.');
	return text && !strchr(text, '/') && !fnmatch(".[a-zA-Z]*", text, 0) ? WORTH_FILE :
									       WORTH_OPERAND;
}

static void score(const struct gist_peers *peers, struct words *words)
{
	const size_t rivals = count_uses(peers, words, 0);

	for (size_t i = 1; i < words->count; i++) {
		struct word *word = &words->items[i], *before = word - 1;

		word->worth = worth_of(before->text, word->text);
		word->uses = count_uses(peers, words, i);
		word->score = (int)word->worth;
		if (word->worth != WORTH_NOTHING && word->uses < rivals)
			word->score += TELLING_BONUS;
		/* A bare 3 says less than --shard 3. */
		if (before->worth == WORTH_OPTION && word->worth == WORTH_OPERAND)
			before->score =
				MAX(before->score, MIN(word->score, WORTH_OPTION + TELLING_BONUS));
	}
}

/* The best first: by score, then the rarer, then the earlier. */
static int compare_words(const void *left_slot, const void *right_slot)
{
	const struct word *left = *(struct word *const *)left_slot;
	const struct word *right = *(struct word *const *)right_slot;

	if (left->score != right->score)
		return right->score - left->score;
	if (left->uses != right->uses)
		return left->uses < right->uses ? -1 : 1;
	return left < right ? -1 : 1;
}

/* Gives a word back as many of its folders as there is room for. Returns the room that is left. */
static size_t restore_folders(struct word *word, size_t room)
{
	room += text_width(word->shown);
	for (const char *tail = word->text; tail < word->shown; tail = strchr(tail, '/') + 1) {
		if (text_width(tail) <= room) {
			word->shown = tail;
			break;
		}
	}
	return room - text_width(word->shown);
}

static bool says_it_all(const struct words *words, const struct word *word)
{
	return words->count > LONG_COMMAND && word->worth >= WORTH_OUTPUT && word->uses == 1;
}

/* The arguments, of which there must be one, with the best first. For the caller to free. */
static struct word **rank(const struct gist_peers *peers, struct words *words)
{
	struct word **ranked = xcalloc(words->count - 1, sizeof(struct word *));

	score(peers, words);
	for (size_t i = 1; i < words->count; i++)
		ranked[i - 1] = &words->items[i];
	qsort(ranked, words->count - 1, sizeof(struct word *), compare_words);
	return ranked;
}

static size_t width_with(const struct words *words, const struct word *argument)
{
	return text_width(last_name(words->items[0].text)) + 1 +
	       text_width(last_name(argument->text));
}

size_t gist_least_width(const char *command)
{
	struct words words = split(command);
	size_t width = words.count ? text_width(last_name(words.items[0].text)) : 0;

	if (words.count > 1) {
		struct word **ranked = rank(&(struct gist_peers){ 0 }, &words);

		width = width_with(&words, ranked[0]);
		free(ranked);
	}
	free_words(&words);
	return width;
}

/* The best word is shown in any case, even if it then has to be cut. */
static void choose(const struct gist_peers *peers, struct words *words, size_t columns)
{
	const size_t count = words->count - 1;
	struct word **ranked = rank(peers, words);
	size_t room = columns - MIN(columns, width_with(words, ranked[0]) + MARK_WIDTH);

	ranked[0]->shown = last_name(ranked[0]->text);
	for (size_t i = 1; i < count && !says_it_all(words, ranked[0]); i++) {
		const char *name = last_name(ranked[i]->text);

		if (ranked[i]->worth == WORTH_NOTHING || text_width(name) >= room)
			continue;
		ranked[i]->shown = name;
		room -= 1 + text_width(name);
	}
	for (size_t i = 0; i < count; i++)
		if (ranked[i]->shown)
			room = restore_folders(ranked[i], room);
	free(ranked);
}

/* The arguments that are shown, each after a blank. */
static char *join(const struct words *words, size_t size, bool *lacks_any)
{
	char *text = xcalloc(size, 1), *end = text;

	for (size_t i = 1; i < words->count; i++) {
		if (words->items[i].shown)
			end = stpcpy(stpcpy(end, " "), words->items[i].shown);
		else
			*lacks_any = true;
	}
	return text;
}

/* If even one argument is too much, the program yields down to a third of the room. */
static char *spell(const char *program, const char *arguments, bool lacks_any, size_t columns)
{
	const size_t wanted = text_width(arguments);
	char *head = text_fit(program, MAX(columns - MIN(columns, wanted), columns / 3));
	char *tail = text_fit(arguments, columns - text_width(head));
	const bool marks = lacks_any && text_width(head) + wanted + MARK_WIDTH <= columns;
	char *text =
		xasprintf("%s%s%s%s", head, tail, marks ? " " : "", marks ? text_cut_mark() : "");

	free(tail);
	free(head);
	return text;
}

char *gist_fit(const struct gist_peers *peers, const char *command, size_t columns)
{
	struct words words = split(command);
	bool lacks_any = false;
	char *arguments, *text;
	const char *program;
	size_t width;

	if (!words.count) {
		free_words(&words);
		return xstrdup("");
	}
	program = words.items[0].shown = last_name(words.items[0].text);
	width = text_width(program);
	for (size_t i = 1; i < words.count; i++)
		width += 1 + text_width(words.items[i].text);
	for (size_t i = 1; width <= columns && i < words.count; i++)
		words.items[i].shown = words.items[i].text;
	if (width > columns && words.count > 1)
		choose(peers, &words, columns);
	arguments = join(&words, strlen(command) + 1, &lacks_any);
	text = spell(program, arguments, lacks_any, columns);
	free(arguments);
	free_words(&words);
	return text;
}
