// SPDX-License-Identifier: MIT
/* The exporter as an HTTP server, also to clients that misbehave. */
#include <errno.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"
#include "support/serve.h"

#define CONNECTION_LIMIT 128
#define GET_METRICS "GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"
#define UNPACKED_LIMIT ((size_t)4 << 20)

static void close_socket(void *fd)
{
	close((int)(intptr_t)fd);
}

/* A client that sends this much and then does nothing. */
static int linger(const struct serving *serving, const char *bytes)
{
	const int fd = http_connect(serving);

	test_defer(close_socket, (void *)(intptr_t)fd);
	http_send(fd, bytes, strlen(bytes));
	return fd;
}

static struct http_answer exchange(const struct serving *serving, const char *request)
{
	const int fd = http_connect(serving);

	http_send(fd, request, strlen(request));
	return http_receive(fd);
}

static const char *gunzip(struct http_answer answer)
{
	char *text = test_own(xcalloc(UNPACKED_LIMIT + 1, 1));
	z_stream stream = { .next_in = (Bytef *)answer.body,
			    .avail_in = (uInt)answer.body_size,
			    .next_out = (Bytef *)text,
			    .avail_out = UNPACKED_LIMIT };

	assert_int_equal(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
	assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
	inflateEnd(&stream);
	return text;
}

static void page_comes_in_the_dialect_and_encoding_asked_for(void)
{
	struct serving *serving = serving_start(SERVE_TICK);
	const struct http_answer plain = http_get(serving, "/metrics?x=1", "Accept: */*\r\n");
	const struct http_answer open = http_get(
		serving, "/metrics",
		"Accept: application/openmetrics-text;version=1.0.0\r\nAccept-Encoding: gzip\r\n");

	assert_contains(plain.head, "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n");
	assert_lacks(plain.head, "Content-Encoding");
	metrics_get(metrics_parse(plain.body),
		    "bpfstat_build_info{version=\"" BPFSTAT_VERSION "\"}");
	assert_contains(open.head, "Content-Type: application/openmetrics-text; version=1.0.0");
	assert_contains(open.head, "Content-Encoding: gzip\r\n");
	assert_contains(metrics_parse(gunzip(open))->text, "\n# EOF\n");
	assert_int_equal(bpfstat_count_warnings(serving->process), 0);
	serving_stop(serving);
}

static void other_paths_and_methods_get_their_status(void)
{
	struct serving *serving = serving_start(SERVE_TICK);
	const struct http_answer kept_alive =
		exchange(serving, "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"
				  "HEAD /metrics HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n");

	assert_int_equal(kept_alive.status, 200);
	assert_contains(kept_alive.body, "ok\nHTTP/1.1 200 OK\r\n");
	assert_lacks(kept_alive.body, "bpfstat_");
	assert_contains(http_get(serving, "/", "").body, "/metrics");
	assert_int_equal(http_get(serving, "/metric", "").status, 404);
	assert_int_equal(exchange(serving, "POST /metrics HTTP/1.1\r\nHost: a\r\n\r\n").status,
			 405);
	assert_int_equal(http_get(serving, "/metrics", "Content-Length: 99999999999\r\n").status,
			 400);
	serving_stop(serving);
}

static void wrong_token_is_refused_but_health_needs_none(void)
{
	const char *token = scratch_path("token");
	struct http_answer refusal;
	struct serving *serving;

	scratch_write(token, "\xef\xbb\xbfs3cret\r\n");
	serving = serving_start(SERVE_TICK "--token-file %s", token);
	assert_int_equal(http_get(serving, "/metrics", "Authorization: Bearer s3cret\r\n").status,
			 200);
	refusal = http_get(serving, "/metrics", "Authorization: Bearer s3cre7\r\n");
	assert_int_equal(refusal.status, 401);
	assert_contains(refusal.head, "WWW-Authenticate: Bearer");
	assert_lacks(refusal.body, "bpfstat_");
	assert_int_equal(http_get(serving, "/metrics", "").status, 401);
	assert_int_equal(http_get(serving, "/healthz", "").status, 200);
	serving_stop(serving);
}

static void check_idle_connections_make_way(struct serving *serving)
{
	const int oldest = linger(serving, "");
	int newest = -1;
	char byte;

	for (int i = 0; i < 3 * CONNECTION_LIMIT; i++)
		newest = linger(serving, i % 2 ? "" : "GET /metrics HTTP/1.1\r\nHost: lo");
	serving_settle(serving);
	assert_int_equal(recv(oldest, &byte, 1, MSG_DONTWAIT), 0);
	assert_true(recv(newest, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN);
	serving_stop(serving);
}

static void scrapes_succeed_beside_more_idle_connections_than_the_limit(void)
{
	check_idle_connections_make_way(serving_start(SERVE_TICK));
}

static struct process *serve_with_open_files(long limit)
{
	return process_start("sh -c 'ulimit -n %ld; exec bpfstat serve " SERVE_TICK
			     "-e task-clock --listen 0'",
			     limit);
}

static void too_few_descriptors_for_the_connections_name_a_limit_that_serves(void)
{
	static const char cure[] = "raise it to ";
	struct process *refused;

	require_root();
	refused = serve_with_open_files(CONNECTION_LIMIT);
	assert_status(refused, 1);
	assert_contains(refused->err.text, "connections: the hard limit on open files is 128");
	assert_contains(refused->err.text, cure);
	check_idle_connections_make_way(serving_await(serve_with_open_files(
		strtol(strstr(refused->err.text, cure) + strlen(cure), NULL, 10))));
}

static void scrapes_succeed_beside_oversized_and_malformed_requests(void)
{
	struct serving *serving = serving_start(SERVE_TICK);
	const char *const requests[] = {
		test_format("GET /metrics?%0*d HTTP/1.1\r\nHost: a\r\n\r\n", 40000, 0),
		test_format("GET /metrics HTTP/1.1\r\nHost: a\r\nX: %0*d\r\n\r\n", 1 << 20, 0),
		"GET /metrics HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nfffffff\r\n",
		"GET /metrics HTTP/9.9\r\n\r\n",
		"\x16\x03\x01\x02\r\n\r\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		const struct http_answer answer = exchange(serving, requests[i]);

		/* A reset can overtake the refusal. */
		assert_true(answer.status == 0 || answer.status >= 400);
		serving_scrape(serving);
	}
	assert_int_equal(http_get(serving, "/metrics", test_format("X: %0*d\r\n", 8000, 0)).status,
			 200);
	serving_stop(serving);
}

static void counting_and_scrapes_go_on_beside_clients_that_stall_or_hang_up(void)
{
	struct process *actor = actor_start("say=ready wait calls=77 say=done wait");
	struct serving *serving = serving_start(SERVE_TICK "-e " ORACLE " -p %d", actor->pid);
	struct witness *witness = witness_start("-p %d", actor->pid);
	const struct linger abruptly = { .l_onoff = 1 };
	const struct metrics *page;

	/* Far more answers than the sockets' buffers hold, and nobody reads them. */
	for (int client = 0; client < 3; client++) {
		const int fd = linger(serving, "");

		for (int i = 0; i < 3000; i++)
			send(fd, GET_METRICS, strlen(GET_METRICS), MSG_DONTWAIT | MSG_NOSIGNAL);
	}
	for (int client = 0; client < 50; client++) {
		const int fd = http_connect(serving);

		http_send(fd, GET_METRICS, strlen(GET_METRICS) - client % 2);
		if (client % 3)
			setsockopt(fd, SOL_SOCKET, SO_LINGER, &abruptly, sizeof(abruptly));
		close(fd);
	}
	actor_step(actor);
	page = serving_settle(serving);
	assert_witnessed(metrics_sum(page, "bpfstat_host_events_total", ORACLE), 77, witness,
			 .tid = actor->pid);
	serving_stop(serving);
}

static bool is_healthy(void *serving)
{
	return http_get(serving, "/healthz", "").status == 200;
}

static bool is_unhealthy(void *serving)
{
	usleep(100000);
	return http_get(serving, "/healthz", "").status == 503;
}

static void health_fails_while_snapshots_have_stopped(void)
{
	struct serving *serving = serving_start(SERVE_TICK);
	const pid_t counting_thread = serving->process->pid;

	assert_true(is_healthy(serving));
	/* Unlike SIGSTOP, this stops one thread and leaves the server's running. */
	assert_ok(ptrace(PTRACE_SEIZE, counting_thread, NULL, NULL));
	assert_ok(ptrace(PTRACE_INTERRUPT, counting_thread, NULL, NULL));
	assert_ok(waitpid(counting_thread, NULL, __WALL));
	process_await_condition(is_unhealthy, serving, "/healthz to fail");
	assert_int_equal(http_get(serving, "/metrics", "").status, 503);

	assert_ok(ptrace(PTRACE_DETACH, counting_thread, NULL, NULL));
	process_await_condition(is_healthy, serving, "/healthz to recover");
	serving_stop(serving);
}

static void require_ipv6(void)
{
	const struct sockaddr_in6 address = { .sin6_family = AF_INET6,
					      .sin6_addr = in6addr_loopback };
	const int fd = socket(AF_INET6, SOCK_STREAM, 0);
	const bool works = !bind(fd, (const struct sockaddr *)&address, sizeof(address));

	close(fd);
	if (!works)
		test_skip("this machine has no ::1");
}

static void serves_on_ipv6(void)
{
	struct serving *serving;

	require_root();
	require_ipv6();
	serving = serving_await(process_start("bpfstat serve " SERVE_TICK "--listen [::1]:0"));
	assert_contains(serving->url, "http://[::1]:");
	serving_scrape(serving);
	assert_int_equal(bpfstat_count_warnings(serving->process), 0);
}

static void leave_the_network(void *context)
{
	(void)context;
	if (unshare(CLONE_NEWNET))
		_exit(1);
}

static void listening_beyond_loopback_without_protection_warns(void)
{
	struct process *process;

	require_root();
	process = process_start_argv(process_split("bpfstat serve " SERVE_TICK "--listen :9743"),
				     leave_the_network, NULL);
	assert_int_equal(serving_await(process)->port, 9743);
	assert_contains(process->err.text, "beyond loopback without TLS or a token");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(page_comes_in_the_dialect_and_encoding_asked_for),
		TEST(other_paths_and_methods_get_their_status),
		TEST(wrong_token_is_refused_but_health_needs_none),
		TEST(scrapes_succeed_beside_more_idle_connections_than_the_limit),
		TEST(too_few_descriptors_for_the_connections_name_a_limit_that_serves),
		TEST(scrapes_succeed_beside_oversized_and_malformed_requests),
		TEST(counting_and_scrapes_go_on_beside_clients_that_stall_or_hang_up),
		TEST(health_fails_while_snapshots_have_stopped),
		TEST(serves_on_ipv6),
		TEST(listening_beyond_loopback_without_protection_warns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
