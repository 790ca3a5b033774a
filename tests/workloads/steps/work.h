/* SPDX-License-Identifier: MIT */
/* The steps of an actor's script that one thread does by itself. actor.c lists them. */
#ifndef BPFSTAT_WORKLOADS_STEPS_WORK_H
#define BPFSTAT_WORKLOADS_STEPS_WORK_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define STACK_SIZE ((size_t)256 * 1024)
#define TEXT_SIZE 4096

struct block {
	char **first;
	char **end;
};

struct actor {
	struct child *children;
	long number;
};

struct step {
	struct actor *actor;
	const char *text;   /* after the = */
	long amount;        /* the same as a number, or -1 */
	struct block block; /* in brackets, or else all that follows */
};

struct step_kind {
	const char *name;
	void (*perform)(const struct step *step);
};

/* The last has no name. */
extern const struct step_kind work_steps[];

static inline void must(bool succeeded, const char *what)
{
	if (succeeded)
		return;
	fprintf(stderr, "actor: %s: %s\n", what, strerror(errno));
	_exit(99);
}

void expand(const struct step *step, char text[TEXT_SIZE]);
/* The script moves out of the way of a title. */
void move_script(int argc, char **argv);

#endif
