// SPDX-License-Identifier: MIT
/* Real containers, in a store that only this test sees. */
#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/scratch.h"

/* These work on any host: crun refuses hybrid cgroups, and limits may not be raised everywhere. */
#define PODMAN \
	"podman --runtime runc --storage-driver vfs --cgroup-manager cgroupfs --events-backend none "
#define RUN "run --rm --network none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024 "

static void hide_hosts_store(void)
{
	static const char *const folders[] = { "/var/lib/containers", "/run/containers",
					       "/run/libpod" };

	assert_ok(unshare(CLONE_NEWNS));
	assert_ok(mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		mkdir(folders[i], 0700);
		assert_ok(mount("tmpfs", folders[i], "tmpfs", 0, NULL));
	}
}

/* Beside cgroup v1, the runtime makes the parent in every hierarchy. */
static void remove_twins(void *path)
{
	glob_t found;

	if (glob(path, GLOB_BRACE | GLOB_ONLYDIR, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		rmdir(found.gl_pathv[i]);
	globfree(&found);
}

/* The command that runs an actor in a container. It has the host's libraries. */
static const char *in_container(const char *name)
{
	const char *root = scratch_folder();
	struct cgroup parent;
	char *actor;

	require_root();
	require_program("podman");
	require_program("runc");
	hide_hosts_store();
	parent = scratch_cgroup();
	test_defer(remove_twins, test_format("/sys/fs/cgroup/*%s{/conmon,}", parent.path));
	actor = test_format("%s", process_output("sh -c 'command -v actor'"));
	actor[strcspn(actor, "\n")] = '\0';
	assert_ok(symlink("usr/lib", test_format("%s/lib", root)));
	assert_ok(symlink("usr/lib64", test_format("%s/lib64", root)));
	return test_format(
		PODMAN RUN
		"-i --name %s --cgroup-parent %s -v /usr:/usr:ro -v %s:/actor:ro --rootfs %s /actor",
		name, parent.path, actor, root);
}

static void container_keeps_its_name_after_it_is_gone(void)
{
	const char *command = in_container("brief-job");
	struct counting *counting =
		counting_start("-e " ORACLE " -a --by container,app --where app=actor");

	process_output("%s calls=77", command);
	assert_string_equal(process_output(PODMAN "ps --all --quiet"), "");
	assert_exact(report_row(counting_stop(counting), .label = "container=brief-job"), ORACLE,
		     77);
}

static void running_container_is_a_target_by_name_and_by_id(void)
{
	struct process *container = process_start("%s say=ready repeat [ wait calls=5 say=done ]",
						  in_container("web-1"));
	const char *names[2] = { "web-1" };

	process_await(container, &container->out, "ready");
	names[1] = test_format("%.12s", process_output(PODMAN "ps --quiet"));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct counting *counting =
			counting_start("-e " ORACLE " -G %s --show container,app", names[i]);
		const json_t *row;

		actor_step(container);
		row = report_row(counting_stop(counting), .label = "container=web-1");
		assert_exact(row, ORACLE, 5);
		assert_string_equal(row_label(row, "app"), "actor");
	}
	assert_contains(process_run("bpfstat doctor")->out.text, "podman");
	process_finish(container);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(container_keeps_its_name_after_it_is_gone),
		TEST(running_container_is_a_target_by_name_and_by_id),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
