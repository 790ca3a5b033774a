// SPDX-License-Identifier: MIT
/* The exporter's labels on real processes, and the privilege that it keeps for them. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/scratch.h"
#include "support/serve.h"

#define SECRET "hunter2"
#define SOMEBODY_ELSE 64124
#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static void command_line_reaches_neither_page_nor_log(void)
{
	const struct cgroup service = scratch_cgroup_below(scratch_cgroup(), "db.service");
	struct process *actor = actor_start(
		"cgroup=%s say=" SECRET
		" wait fork [ exec actor name=p1-t2 calls=7 exit=0 --key=" SECRET " ] join "
		"say=done wait",
		service.folder);
	struct serving *serving = serving_start(
		SERVE_TICK "-v -e " ORACLE
			   " --levels host,cgroup,process,thread,app,app_thread --fold=last "
			   "--name 'keyed=^actor name=.*--key=' -G %s",
		service.path);
	struct witness *witness = witness_start("-G %s", service.path);
	const struct metrics *page;

	actor_step(actor);
	page = serving_settle(serving);
	serving_stop(serving);

	assert_witnessed(metrics_sum(page, "bpfstat_app_events_total", "app=\"keyed\""), 7, witness,
			 .cgroup = NULL);
	assert_int_equal(metrics_sum(page, "bpfstat_app_threads",
				     "app=\"actor\",user=\"root\",service=\"db.service\""),
			 1);
	assert_contains(page->text, "namespace=\"\",thread=\"p1-t*\"");
	metrics_get(
		page,
		"bpfstat_cgroup_info{cgroup=\"%s\",service=\"db.service\",container=\"\",pod=\"\",namespace=\"\"}",
		service.path);
	assert_lacks(page->text, SECRET);
	assert_lacks(serving->process->err.text, SECRET);
	assert_lacks(serving->process->out.text, SECRET);
}

/* The folder stands for /var, so that no runtime of this machine is in sight. */
static void replace_var(void *folder)
{
	if (unshare(CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) ||
	    mount(folder, "/var", "none", MS_BIND, NULL))
		_exit(1);
}

static struct serving *serve_with_var(const char *var, const char *arguments)
{
	const char *command = test_format("bpfstat serve --listen 0 " SERVE_TICK "%s", arguments);

	return serving_await(process_start_argv(process_split(command), replace_var, (void *)var));
}

static bool keeps_reading_rights(const struct serving *serving)
{
	return status_field(serving->process->pid, "CapPrm", 16) & CAPABILITY(CAP_DAC_READ_SEARCH);
}

static void right_to_read_is_kept_only_for_names_that_are_locked_away(void)
{
	const char *var = scratch_folder(), *docker = test_format("%s/lib/docker", var);
	const struct cgroup box = scratch_cgroup_below(scratch_cgroup(), "docker-" ID ".scope");
	const struct serving *serving;

	/* A guest has none. */
	if (machine_is_guest())
		mkdir("/var", 0755);
	assert_false(keeps_reading_rights(serve_with_var(var, "")));
	scratch_write(test_format("%s/containers/" ID "/config.v2.json", docker),
		      "{\"Name\":\"/db\"}");
	assert_false(keeps_reading_rights(serve_with_var(var, "")));

	/* As root's folder is to the unit's user. */
	assert_ok(chown(docker, SOMEBODY_ELSE, SOMEBODY_ELSE));
	assert_ok(chmod(docker, 0700));
	assert_false(keeps_reading_rights(serve_with_var(var, "--levels host,process,thread")));
	serving = serve_with_var(var, "");
	assert_true(keeps_reading_rights(serving));
	process_output("actor cgroup=%s sleep=1 spin=1", box.folder);
	metrics_get(
		serving_settle(serving),
		"bpfstat_cgroup_info{cgroup=\"%s\",service=\"\",container=\"db\",pod=\"\",namespace=\"\"}",
		box.path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(command_line_reaches_neither_page_nor_log),
		TEST(right_to_read_is_kept_only_for_names_that_are_locked_away),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
