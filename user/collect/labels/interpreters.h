/* SPDX-License-Identifier: MIT */
/* The programs that run scripts, and as much of their options as it takes to find the script. */
#ifndef BPFSTAT_COLLECT_LABELS_INTERPRETERS_H
#define BPFSTAT_COLLECT_LABELS_INTERPRETERS_H

#include "collect/labels/words.h"

enum option_kind {
	OPTION_NO_SCRIPT, /* the code is on the line or on stdin, or none is run: sh -c */
	OPTION_SCRIPT,    /* its value is the script: python -m */
	OPTION_VALUE,     /* its value is attached, or else the next word: -Wignore, -W ignore */
	OPTION_NEXT, /* its value is the next word, and the cluster goes on: bash -oe pipefail */
	OPTION_ATTACHED, /* its value, if any, is attached: perl -i.bak */
	OPTION_LAST,     /* the next word is the script, even if it starts with a dash */
	OPTION_HIDING,   /* stands for words that we cannot see: java @file */
	OPTION_FLAG, /* has no value. Only long ones are listed: unknown letters count as flags */
	OPTION_UNKNOWN,
};

/* Each string is a list for word_is_in(). */
struct interpreter {
	const char *names;                   /* without a version */
	const char *extensions;              /* of its scripts */
	const char *options[OPTION_UNKNOWN]; /* by kind; the first kind that matches counts */
	bool has_clusters;                   /* -ab is -a -b */
	bool has_plus_options;               /* +e is an option as -e is */
	bool has_classes;                    /* com.example.Main names a script too */
};

/* By the name of its file, such as "python3.11". NULL for any other program. */
const struct interpreter *interpreter_find(struct word name);

enum option_kind interpreter_option(const struct interpreter *interpreter, struct word option);

#endif
