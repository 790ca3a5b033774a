// SPDX-License-Identifier: MIT
/* How the exporter starts and ends: mistakes, privileges, and --textfile. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"
#include "support/serve.h"

#define SOMEBODY_ELSE 64124

static void check_refusal(const char *arguments, int status, const char *cause)
{
	struct process *process = process_run("bpfstat serve %s", arguments);

	assert_status(process, status);
	assert_contains(process->err.text, cause);
	assert_contains(process->err.text, "hint: ");
	assert_lacks(process->err.text, "bpfstat: serving");
}

static void wrong_usage_names_the_option(void)
{
	check_refusal("--listen 127.0.0.1:65536", 2, "--listen");
	check_refusal("--listen 0 --listen 0", 2, "twice");
	check_refusal("--listen 0 --levels host,socket", 2, "no level 'socket'");
	check_refusal("--listen 0 --levels host --tids", 2, "--tids");
	check_refusal("--listen 0 --fold=last --no-fold", 2, "--no-fold");
	check_refusal("--listen 0 --levels host,cgroup --name a=b", 2, "for serve, to --levels");
	check_refusal("--listen 0 --tls-key /dev/null", 2, "--tls-cert");
	check_refusal(test_format("--textfile %s --token-file /dev/null", scratch_path("a.prom")),
		      2, "--textfile alone");
	check_refusal(test_format("--textfile %s", scratch_folder()), 2, "not a regular file");
	require_root();
	check_refusal("--listen 0 --max-series 10", 2, "--max-series 10 is too few");
}

static void a_page_without_room_for_the_default_waits_does_without_them(void)
{
	const char *hint, *take = "health take ";
	const struct serving *serving;

	require_root();
	hint = strstr(process_run("bpfstat serve --listen 0 --max-series 10")->err.text, take);
	assert_non_null(hint);
	serving =
		serving_start(SERVE_TICK "--max-series %ld", strtol(hint + strlen(take), NULL, 10));
	assert_contains(serving->process->err.text, "no room for the waits");
	assert_contains(serving_scrape(serving)->text, "bpfstat_host_cpu_seconds_total");
	assert_lacks(serving_scrape(serving)->text, "runqueue");
}

static void port_in_use_is_a_clear_error(void)
{
	const int port = serving_start(SERVE_TICK)->port;

	check_refusal(test_format("--listen 127.0.0.1:%d", port), 1,
		      test_format("cannot listen on 127.0.0.1:%d: Address already in use", port));
}

static void unreadable_secrets_and_unwritable_files_are_clear_errors(void)
{
	const char *missing = scratch_path("missing"), *certificate = scratch_path("host.crt");

	scratch_write(certificate, "-----BEGIN CERTIFICATE-----\n");
	check_refusal(test_format("--listen 0 --tls-cert %s --tls-key %s", certificate, missing), 1,
		      test_format("cannot read the TLS key '%s': No such file", missing));
	check_refusal(
		test_format("--listen 0 --tls-cert %s --tls-key %s", certificate, certificate), 1,
		"holds no TLS key");
	check_refusal(test_format("--listen 0 --token-file %s", scratch_folder()), 1,
		      "cannot read the token file");
	check_refusal("--listen 0 --token-file /dev/null", 1, "is empty");
	check_refusal(test_format("--textfile %s/a.prom", missing), 1, "cannot write");
}

static void library_that_does_not_load_is_a_clear_error(void)
{
	const char *folder = scratch_folder();
	struct process *process;

	scratch_write(test_format("%s/libmicrohttpd.so.12", folder), "");
	process = process_run("env LD_LIBRARY_PATH=%s bpfstat serve --listen 0", folder);
	assert_status(process, 1);
	assert_contains(process->err.text, "hint: install libmicrohttpd");
	process_output("env LD_LIBRARY_PATH=%s bpfstat --version", folder);
}

static bool perf_needs_admin(void)
{
	long paranoid = 0;

	assert_true(file_read_long(&paranoid, "/proc/sys/kernel/perf_event_paranoid"));
	return paranoid > 2;
}

static void every_thread_of_root_keeps_only_what_reopening_counters_needs(void)
{
	struct serving *serving = serving_start(SERVE_TICK);
	const uint64_t admin = CAPABILITY(CAP_SYS_ADMIN);
	const uint64_t kept = status_field(serving->process->pid, "CapPrm", 16);

	/* Only some kernels give a meaning to values above 2; a guest test covers Debian's. */
	serving_check_capabilities(serving,
				   COUNTING_CAPABILITIES | (perf_needs_admin() ? kept & admin : 0));
	serving_settle(serving);
}

static void counts_and_serves_as_a_user_with_two_capabilities(void)
{
	const struct cgroup cgroup = scratch_cgroup();
	struct serving *serving;
	const struct metrics *page;

	if (perf_needs_admin())
		test_skip("kernel.perf_event_paranoid is above 2; guest/serve_hotplug lowers it");
	serving = serving_await(serving_spawn_unprivileged(SERVE_TICK "--levels cgroup"));
	assert_int_not_equal(status_field(serving->process->pid, "Uid", 10), 0);
	serving_check_capabilities(serving, COUNTING_CAPABILITIES);

	process_output("actor cgroup=%s sleep=1 faults=5000", cgroup.folder);
	page = serving_settle(serving);
	assert_between(
		metrics_get(page,
			    "bpfstat_cgroup_events_total{cgroup=\"%s\",event=\"page-faults\"}",
			    cgroup.path)
			->units,
		5000, 5500);
	serving_stop(serving);
}

static struct process *start_textfile(const char *path, pid_t target)
{
	struct process *process;

	require_root();
	process = process_start("bpfstat serve -I 10 -e " ORACLE " -p %d --textfile %s", target,
				path);
	process_await(process, &process->err, "writing");
	return process;
}

static void textfile_is_always_whole_and_ends_with_the_last_counts(void)
{
	const char *folder = scratch_folder(), *path = test_format("%s/bpfstat.prom", folder);
	struct process *actor = actor_start("say=ready wait thread=9 [ name=last calls=11 ] join");
	struct witness *witness = witness_start("-p %d", actor->pid);
	struct process *process;
	const struct metrics *page;

	/* As node_exporter's is, which root can write to only by a capability. */
	require_root();
	assert_ok(chown(folder, SOMEBODY_ELSE, SOMEBODY_ELSE));
	process = start_textfile(path, actor->pid);
	for (int reads = 0; reads < 300; reads++) {
		assert_contains(scratch_read(path), "\nbpfstat_page_series ");
		usleep(1000);
	}

	process_send(actor, "\n");
	assert_status(process, 0);
	assert_contains(process->err.text, "every target has exited");
	assert_lacks(process->err.text, "serving");
	page = metrics_parse(scratch_read(path));
	assert_witnessed(metrics_sum(page, "bpfstat_thread_events_total", "\"last\""), 99, witness,
			 .comm = "last");
	assert_string_equal(process_output("ls -A %s", folder), "bpfstat.prom\n");
}

static void counting_goes_on_while_the_textfile_cannot_be_written(void)
{
	const char *parent = scratch_folder(), *folder = test_format("%s/here", parent);
	const char *away = test_format("%s/away", parent), *path = test_format("%s/a.prom", folder);
	struct process *actor = actor_start("say=ready wait calls=42 say=done wait");
	struct witness *witness = witness_start("-p %d", actor->pid);
	struct process *process;
	const struct metrics *page;

	assert_ok(mkdir(folder, 0700));
	process = start_textfile(path, actor->pid);
	assert_ok(rename(folder, away));
	process_await(process, &process->err, "counting goes on");
	actor_step(actor);
	assert_ok(rename(away, folder));
	process_await(process, &process->err, "again");

	process_signal(process, SIGINT);
	assert_status(process, 0);
	page = metrics_parse(scratch_read(path));
	assert_witnessed(metrics_sum(page, "bpfstat_host_events_total", ORACLE), 42, witness,
			 .tid = actor->pid);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(wrong_usage_names_the_option),
		TEST(a_page_without_room_for_the_default_waits_does_without_them),
		TEST(port_in_use_is_a_clear_error),
		TEST(unreadable_secrets_and_unwritable_files_are_clear_errors),
		TEST(library_that_does_not_load_is_a_clear_error),
		TEST(every_thread_of_root_keeps_only_what_reopening_counters_needs),
		TEST(counts_and_serves_as_a_user_with_two_capabilities),
		TEST(textfile_is_always_whole_and_ends_with_the_last_counts),
		TEST(counting_goes_on_while_the_textfile_cannot_be_written),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
