// SPDX-License-Identifier: MIT
/* The titles of a real PostgreSQL's processes, under pgbench. It listens on a socket of its own. */
#include <glob.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/scratch.h"

#define CLIENTS 3

/* The start of a command line, up to the name of one of its programs. It refuses to run as root. */
static const char *postgres_programs(const struct passwd *user)
{
	const char *start;
	glob_t found;

	if (glob("/usr/lib/postgresql/*/bin/pgbench", 0, NULL, &found))
		test_skip_outside_ci("PostgreSQL is not installed");
	*strrchr(found.gl_pathv[0], '/') = '\0';
	start = test_format("setpriv --reuid %u --regid %u --clear-groups env -C / LC_ALL=C %s",
			    user->pw_uid, user->pw_gid, found.gl_pathv[0]);
	globfree(&found);
	return start;
}

static void assert_titled(const struct report *report, const char *title, size_t count)
{
	const json_t *rows = report_rows(report,
					 .label = test_format("command=postgres: %s", title)),
		     *row;
	size_t i;

	if (json_array_size(rows) < count)
		test_fail("fewer than %zu rows of '%s' in %s", count, title,
			  test_show_json(report->lines));
	json_array_foreach(rows, i, row) {
		assert_string_equal(row_label(row, "app"), "postgres");
		assert_string_equal(row_label(row, "user"), "nobody");
	}
}

static void backends_and_workers_show_their_titles(void)
{
	const struct passwd *user = getpwnam("nobody");
	const char *folder = scratch_folder(), *programs;
	struct process *server, *load;
	const struct report *report;
	struct counting *counting;

	require_root();
	assert_non_null(user);
	programs = postgres_programs(user);
	assert_ok(chown(folder, user->pw_uid, user->pw_gid));
	process_output("%s/initdb --no-sync -A trust -D %s/data", programs, folder);
	server = process_start("%s/postgres -D %s/data -k %s -h '' -F", programs, folder, folder);
	process_await(server, &server->err, "ready to accept connections");
	process_output("%s/pgbench -h %s -i postgres", programs, folder);

	/* The workers are older than bpfstat, and the backends are forked while it counts. */
	counting = counting_start("-e task-clock --by process --show command,app,user --tree -p %d",
				  server->pid);
	load = process_start("%s/pgbench -h %s -c %d -T 600 -P 1 postgres", programs, folder,
			     CLIENTS);
	process_await(load, &load->err, "progress:");
	process_output("%s/psql -h %s -c checkpoint postgres", programs, folder);
	report = counting_stop(counting);
	assert_titled(report, "nobody postgres [[]local] *", CLIENTS);
	assert_titled(report, "checkpointer*", 1);
	assert_titled(report, "walwriter", 1);
	process_release(load);
	process_signal(server, SIGINT);
	assert_status(server, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(backends_and_workers_show_their_titles),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
