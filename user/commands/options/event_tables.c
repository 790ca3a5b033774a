// SPDX-License-Identifier: MIT
#include "commands/options/event_tables.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/privilege.h"
#include "commands/options/find_perf.h"
#include "events/tables/input.h"

/* Nobody asked for perf to be run, so one that the working directory offers is passed over. */
static bool is_absolute(const char *path)
{
	return *path == '/';
}

/* Listing takes no privilege. Without new ones, not even root gets its capabilities back. */
__attribute__((noreturn)) static void become_perf(const char *const *argv, int output)
{
	const int nowhere = open("/dev/null", O_RDWR);

	if (dup2(output, STDOUT_FILENO) >= 0 && dup2(nowhere, STDIN_FILENO) >= 0 &&
	    dup2(nowhere, STDERR_FILENO) >= 0 && !setpgid(0, 0) &&
	    !prctl(PR_SET_PDEATHSIG, SIGKILL) && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	    !capabilities_keep(0))
		execv(argv[0], (char *const *)argv);
	_exit(EXIT_FAILURE);
}

/* What it printed, which is "" if it does not know the option; or NULL. */
static char *run(const char *const *argv, struct error *error)
{
	char *text = NULL;
	int ends[2], status = 0;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC)) {
		error_system(error, errno, "cannot run %s", argv[0]);
		return NULL;
	}
	pid = fork();
	if (!pid)
		become_perf(argv, ends[1]);
	if (pid < 0)
		error_system(error, errno, "cannot run %s", argv[0]);
	close(ends[1]);
	if (pid > 0) {
		text = table_input_read(ends[0], "perf list", TABLE_WAIT_LIMIT_MS, error);
		/* One that has ended keeps its own status. */
		kill(-pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	}
	close(ends[0]);
	/* Of a perf that crashed, the last line may be half a code. */
	if (text && WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
		text[0] = '\0';
	return text;
}

static char *list_with_perf(struct error *error)
{
	char *perf = find_perf(is_absolute), *text;

	if (!perf) {
		error_set(error, ENOENT, "perf is not installed, and --event-tables was not given");
		return NULL;
	}
	text = run((const char *[]){ perf, "list", "--json", "pmu", "metric", NULL }, error);
	if (text && !*text) {
		free(text);
		text = run((const char *[]){ perf, "list", "--details", "--deprecated", NULL },
			   error);
	}
	if (text && !*text) {
		error_set(error, ENOENT, "%s lists nothing", perf);
		free(text);
		text = NULL;
	}
	free(perf);
	return text;
}

int event_tables_option_open(struct event_tables **tables, const char *path, struct error *error)
{
	*tables =
		event_tables_open(&(struct table_sources){ .path = path, .list = list_with_perf });
	return path ? event_tables_load(*tables, error) : 0;
}
