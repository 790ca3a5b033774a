// SPDX-License-Identifier: MIT
/* bpfstat under the name perf: it counts what it can, and leaves the rest to the real one. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "commands/commands.h"
#include "commands/policy.h"
#include "commands/wrapper/real_perf.h"
#include "session/child.h"

/* On a copy, since parsing moves the arguments that perf may still need. */
static int try_stat(int argc, char **argv, struct error *refusal)
{
	static char as_perf[] = "--perf";
	char **arguments = xcalloc((size_t)argc + 1, sizeof(*arguments));
	int status;

	memcpy(arguments, argv, (size_t)argc * sizeof(*arguments));
	arguments[1] = as_perf;
	status = command_stat_or_decline(argc, arguments, refusal);
	free(arguments);
	return status;
}

int command_perf(int argc, char **argv)
{
	const bool is_stat = argc > 1 && !strcmp(argv[1], "stat");
	struct error refusal, error;
	const int status = is_stat ? try_stat(argc, argv, &refusal) : STAT_DECLINED;

	if (status != STAT_DECLINED)
		return status;
	if (policy_callers_open_files())
		setrlimit(RLIMIT_NOFILE, policy_callers_open_files());
	real_perf_exec(argv, &error);
	if (is_stat)
		command_fail(&refusal);
	command_fail(&error);
	return error.errnum == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}
