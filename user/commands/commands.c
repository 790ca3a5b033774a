// SPDX-License-Identifier: MIT
#include "commands/commands.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/policy.h"

int command_fail(const struct error *error)
{
	/* Even if nobody reads standard error, the status should tell what happened. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	policy_print_error(error);
	return error->is_usage ? EXIT_USAGE : EXIT_FAILURE;
}

int command_finish(int status)
{
	struct error error;

	if (fflush(stdout))
		error_system(&error, errno, "cannot write to standard output");
	else if (ferror(stdout))
		error_set(&error, EIO, "cannot write to standard output");
	else
		return status;
	return command_fail(&error);
}
