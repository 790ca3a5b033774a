// SPDX-License-Identifier: MIT
/* A real PostgreSQL under pgbench: its titles, and its waits. It listens on a socket of its own. */
#include <glob.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/scratch.h"
#include "support/table.h"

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

struct database {
	const char *programs;
	const char *folder;
	struct process *server;
};

static struct database database_start(const char *folder, const char *options)
{
	const struct passwd *user = getpwnam("nobody");
	struct database database = { .folder = folder };

	require_root();
	assert_non_null(user);
	database.programs = postgres_programs(user);
	assert_ok(chown(folder, user->pw_uid, user->pw_gid));
	process_output("%s/initdb --no-sync -A trust -D %s/data", database.programs, folder);
	database.server = process_start("%s/postgres -D %s/data -k %s -h '' %s", database.programs,
					folder, folder, options);
	process_await(database.server, &database.server->err, "ready to accept connections");
	process_output("%s/pgbench -h %s -i postgres", database.programs, folder);
	return database;
}

static struct process *client_start(const struct database *database, const char *command)
{
	return process_start("%s/%s -h %s postgres", database->programs, command, database->folder);
}

static struct process *load_start(const struct database *database)
{
	struct process *load =
		client_start(database, test_format("pgbench -N -c %d -T 600 -P 1", CLIENTS));

	process_await(load, &load->err, "progress:");
	return load;
}

static void database_stop(const struct database *database, struct process *load)
{
	process_release(load);
	process_signal(database->server, SIGINT);
	assert_status(database->server, 0);
}

static void backends_and_workers_show_their_titles(void)
{
	const struct database database = database_start(scratch_folder(), "-F");
	/* The workers are older than bpfstat, and the backends are forked while it counts. */
	struct counting *counting =
		counting_start("-e task-clock --by process --show command,app,user --tree -p %d",
			       database.server->pid);
	struct process *load = load_start(&database);
	const struct report *report;

	assert_status(client_start(&database, "psql -c checkpoint"), 0);
	report = counting_stop(counting);
	assert_titled(report, "nobody postgres [[]local] *", CLIENTS);
	assert_titled(report, "checkpointer*", 1);
	assert_titled(report, "walwriter", 1);
	database_stop(&database, load);
}

#define UPDATE "update pgbench_branches set bbalance = 1;"

static void the_table_shows_a_stuck_backend_and_commits_that_wait_for_the_disk(void)
{
	/* It logs a wait for a lock once that has lasted so long. */
	const struct database database = database_start(
		scratch_folder_on_disk(), "-c log_lock_waits=on -c deadlock_timeout=10ms");
	struct process *load = load_start(&database), *holder = client_start(&database, "psql");
	const char *table;

	process_send(holder, "begin; " UPDATE "\n");
	process_await(holder, &holder->out, "UPDATE 1");
	client_start(&database, "psql -c '" UPDATE "'");
	process_await(database.server, &database.server->err, "still waiting");

	table = process_output("bpfstat --states --by process --duration 1 --tree -p %d",
			       database.server->pid);
	assert_string_equal(table_cell(table, "waiting", "fd%"), "100");
	/* Those that write come first. How long a commit takes is up to the disk. */
	assert_string_not_equal(table_cell(table, "nobody", "disk%"), "0");
	assert_string_not_equal(table_cell(table, "nobody", "disk%"), "");
	assert_string_equal(table_cell(table, "waiting", "disk%"), "0");
	assert_lacks(table, " more)");
	database_stop(&database, load);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(backends_and_workers_show_their_titles),
		TEST(the_table_shows_a_stuck_backend_and_commits_that_wait_for_the_disk),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
