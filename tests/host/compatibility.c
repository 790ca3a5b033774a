// SPDX-License-Identifier: MIT
/*
 * A program written for a release works with every later one. Each test describes a part of the
 * built binary's interface as facts, and holds them against those under tests/released. To add a
 * release, give the tables below a case for whatever is new, and run
 *
 *	make test TESTS=host/compatibility TEST_WRITE_RELEASE=VERSION
 *
 * The names of the cases are in the released files, so they stay as they are.
 */
#include <ctype.h>
#include <string.h>

#include "support/bpfstat.h"
#include "support/fields.h"
#include "support/released.h"
#include "support/scratch.h"
#include "support/sysfs.h"
#if HAVE_SERVE
#include "support/serve.h"
#endif

/* So many slices that missed switches cannot leave a thread without a name or a value. */
#define NAPS "repeat=20 [ nap=100 ]"
#define ONE_THREAD " -- actor " NAPS
#define FOUR_THREADS " -- actor thread=3 [ " NAPS " hold ] gather=3 release"
/* The hook's cost is unknown until one of its runs is timed: one in 251 on each CPU. */
#define MANY_SWITCHES "actor cpu=%d repeat=300 [ nap=100 ]"

#define CLOCK "-e task-clock "
/* No kernel has a software event of that number. */
#define ABSENT "-e software/config=99,name=absent/ "
/* Above the kernel's highest id. */
#define NO_PROCESS "-p 4194304 "
#define JSONL "--format jsonl -o - "
/* For what a live run has only by chance, or only on some machines. */
#define RECORDING(name) "tests/recordings/format-1/" name ".rec "
#define REPLAY(name) "--replay " RECORDING(name)
#define COMPARISON REPLAY("runs") "--baseline " RECORDING("runs")
#define RATIO_EVENTS \
	"-e cycles,instructions,branches,branch-misses,cache-references,cache-misses," \
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses"

/* Where a PMU makes a difference, fake_pmu hides the machine's own. */
enum pmu {
	ANY_PMU,
	WITH_PMU,
	WITHOUT_PMU
};

static const char *bpfstat_on(enum pmu pmu)
{
	require_root();
	if (pmu == ANY_PMU)
		return "bpfstat";
	return test_format("fake_pmu %s -- bpfstat",
			   pmu == WITH_PMU ? sysfs_with_core() : sysfs_without_core());
}

static json_t *output_lines(enum pmu pmu, const char *arguments)
{
	return fields_lines(process_output("%s %s", bpfstat_on(pmu), arguments));
}

static const char *add_word(const char *words, const char *word)
{
	return test_format("%s%s%s", words, *words ? " " : "", word);
}

struct jsonl_case {
	const char *name;
	const char *line; /* a type, or a check of doctor's: its first line, or its summary */
	const char *path; /* of the part to describe; "" for all, and for the types of line too */
	const char *arguments;
	enum pmu pmu;
};

static bool has_text(const json_t *object, const char *key, const char *text)
{
	const char *found = json_string_value(json_object_get(object, key));

	return found && !strcmp(found, text);
}

static void add_jsonl_case(json_t *facts, const struct jsonl_case *c, const char *prefix)
{
	const json_t *lines = output_lines(c->pmu, test_format("%s %s", prefix, c->arguments));
	const json_t *keys = fields_split(c->path, ".");
	const char *types = "", *last_type = "";
	json_t *part = NULL;

	for (size_t i = 0; i < json_array_size(lines); i++) {
		json_t *line = test_parse_json(fields_at(lines, i));
		const char *type = member_string(line, "type");

		if (strcmp(type, last_type))
			types = add_word(types, last_type = type);
		if (strcmp(type, c->line) && !has_text(line, "check", c->line))
			continue;
		if (!part || json_object_get(line, "summary"))
			part = line;
	}
	if (!*c->path)
		facts_add(facts, types, "%s, types of line", c->name);
	for (size_t i = 1; i < json_array_size(keys); i++)
		part = json_is_array(part) ? json_array_get(part, 0) :
					     json_object_get(part, fields_at(keys, i));
	if (part)
		facts_add_json(facts, c->name, c->path, part);
}

static void json_lines_keep_their_types_and_members(void)
{
	const struct process *parent = actor_start("fork [ say=ready wait ]");
	const struct jsonl_case cases[] = {
		{ "thread", "thread", "", CLOCK ONE_THREAD, ANY_PMU },
		{ "process", "process", "", CLOCK "--by process" ONE_THREAD, ANY_PMU },
		{ "comm", "comm", "", CLOCK "--by comm" ONE_THREAD, ANY_PMU },
		{ "cgroup", "cgroup", "", CLOCK "--by cgroup" ONE_THREAD, ANY_PMU },
		{ "subtree", "cgroup", "", CLOCK "--for-each-cgroup /" ONE_THREAD, ANY_PMU },
		{ "cpu", "cpu", "", CLOCK "-a --by cpu" ONE_THREAD, ANY_PMU },
		{ "cpu of -A", "cpu", "", CLOCK "-a -A" ONE_THREAD, ANY_PMU },
		{ "core", "core", "", CLOCK "-a --per-core" ONE_THREAD, ANY_PMU },
		{ "socket", "socket", "", CLOCK "-a --per-socket" ONE_THREAD, ANY_PMU },
		{ "other", "other", "", CLOCK "--limit 1" FOUR_THREADS, ANY_PMU },
		{ "idle", "idle", "", CLOCK "-a" ONE_THREAD, ANY_PMU },
		{ "unattributed", "unattributed", "", CLOCK "--max-threads 1" FOUR_THREADS,
		  ANY_PMU },
		{ "total", "total", "", CLOCK ONE_THREAD, ANY_PMU },
		{ "summary", "total", "", CLOCK "-I 1h --summary" ONE_THREAD, ANY_PMU },
		{ "run", "run", "", test_format(CLOCK MANY_SWITCHES, machine_cpu(0)), ANY_PMU },
		{ "run of -r", "run", ".runs", CLOCK "-r 2" ONE_THREAD, ANY_PMU },
		{ "run without a COMMAND", "run", ".exit_status", CLOCK "-a --timeout 1", ANY_PMU },
		{ "run without a PMU", "run", ".note", ONE_THREAD, WITHOUT_PMU },
		{ "run of -p", "run", ".uncounted_descendants",
		  test_format(CLOCK "-p %d true", parent->pid), ANY_PMU },
		{ "thread of -G", "thread", ".cgroup", CLOCK "-G /" ONE_THREAD, ANY_PMU },
		{ "thread", "thread", ".events", "-e task-clock,faults" ONE_THREAD, ANY_PMU },
		{ "total", "total", ".events", "-e task-clock,faults " ABSENT ONE_THREAD, ANY_PMU },
		{ "total", "total", ".events", "-e cpu/lines-in,name=with-unit/" ONE_THREAD,
		  WITH_PMU },
		{ "total of -r", "total", ".events", CLOCK "-r 2" ONE_THREAD, ANY_PMU },
		{ "total", "total", ".metrics", RATIO_EVENTS ONE_THREAD, WITH_PMU },
		{ "group", "group", "", CLOCK "--by app,user,cgroup" ONE_THREAD, ANY_PMU },
		{ "thread of --show", "thread", ".labels",
		  REPLAY("host") "--show command,app,user,service,container,pod,namespace",
		  ANY_PMU },
		{ "cluster", "cluster", "", REPLAY("metrics") "--per-cluster", ANY_PMU },
		{ "cache", "cache", "", REPLAY("metrics") "--per-cache", ANY_PMU },
		{ "die", "die", "", REPLAY("metrics") "--per-die", ANY_PMU },
		{ "node", "node", "", REPLAY("metrics") "--per-node", ANY_PMU },
		{ "comm of --blame", "comm", "", REPLAY("host") "--by comm --blame", ANY_PMU },
		{ "total of --blame", "total", ".waited_for.0", REPLAY("host") "--blame", ANY_PMU },
		{ "total of --states", "total", ".events", REPLAY("host") "--states", ANY_PMU },
		{ "estimate", "total", ".events.cycles", REPLAY("multiplexed"), ANY_PMU },
		{ "estimate", "total", ".metrics", REPLAY("multiplexed") "--metric x=cycles/2",
		  ANY_PMU },
		{ "hole", "hole", "", REPLAY("runs") "-I 1h", ANY_PMU },
		{ "comparison", "total", "", COMPARISON, ANY_PMU },
		{ "comparison", "total", ".events.task-clock", COMPARISON, ANY_PMU },
		{ "run of a comparison", "run", ".baseline", COMPARISON, ANY_PMU },
	};
	json_t *facts = facts_new();

	cgroup_mount_point();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		add_jsonl_case(facts, &cases[i], JSONL);
	released_check("jsonl", facts);
}

static void doctors_json_lines_keep_their_types_and_members(void)
{
	static const struct jsonl_case cases[] = {
		{ "sound finding", "btf", "", "", WITHOUT_PMU },
		{ "warning", "pmu", "", "", WITHOUT_PMU },
		{ "pmu-counters", "pmu-counters", ".pmu", "", WITH_PMU },
		{ "pmu-counters", "pmu-counters", ".counters", "", WITH_PMU },
		{ "pmu-counters", "pmu-counters", ".free_counters", "", WITH_PMU },
		{ "pmu-period", "pmu-period", ".smallest_period", "", WITH_PMU },
		{ "verdict", "verdict", "", "", ANY_PMU },
		{ "read-cost", "read-cost", ".read_ns", "", WITHOUT_PMU },
		{ "verdict of --verify", "verdict", "", "--verify", WITHOUT_PMU },
	};
	json_t *facts = facts_new();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		add_jsonl_case(facts, &cases[i], "doctor --format jsonl");
	released_check("doctor", facts);
}

static void add_columns(json_t *facts, const char *suffix, const char *arguments)
{
	const char *text =
		fields_at(output_lines(ANY_PMU, test_format("--format csv -o - %s", arguments)), 0);
	const json_t *header = fields_split(fields_at(fields_split(text, "\r"), 0), ",");

	for (size_t i = 0; i < json_array_size(header); i++)
		facts_add(facts, fields_at(header, i), "column %zu%s", i + 1, suffix);
}

static void csv_gains_columns_only_at_the_end(void)
{
	json_t *facts = facts_new();

	add_columns(facts, "", "true");
	add_columns(facts, " of a comparison by labels", COMPARISON "--by app,user");
	add_columns(facts, " of --per-cache", REPLAY("metrics") "--per-cache");
	released_check("csv", facts);
}

static const char *perf_line(const char *format, const char *options)
{
	const json_t *lines =
		output_lines(ANY_PMU, test_format("%s -o - %s " CLOCK ONE_THREAD, format, options));

	return fields_at(lines, strstr(options, "--summary") ? json_array_size(lines) - 1 : 0);
}

static void perfs_formats_keep_their_fields(void)
{
	/* With -a, since a CPU on which the COMMAND happened not to run is <not counted>. */
	static const char *const cases[][2] = {
		{ "total", "" },
		{ "not supported", ABSENT },
		{ "-I", "-I 1h" },
		{ "--summary", "-I 1h --summary" },
		{ "-r", "-r 2" },
		{ "--per-thread", "--per-thread" },
		{ "-A", "-a -A" },
		{ "--per-core", "-a --per-core" },
		{ "--per-socket", "-a --per-socket" },
		{ "-G", "-G /" },
		{ "--for-each-cgroup", "--for-each-cgroup /" },
		{ "--by cgroup", "--by cgroup" },
		{ "-I --per-core", "-a -I 1h --per-core" },
		{ "-r -G", "-r 2 -G /" },
		{ "--per-die", "-a --per-die" },
		{ "--per-node", "-a --per-node" },
	};
	json_t *facts = facts_new();

	cgroup_mount_point();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		facts_add(facts, facts_shape(perf_line("-x,", cases[i][1])), "-x %s", cases[i][0]);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		facts_add_json(facts, test_format("-j %s", cases[i][0]), "",
			       test_parse_json(perf_line("-j", cases[i][1])));
	released_check("perf", facts);
}

static void add_counted(json_t *facts, const char *name, enum pmu pmu, const char *options)
{
	const json_t *lines = output_lines(pmu, test_format(JSONL "%s" ONE_THREAD, options));
	json_t *events = json_object_get(test_parse_json(fields_at(lines, 0)), "events");
	const char *names = "";

	for (void *at = json_object_iter(events); at; at = json_object_iter_next(events, at))
		names = add_word(names, json_object_iter_key(at));
	facts_add(facts, names, "%s", name);
}

static void stat_keeps_its_default_events_and_list_its_names(void)
{
	static const char *const kinds[] = { "software", "scheduler", "hardware", "cache" };
	json_t *facts = facts_new();

	add_counted(facts, "stat without a PMU", WITHOUT_PMU, "");
	add_counted(facts, "stat", WITH_PMU, "");
	add_counted(facts, "stat -d", WITH_PMU, "-d");
	add_counted(facts, "stat -ddd", WITH_PMU, "-ddd");
	add_counted(facts, "stat --states", WITHOUT_PMU, "--states");
	add_counted(facts, "short names", ANY_PMU, "-e cs,migrations,faults");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const json_t *names =
			output_lines(WITH_PMU, test_format("list --names %s", kinds[i]));

		for (size_t j = 0; j < json_array_size(names); j++)
			facts_add(facts, kinds[i], "list %s", fields_at(names, j));
	}
	released_check("events", facts);
}

/* The parser and --help share one table, so an option that is listed is accepted. */
static void check_options(const char *command)
{
	const json_t *lines = fields_lines(process_output("bpfstat %s --help", command));
	const size_t column = strlen("  -p, ");
	json_t *facts = facts_new();

	for (size_t i = 0; i < json_array_size(lines); i++) {
		const char *line = fields_at(lines, i), *name, *rest;

		if (strncmp(line, "  ", 2) || strstr(line, "--") != line + column)
			continue;
		name = test_format("%.*s", (int)strcspn(line + column, " =["), line + column);
		rest = line + column + strlen(name);
		facts_add(facts,
			  rest[0] == ' ' && isupper((unsigned char)rest[1]) ? "value" : "flag",
			  "%s", name);
		if (line[2] == '-')
			facts_add(facts, name, "-%c", line[3]);
	}
	released_check(test_format("options-%s", command), facts);
}

static void commands_keep_their_options(void)
{
	check_options("stat");
	check_options("list");
	check_options("doctor");
	if (HAVE_TOP)
		check_options("top");
	if (HAVE_SERVE)
		check_options("serve");
}

static void exit_statuses_keep_their_meanings(void)
{
	static const char *const cases[][2] = {
		{ "success", "-a --timeout 1" },
		{ "failure", NO_PROCESS },
		{ "unknown option", "--no-such-option" },
		{ "unknown event", "-e no-such-event true" },
		{ "short of --min-coverage", ABSENT "--min-coverage 50 true" },
		{ "failure with a COMMAND", NO_PROCESS "true" },
		{ "COMMAND cannot be run", "/dev/null" },
		{ "COMMAND is not found", "/dev/no-such-program" },
		{ "COMMAND exits 0", "true" },
		{ "COMMAND exits 42", "actor exit=42" },
		{ "COMMAND gets signal 9", "sh -c 'kill -9 $$'" },
		{ "COMMAND meets a time limit", "--timeout 1 sleep 1000" },
		{ "list finds nothing", "list no-such-event" },
		{ "above --max-margin", REPLAY("multiplexed") "--max-margin 0" },
		{ "above --fail-above",
		  REPLAY("host") "--baseline " RECORDING("runs") "--fail-above task-clock=1" },
		{ "no such recording", REPLAY("none") },
		{ "--perf and an unknown option", "--perf --no-such-option" },
		{ "--perf and a failure", "--perf " NO_PROCESS },
		{ "--perf and a COMMAND that is not found", "--perf /dev/no-such-program" },
		{ "--perf and a COMMAND that gets signal 9", "--perf sh -c 'kill -9 $$'" },
	};
	json_t *facts = facts_new();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct process *run = process_run("%s %s", bpfstat_on(ANY_PMU), cases[i][1]);

		facts_add(facts, test_format("%d", run->status), "%s", cases[i][0]);
	}
	released_check("exit-statuses", facts);
}

#if HAVE_SERVE
static void add_metrics(json_t *facts, const char *suffix, enum pmu pmu, const char *options)
{
	const struct serving *serving = serving_await(process_start(
		"%s serve --listen 127.0.0.1:0 " SERVE_TICK "%s", bpfstat_on(pmu), options));

	process_output(MANY_SWITCHES, machine_cpu(0));
	facts_add_metrics(facts, serving_settle(serving), suffix);
	process_release(serving->process);
}

static void metrics_keep_their_types_and_exactly_their_labels(void)
{
	json_t *facts = facts_new();

	add_metrics(facts, "", WITHOUT_PMU, "");
	add_metrics(facts, " with -e", WITHOUT_PMU, "-e runqueue-wait,user_time,system_time");
	add_metrics(facts, " with --tids", WITHOUT_PMU,
		    "--tids -e faults,runqueue-wait,user_time,system_time");
	add_metrics(
		facts, " with everything", WITH_PMU,
		"-e cycles --states --blame --levels host,cgroup,process,thread,app,app_thread");
	released_check("metrics", facts);
}

static void routes_keep_their_answers(void)
{
	static const char *const cases[][3] = {
		{ "/", "/", "" },
		{ "/healthz", "/healthz", "" },
		{ "/metrics", "/metrics", "" },
		{ "/metrics for a named scraper", "/metrics?scraper=a", "" },
		{ "/metrics as OpenMetrics", "/metrics",
		  "Accept: application/openmetrics-text\r\n" },
	};
	const struct serving *serving = serving_start(SERVE_TICK CLOCK);
	json_t *facts = facts_new();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct http_answer answer = http_get(serving, cases[i][1], cases[i][2]);
		const char *type = strcasestr(answer.head, "\nContent-Type: ");

		facts_add(facts, test_format("%d", answer.status), "status of %s", cases[i][0]);
		/* What / says is for people. */
		if (!type || !strcmp(cases[i][1], "/"))
			continue;
		type = strchr(type, ' ') + 1;
		facts_add(facts, test_format("%.*s", (int)strcspn(type, "\r"), type), "type of %s",
			  cases[i][0]);
	}
	released_check("routes", facts);
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(json_lines_keep_their_types_and_members),
		TEST(doctors_json_lines_keep_their_types_and_members),
		TEST(csv_gains_columns_only_at_the_end),
		TEST(perfs_formats_keep_their_fields),
		TEST(stat_keeps_its_default_events_and_list_its_names),
		TEST(commands_keep_their_options),
		TEST(exit_statuses_keep_their_meanings),
#if HAVE_SERVE
		TEST(metrics_keep_their_types_and_exactly_their_labels),
		TEST(routes_keep_their_answers),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
