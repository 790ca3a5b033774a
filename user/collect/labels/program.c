// SPDX-License-Identifier: MIT
#include "collect/labels/program.h"

#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "collect/labels/app.h"

#define DOTS "..."

struct program *program_new(void)
{
	struct program *program = xcalloc(1, sizeof(*program));

	program->holders = 1;
	return program;
}

void program_release(struct program *program)
{
	if (!program || --program->holders)
		return;
	free(program->command);
	free(program->first_app);
	free(program);
}

void program_unshare(struct program **program)
{
	struct program *shared = *program;

	if (shared->holders == 1)
		return;
	shared->holders--;
	*program = program_new();
	if (shared->first_app)
		(*program)->first_app = xstrdup(shared->first_app);
}

/* With spaces between the words, and without the padding of a title. */
static char *join_words(const struct command_line *line)
{
	size_t size = line->size;
	char *text;

	while (size && (!line->bytes[size - 1] || line->bytes[size - 1] == ' '))
		size--;
	text = xcalloc(size + 1, 1);
	for (size_t i = 0; i < size; i++)
		text[i] = (char)(line->bytes[i] ? line->bytes[i] : ' ');
	return text;
}

static bool is_utf8_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static char *cut_to_label(const char *text)
{
	int length = LONGEST_COMMAND_LABEL - (int)strlen(DOTS);

	if (strlen(text) <= LONGEST_COMMAND_LABEL)
		return xstrdup(text);
	for (int step = 0; step < 3 && is_utf8_continuation(text[length]); step++)
		length--;
	return xasprintf("%.*s" DOTS, length, text);
}

/* Sets the command, and the app by the rules. */
static void set_line(struct program *program, const struct command_line *line,
		     const struct naming *naming)
{
	char *text = naming->keeps_commands || naming->rules ? join_words(line) : NULL;
	const char *name = text ? name_rules_match(naming->rules, text) : NULL;

	free(program->command);
	program->command = text && *text && naming->keeps_commands ? cut_to_label(text) : NULL;
	program->app = name ? name : program->first_app;
	free(text);
}

void program_set_exec(struct program *program, const struct command_line *line, const char *path,
		      const struct naming *naming)
{
	set_line(program, line, naming);
	program->first_app = program->app ? xstrdup(program->app) : app_of_exec(line, path);
	program->app = program->first_app;
}

bool program_differs(const struct program *program, const struct command_line *line,
		     const struct naming *naming)
{
	struct program retitled = { .first_app = program->first_app };
	bool differs;

	set_line(&retitled, line, naming);
	differs = !is_same_text(retitled.command, program->command) ||
		  !is_same_text(retitled.app, program->app);
	free(retitled.command);
	return differs;
}

/* A title passes, so a rule that matches one does not name the program for good. */
void program_set_title(struct program *program, const struct command_line *line, const char *comm,
		       const struct naming *naming)
{
	if (!program->first_app)
		program->first_app = app_of_process(line, comm);
	set_line(program, line, naming);
}

void program_set_kernel_thread(struct program *program, const char *name,
			       const struct naming *naming)
{
	free(program->first_app);
	program->first_app = app_of_kernel_thread(name);
	set_line(program, &(struct command_line){ .bytes = name, .size = strlen(name) },
		 &(struct naming){ naming->rules, .keeps_commands = true });
}
