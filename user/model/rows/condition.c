// SPDX-License-Identifier: MIT
#include "model/rows/condition.h"

#include <fnmatch.h>
#include <string.h>

/* A name as typed matches too: it may hold brackets, or be longer than the kernel keeps. */
bool comm_matches(const char *glob, const char *comm)
{
	return strncmp(glob, comm, THREAD_NAME_SIZE - 1) == 0 || fnmatch(glob, comm, 0) == 0;
}

static bool text_matches(const struct condition *condition, const char *text)
{
	if (!text)
		return !*condition->glob;
	if (condition->key == DIMENSION_COMM)
		return comm_matches(condition->glob, text);
	return strcmp(condition->glob, text) == 0 || fnmatch(condition->glob, text, 0) == 0;
}

enum match condition_judge(const struct condition *condition, const struct labels *labels)
{
	if (dimension_is_unknown(condition->key, labels))
		return MATCH_UNKNOWN;
	return text_matches(condition, dimension_text(condition->key, labels)) ? MATCH_YES :
										 MATCH_NO;
}
