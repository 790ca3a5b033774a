// SPDX-License-Identifier: MIT
#include "lib/failure.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "lib/bpfstat.h"

static __thread char last_failure[2 * ERROR_TEXT_SIZE + 2];

int fail_because(int errnum, const char *cause, const char *cure)
{
	char text[sizeof(last_failure)];

	/* It may quote what the caller gave, and is likely to reach a terminal. */
	snprintf(text, sizeof(text), "%s%s%s", cause, *cure ? "; " : "", cure);
	text_escape(last_failure, sizeof(last_failure), text);
	errno = errnum ? errnum : EIO;
	return -errno;
}

int fail(const struct error *error)
{
	return fail_because(error->errnum, error->cause, error->hint);
}

int error_without_memory(struct error *error)
{
	error_set(error, ENOMEM, "out of memory");
	return error_hint(error, "free some, or raise the limit");
}

int fail_without_memory(void)
{
	struct error error;

	error_without_memory(&error);
	return fail(&error);
}

int fail_without(const char *what)
{
	struct error error;

	error_usage(&error, "the %s is NULL", what);
	error_hint(&error, "check the result of the call that was to make it");
	return fail(&error);
}

const char *bpfstat_error(void)
{
	return last_failure;
}
