// SPDX-License-Identifier: MIT
/* The owners of cgroups. Each fixture names the runtime's source file that it follows. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "collect/labels/cgroup_labels.h"
#include "collect/targets/cgroup_search.h"
#include "model/cgroup_name.h"
#include "support/scratch.h"

#define SHORT "3f2a1b9c0d12"
#define ID SHORT "4e5f60718293a4b5c6d7e8f90123456789abcdef0123456789ab"
#define OTHER_SHORT "77aa88bb99cc"
#define OTHER OTHER_SHORT "4e5f60718293a4b5c6d7e8f90123456789abcdef0123456789ab"
#define UID "0a1b2c3d-1111-2222-3333-444455556666"
#define SLICE_UID "0a1b2c3d_1111_2222_3333_444455556666"
#define HASH "00112233445566778899aabbccddeeff"

#define USER "/user.slice/user-1000.slice/user@1000.service"
#define POD_SLICE \
	"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" SLICE_UID ".slice"
#define POD "/kubepods/burstable/pod" UID
#define PODMAN "/machine.slice/libpod-" ID ".scope"
#define STORE "/var/lib/containers/storage"
#define LIST STORE "/overlay-containers/containers.json"
#define NOBODY 65534

static const char *root;
static struct runtimes *runtimes;

static void free_runtimes(void *subject)
{
	runtimes_free(subject);
}

static void new_machine(void)
{
	root = scratch_folder();
	runtimes = runtimes_new(root);
	test_defer(free_runtimes, runtimes);
}

static const char *at(const char *path)
{
	return test_format("%s%s", root, path);
}

static void put(const char *path, const char *text)
{
	scratch_write(at(path), text);
}

/* containers/storage, containers.go */
static void put_list(const char *path, const char *name)
{
	put(path,
	    test_format("[{\"id\":\"" OTHER "\"},{\"id\":\"" ID "\",\"names\":[\"%s\"]}]", name));
}

/* moby, container/container.go */
static void put_config(const char *data_root, const char *name)
{
	put(test_format("%s/containers/" ID "/config.v2.json", data_root),
	    test_format("{\"ID\":\"" ID
			"\",\"Config\":{\"Env\":[\"KEY=secret\"]},\"Name\":\"/%s\"}",
			name));
}

/* kubernetes, pkg/kubelet/kuberuntime/legacy.go and helpers.go */
static void put_log_link(const char *name)
{
	put("/var/log/containers/other", "");
	assert_ok(symlink("/var/log/pods/shop_web-0_" UID "/side-car/0.log",
			  at(test_format("/var/log/containers/%s", name))));
}

/* "SERVICE CONTAINER POD NAMESPACE", and a question mark if a name is lacking. */
static const char *show(const struct cgroup_labels *labels)
{
	return test_format("%s %s %s %s%s", labels->service ?: "-", labels->container ?: "-",
			   labels->pod ?: "-", labels->namespace ?: "-",
			   labels->lacks_name ? "?" : "");
}

static const char *labels_of(const char *path)
{
	struct cgroup_labels labels = { 0 };
	const char *shown;

	cgroup_labels_update(&labels, path, runtimes);
	shown = show(&labels);
	cgroup_labels_free(&labels);
	return shown;
}

static void paths_alone_give_services_and_ids(void)
{
	static const char *const cases[][2] = {
		{ "/", "- - - -" },
		{ "/init.scope", "- - - -" },
		{ "/user.slice/user-1000.slice/session-3.scope", "- - - -" },
		{ "/system.slice/db.service", "db.service - - -" },
		{ "/system.slice/db.service/workers", "db.service - - -" },
		{ "/system.slice/_cpu.service", "cpu.service - - -" },
		{ "/system.slice/fsck@a\\x2db.service", "fsck@a\\x2db.service - - -" },
		{ "/system.slice/" ID "-1f.service", "- - - -" },
		{ USER "/app.slice/foo.service", "foo.service - - -" },
		{ USER "/init.scope", "user@1000.service - - -" },
		{ USER "/[unknown]", "- - - -" },
		{ "/../../db.service/[unknown]", "db.service - - -" },
		/* moby, daemon/oci_linux.go */
		{ "/system.slice/docker-" ID ".scope", "- " SHORT " - -?" },
		{ "/docker/" ID, "- " SHORT " - -?" },
		{ "/docker/" ID "/docker/" OTHER, "- " SHORT " - -?" },
		{ "/docker/" ID "/system.slice/db.service", "db.service " SHORT " - -?" },
		{ "/docker/" ID "0", "- - - -" },
		{ "/docker/" SHORT, "- - - -" },
		{ "/../" ID "/[unknown]", "- " SHORT " - -?" },
		/* podman, libpod/container_internal_linux.go */
		{ PODMAN "/container", "- " SHORT " - -?" },
		{ "/libpod_parent/libpod-" ID, "- " SHORT " - -?" },
		{ "/libpod_parent/" OTHER "/libpod-" ID, "- " SHORT " - -?" },
		{ "/system.slice/web.service/libpod-payload-" ID, "web.service " SHORT " - -?" },
		{ "/machine.slice/libpod-conmon-" ID ".scope", "- - - -" },
		/* nerdctl, generateCgroupPath() */
		{ "/system.slice/nerdctl-" ID ".scope", "- " SHORT " - -?" },
		{ "/default/" ID, "- " SHORT " - -?" },
		/* kubernetes, pkg/kubelet/cm/cgroup_manager_linux.go and config/common.go */
		{ POD, "- - " UID " -?" },
		{ POD_SLICE, "- - " UID " -?" },
		{ "/kubepods/pod" HASH "/" ID, "- " SHORT " " HASH " -?" },
		{ "/kubepods/burstable", "- - - -" },
		{ "/podcast", "- - - -" },
		{ "/../../pod" UID "/" ID, "- " SHORT " " UID " -?" },
		/* containerd, getCgroupsPath() */
		{ POD "/" ID, "- " SHORT " " UID " -?" },
		{ POD_SLICE "/cri-containerd-" ID ".scope", "- " SHORT " " UID " -?" },
		{ "/kubepods-pod" SLICE_UID ".slice:cri-containerd:" ID, "- " SHORT " " UID " -?" },
		{ "/docker/" OTHER
		  "/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod" SLICE_UID
		  ".slice/cri-containerd-" ID ".scope",
		  "- " SHORT " " UID " -?" },
		/* CRI-O, internal/config/cgmgr */
		{ POD "/crio-" ID, "- " SHORT " " UID " -?" },
		{ POD_SLICE "/crio-" ID ".scope/container", "- " SHORT " " UID " -?" },
		{ POD_SLICE "/crio-conmon-" ID ".scope", "- - " UID " -?" },
	};

	runtimes = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(labels_of(cases[i][0]), cases[i][1]);
}

static void kubelets_links_name_containers_and_the_pod_of_a_sandbox(void)
{
	new_machine();
	put_log_link("web-0_shop_side-car-" ID ".log");
	assert_string_equal(labels_of(POD "/" ID), "- side-car web-0 shop");
	assert_string_equal(labels_of("/../" ID), "- side-car web-0 shop");
	assert_string_equal(labels_of(POD "/" OTHER), "- " OTHER_SHORT " web-0 shop?");
	assert_string_equal(labels_of(POD_SLICE), "- - web-0 shop");

	new_machine();
	put_log_link("web-0_shop_side-car-" SHORT "4e.log");
	assert_string_equal(labels_of(POD "/" ID), "- side-car web-0 shop");
}

static void kubelets_folders_name_only_the_pod(void)
{
	new_machine();
	put("/var/log/pods/shop_web-0_" UID "/app/0.log", "");
	assert_string_equal(labels_of(POD "/" ID), "- " SHORT " web-0 shop?");
}

static void docker_is_found_wherever_its_data_is(void)
{
	static const char *const places[] = { "/var/lib/docker", "/srv/docker",
					      "/var/snap/docker/common/var-lib-docker",
					      "/home/ann/.local/share/docker" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		new_machine();
		put("/etc/passwd", "broken\nann:x:1000:1000::/home/ann:/bin/sh\n");
		put("/etc/docker/daemon.json", "{\"data-root\": \"/srv/docker\"}");
		put_config(places[i], "db");
		assert_string_equal(labels_of(USER "/user.slice/docker-" ID ".scope"),
				    "user@1000.service db - -");
	}
}

static void podman_is_found_wherever_its_store_is(void)
{
	static const char *const places[] = {
		LIST,
		STORE "/vfs-containers/volatile-containers.json",
		"/run/containers/storage/overlay-containers/volatile-containers.json",
		"/srv/store/overlay-containers/containers.json",
		"/home/ann/.local/share/containers/storage/overlay-containers/containers.json",
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		new_machine();
		put("/etc/passwd", "ann:x:1000:1000::/home/ann:/bin/sh\n");
		put("/etc/containers/storage.conf",
		    "[storage]\n# graphroot = \"/no\"\ngraphroot = \"/srv/store\"\n");
		put_list(places[i], "db");
		assert_string_equal(labels_of(USER "/user.slice/libpod-" ID ".scope"),
				    "user@1000.service db - -");
	}
}

/* CRI-O, server/naming.go */
static void crio_spells_all_three_names(void)
{
	new_machine();
	put_list(LIST, "k8s_app_web-0_shop_" UID "_2");
	assert_string_equal(labels_of(POD_SLICE "/crio-" ID ".scope"), "- app web-0 shop");
	assert_string_equal(labels_of(PODMAN), "- k8s_app_web-0_shop_" UID "_2 - -");
}

/* nerdctl, pkg/namestore/namestore.go */
static void nerdctl_has_a_file_for_each_name(void)
{
	new_machine();
	put("/var/lib/nerdctl/1935db59/names/default/db", ID);
	assert_string_equal(labels_of("/default/" ID), "- db - -");
}

static void late_name_is_found_and_outlives_its_file(void)
{
	struct cgroup_labels labels = { 0 };

	new_machine();
	put("/var/log/pods/shop_web-0_" UID "/app/0.log", "");
	put(LIST, "[]");
	cgroup_labels_update(&labels, POD "/" ID, runtimes);
	assert_ok(rename(at("/var/log"), at("/var/gone")));
	put_list(LIST, "app");
	cgroup_labels_update(&labels, POD "/" ID, runtimes);
	assert_string_equal(show(&labels), "- app web-0 shop");
	assert_ok(unlink(at(LIST)));
	cgroup_labels_update(&labels, POD "/" ID, runtimes);
	assert_string_equal(show(&labels), "- app web-0 shop");
	cgroup_labels_free(&labels);
}

static void put_dated_list(const char *name, time_t date)
{
	const struct timespec times[2] = { { .tv_sec = date }, { .tv_sec = date } };

	put_list(LIST, name);
	assert_ok(utimensat(AT_FDCWD, at(LIST), times, 0));
}

static void file_is_read_again_only_when_it_looks_changed(void)
{
	new_machine();
	put_dated_list("one", 1000);
	assert_string_equal(labels_of(PODMAN), "- one - -");
	put_dated_list("two", 1000);
	assert_string_equal(labels_of(PODMAN), "- one - -");
	put_dated_list("two", 1001);
	assert_string_equal(labels_of(PODMAN), "- two - -");
}

static void bad_files_leave_the_id(void)
{
	const char *const texts[] = {
		"",
		"[{\"id\":\"" ID,
		"{\"id\":\"" ID "\"}",
		"[1,null,{\"id\":7},{\"id\":\"" ID "\",\"names\":[7]}]",
		"[{\"id\":\"" ID "\",\"names\":[\"\"]}]",
		test_format("[{\"id\":\"" ID "\",\"names\":[\"%0256d\"]}]", 0),
		test_format("[{\"id\":\"" ID "\",\"names\":[\"db\"]}]%*s", 9 << 20, ""),
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		new_machine();
		put(LIST, texts[i]);
		put("/var/lib/docker/containers/" ID "/config.v2.json", texts[i]);
		assert_string_equal(labels_of(PODMAN), "- " SHORT " - -?");
	}
	assert_ok(unlink(at(LIST)));
	assert_ok(mkfifo(at(LIST), 0600));
	assert_string_equal(labels_of(PODMAN), "- " SHORT " - -?");
}

/* With another file system uid, root loses its capabilities over files. */
static bool needs_privilege_as_a_user(void)
{
	bool is_needed;

	setfsuid(NOBODY);
	is_needed = runtimes_need_privilege(root);
	setfsuid(geteuid());
	return is_needed;
}

static void privilege_is_needed_only_for_a_closed_folder(void)
{
	bool is_needed;

	new_machine();
	assert_ok(chmod(root, 0755));
	assert_false(needs_privilege_as_a_user());
	put_config("/var/lib/docker", "db");
	assert_false(runtimes_need_privilege(root));
	assert_ok(chmod(at("/var/lib/docker"), 0));
	is_needed = needs_privilege_as_a_user();
	assert_ok(chmod(at("/var/lib/docker"), 0700));
	assert_true(is_needed);
}

static void free_search(void *search)
{
	cgroup_search_free(search);
}

static const struct cgroup_search *search_among(const char *const *paths, size_t count)
{
	const struct cgroup_mount mount = { .point = test_format("%s/cgroup", root),
					    .prefix = test_format("%s", "") };
	struct cgroup_search *search;

	for (size_t i = 0; i < count; i++)
		put(test_format("/cgroup%s/cgroup.procs", paths[i]), "");
	search = cgroup_search_new(&mount, root);
	test_defer(free_search, search);
	return search;
}

/* The path, "none", or the hint of the refusal. */
static const char *find(const struct cgroup_search *search, const char *name)
{
	struct error error;
	const char *path;

	if (cgroup_search_find(search, name, &path, &error))
		return test_format("%s", error.hint);
	return path ?: "none";
}

static void cgroup_is_found_by_the_name_of_its_owner(void)
{
	static const char *const paths[] = { PODMAN "/container", POD "/" OTHER,
					     "/system.slice/db.service" };
	const struct cgroup_search *search;

	new_machine();
	put_list(LIST, "db");
	put_log_link("web-0_shop_side-car-" OTHER ".log");
	search = search_among(paths, ARRAY_SIZE(paths));
	assert_string_equal(find(search, "side-car"), POD "/" OTHER);
	assert_string_equal(find(search, "web-0"), POD);
	assert_string_equal(find(search, UID), POD);
	assert_string_equal(find(search, ID), PODMAN);
	assert_string_equal(find(search, SHORT "4"), PODMAN);
	assert_string_equal(find(search, "3f2a1b9c0d1"), "none");
	assert_string_equal(find(search, "db"), "give one of: " PODMAN " /system.slice/db.service");
}

static void cgroup_is_found_by_what_the_table_shows(void)
{
	static const char *const paths[] = {
		PODMAN,
		PODMAN "/container",
		POD "/" OTHER,
		USER "/app.slice/foo.service",
		"/user.slice/user-1000.slice",
		"/user.slice/user-1000.slice/session-3.scope",
		"/plain/path/with/a/long/name",
		"/odd.slice/bell\a and caf\xc3\xa9",
	};
	const struct cgroup_search *search;

	new_machine();
	search = search_among(paths, ARRAY_SIZE(paths));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		const char *brief = test_own(cgroup_short_name(paths[i]));

		assert_string_equal(find(search, test_own(text_fit(brief, 200))), paths[i]);
		assert_string_equal(find(search, test_own(text_fit(brief, 18))), paths[i]);
	}
	assert_string_equal(find(search, "sess\u20263.scope"), paths[5]);
}

static void names_that_were_cut_alike_are_offered_whole(void)
{
	static const char *const paths[] = { "/a.slice/eu-billing-1.service",
					     "/a.slice/eu-mailing-1.service" };
	const char *hint;

	new_machine();
	hint = find(search_among(paths, ARRAY_SIZE(paths)), "eu-~ing-1");
	assert_contains(hint, " eu-billing-1");
	assert_contains(hint, " eu-mailing-1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(paths_alone_give_services_and_ids),
		TEST(kubelets_links_name_containers_and_the_pod_of_a_sandbox),
		TEST(kubelets_folders_name_only_the_pod),
		TEST(docker_is_found_wherever_its_data_is),
		TEST(podman_is_found_wherever_its_store_is),
		TEST(crio_spells_all_three_names),
		TEST(nerdctl_has_a_file_for_each_name),
		TEST(late_name_is_found_and_outlives_its_file),
		TEST(file_is_read_again_only_when_it_looks_changed),
		TEST(bad_files_leave_the_id),
		TEST(privilege_is_needed_only_for_a_closed_folder),
		TEST(cgroup_is_found_by_the_name_of_its_owner),
		TEST(cgroup_is_found_by_what_the_table_shows),
		TEST(names_that_were_cut_alike_are_offered_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
