// SPDX-License-Identifier: MIT
/* The programs in examples/ and in the README, against the work that they are known to do. */
#include <arpa/inet.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/scratch.h"
#include "support/table.h"

#define CODE_FENCE "```"
/* Code and stacks fault too, when they are first used. */
#define STRAY_FAULTS 16

/* The test is BUILD/tests/host/NAME. */
static const char *build_folder(void)
{
	return test_format("%s/../..", dirname(test_own(realpath("/proc/self/exe", NULL))));
}

/* The rest of the first line that has `part`. */
static const char *line_after(const char *text, const char *part)
{
	assert_contains(text, part);
	text = strstr(text, part) + strlen(part);
	return test_format("%.*s", (int)strcspn(text, "\n"), text);
}

/* The number that follows `part`, on a line that calls it exact. */
static double exact_after(const char *text, const char *part)
{
	const char *line = line_after(text, part);
	char *end;
	const double number = strtod(line, &end);

	if (strstr(line, "missed-switch"))
		test_repeat("%s%s", part, line);
	assert_contains(line, "exact");
	assert_ptr_not_equal(end, line);
	return number;
}

static void readme_example_counts_its_pages(void)
{
	const char *start = strstr(scratch_read("README.md"), CODE_FENCE "c\n");
	const char *source = scratch_path("region.c"), *program = scratch_path("region");
	const char *table;

	require_root();
	assert_non_null(start);
	start = strchr(start, '\n');
	scratch_write(source, test_format("%.*s", (int)(strstr(start, CODE_FENCE) - start), start));
	process_output("cc -O2 -Wall -Wextra -Werror -Iuser/lib -o %s %s -L%s -lbpfstat", program,
		       source, build_folder());
	table = process_output("env LD_LIBRARY_PATH=%s %s", build_folder(), program);
	if (strstr(table_words(table), "that the kernel did not report"))
		test_repeat("the region has missed a switch");
	assert_between(strtol(table_cell(table, "total", "page-faults"), NULL, 10),
		       100.0 * 4096 / getpagesize(), 100 + STRAY_FAULTS);
}

static void benchmark_tells_cold_memory_from_warm(void)
{
	const char *report;

	require_root();
	report = process_output("%s/examples/benchmark", build_folder());
	assert_between(exact_after(report, "cold  page-faults"), 256, 256.2);
	assert_between(exact_after(report, "warm  page-faults"), 0, 0.2);
	assert_true(exact_after(report, "warm  task-clock") > 0);
}

static void close_socket(void *fd)
{
	close((int)(intptr_t)fd);
}

static int connect_to(int port)
{
	const struct sockaddr_in address = { .sin_family = AF_INET,
					     .sin_port = htons(port),
					     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	assert_ok(fd);
	test_defer(close_socket, (void *)(intptr_t)fd);
	assert_ok(connect(fd, (const struct sockaddr *)&address, sizeof(address)));
	return fd;
}

/* A worker stays with a connection until it has answered, so these go to different ones. */
static void ask_twice_at_once(int port, const char *request, const char *reply)
{
	const int first = connect_to(port), fds[] = { connect_to(port), first };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		char text[16] = "";

		assert_ok(write(fds[i], request, strlen(request)));
		process_await_fd(fds[i]);
		assert_ok(read(fds[i], text, sizeof(text) - 1));
		assert_string_equal(text, reply);
	}
}

static void server_charges_each_kind_of_request(void)
{
	struct process *server;
	const char *report;
	int port;

	require_root();
	server = process_start("%s/examples/server 0", build_folder());
	port = (int)strtol(line_after(process_read_line(server, &server->out), "127.0.0.1:"), NULL,
			   10);
	for (int round = 0; round < 5; round++) {
		ask_twice_at_once(port, "allocate\n", "ok\n");
		ask_twice_at_once(port, "compute\n", "ok\n");
		ask_twice_at_once(port, "sleep\n", "ok\n");
		ask_twice_at_once(port, "allocate\n", "ok\n");
	}
	ask_twice_at_once(port, "dance\n", "unknown\n");
	process_signal(server, SIGTERM);
	assert_status(server, 0);

	report = server->out.text;
	assert_contains(line_after(report, "allocate "), "in 20 requests");
	assert_contains(line_after(report, "compute "), "in 10 requests");
	assert_contains(line_after(report, "sleep "), "in 10 requests");
	assert_between(exact_after(report, "allocate  page-faults"), 20 * 16,
		       20 * 16 + STRAY_FAULTS);
	assert_between(exact_after(report, "compute   page-faults"), 0, STRAY_FAULTS);
	assert_between(exact_after(report, "compute   timer-wait"), 0, 0);
	assert_true(exact_after(report, "compute   task-clock") > 0);
	assert_true(exact_after(report, "sleep     timer-wait") > 0);
}

/* -B leaves no __pycache__ among the examples. */
static struct process *run_python(const char *arguments)
{
	require_root();
	require_program("python3");
	return process_run("env LD_LIBRARY_PATH=%s PYTHONPATH=examples python3 -B %s",
			   build_folder(), arguments);
}

static void python_example_counts_its_pages(void)
{
	struct process *python = run_python("examples/bpfstat.py");

	assert_status(python, 0);
	assert_between(exact_after(python->out.text, "page-faults Reading(value="), 1000,
		       1000 + STRAY_FAULTS);
}

static void python_example_raises_the_library_s_error(void)
{
	struct process *python = run_python("-c 'import bpfstat; bpfstat.Counters(\"cycels\")'");

	assert_status(python, 1);
	assert_contains(line_after(python->err.text, "Error: [Errno "), "cycels");
}

/* Over all of its laps. */
static long sum_of_thread(const char *report, const char *comm)
{
	const char *part = test_format(" comm=%s ", comm);
	long sum = 0;

	for (const char *at = report; (at = strstr(at, part)); at++) {
		assert_contains(line_after(at, part), "status=exact");
		sum += strtol(line_after(line_after(at, part), "value="), NULL, 10);
	}
	return sum;
}

static void agent_prints_laps_until_its_target_has_gone(void)
{
	struct process *actor, *agent;

	require_root();
	actor = actor_start("name=main say=ready wait calls=7 say=called wait "
			    "thread=2 [ name=new%%1b# calls=50 ] join calls=4");
	agent = process_start("%s/examples/agent %d " ORACLE, build_folder(), actor->pid);
	process_await(agent, &agent->out, "Counting ");
	actor_step(actor);
	/* Only the descriptor can bring this lap on. */
	process_await(agent, &agent->out, " comm=main exited=0 ");
	process_send(actor, "\n");
	assert_status(agent, 0);

	if (strstr(agent->out.text, "missed-switch"))
		test_repeat("a row is marked missed-switch");
	assert_int_equal(sum_of_thread(agent->out.text, "main"), 7 + 4);
	assert_int_equal(sum_of_thread(agent->out.text, "new?0"), 50);
	assert_int_equal(sum_of_thread(agent->out.text, "new?1"), 50);
	assert_contains(agent->out.text, " comm=new?1 exited=1 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(readme_example_counts_its_pages),
		TEST(benchmark_tells_cold_memory_from_warm),
		TEST(server_charges_each_kind_of_request),
		TEST(python_example_counts_its_pages),
		TEST(python_example_raises_the_library_s_error),
		TEST(agent_prints_laps_until_its_target_has_gone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
