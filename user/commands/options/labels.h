/* SPDX-License-Identifier: MIT */
/* The options that choose labels, and that shape them. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_LABELS_H
#define BPFSTAT_COMMANDS_OPTIONS_LABELS_H

#include "collect/labels/name_rules.h"
#include "commands/options/options.h"
#include "model/rows/view.h"

#define LABEL_KEYS "command, app, user, service, container, pod or namespace"
#define CONDITION_LIMIT 64

/* Start from zero. */
struct label_options {
	struct dimension_list shown;
	struct condition conditions[CONDITION_LIMIT];
	size_t condition_count;
	enum fold fold;
	bool no_commands;
	struct name_rule *name_rules;
	size_t name_rule_count;
};

/* Tables for option groups whose settings are a struct label_options. */
extern const struct option_spec view_label_options[]; /* --show --where --fold */
extern const struct option_spec naming_options[];     /* --name --no-commands */

/* What --by chooses. */
struct row_keys {
	enum view_kind kind;
	struct dimension_list dimensions; /* VIEW_GROUP */
};

/* struct row_keys: a view up to `max` by the name of its dimension, or a group by any that are
 * text. */
option_taker take_row_keys;
/* enum fold: "all" or "last". */
option_taker take_fold;

/* The view then points into the options. */
void label_options_apply(const struct label_options *options, struct view *view);
/* Refuses options that contradict what the views need, a set of enum source_need. */
int label_options_check(const struct label_options *options, unsigned int needs,
			struct error *error);
void label_options_free(struct label_options *options);

#endif
