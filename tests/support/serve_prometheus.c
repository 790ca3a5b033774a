// SPDX-License-Identifier: MIT
#include "support/serve_prometheus.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/machine.h"
#include "support/scratch.h"

struct question {
	const struct prometheus *prometheus;
	const char *query;
	json_t *result;
};

struct prometheus prometheus_start(const struct serving *serving, int interval_seconds,
				   const char *settings)
{
	const char *instance = test_format("127.0.0.1:%d", serving->port);
	const char *configuration = scratch_path("prometheus.yml");
	struct process *process;
	const char *address;

	require_program("prometheus");
	require_program("curl");
	scratch_write(configuration, test_format("scrape_configs:\n"
						 "  - job_name: bpfstat\n"
						 "    scrape_interval: %ds\n"
						 "    static_configs: [{targets: ['%s']}]\n%s",
						 interval_seconds, instance, settings));
	process = process_start(
		"prometheus --config.file=%s --storage.tsdb.path=%s --web.listen-address=127.0.0.1:0",
		configuration, scratch_folder());
	process_await(process, &process->err, "Server is ready");
	process->err.consumed = 0;
	address = strstr(process_await(process, &process->err, "\"Listening on\""), "127.0.0.1:");
	assert_non_null(address);
	return (struct prometheus){
		test_format("http://%.*s/api/v1/query", (int)strcspn(address, " "), address),
		instance,
	};
}

json_t *prometheus_ask(const struct prometheus *prometheus, const char *query)
{
	const char *file = scratch_path("query");
	json_t *answer;

	scratch_write(file, query);
	answer = test_parse_json(
		process_output(CURL "--data-urlencode query@%s %s", file, prometheus->url));
	if (strcmp(member_string(answer, "status"), "success"))
		test_fail("%s\nfailed: %s", query, test_show_json(answer));
	return json_object_get(json_object_get(answer, "data"), "result");
}

static bool has_answer(void *context)
{
	struct question *question = context;

	question->result = prometheus_ask(question->prometheus, question->query);
	if (!json_array_size(question->result))
		usleep(250000);
	return json_array_size(question->result);
}

double prometheus_await_value(const struct prometheus *prometheus, const char *query)
{
	struct question question = { prometheus, query, NULL };
	const json_t *pair;

	process_await_condition(has_answer, &question, query);
	pair = json_object_get(json_array_get(question.result, 0), "value");
	return strtod(json_string_value(json_array_get(pair, 1)), NULL);
}

void prometheus_await_snapshots(const struct prometheus *prometheus)
{
	/* A scrape of the present, one of the new series as 0, and one of their counts. */
	for (int scrapes = 0; scrapes < 3; scrapes++)
		prometheus_await_value(
			prometheus,
			test_format("bpfstat_snapshots_total > %.0f",
				    prometheus_await_value(prometheus, "bpfstat_snapshots_total") +
					    1));
}
