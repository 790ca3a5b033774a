/* SPDX-License-Identifier: MIT */
/* What a process runs, as the labels `command` and `app`. A fork shares its parent's. */
#ifndef BPFSTAT_COLLECT_LABELS_PROGRAM_H
#define BPFSTAT_COLLECT_LABELS_PROGRAM_H

#include "collect/labels/command_line.h"
#include "collect/labels/name_rules.h"

/* In bytes. A longer command is cut, and ends in dots. */
#define LONGEST_COMMAND_LABEL 4096

struct naming {
	const struct name_rule *rules;
	bool keeps_commands;
};

/* Its texts are NULL until it is known. */
struct program {
	size_t holders;
	char *command;   /* NULL too if it is empty, or not to be kept */
	char *first_app; /* which no later title changes */
	const char *app; /* that, or a rule's name */
};

struct program *program_new(void);
void program_release(struct program *program);
/* Takes the place of one that others hold too. */
void program_unshare(struct program **program);

void program_set_exec(struct program *program, const struct command_line *line, const char *path,
		      const struct naming *naming);
/* Whether the line would change a program that is known. */
bool program_differs(const struct program *program, const struct command_line *line,
		     const struct naming *naming);
void program_set_title(struct program *program, const struct command_line *line, const char *comm,
		       const struct naming *naming);
/* Its name is no secret, so it is always kept as the command. */
void program_set_kernel_thread(struct program *program, const char *name,
			       const struct naming *naming);

#endif
