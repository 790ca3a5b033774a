/* SPDX-License-Identifier: MIT */
/* The user's own names for apps, each with a pattern of the command lines that it stands for. */
#ifndef BPFSTAT_COLLECT_LABELS_NAME_RULES_H
#define BPFSTAT_COLLECT_LABELS_NAME_RULES_H

#include <regex.h>
#include <stddef.h>

#include "base/error.h"

struct name_rule {
	char *name;
	regex_t pattern;
	struct name_rule *next;
};

/* Adds one to the end of a list, which starts as NULL. The pattern is an extended one. */
int name_rules_add(struct name_rule **rules, const char *name, size_t name_length,
		   const char *pattern, struct error *error);
/* The name of the first that matches anywhere in the text, or NULL. */
const char *name_rules_match(const struct name_rule *rules, const char *text);
void name_rules_free(struct name_rule *rules);

#endif
