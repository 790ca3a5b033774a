/* SPDX-License-Identifier: MIT */
/* Command lines, parsed from tables that also make --help. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_OPTIONS_H
#define BPFSTAT_COMMANDS_OPTIONS_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct option_spec;

/* One option on a command line. */
struct option_use {
	const struct option_spec *spec;
	const char *name;  /* as it was typed: "-I" or "--interval-print" */
	const char *value; /* NULL for a flag. It lasts as long as argv, unless it is a list */
};

/* Stores a value in `field`, or refuses it with a usage error that names the option. */
typedef int option_taker(const struct option_use *use, void *field, struct error *error);

/* How a value goes on when the shell has split it into several arguments. */
enum option_list {
	LIST_NONE,
	LIST_OF_WORDS,      /* after a comma: -e cycles, instructions */
	LIST_OF_NUMBERS,    /* also while numbers follow: -p $(pidof nginx) */
	LIST_DATE_AND_TIME, /* a time of day after its date: --from 2026-03-01 03:00 */
};

struct option_spec {
	const char *name;       /* without the dashes; NULL ends a table */
	const char *value_name; /* NULL for a flag */
	const char *implied;    /* for a long option whose value can be left out, and so needs = */
	const char *help;       /* wrapped when printed */
	option_taker *take;
	size_t offset; /* of its field in the group's settings */
	enum option_list list;
	char letter;                /* of its short form, or 0 */
	uint64_t min, max;          /* for the takers that say so */
	const char *const *choices; /* for take_choice(); ends with NULL */
	int constant;               /* for a taker that several options share */
};

option_taker take_flag;         /* bool */
option_taker take_text;         /* const char *: from 1 to `max` bytes, or to PATH_MAX - 1 */
option_taker take_number;       /* uint64_t: from `min` to `max` */
option_taker take_choice;       /* int, or an enum: an index into `choices` */
option_taker take_seconds;      /* uint64_t ns, from `min` to `max` ns: "10", "500ms", "5m" */
option_taker take_milliseconds; /* the same, but a bare number is milliseconds */

/* For other takers: the usage error "NAME takes EXPECTED, not 'VALUE'". Returns -1. */
int option_refuse(const struct option_use *use, struct error *error, const char *expected, ...)
	PRINTF_LIKE(3, 4);

struct option_group {
	const char *title; /* NULL goes on under the previous title */
	const struct option_spec *options;
	void *settings;
};

struct command_syntax {
	const char *name;  /* "bpfstat top" */
	const char *usage; /* what --help prints above the options, in whole lines */
	const char *notes; /* and below them; may be NULL */
	const struct option_group *groups;
	size_t group_count;
	int max_operands;
	bool operands_end_options; /* they are a command line of their own, of any length */
	/* May be NULL. Given an unknown option as typed, it can replace the error with a better. */
	void (*explain_unknown)(const char *name, struct error *error);
};

/*
 * Takes the options in argv[1] and on. Returns the operands, which end with NULL and lie in
 * `argv`; NULL after a usage error. --help and --version print their answer and exit.
 */
char **options_parse(const struct command_syntax *syntax, int argc, char **argv,
		     struct error *error);

/* Prints the usage, the options of each group and the notes on standard output. */
void options_print_help(const struct command_syntax *syntax);

#endif
