// SPDX-License-Identifier: MIT
/* serve with --record: restarts, readers, and disks that fail it. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/machine.h"
#include "support/replays.h"
#include "support/scratch.h"
#include "support/serve.h"

#define CALLS UINT64_C(500)
#define CALLER "say=ready repeat [ wait calls=500 say=done ]"

static struct serving *serve_calls(const struct process *actor, const char *path)
{
	return serving_start(SERVE_TICK "-e " ORACLE " -p %d --record %s", actor->pid, path);
}

static uint64_t exported(const struct metrics *page, const char *event)
{
	return metrics_sum(page, "bpfstat_host_events_total",
			   test_format("scope=\"threads\",event=\"%s\"", event));
}

/* The actor takes a step, which the page must then have. */
static void assert_page_grows(const struct serving *serving, struct process *actor)
{
	const uint64_t before = exported(serving_settle(serving), ORACLE);
	struct witness *witness = witness_start("-p %d", actor->pid);
	uint64_t growth;

	actor_step(actor);
	growth = exported(serving_settle(serving), ORACLE) - before;
	assert_witnessed(growth, CALLS, witness, .pid = actor->pid);
}

static void it_stores_every_five_seconds(void)
{
	const char *folder = scratch_folder();
	struct process *actor = actor_start(CALLER);
	struct serving *serving =
		serving_start("-e " ORACLE " -p %d --record %s", actor->pid, folder);
	const struct report *report;

	actor_step(actor);
	await_recorded_calls(folder, CALLS);
	serving_stop(serving);
	report = bpfstat_replay("%s -I 1", folder).report;
	/* A tick can only be late. */
	assert_between(
		member_integer(report_row(report, .type = "total", .interval = 1), "period_ns") /
			1e9,
		4.9, 9.9);
}

static void its_totals_are_those_of_the_replay(void)
{
	const char *folder = scratch_folder(), *textfile = scratch_path("bpfstat.prom");
	const struct metrics *page;
	const json_t *total;
	struct process *serve;

	require_root();
	serve = process_start("bpfstat serve -I 20 -e page-faults,context-switches," ORACLE
			      " --textfile %s --record %s",
			      textfile, folder);
	await_recorded_calls(folder, 0);
	process_output("actor thread=20 [ repeat=5 [ faults=10 calls=5 sleep=10 ] ] join");
	process_signal(serve, SIGTERM);
	assert_status(serve, 0);
	page = metrics_parse(scratch_read(textfile));
	total = report_total(bpfstat_replay("%s", folder).report);
	for (const char *const *event = (const char *const[]){ "page-faults", ORACLE, NULL };
	     *event; event++) {
		assert_true(rows_count(total, *event) >= 400);
		assert_int_equal(metrics_sum(page, "bpfstat_host_events_total",
					     test_format("event=\"%s\"", *event)),
				 rows_count(total, *event));
	}
}

static void check_resumption(const char *path, int stop)
{
	struct process *actor = actor_start(CALLER);
	struct serving *serving = serve_calls(actor, path);
	struct replayed replayed;

	actor_step(actor);
	await_recorded_calls(path, CALLS);
	process_signal(serving->process, stop);
	process_wait(serving->process);
	actor_step(actor);
	serving = serving_start(SERVE_TICK "-e page-faults," ORACLE " -p %d --record %s",
				actor->pid, path);
	actor_step(actor);
	serving_stop(serving);

	replayed = bpfstat_replay("%s --by comm", path);
	only_hole(&replayed, "stopped");
	assert_exact(report_total(replayed.report), ORACLE, 2 * CALLS);
	/* The first of the two did not count it. */
	assert_string_not_equal(row_status(report_total(replayed.report), "page-faults"), "exact");
	assert_contains(process_output("bpfstat --replay %s -I 100", path),
			"nothing was recording");
}

static void it_resumes_with_other_events_and_shows_the_hole(void)
{
	check_resumption(scratch_folder(), SIGTERM);
	check_resumption(scratch_folder(), SIGKILL);
	check_resumption(scratch_path("recording"), SIGTERM);
	check_resumption(scratch_path("recording"), SIGKILL);
}

static void a_stranger_reads_the_folder_that_it_is_writing(void)
{
	const char *folder = shared_folder(), *stranger = stranger_bpfstat();
	struct process *actor = actor_start(CALLER);

	serve_calls(actor, folder);
	for (uint64_t calls = CALLS; calls <= 3 * CALLS; calls += CALLS) {
		struct replayed replayed;

		actor_step(actor);
		await_recorded_calls(folder, calls);
		replayed = bpfstat_replay_by(stranger, test_format("%s --from -15m", folder));
		assert_exact(report_total(replayed.report), ORACLE, calls);
		assert_lacks(replayed.warnings, folder);
	}
}

static void unmount(void *folder)
{
	umount2(folder, MNT_DETACH);
}

static const char *mount_small_disk(void)
{
	const char *folder = scratch_folder();

	require_root();
	assert_ok(unshare(CLONE_NEWNS));
	assert_ok(mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL));
	assert_ok(mount("tmpfs", folder, "tmpfs", 0, "size=256k"));
	test_defer(unmount, test_format("%s", folder));
	return folder;
}

static void check_full_disk(const char *name)
{
	const char *disk = mount_small_disk(), *path = test_format("%s/%s", disk, name);
	struct process *actor = actor_start(CALLER);
	struct serving *serving =
		serving_start("-I 20 -e " ORACLE " -p %d --record %s", actor->pid, path);
	struct process *serve = serving->process;
	struct replayed replayed;

	actor_step(actor);
	await_recorded_calls(path, CALLS);
	assert_status(process_run("cp /dev/zero %s/ballast", disk), 1);
	assert_contains(process_await(serve, &serve->err, "cannot record"), "No space left");
	assert_page_grows(serving, actor);
	assert_ok(unlink(test_format("%s/ballast", disk)));
	process_await(serve, &serve->err, "again");
	actor_step(actor);
	await_recorded_calls(path, 2 * CALLS);
	serving_stop(serving);

	/* A small frame may have fitted into the file's last page, between two that did not. */
	replayed = bpfstat_replay("%s", path);
	assert_true(json_array_size(replayed.lapses));
	for (size_t i = 0; i < json_array_size(replayed.lapses); i++)
		assert_string_equal(member_string(json_array_get(replayed.lapses, i), "reason"),
				    "not-written");
	assert_exact(report_total(replayed.report), ORACLE, 2 * CALLS);
}

static void a_full_disk_costs_a_hole_and_no_metrics(void)
{
	check_full_disk("");
	check_full_disk("recording");
}

static void close_descriptor(void *fd)
{
	close(*(int *)fd);
}

static void a_stalled_fifo_stops_neither_the_page_nor_a_signal(void)
{
	static int reader;
	const char *path = scratch_path("fifo");
	struct process *actor = actor_start(CALLER);
	struct serving *serving;

	assert_ok(mkfifo(path, 0600));
	reader = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	assert_ok(reader);
	test_defer(close_descriptor, &reader);
	while (write(reader, path, strlen(path)) > 0 || write(reader, "", 1) > 0)
		;
	serving = serve_calls(actor, path);
	process_await(serving->process, &serving->process->err, "has stalled");
	assert_page_grows(serving, actor);
	serving_stop(serving);
	assert_contains(serving->process->err.text, "lacks");
}

static void a_folder_of_another_user_takes_one_more_capability(void)
{
	const char *folder = scratch_folder();
	struct process *actor = actor_start(CALLER);
	struct serving *serving;

	require_root();
	assert_ok(chown(folder, 1, 1));
	serving = serve_calls(actor, folder);
	actor_step(actor);
	await_recorded_calls(folder, CALLS);
	assert_recorder_keeps(serving, COUNTING_CAPABILITIES | CAPABILITY(CAP_DAC_OVERRIDE));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(it_stores_every_five_seconds),
		TEST(its_totals_are_those_of_the_replay),
		TEST(it_resumes_with_other_events_and_shows_the_hole),
		TEST(a_stranger_reads_the_folder_that_it_is_writing),
		TEST(a_full_disk_costs_a_hole_and_no_metrics),
		TEST(a_stalled_fifo_stops_neither_the_page_nor_a_signal),
		TEST(a_folder_of_another_user_takes_one_more_capability),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
