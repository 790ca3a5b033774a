/* SPDX-License-Identifier: MIT */
/* Running the built `bpfstat serve` on a free loopback port, and talking to it. */
#ifndef BPFSTAT_SUPPORT_SERVE_H
#define BPFSTAT_SUPPORT_SERVE_H

#include <sys/capability.h>

#include "support/metrics.h"
#include "support/process.h"

/* Fast enough for a test to wait for a few, and slow enough for an emulated guest. */
#define SERVE_TICK "-I 100 "

#define CAPABILITY(number) (UINT64_C(1) << (number))
#define COUNTING_CAPABILITIES (CAPABILITY(CAP_BPF) | CAPABILITY(CAP_PERFMON))

struct serving {
	struct process *process;
	const char *url; /* of /metrics, as bpfstat announced it */
	int port;
	bool is_ipv6;
};

struct http_answer {
	int status; /* 0 if the server hung up without one */
	const char *head;
	const char *body; /* NUL-terminated */
	size_t body_size;
};

/* Runs `bpfstat serve --listen 127.0.0.1:0 ARGUMENTS`, and returns once it serves. */
struct serving *serving_start(const char *arguments_format, ...) PRINTF_LIKE(1, 2);
/* The same for one that the test has started. */
struct serving *serving_await(struct process *process);
/* The same as a user without a name, who has only CAP_BPF and CAP_PERFMON. Does not wait. */
struct process *serving_spawn_unprivileged(const char *arguments);
/* Sends SIGTERM; it must exit 0. */
void serving_stop(struct serving *serving);

/* A socket, for the caller to close. */
int http_connect(const struct serving *serving);
/* Sends all that it can. */
void http_send(int fd, const char *bytes, size_t size);
/* Reads until the server hangs up, and closes `fd`. */
struct http_answer http_receive(int fd);
/* `headers` are whole lines with their CRLF, or "". */
struct http_answer http_get(const struct serving *serving, const char *path, const char *headers);

const struct metrics *serving_scrape(const struct serving *serving);
/* The first page of a later snapshot than `page`. */
const struct metrics *serving_scrape_after(const struct serving *serving,
					   const struct metrics *page);
/* A page on which no series is new. */
const struct metrics *serving_scrape_past_zeros(const struct serving *serving);
/* Such a page with everything that happened before the call. */
const struct metrics *serving_settle(const struct serving *serving);

/* A line of /proc/PID/status, such as "RssAnon" in kB, or "CapPrm" with base 16. */
uint64_t status_field(pid_t pid, const char *name, int base);
/* Fails unless it has several threads, and each has just these capabilities; or none, but for the
 * first. */
void serving_check_capabilities(const struct serving *serving, uint64_t capabilities);

#endif
