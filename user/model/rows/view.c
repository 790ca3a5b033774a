// SPDX-License-Identifier: MIT
#include "model/rows/view.h"

#include <fnmatch.h>
#include <string.h>

bool view_is_of_cpus(const struct view *view)
{
	return view->kind == VIEW_CPU || view->kind == VIEW_WHOLE_CPU || view->kind == VIEW_CORE ||
	       view->kind == VIEW_SOCKET;
}

bool view_is_of_cgroups(const struct view *view)
{
	return view->kind == VIEW_CGROUP || view->kind == VIEW_SUBTREES;
}

/* A name as typed matches too: it may hold brackets, or be longer than the kernel keeps. */
static bool name_matches(const char *glob, const char *name)
{
	return strncmp(glob, name, THREAD_NAME_SIZE - 1) == 0 || fnmatch(glob, name, 0) == 0;
}

bool view_keeps_thread(const struct view *view, const struct thread_identity *identity)
{
	return !view->comm_glob || name_matches(view->comm_glob, identity->comm) ||
	       name_matches(view->comm_glob, identity->process_comm);
}

static bool is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

void comm_fold(char folded[THREAD_NAME_SIZE], const char *comm)
{
	size_t length = 0;

	for (size_t i = 0; i < THREAD_NAME_SIZE - 1 && comm[i]; i++) {
		if (!is_digit(comm[i]))
			folded[length++] = comm[i];
		else if (i == 0 || !is_digit(comm[i - 1]))
			folded[length++] = '*';
	}
	memset(folded + length, 0, THREAD_NAME_SIZE - length);
}
