// SPDX-License-Identifier: MIT
/* How the server knows one scraper from another, so that each sees a new series at 0 first. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/bpfstat.h"
#include "support/serve.h"

#define BURST "bpfstat_thread_cpu_seconds_total{process=\"actor\",thread=\"burst\"}"
#define HEAD_SIZE 1024
#define NAME_LIMIT 64

struct scene {
	struct process *actor;
	struct serving *serving;
};

static struct scene start_scene(void)
{
	struct process *actor = actor_start(
		"say=ready wait thread [ name=burst repeat=20 [ nap=100 ] ] join say=done wait");

	return (struct scene){ actor, serving_start(SERVE_TICK "-e task-clock -p %d", actor->pid) };
}

/* Another scraper, which has no User-Agent, has had its 0 and its counts before this returns. */
static void burst(const struct scene *scene)
{
	actor_step(scene->actor);
	assert_true(metrics_get(serving_settle(scene->serving), BURST)->units > 0);
}

static bool is_zero(const char *page)
{
	return !metrics_get(metrics_parse(page), BURST)->units;
}

static void close_socket(void *fd)
{
	close((int)(intptr_t)fd);
}

static int connect_for_good(const struct serving *serving)
{
	const int fd = http_connect(serving);

	test_defer(close_socket, (void *)(intptr_t)fd);
	return fd;
}

static void read_exactly(int fd, char *bytes, size_t size)
{
	for (ssize_t got; size; bytes += got, size -= (size_t)got) {
		process_await_fd(fd);
		got = read(fd, bytes, size);
		assert_true(got > 0);
	}
}

/* Returns the body, and leaves the connection open. */
static const char *ask(int fd, const char *method, const char *headers)
{
	const char *request = test_format(
		"%s /metrics HTTP/1.1\r\nHost: a\r\nUser-Agent: twin\r\n%s\r\n", method, headers);
	char head[HEAD_SIZE] = "", *body;
	const char *length;
	size_t size;

	http_send(fd, request, strlen(request));
	for (size = 0; !strstr(head, "\r\n\r\n"); size++) {
		assert_true(size + 1 < sizeof(head));
		read_exactly(fd, head + size, 1);
	}
	length = strstr(head, "Content-Length: ");
	assert_non_null(length);
	size = strcmp(method, "HEAD") ? strtoul(strchr(length, ' '), NULL, 10) : 0;
	body = test_own(xcalloc(size + 1, 1));
	read_exactly(fd, body, size);
	return body;
}

static void each_connection_gets_its_zero_and_head_does_not_use_it_up(void)
{
	const struct scene scene = start_scene();
	const int twins[] = { connect_for_good(scene.serving), connect_for_good(scene.serving) };

	for (size_t i = 0; i < ARRAY_SIZE(twins); i++)
		ask(twins[i], "GET", "");
	burst(&scene);
	for (size_t i = 0; i < ARRAY_SIZE(twins); i++) {
		ask(twins[i], "HEAD", "");
		assert_true(is_zero(ask(twins[i], "GET", "")));
		assert_false(is_zero(ask(twins[i], "GET", "")));
	}
}

static void client_that_connects_anew_is_known_by_its_agent_or_its_name(void)
{
	const char *const clients[][2] = {
		{ "/metrics", "User-Agent: one\r\n" },
		{ "/metrics", "User-Agent: \xff\x01 two\r\n" },
		{ "/metrics?scraper=a", "User-Agent: one\r\n" },
		{ test_format("/metrics?scraper=%0*d", NAME_LIMIT, 0), "User-Agent: one\r\n" },
	};
	const struct scene scene = start_scene();

	for (size_t i = 0; i < ARRAY_SIZE(clients); i++)
		http_get(scene.serving, clients[i][0], clients[i][1]);
	burst(&scene);
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
		assert_true(is_zero(http_get(scene.serving, clients[i][0], clients[i][1]).body));
		assert_false(is_zero(http_get(scene.serving, clients[i][0], clients[i][1]).body));
	}
	assert_false(is_zero(http_get(scene.serving, "/metrics", "User-Agent: stranger\r\n").body));
	assert_int_equal(http_get(scene.serving, test_format("%s1", clients[3][0]), "").status,
			 400);
}

static void counter_does_not_fall_when_a_proxy_takes_another_connection(void)
{
	const char *proxied = "X-Forwarded-For: 192.0.2.1\r\n";
	const struct scene scene = start_scene();
	const int pool[] = { connect_for_good(scene.serving), connect_for_good(scene.serving) };

	for (size_t i = 0; i < ARRAY_SIZE(pool); i++)
		ask(pool[i], "GET", proxied);
	burst(&scene);
	assert_true(is_zero(ask(pool[0], "GET", proxied)));
	assert_false(is_zero(ask(pool[0], "GET", proxied)));
	assert_false(is_zero(ask(pool[1], "GET", proxied)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_connection_gets_its_zero_and_head_does_not_use_it_up),
		TEST(client_that_connects_anew_is_known_by_its_agent_or_its_name),
		TEST(counter_does_not_fall_when_a_proxy_takes_another_connection),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
