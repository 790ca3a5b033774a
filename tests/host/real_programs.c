// SPDX-License-Identifier: MIT
/* Two programs of one real interpreter, in one cgroup, are two apps. */
#include "support/bpfstat.h"
#include "support/scratch.h"
#include "support/table.h"
#if HAVE_SERVE
#include "support/serve_prometheus.h"
#endif

/* Each program says that it is ready, and then answers each line of its input. */
struct runtime {
	const char *interpreter;
	const char *options;
	const char *apps[2];
	const char *source;
};

static const struct runtime python = {
	"python3",
	"-u -W ignore",
	{ "billing.py", "search.py" },
	"import sys\n"
	"print('ready')\n"
	"for line in sys.stdin: print(sum(range(1000000)))\n",
};

static const struct runtime node = {
	"node",
	"--max-old-space-size=64",
	{ "billing.js", "search.js" },
	"console.log('ready');\n"
	"process.stdin.on('data', () => console.log('done'));\n",
};

static const struct runtime java = {
	"java",
	"-Xmx64m -cp .",
	{ "Billing.java", "Search.java" },
	"class Main { public static void main(String[] words) throws Exception {\n"
	"  do System.out.println(\"ready\"); while (System.in.read() >= 0);\n"
	"} }\n",
};

static struct process *start_app(const struct runtime *runtime, size_t index, struct cgroup cgroup)
{
	const char *path = scratch_path(runtime->apps[index]);

	scratch_write(path, runtime->source);
	return actor_start("cgroup=%s exec %s %s %s --port 8080", cgroup.folder,
			   runtime->interpreter, runtime->options, path);
}

static void check_prometheus(const struct runtime *runtime, struct cgroup cgroup)
{
#if HAVE_SERVE
	const struct prometheus prometheus =
		prometheus_start(serving_start(SERVE_TICK "-G %s", cgroup.path), 1, "");

	for (size_t i = 0; i < ARRAY_SIZE(runtime->apps); i++)
		prometheus_await_value(
			&prometheus,
			test_format("bpfstat_app_threads{app='%s',service='shop.service'} > 0",
				    runtime->apps[i]));
	/* By the name of their processes they are one. */
	assert_between(prometheus_await_value(&prometheus, "count(bpfstat_process_threads)"), 1, 1);
#endif
}

/* One is older than bpfstat and is read from /proc. The other is seen at its exec. */
static void check_runtime(const struct runtime *runtime)
{
	const struct cgroup cgroup = scratch_cgroup_below(scratch_cgroup(), "shop.service");
	struct process *older, *table;
	struct counting *counting;
	const struct report *report;

	require_program(runtime->interpreter);
	older = start_app(runtime, 0, cgroup);
	counting = counting_start("--by app -e task-clock -G %s", cgroup.path);
	table = process_start("bpfstat --by app -e task-clock -G %s" ARMED_COMMAND, cgroup.path);
	process_await(table, &table->out, "armed");
	actor_step(start_app(runtime, 1, cgroup));
	actor_step(older);
	report = counting_stop(counting);
	process_finish(table);

	check_prometheus(runtime, cgroup);
	for (size_t i = 0; i < ARRAY_SIZE(runtime->apps); i++)
		assert_true(rows_count(report_row(report,
						  .label = test_format("app=%s", runtime->apps[i])),
				       "task-clock") > 0);
	for (size_t i = 0; i < ARRAY_SIZE(runtime->apps); i++)
		assert_contains(table_words(table->err.text),
				test_format(" %s ", runtime->apps[i]));
}

static void two_python_scripts_are_two_apps(void)
{
	check_runtime(&python);
}

static void two_node_programs_are_two_apps(void)
{
	check_runtime(&node);
}

static void two_jvms_are_two_apps(void)
{
	check_runtime(&java);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(two_python_scripts_are_two_apps),
	};
	/* Too large for the project to install. */
	const struct CMUnitTest on_request[] = {
		TEST(two_node_programs_are_two_apps),
		TEST(two_jvms_are_two_apps),
	};
	const int failures = cmocka_run_group_tests(tests, NULL, NULL);

	if (!test_setting("TEST_RUNTIMES", 0))
		return failures;
	return failures + cmocka_run_group_tests(on_request, NULL, NULL);
}
