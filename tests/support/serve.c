// SPDX-License-Identifier: MIT
#include "support/serve.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/machine.h"
#include "support/scratch.h"

#define ANNOUNCEMENT "bpfstat: serving "
#define CHUNK_SIZE 65536
#define NAMELESS_USER 64123

struct serving *serving_await(struct process *process)
{
	struct serving *serving = test_own(xcalloc(1, sizeof(*serving)));
	const char *line = process_await(process, &process->err, ANNOUNCEMENT);

	serving->process = process;
	serving->url = test_format("%s", line + strlen(ANNOUNCEMENT));
	serving->port = (int)strtol(strrchr(line, ':') + 1, NULL, 10);
	serving->is_ipv6 = strchr(line, '[') != NULL;
	assert_between(serving->port, 1, UINT16_MAX);
	return serving;
}

struct serving *serving_start(const char *arguments_format, ...)
{
	char *arguments;

	TEST_FORMAT_ARGUMENTS(arguments, arguments_format);
	require_root();
	return serving_await(process_start("bpfstat serve --listen 127.0.0.1:0 %s", arguments));
}

/* As systemd does for User= with AmbientCapabilities=. */
static void become_unprivileged(void *context)
{
	cap_t kept = cap_from_text("cap_bpf,cap_perfmon=eip");

	(void)context;
	if (prctl(PR_SET_KEEPCAPS, 1) || setgroups(0, NULL) || setgid(NAMELESS_USER) ||
	    setuid(NAMELESS_USER) || cap_set_proc(kept) || cap_set_ambient(CAP_BPF, CAP_SET) ||
	    cap_set_ambient(CAP_PERFMON, CAP_SET))
		_exit(EXIT_FAILURE);
}

struct process *serving_spawn_unprivileged(const char *arguments)
{
	/* Through a descriptor, since the way to the checkout may be closed to that user. */
	char *path = test_format("%s", process_output("sh -c 'command -v bpfstat'"));
	const int binary = open(strsep(&path, "\n"), O_RDONLY);
	struct process *process;

	require_root();
	assert_ok(binary);
	process = process_start_argv(
		process_split(test_format("/proc/self/fd/%d serve --listen 127.0.0.1:0 %s", binary,
					  arguments)),
		become_unprivileged, NULL);
	close(binary);
	return process;
}

void serving_stop(struct serving *serving)
{
	process_signal(serving->process, SIGTERM);
	assert_status(serving->process, 0);
}

int http_connect(const struct serving *serving)
{
	const struct sockaddr_in four = { .sin_family = AF_INET,
					  .sin_port = htons(serving->port),
					  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const struct sockaddr_in6 six = { .sin6_family = AF_INET6,
					  .sin6_port = htons(serving->port),
					  .sin6_addr = in6addr_loopback };
	const int fd = socket(serving->is_ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	assert_ok(fd);
	if (serving->is_ipv6)
		assert_ok(connect(fd, (const struct sockaddr *)&six, sizeof(six)));
	else
		assert_ok(connect(fd, (const struct sockaddr *)&four, sizeof(four)));
	return fd;
}

void http_send(int fd, const char *bytes, size_t size)
{
	while (size) {
		const ssize_t sent = send(fd, bytes, size, MSG_NOSIGNAL);

		if (sent < 0)
			return;
		bytes += sent;
		size -= (size_t)sent;
	}
}

struct http_answer http_receive(int fd)
{
	size_t size = 0, capacity = 0;
	char *bytes = NULL, *body;

	for (ssize_t got = 1; got > 0; size += got > 0 ? (size_t)got : 0) {
		bytes = xreserve(bytes, &capacity, size + CHUNK_SIZE + 1, 1);
		process_await_fd(fd);
		got = read(fd, bytes + size, CHUNK_SIZE);
	}
	close(fd);
	bytes[size] = '\0';
	body = strstr(test_own(bytes), "\r\n\r\n");
	if (!body)
		return (struct http_answer){ .head = bytes, .body = "" };
	body[2] = '\0';
	body += strlen("\r\n\r\n");
	return (struct http_answer){
		.status = (int)strtol(bytes + strlen("HTTP/1.1 "), NULL, 10),
		.head = bytes,
		.body = body,
		.body_size = size - (size_t)(body - bytes),
	};
}

struct http_answer http_get(const struct serving *serving, const char *path, const char *headers)
{
	const char *request = test_format(
		"GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n%s\r\n", path, headers);
	const int fd = http_connect(serving);

	http_send(fd, request, strlen(request));
	return http_receive(fd);
}

static const char *fetch_page(const struct serving *serving)
{
	const struct http_answer answer = http_get(serving, "/metrics", "");

	if (answer.status != 200)
		test_fail("a scrape got: %s\n%s", answer.head, answer.body);
	return answer.body;
}

const struct metrics *serving_scrape(const struct serving *serving)
{
	return metrics_parse(fetch_page(serving));
}

struct later_page {
	const struct serving *serving;
	const char *old_line;
	const char *text;
};

static bool has_later_page(void *context)
{
	struct later_page *wanted = context;

	wanted->text = fetch_page(wanted->serving);
	if (!strstr(wanted->text, wanted->old_line))
		return true;
	/* Each page is kept until the test ends, so ask less often than other waits do. */
	usleep(30000);
	return false;
}

const struct metrics *serving_scrape_after(const struct serving *serving,
					   const struct metrics *page)
{
	struct later_page wanted = {
		.serving = serving,
		.old_line = test_format("\nbpfstat_snapshots_total %" PRIu64 "\n",
					metrics_get(page, "bpfstat_snapshots_total")->units),
	};

	process_await_condition(has_later_page, &wanted, "a later snapshot");
	return metrics_parse(wanted.text);
}

struct settled_page {
	const struct serving *serving;
	const struct metrics *page;
};

static bool has_settled(void *context)
{
	struct settled_page *wanted = context;
	const struct metrics *earlier = wanted->page;

	wanted->page = serving_scrape(wanted->serving);
	return !metrics_has_new_series(earlier, wanted->page);
}

const struct metrics *serving_scrape_past_zeros(const struct serving *serving)
{
	struct settled_page wanted = { serving, serving_scrape(serving) };

	process_await_condition(has_settled, &wanted, "a page without new series");
	return wanted.page;
}

const struct metrics *serving_settle(const struct serving *serving)
{
	/* The next snapshot may have begun already. */
	serving_scrape_after(serving, serving_scrape_after(serving, serving_scrape(serving)));
	return serving_scrape_past_zeros(serving);
}

uint64_t status_field(pid_t pid, const char *name, int base)
{
	const char *status = scratch_read(test_format("/proc/%d/status", pid));
	const char *line = strstr(status, test_format("\n%s:", name));

	if (!line)
		test_fail("no %s in:\n%s", name, status);
	return strtoull(strchr(line, ':') + 1, NULL, base);
}

static void free_glob(void *found)
{
	globfree(found);
}

void serving_check_capabilities(const struct serving *serving, uint64_t capabilities)
{
	glob_t *threads = test_own(xcalloc(1, sizeof(*threads)));

	assert_int_equal(
		glob(test_format("/proc/%d/task/*", serving->process->pid), 0, NULL, threads), 0);
	test_defer(free_glob, threads);
	assert_true(threads->gl_pathc > 1);
	for (size_t i = 0; i < threads->gl_pathc; i++) {
		const pid_t tid = (pid_t)strtol(strrchr(threads->gl_pathv[i], '/') + 1, NULL, 10);
		const bool runs_errands =
			tid != serving->process->pid && !status_field(tid, "CapPrm", 16);

		assert_int_equal(status_field(tid, "CapPrm", 16), runs_errands ? 0 : capabilities);
		assert_int_equal(status_field(tid, "CapEff", 16), runs_errands ? 0 : capabilities);
		assert_int_equal(status_field(tid, "CapInh", 16), 0);
		assert_int_equal(status_field(tid, "CapAmb", 16), 0);
		assert_int_equal(status_field(tid, "NoNewPrivs", 10), 1);
	}
}
