// SPDX-License-Identifier: MIT
/* The exporter and packaging/, beside the real Prometheus, promtool, curl and systemd. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/serve/library.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"
#include "support/serve.h"

#define CURL_HANDSHAKE_FAILED 35
#define CURL "curl -q -sS --noproxy * --max-time 60 "
#define TOKEN "s3cret"
#define ODD_NAMES \
	"thread [ name=a%22b%2Cc hold ] thread [ name=a%5Cb%0A%1B[2J hold ] " \
	"thread [ name=half%E2%82 hold ] thread [ name= hold ] thread [ name=%7B%7D%20%23 hold ] " \
	"fork [ name=[other] hold ] gather=6"
/* Without a PMU, these two give the queries of IPC something to divide. */
#define STAND_INS "software/config=2,name=cycles/,software/config=2,name=instructions/"

struct secrets {
	const char *certificate, *key, *token;
};

struct prometheus {
	const char *url;
	const char *instance;
};

struct question {
	const struct prometheus *prometheus;
	const char *query;
	json_t *result;
};

static struct secrets make_secrets(void)
{
	const struct secrets secrets = { scratch_path("host.crt"), scratch_path("host.key"),
					 scratch_path("token") };

	require_program("openssl");
	require_program("curl");
	process_output(
		"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "
		"-subj /CN=bpfstat -addext subjectAltName=IP:127.0.0.1 -out %s -keyout %s",
		secrets.certificate, secrets.key);
	scratch_write(secrets.token, TOKEN "\n");
	return secrets;
}

static struct serving *serve_securely(const struct secrets *secrets, const char *arguments)
{
	return serving_start(SERVE_TICK "--tls-cert %s --tls-key %s --token-file %s %s",
			     secrets->certificate, secrets->key, secrets->token, arguments);
}

static struct prometheus start_prometheus(const char *arguments)
{
	const struct secrets secrets = make_secrets();
	const char *instance =
		test_format("127.0.0.1:%d", serve_securely(&secrets, arguments)->port);
	const char *configuration = scratch_path("prometheus.yml");
	struct process *process;
	const char *address;

	require_program("prometheus");
	scratch_write(configuration, test_format("scrape_configs:\n"
						 "  - job_name: bpfstat\n"
						 "    scrape_interval: 1s\n"
						 "    scheme: https\n"
						 "    tls_config: {ca_file: '%s'}\n"
						 "    authorization: {credentials_file: '%s'}\n"
						 "    static_configs: [{targets: ['%s']}]\n",
						 secrets.certificate, secrets.token, instance));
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

/* Fails unless the query runs. Returns its samples. */
static json_t *ask(const struct prometheus *prometheus, const char *query)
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

	question->result = ask(question->prometheus, question->query);
	if (!json_array_size(question->result))
		usleep(250000);
	return json_array_size(question->result);
}

/* The first sample's value, once there is one. */
static double await_value(const struct prometheus *prometheus, const char *query)
{
	struct question question = { prometheus, query, NULL };
	const json_t *pair;

	process_await_condition(has_answer, &question, query);
	pair = json_object_get(json_array_get(question.result, 0), "value");
	return strtod(json_string_value(json_array_get(pair, 1)), NULL);
}

static void await_snapshots(const struct prometheus *prometheus)
{
	/* A scrape of the present, one of the new series as 0, and one of their counts. */
	for (int scrapes = 0; scrapes < 3; scrapes++)
		await_value(prometheus,
			    test_format("bpfstat_snapshots_total > %.0f",
					await_value(prometheus, "bpfstat_snapshots_total") + 1));
}

static void prometheus_gets_the_exact_count_of_short_lived_threads(void)
{
	struct process *actor = actor_start(
		"%s say=ready wait repeat=4 [ thread=25 [ name=short-# calls=123 ] sleep=300 ] "
		"sleep=100 say=done wait",
		ODD_NAMES);
	const struct prometheus prometheus =
		start_prometheus(test_format("-e " ORACLE " --tree -p %d", actor->pid));
	struct witness *witness = witness_start("-p %d", actor->pid);
	const char *series = "bpfstat_thread_events_total{thread=\"short-*\",event=\"" ORACLE "\"}";
	double count;

	await_value(&prometheus, "up == 1");
	actor_step(actor);
	await_snapshots(&prometheus);
	count = await_value(&prometheus, series);
	if (count != 12300)
		repeat_if_marked(witness, .comm = "short-*");

	assert_between(count, 12300, 12300);
	assert_between(await_value(&prometheus, test_format("min_over_time(%s[10m])", series)), 0,
		       0);
	assert_between(await_value(&prometheus, "sum(bpfstat_process_events_total)"), 12300, 12300);
	assert_between(await_value(&prometheus, "bpfstat_thread_threads{thread='a\"b,c'}"), 1, 1);
}

static const char *replace(const char *text, const char *old, const char *new)
{
	const char *at = strstr(text, old);

	if (!at)
		return text;
	return test_format("%.*s%s%s", (int)(at - text), text, new,
			   replace(at + strlen(old), old, new));
}

static void check_dashboard_query(const struct prometheus *prometheus, const char *query)
{
	const char *const variables[][2] = {
		{ "$instance", prometheus->instance },
		{ "$__rate_interval", "1m" },
		{ "$event", "page-faults" },
		{ "$cgroup", ".*" },
		{ "$process", ".*" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		query = replace(query, variables[i][0], variables[i][1]);
	await_value(prometheus, query);
}

/* Grafana's label_values(SERIES, LABEL), as a query that has samples if the label has values. */
static const char *as_query(const char *label_values)
{
	const char *series = strchr(label_values, '(') + 1, *comma = strrchr(label_values, ',');
	const char *label = test_format("%.*s", (int)strcspn(comma + 2, ")"), comma + 2);

	return test_format("%.*s and on (%s) {%s!=\"\"}", (int)(comma - series), series, label,
			   label);
}

static size_t check_dashboard(const struct prometheus *prometheus)
{
	const json_t *dashboard = test_parse_json(scratch_read("packaging/grafana/bpfstat.json"));
	const json_t *variables = json_object_get(json_object_get(dashboard, "templating"), "list");
	const json_t *panels = json_object_get(dashboard, "panels");
	size_t checked = 0;

	for (size_t i = 0; i < json_array_size(panels); i++) {
		const json_t *targets = json_object_get(json_array_get(panels, i), "targets");

		for (size_t target = 0; target < json_array_size(targets); target++, checked++)
			check_dashboard_query(
				prometheus, member_string(json_array_get(targets, target), "expr"));
	}
	for (size_t i = 0; i < json_array_size(variables); i++) {
		const json_t *variable = json_array_get(variables, i);

		if (!strcmp(member_string(variable, "type"), "query"))
			check_dashboard_query(prometheus,
					      as_query(member_string(variable, "query")));
	}
	return checked;
}

static size_t check_manual(const struct prometheus *prometheus)
{
	const char *fence = "```promql\n", *text = scratch_read("docs/production.md");
	size_t checked = 0;

	for (const char *at = strstr(text, fence); at; at = strstr(at, fence), checked++) {
		at += strlen(fence);
		await_value(prometheus, test_format("%.*s", (int)strcspn(at, "`"), at));
	}
	return checked;
}

/* The tests of the rules make up their series, so they would not notice a wrong name. */
static size_t check_names_in_alerts(const struct prometheus *prometheus)
{
	const char *text = scratch_read("packaging/prometheus/alerts.yml");
	size_t checked = 0;

	for (const char *at = strstr(text, "bpfstat_"); at; at = strstr(at + 1, "bpfstat_")) {
		await_value(prometheus, test_format("%.*s", (int)strcspn(at, "[ \n"), at));
		checked++;
	}
	return checked;
}

static void every_query_of_the_dashboard_the_alerts_and_the_manual_has_data(void)
{
	const struct prometheus prometheus = start_prometheus(
		"-e page-faults,context-switches,involuntary-switches,runqueue-wait," STAND_INS);

	actor_start("say=ready repeat [ faults=200 spin=10 sleep=100 ]");
	assert_true(check_dashboard(&prometheus) >= 20);
	assert_true(check_manual(&prometheus) >= 5);
	assert_true(check_names_in_alerts(&prometheus) >= 5);
}

static void promtool_accepts_the_page_with_odd_names(void)
{
	struct process *actor = actor_start("%s say=ready wait", ODD_NAMES);
	const struct serving *serving = serving_start(
		SERVE_TICK "--tids -e task-clock,page-faults,runqueue-wait,user_time,system_time,"
			   "duration_time --tree -p %d",
		actor->pid);
	const char *page = serving_settle(serving)->text, *file = scratch_path("page");

	require_program("promtool");
	assert_contains(page, "thread=\"half\\\\xe2\\\\x82\"");
	assert_contains(page, "\nbpfstat_thread_user_seconds_total{");
	scratch_write(file, page);
	process_output("sh -c 'promtool check metrics <%s'", file);
}

static void alerts_fire_when_they_should(void)
{
	require_program("promtool");
	assert_contains(process_output("promtool test rules packaging/prometheus/alerts_test.yml"),
			"SUCCESS");
}

static void systemd_accepts_the_unit(void)
{
	const char *unit = scratch_path("bpfstat.service");
	char *binary = test_format("%s", process_output("sh -c 'command -v bpfstat'"));
	struct process *process;

	require_program("systemd-analyze");
	/* It checks that the program exists, and only warns of a setting that it does not know. */
	scratch_write(unit, replace(scratch_read("packaging/systemd/bpfstat.service"),
				    "/usr/bin/bpfstat", strsep(&binary, "\n")));
	process = process_run("systemd-analyze verify --man=no %s", unit);
	assert_status(process, 0);
	assert_lacks(process->err.text, "bpfstat");
}

static void tls_serves_only_those_who_speak_it_and_have_the_token(void)
{
	const struct secrets secrets = make_secrets();
	struct serving *serving = serve_securely(&secrets, "");
	const char *curl =
		test_format(CURL "--fail --cacert %s %s", secrets.certificate, serving->url);
	const int silent = http_connect(serving);

	assert_contains(serving->url, "https://");
	assert_int_equal(http_get(serving, "/healthz", "").status, 0);
	assert_contains(process_run("%s --oauth2-bearer wrong", curl)->err.text, "401");
	metrics_parse(process_output("%s --compressed --oauth2-bearer " TOKEN, curl));
	close(silent);
	serving_stop(serving);
}

static void tls_follows_the_policy_of_the_host(void)
{
	const struct secrets secrets = make_secrets();
	const char *policy = scratch_path("gnutls.config"), *curl;
	const struct serving *serving;
	struct microhttpd mhd;
	struct error error;

	require_root();
	assert_int_equal(microhttpd_load(&mhd, &error), 0);
	scratch_write(policy, microhttpd_follows_tls_policy(&mhd) ?
				      "[priorities]\nSYSTEM = NORMAL:-VERS-TLS1.2\n" :
				      "[overrides]\ndisabled-version = tls1.2\n");
	serving = serving_await(process_start("env GNUTLS_SYSTEM_PRIORITY_FILE=%s bpfstat serve "
					      "--listen 0 --tls-cert %s --tls-key %s",
					      policy, secrets.certificate, secrets.key));
	curl = test_format(CURL "--fail --cacert %s %s", secrets.certificate, serving->url);
	assert_status(process_run("%s --tlsv1.3", curl), 0);
	assert_status(process_run("%s --tls-max 1.2", curl), CURL_HANDSHAKE_FAILED);
}

static void key_of_another_certificate_is_a_clear_error(void)
{
	const struct secrets one = make_secrets(), other = make_secrets();
	struct process *process;

	require_root();
	process = process_run("bpfstat serve " SERVE_TICK "--listen 0 --tls-cert %s --tls-key %s",
			      one.certificate, other.key);
	assert_status(process, 1);
	assert_contains(process->err.text, other.key);
	assert_contains(process->err.text, "do not match");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(prometheus_gets_the_exact_count_of_short_lived_threads),
		TEST(every_query_of_the_dashboard_the_alerts_and_the_manual_has_data),
		TEST(promtool_accepts_the_page_with_odd_names),
		TEST(alerts_fire_when_they_should),
		TEST(systemd_accepts_the_unit),
		TEST(tls_serves_only_those_who_speak_it_and_have_the_token),
		TEST(tls_follows_the_policy_of_the_host),
		TEST(key_of_another_certificate_is_a_clear_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
