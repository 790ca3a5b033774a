// SPDX-License-Identifier: MIT
/* Apps: any line gives a short name, and what follows a script or inline code has no say in it. */
#include <limits.h>

#include "collect/labels/app.h"
#include "fuzz/fuzz.h"

static void check_name(char *app, bool may_be_empty)
{
	assert(strlen(app) <= NAME_MAX && (*app || may_be_empty));
	free(app);
}

static void check_tail_is_ignored(const char *option, const struct command_line *tail,
				  const char *expected)
{
	const size_t head_size = sizeof("sh") + strlen(option) + 1;
	char *bytes = xcalloc(head_size + tail->size, 1);
	const struct command_line line = { bytes, head_size + tail->size, tail->is_cut };
	char *started, *found;

	memcpy(stpcpy(stpcpy(bytes, "sh") + 1, option) + 1, tail->bytes, tail->size);
	started = app_of_exec(&line, "/bin/sh");
	found = app_of_process(&line, "sh");
	assert(!strcmp(started, expected) && !strcmp(found, expected));
	free(found);
	free(started);
	free(bytes);
}

/* The first word is the path or the comm, and the rest is the line. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *given = fuzz_text(data, size);
	const size_t length = strlen(given);
	const size_t start = length < size ? length + 1 : size;
	const struct command_line line = { (const char *)data + start, size - start, size % 2 };

	check_name(app_of_exec(&line, given), !length || given[length - 1] == '/');
	check_name(app_of_process(&line, given), strspn(given, "/") == length);
	check_name(app_of_kernel_thread(given), !length);
	check_tail_is_ignored("-c", &line, "sh");
	check_tail_is_ignored("job.sh", &line, "job.sh");
	free(given);
	return 0;
}
