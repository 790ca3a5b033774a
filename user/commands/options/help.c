// SPDX-License-Identifier: MIT
/* --help, from the tables that the parser reads. */
#include <stdio.h>
#include <string.h>

#include "commands/options/options.h"

#define HELP_COLUMN 28
#define LINE_WIDTH 80

static const struct option_spec questions[] = {
	{ .name = "help", .letter = 'h', .help = "print this text" },
	{ .name = "version", .help = "print the version" },
	{ 0 },
};

/* Fills the right-hand column, on a line that has reached `column`. */
static void print_wrapped(const char *text, int column)
{
	/* Two spaces at least set the text off from its option. */
	bool needs_new_line = column > HELP_COLUMN - 2;

	while (*text) {
		const int length = (int)strcspn(text, " ");

		if (needs_new_line || column + 1 + length > LINE_WIDTH) {
			putchar('\n');
			column = 0;
			needs_new_line = false;
		}
		column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "",
				 length, text);
		text += length + (text[length] == ' ');
	}
	putchar('\n');
}

static void print_options(const struct option_spec *spec)
{
	for (; spec->name; spec++) {
		int column;

		column = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
		column += printf("--%s", spec->name);
		if (spec->value_name)
			column += spec->implied ? printf("[=%s]", spec->value_name) :
						  printf(" %s", spec->value_name);
		print_wrapped(spec->help, column);
	}
}

void options_print_help(const struct command_syntax *syntax)
{
	fputs(syntax->usage, stdout);
	for (size_t i = 0; i < syntax->group_count; i++) {
		if (syntax->groups[i].title)
			printf("\n%s:\n", syntax->groups[i].title);
		print_options(syntax->groups[i].options);
	}
	putchar('\n');
	print_options(questions);
	if (syntax->notes)
		printf("\n%s", syntax->notes);
}
