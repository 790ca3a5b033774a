// SPDX-License-Identifier: MIT
/* The exporter and packaging/, beside the real Prometheus, promtool, curl and systemd. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/serve/library.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"
#include "support/serve_prometheus.h"
#include "support/sysfs.h"

#define CURL_HANDSHAKE_FAILED 35
#define TOKEN "s3cret"
#define ODD_NAMES \
	"thread [ name=a%22b%2Cc hold ] thread [ name=a%5Cb%0A%1B[2J hold ] " \
	"thread [ name=half%E2%82 hold ] thread [ name= hold ] thread [ name=%7B%7D%20%23 hold ] " \
	"fork [ name=[other] hold ] gather=6"
#define QUERIED_EVENTS \
	"-e page-faults,context-switches,involuntary-switches,cycles,instructions --states --blame"
/* What Grafana takes the scrape interval to be, unless a query has a "Min step". */
#define GRAFANA_STEP_SECONDS 15

struct secrets {
	const char *certificate, *key, *token;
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

/* A simulated PMU gives the queries of IPC and of margins their series. */
static struct serving *serve_with_pmu(const char *arguments)
{
	require_root();
	return serving_await(
		process_start("fake_pmu %s -- bpfstat serve --listen 127.0.0.1:0 " SERVE_TICK "%s",
			      sysfs_with_core(), arguments));
}

static struct serving *serve_securely(const struct secrets *secrets, const char *arguments)
{
	return serving_start(SERVE_TICK "--tls-cert %s --tls-key %s --token-file %s %s",
			     secrets->certificate, secrets->key, secrets->token, arguments);
}

static struct prometheus start_prometheus(const char *arguments)
{
	const struct secrets secrets = make_secrets();

	return prometheus_start(serve_securely(&secrets, arguments), 1,
				test_format("    scheme: https\n"
					    "    tls_config: {ca_file: '%s'}\n"
					    "    authorization: {credentials_file: '%s'}\n",
					    secrets.certificate, secrets.token));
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

	prometheus_await_value(&prometheus, "up == 1");
	actor_step(actor);
	prometheus_await_snapshots(&prometheus);
	count = prometheus_await_value(&prometheus, series);
	if (count != 12300)
		repeat_if_marked(witness, .comm = "short-*");

	assert_between(count, 12300, 12300);
	assert_between(
		prometheus_await_value(&prometheus, test_format("min_over_time(%s[10m])", series)),
		0, 0);
	assert_between(prometheus_await_value(&prometheus, "sum(bpfstat_process_events_total)"),
		       12300, 12300);
	assert_between(
		prometheus_await_value(&prometheus, "bpfstat_thread_threads{thread='a\"b,c'}"), 1,
		1);
}

static const char *replace(const char *text, const char *old, const char *new)
{
	const char *at = strstr(text, old);

	if (!at)
		return text;
	return test_format("%.*s%s%s", (int)(at - text), text, new,
			   replace(at + strlen(old), old, new));
}

static const char *fill_in(const char *query, const char *instance, long step_seconds)
{
	const char *const variables[][2] = {
		{ "$instance", instance },
		/* The least that Grafana makes of it, on a panel of a short time range. */
		{ "$__rate_interval", test_format("%lds", 4 * step_seconds) },
		{ "$event", "page-faults" },
		{ "$cgroup", ".*" },
		{ "$process", ".*" },
		{ "$service", ".*" },
		{ "$pod", ".*" },
		{ "$app", ".*" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		query = replace(query, variables[i][0], variables[i][1]);
	return query;
}

static long step_of(const json_t *target)
{
	const char *step = json_string_value(json_object_get(target, "interval"));
	char *unit;
	long count;

	if (!step)
		return GRAFANA_STEP_SECONDS;
	count = strtol(step, &unit, 10);
	assert_true(!strcmp(unit, "s") || !strcmp(unit, "m"));
	return *unit == 'm' ? 60 * count : count;
}

static const json_t *read_dashboard(void)
{
	return test_parse_json(scratch_read("packaging/grafana/bpfstat.json"));
}

/* Those of the panels, the host's CPUs first, and then those of the manual. */
static const json_t *all_queries(const char *instance)
{
	const char *fence = "```promql\n",
		   *manual = test_format("%s%s", scratch_read("docs/production.md"),
					 scratch_read("docs/expressions.md"));
	const json_t *panels = json_object_get(read_dashboard(), "panels");
	json_t *queries = test_parse_json("[]"), *panel, *target;
	size_t i, j, of_panels;

	json_array_foreach(panels, i, panel)
		json_array_foreach(json_object_get(panel, "targets"), j, target)
			json_array_append_new(queries,
					      json_string(fill_in(member_string(target, "expr"),
								  instance, step_of(target))));
	of_panels = json_array_size(queries);
	for (const char *at = strstr(manual, fence); at; at = strstr(at, fence)) {
		at += strlen(fence);
		json_array_append_new(queries, json_stringn(at, strcspn(at, "`")));
	}
	assert_true(of_panels >= 20 && json_array_size(queries) >= of_panels + 5);
	return queries;
}

/* Grafana's label_values(SERIES, LABEL), as a query that has samples if the label has values. */
static const char *as_query(const char *label_values)
{
	const char *series = strchr(label_values, '(') + 1, *comma = strrchr(label_values, ',');
	const char *label = test_format("%.*s", (int)strcspn(comma + 2, ")"), comma + 2);

	return test_format("%.*s and on (%s) {%s!=\"\"}", (int)(comma - series), series, label,
			   label);
}

static void check_variables(const struct prometheus *prometheus)
{
	const json_t *list =
		json_object_get(json_object_get(read_dashboard(), "templating"), "list");
	const json_t *variable;
	size_t i;

	json_array_foreach(list, i, variable)
		if (!strcmp(member_string(variable, "type"), "query"))
			prometheus_await_value(prometheus,
					       fill_in(as_query(member_string(variable, "query")),
						       prometheus->instance, GRAFANA_STEP_SECONDS));
}

/* The tests of the rules make up their series, so they would not notice a wrong name. */
static size_t check_names_in_alerts(const struct prometheus *prometheus)
{
	const char *text = scratch_read("packaging/prometheus/alerts.yml");
	size_t checked = 0;

	for (const char *at = strstr(text, "bpfstat_"); at; at = strstr(at + 1, "bpfstat_")) {
		prometheus_await_value(prometheus,
				       test_format("%.*s", (int)strcspn(at, "{[ \n"), at));
		checked++;
	}
	return checked;
}

/* So that the queries by service and by pod have their series. */
static struct process *start_in_service_and_pod(const char *script)
{
	const struct cgroup service = scratch_cgroup_below(scratch_cgroup(), "db.service");
	const struct cgroup pod = scratch_cgroup_below(scratch_cgroup_below(service, "kubepods"),
						       "pod0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0");

	return actor_start("cgroup=%s say=ready %s", pod.folder, script);
}

static void every_query_of_the_dashboard_the_alerts_and_the_manual_has_data(void)
{
	const struct prometheus prometheus =
		prometheus_start(serve_with_pmu(QUERIED_EVENTS), 1, "");
	const json_t *queries = all_queries(prometheus.instance), *query;
	size_t i;

	start_in_service_and_pod("repeat [ faults=200 spin=10 sleep=100 ]");
	json_array_foreach(queries, i, query)
		prometheus_await_value(&prometheus, json_string_value(query));
	check_variables(&prometheus);
	assert_true(check_names_in_alerts(&prometheus) >= 5);
}

/* Each series of the page grows by 1 with every scrape. JSON is YAML too. */
static json_t *made_up_series(const struct metrics *page)
{
	json_t *inputs = json_array();

	for (size_t i = 0; i < page->count; i++) {
		const char *series = page->samples[i].series;

		series = strchr(series, '{') ? replace(series, "{", "{instance=\"a\",") :
					       test_format("%s{instance=\"a\"}", series);
		json_array_append_new(inputs,
				      json_pack("{ss ss}", "series", series, "values", "1+1x60"));
	}
	return inputs;
}

static void expect_one(json_t *checks, const char *query, int seconds)
{
	json_array_append_new(checks, json_pack("{ss ss s[{ss si}]}", "expr", query, "eval_time",
						test_format("%ds", seconds), "exp_samples",
						"labels", "{}", "value", 1));
}

static void panels_and_queries_have_data_at_scrape_intervals_from_15_to_60_seconds(void)
{
	const struct serving *serving = serve_with_pmu(QUERIED_EVENTS);
	const json_t *queries = all_queries("a"), *query;
	const char *file = scratch_path("test.yml");
	json_t *suite = test_parse_json("{\"tests\": []}");
	const struct metrics *page;
	size_t i;

	require_program("promtool");
	start_in_service_and_pod("repeat [ faults=20 sleep=10 ]");
	/* So that the hook's cost is on the page. */
	process_output("actor cpu=%d repeat=300 [ nap=100 ]", machine_cpu(0));
	page = serving_settle(serving);
	for (int interval = 15; interval <= 60; interval += 15) {
		json_t *checks = json_array();

		/* Just before a scrape, when a window holds the fewest. */
		json_array_foreach(queries, i, query)
			expect_one(checks,
				   test_format("count(%s) > bool 0", json_string_value(query)),
				   719);
		/* One second on a CPU for each one counted is one CPU, however old the pages were.
		 */
		expect_one(checks,
			   test_format("max(%s)", json_string_value(json_array_get(queries, 0))),
			   719);
		json_array_append_new(json_object_get(suite, "tests"),
				      json_pack("{ss so so}", "interval",
						test_format("%ds", interval), "input_series",
						made_up_series(page), "promql_expr_test", checks));
	}
	assert_ok(json_dump_file(suite, file, 0));
	assert_contains(process_output("promtool test rules %s", file), "SUCCESS");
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
		TEST(panels_and_queries_have_data_at_scrape_intervals_from_15_to_60_seconds),
		TEST(promtool_accepts_the_page_with_odd_names),
		TEST(alerts_fire_when_they_should),
		TEST(systemd_accepts_the_unit),
		TEST(tls_serves_only_those_who_speak_it_and_have_the_token),
		TEST(tls_follows_the_policy_of_the_host),
		TEST(key_of_another_certificate_is_a_clear_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
