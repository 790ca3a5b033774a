/* SPDX-License-Identifier: MIT */
/* A real Prometheus on a free loopback port, which scrapes one bpfstat. */
#ifndef BPFSTAT_SUPPORT_SERVE_PROMETHEUS_H
#define BPFSTAT_SUPPORT_SERVE_PROMETHEUS_H

#include "support/report.h"
#include "support/serve.h"

#define CURL "curl -q -sS --noproxy * --max-time 60 "

struct prometheus {
	const char *url;
	const char *instance;
};

/* `settings` are further lines of its job, indented by four, or "". */
struct prometheus prometheus_start(const struct serving *serving, int interval_seconds,
				   const char *settings);

/* Fails unless the query runs. Returns its samples. */
json_t *prometheus_ask(const struct prometheus *prometheus, const char *query);
/* The first sample's value, once there is one. */
double prometheus_await_value(const struct prometheus *prometheus, const char *query);
/* Returns once it has all that happened before the call. */
void prometheus_await_snapshots(const struct prometheus *prometheus);

#endif
