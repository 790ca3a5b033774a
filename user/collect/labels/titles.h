/* SPDX-License-Identifier: MIT */
/* What /proc says that a process is now, read as an errand. */
#ifndef BPFSTAT_COLLECT_LABELS_TITLES_H
#define BPFSTAT_COLLECT_LABELS_TITLES_H

#include "collect/labels/command_line.h"
#include "collect/labels/errands.h"
#include "model/snapshot.h"

/* A kernel thread's is its name, which is longer in /proc than in the task. */
#define PROC_NAME_SIZE 64

struct title {
	struct errand errand;
	struct process_key process;
	int32_t pid;
	bool is_kernel_thread;
	char expected_comm[THREAD_NAME_SIZE];

	struct command_line line;  /* empty if it could not be read */
	char name[PROC_NAME_SIZE]; /* likewise. Read after the line, as an exec changes it before */
};

/* Set `deliver` and `context` in its errand, and add that. */
struct title *title_new(const struct thread_identity *identity);

#endif
