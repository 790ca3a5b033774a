// SPDX-License-Identifier: MIT
/* stat and serve are given the same snapshots, and must give each count to the same name. */
#include <string.h>

#include "support/metrics.h"
#include "support/random_host.h"
#include "support/report.h"
#include "support/scratch.h"

#define HOSTS 8
#define SECONDS 25
#define WHOLE_EVENT "page-faults"
#define GAPPED_EVENT "minor-faults"
#define EVENTS "-e " WHOLE_EVENT "," GAPPED_EVENT

/* A view of stat's and a level of serve's that must agree, label by label. */
struct pairing {
	const char *view;
	const char *member; /* of the view's rows */
	const char *level;
	const char *label;
};

static const struct pairing by_cgroup = { "cgroup", "cgroup", "cgroup", "cgroup" };
static const struct pairing by_process = { "process", "comm", "process", "process" };
static const struct pairing by_comm = { "comm", "comm", "thread", "thread" };
static const struct pairing by_tid = { "thread", "tid", "thread", "tid" };

static const struct metrics *page_of(const struct script *script, int interval, const char *options)
{
	const char *path = scratch_path("page.prom");

	script_output(script, command_serve, EVENTS " -I %ds --textfile %s %s", interval, path,
		      options);
	return metrics_parse(scratch_read(path));
}

static const json_t *rows_of(const struct script *script, int interval,
			     const struct pairing *pairing, const char *options)
{
	const char *lines = script_output(script, command_stat,
					  "-a --format jsonl " EVENTS " -I %ds --by %s %s",
					  interval, pairing->view, options);

	return report_rows(report_parse(lines), .type = pairing->view);
}

static const char *label_of(const json_t *row, const struct pairing *pairing)
{
	const json_t *member = json_object_get(row, pairing->member);

	if (json_is_integer(member))
		return test_format("%s=\"%lld\"", pairing->label, json_integer_value(member));
	return test_format("%s=\"%s\"", pairing->label, json_string_value(member));
}

static uint64_t served(const struct metrics *page, const struct pairing *pairing, const char *label,
		       const char *event)
{
	const char *name = test_format("bpfstat_%s_events_total{", pairing->level);
	uint64_t sum = 0;

	for (const struct metric_sample *at = page->samples; at < page->samples + page->count; at++)
		if (!strncmp(at->series, name, strlen(name)) && strstr(at->series, label) &&
		    strstr(at->series, event))
			sum += at->units;
	return sum;
}

/* A null value adds nothing, as in a series. The sums show that serve has no further rows. */
static void assert_agreement(const json_t *rows, const struct metrics *page,
			     const struct pairing *pairing, const char *event)
{
	json_t *sums = test_parse_json("{}"), *row, *sum;
	const char *label;
	uint64_t total = 0;
	size_t index;

	json_array_foreach(rows, index, row) {
		const json_int_t value =
			json_integer_value(json_object_get(row_reading(row, event), "value"));

		label = label_of(row, pairing);
		json_object_set_new(
			sums, label,
			json_integer(json_integer_value(json_object_get(sums, label)) + value));
		total += (uint64_t)value;
	}
	json_object_foreach(sums, label, sum)
		if (served(page, pairing, label, event) != (uint64_t)json_integer_value(sum))
			test_fail("%s of %s: stat has %lld, and serve %ju", event, label,
				  json_integer_value(sum),
				  (uintmax_t)served(page, pairing, label, event));
	assert_true(total > 0);
	assert_int_equal(served(page, pairing, "", event), total);
}

static void assert_truth(const struct random_host *host, const struct metrics *page)
{
	for (size_t i = 0; i < RANDOM_HOST_CGROUPS; i++) {
		const char *label = test_format("cgroup=\"%s\"", random_host_cgroups[i]);

		assert_int_equal(served(page, &by_cgroup, label, WHOLE_EVENT), host->counts[i]);
		assert_int_equal(metrics_sum(page, "bpfstat_cgroup_threads", label),
				 host->alive[i]);
	}
}

static void rows_agree_through_late_names_renames_moves_and_execs(void)
{
	struct random random = random_seeded();

	for (int round = 0; round < HOSTS; round++) {
		const struct random_host host = random_host_new(&random, SECONDS);
		const int interval = round % 2 ? 1 : 2 + (int)random_below(&random, 6);
		const struct script *script = host.script;
		const struct metrics *apart = page_of(script, interval, "--no-fold --tids");
		const struct metrics *folded = page_of(script, interval, "");
		const json_t *cgroups = rows_of(script, interval, &by_cgroup, "");

		assert_truth(&host, folded);
		assert_agreement(cgroups, folded, &by_cgroup, WHOLE_EVENT);
		assert_agreement(cgroups, folded, &by_cgroup, GAPPED_EVENT);
		assert_agreement(rows_of(script, interval, &by_tid, ""), apart, &by_tid,
				 WHOLE_EVENT);
		assert_agreement(rows_of(script, interval, &by_comm, ""), apart, &by_comm,
				 WHOLE_EVENT);
		assert_agreement(rows_of(script, interval, &by_comm, "--fold"), folded, &by_comm,
				 WHOLE_EVENT);
		/* In a longer one, a process can be renamed after some of its threads have gone. */
		if (interval == 1)
			assert_agreement(rows_of(script, interval, &by_process, ""), folded,
					 &by_process, WHOLE_EVENT);
	}
}

static void service_gets_its_series_once_its_name_arrives(void)
{
	struct script *script = script_new();
	const struct metrics *page;

	for (uint64_t second = 1; second <= 3; second++)
		scene_slice(script_scene(script), .serial = 1,
			    .cgroup = second == 1 ? "[unknown]" : "/db.service", .ns = 9,
			    .readings = { WHOLE(second, 9) });
	page = page_of(script, 1, "");
	assert_int_equal(served(page, &by_cgroup, "[unknown]", WHOLE_EVENT), 1);
	assert_int_equal(served(page, &by_cgroup, "/db.service", WHOLE_EVENT), 5);
	assert_int_equal(metrics_sum(page, "bpfstat_cgroup_threads", "[unknown]"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(rows_agree_through_late_names_renames_moves_and_execs),
		TEST(service_gets_its_series_once_its_name_arrives),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
