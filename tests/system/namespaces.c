// SPDX-License-Identifier: MIT
/* bpfstat inside a container, and outside one. */
#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"

static void leave_pid_namespace(void *unused)
{
	const int own = open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC);

	(void)unused;
	setns(own, CLONE_NEWPID);
	close(own);
}

/* Programs now start in a new PID namespace, in which the next one gets pid 2. */
static void enter_pid_namespace(void)
{
	require_root();
	test_defer(leave_pid_namespace, NULL);
	assert_ok(unshare(CLONE_NEWPID));
	actor_start("name=init say=ready wait");
}

static struct counting *start_contained(const char *wrapper, const char *arguments)
{
	struct counting *counting =
		counting_spawn(wrapper, "-e " ORACLE " %s" ARMED_COMMAND, arguments);

	process_await(counting->process, &counting->process->out, "armed");
	return counting;
}

static void targets_and_rows_have_the_ids_of_the_namespace(void)
{
	static const char *const targets[] = { "-p 2", "-t 2,3", "--tree -p 2" };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		struct process *actor;
		struct counting *counting;
		const struct report *report;
		pid_t child;

		enter_pid_namespace();
		actor = actor_start("thread [ hold calls=10 ] gather=1 say=ready wait calls=1 "
				    "release fork [ calls=100 tid ] join say=done wait");
		counting = start_contained("contain", targets[i]);
		process_send(actor, "\n");
		child = actor_read_id(actor);
		process_await(actor, &actor->out, "done");
		report = counting_stop(counting);
		leave_pid_namespace(NULL);

		assert_exact(report_row(report, .pid = 2, .tid = 2), ORACLE, 1);
		assert_exact(report_row(report, .pid = 2, .tid = 3), ORACLE, 10);
		assert_exact(report_row(report, .pid = child, .ppid = 2), ORACLE, 100);
		assert_exact(report_total(report), ORACLE, 111);
	}
}

static void command_is_counted_inside_a_namespace(void)
{
	const struct report *report;

	enter_pid_namespace();
	report = counting_stop(counting_spawn("contain", "-e " ORACLE " -- once"));
	assert_exact(report_row(report, .comm = "once", .ppid = 2), ORACLE, 1);
}

static void threads_outside_the_namespace_have_null_ids(void)
{
	const char *name = test_format("out%d", getpid());
	struct process *outsider =
		actor_start("name=%s say=ready wait calls=5 say=done wait", name);
	struct counting *counting;
	const json_t *row;

	enter_pid_namespace();
	counting = start_contained("contain", "-a");
	actor_step(outsider);
	row = report_row(counting_stop(counting), .comm = name);
	assert_exact(row, ORACLE, 5);
	assert_true(json_is_null(json_object_get(row, "pid")));
	assert_true(json_is_null(json_object_get(row, "tid")));
}

static void id_from_outside_the_namespace_is_no_target(void)
{
	struct process *bpfstat;

	enter_pid_namespace();
	bpfstat = process_run("contain bpfstat -p %d", getpid());
	assert_status(bpfstat, 1);
	assert_contains(bpfstat->err.text, test_format("%d", getpid()));
}

static void sibling_namespace_lends_no_ids(void)
{
	const char *name = test_format("twin%d", getpid());
	struct process *twin, *target;
	struct counting *by_pid, *whole_host;
	const json_t *row;

	enter_pid_namespace();
	twin = actor_start("name=%s say=ready wait calls=100 say=done wait", name);
	leave_pid_namespace(NULL);
	enter_pid_namespace();
	target = actor_start("say=ready wait calls=5 say=done wait");
	by_pid = start_contained("contain", "-p 2");
	whole_host = start_contained("contain", "-a");
	actor_step(twin);
	actor_step(target);

	assert_exact(report_total(counting_stop(by_pid)), ORACLE, 5);
	row = report_row(counting_stop(whole_host), .comm = name);
	assert_true(json_is_null(json_object_get(row, "pid")));
}

static void host_sees_a_contained_thread_by_its_own_ids(void)
{
	struct process *actor;
	struct counting *counting;

	enter_pid_namespace();
	actor = actor_start("say=ready wait calls=5 say=done wait");
	leave_pid_namespace(NULL);
	counting = counting_start("-e " ORACLE " -p %d", actor->pid);
	actor_step(actor);
	assert_exact(report_row(counting_stop(counting), .pid = actor->pid, .tid = actor->pid),
		     ORACLE, 5);
}

static const char *rooted_at(struct cgroup root)
{
	struct statfs hierarchy;

	assert_ok(statfs(root.folder, &hierarchy));
	if (hierarchy.f_type != CGROUP2_SUPER_MAGIC)
		test_skip("cgroup v2 is not mounted");
	return test_format("actor cgroup=%s exec contain --cgroup %s", root.folder,
			   cgroup_mount_point());
}

static void cgroup_paths_start_at_the_root_of_the_namespace(void)
{
	const struct cgroup root = scratch_cgroup();
	const struct cgroup older = scratch_cgroup_below(root, "older");
	struct counting *of_root = start_contained(rooted_at(root), "--by cgroup -G /");
	struct counting *of_older = start_contained(rooted_at(root), "--by cgroup -G older");
	const struct cgroup younger = scratch_cgroup_below(older, "younger");
	const struct report *report;

	process_output("actor calls=1000 sleep=20 cgroup=%s sleep=20 calls=1 sleep=20 cgroup=%s "
		       "sleep=20 calls=10 sleep=20 cgroup=%s sleep=20 calls=100",
		       root.folder, older.folder, younger.folder);

	report = counting_stop(of_root);
	assert_exact(report_row(report, .cgroup = "/"), ORACLE, 1);
	assert_exact(report_row(report, .cgroup = "/older"), ORACLE, 10);
	assert_exact(report_row(report, .cgroup = "/older/younger"), ORACLE, 100);
	assert_exact(report_total(report), ORACLE, 111);
	assert_exact(report_total(counting_stop(of_older)), ORACLE, 110);
}

static void unshare_cgroups_in(void *procs_path)
{
	const int fd = open(procs_path, O_WRONLY | O_CLOEXEC);

	if (write(fd, "0", 1) != 1 || unshare(CLONE_NEWCGROUP))
		_exit(99);
}

static struct process *count_with_the_mount_of_the_host(struct cgroup root, const char *name)
{
	return process_start_argv(process_split(test_format("bpfstat -G %s -- actor", name)),
				  unshare_cgroups_in, test_format("%s/cgroup.procs", root.folder));
}

static void cgroup_paths_start_at_the_top_of_a_mount_from_outside(void)
{
	const struct cgroup root = scratch_cgroup();
	const struct cgroup inner = scratch_cgroup_below(root, "inner");
	struct process *refused = count_with_the_mount_of_the_host(root, "/inner");

	assert_status(refused, 125);
	assert_contains(refused->err.text, "mounted from outside this cgroup namespace");
	assert_status(count_with_the_mount_of_the_host(root, inner.path), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(targets_and_rows_have_the_ids_of_the_namespace),
		TEST(command_is_counted_inside_a_namespace),
		TEST(threads_outside_the_namespace_have_null_ids),
		TEST(id_from_outside_the_namespace_is_no_target),
		TEST(sibling_namespace_lends_no_ids),
		TEST(host_sees_a_contained_thread_by_its_own_ids),
		TEST(cgroup_paths_start_at_the_root_of_the_namespace),
		TEST(cgroup_paths_start_at_the_top_of_a_mount_from_outside),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
