// SPDX-License-Identifier: MIT
/*
 * The installed perf and bpfstat get the same arguments, and their -x and -j are compared line by
 * line and field by field. Words must be equal, and so must the counts of an exact event. Other
 * numbers differ from run to run, so they must only be written alike.
 */
#include <ctype.h>
#include <sched.h>
#include <string.h>

#include "support/bpfstat.h"
#include "support/fields.h"
#include "support/machine.h"
#include "support/procfs.h"
#include "support/scratch.h"

#define EVENTS "-e task-clock," ORACLE ",page-faults,cycles,duration_time"
/* Other tests run actors too, so the whole host needs an exact event that only this test fires. */
#define OWN_ORACLE "syscalls:sys_enter_sched_rr_get_interval"
#define HOST_EVENTS "-e task-clock," OWN_ORACLE ",page-faults,cycles,duration_time"
#define WORK "thread=2 [ calls=100 faults=50 spin=5 ] calls=34 join"
#define PERF "contain env LC_ALL=C perf stat"
#define HEADER "# started on "

static const char *const formats[] = { "-x;", "-j" };

struct tool {
	struct process *process;
	const char *path;
};

static struct tool start_tool(const char *name, const char *format, const char *arguments)
{
	const char *path = scratch_path("output");

	return (struct tool){ process_start("%s %s -o %s %s", name, format, path, arguments),
			      path };
}

/* "-12.50 K/sec" becomes "-0.00 /sec": what is left when the figures are taken out. */
static const char *shape_of(const char *field)
{
	char *shape = test_format("%s", field);
	const char *rate = strstr(field, "/sec");
	size_t length = 0;
	bool in_fraction = false;

	for (const char *at = field; *at; at++) {
		if (!isdigit(*at))
			in_fraction = *at == '.';
		else if (!in_fraction && isdigit(at[1]))
			continue;
		if (at + 1 != rate || !isupper(*at))
			shape[length++] = isdigit(*at) ? '0' : *at;
	}
	shape[length] = '\0';
	return shape;
}

static bool is_measured(const char *field)
{
	const char *value = strstr(field, " : ") ? strstr(field, " : ") + 3 : field;

	if (strstr(field, "\"cpu\"") || strstr(field, "\"aggregate-number\""))
		return false;
	value += strspn(value, " \"");
	return isdigit(*value) || strstr(value, "/sec");
}

/* The count: in -j it is named; in -x it comes two fields before the event. */
static bool is_exact_count(const json_t *fields, size_t index)
{
	return index + 2 < json_array_size(fields) &&
	       strstr(fields_at(fields, index + 2), "syscalls:");
}

/* In -x, the number of CPUs follows a core's or a socket's id. */
static bool is_cpu_count(const json_t *fields, size_t index)
{
	return index && fields_at(fields, index - 1)[0] == 'S';
}

/*
 * A lost slice changes counts, and with them the order of the lines and which there are. Without
 * a witness, the counts are of whole CPUs, which do not depend on who ran.
 */
NORETURN static void differ(const char *what, const char *perfs, const char *ours,
			    struct witness *witness)
{
	if (witness && witness_marks(witness, .comm = "*"))
		test_repeat("%s, and a witness marked the target missed-switch", what);
	test_fail("%s:\nperf:    %s\nbpfstat: %s", what, perfs, ours);
}

/* Returns how many counts of the exact event there were, other than 0. */
static int compare_line(const char *perfs, const char *ours, const char *separator,
			struct witness *witness)
{
	const json_t *expected = fields_split(perfs, separator),
		     *actual = fields_split(ours, separator);
	int counts = 0;

	if (json_array_size(expected) != json_array_size(actual))
		differ("the fields differ in number", perfs, ours, witness);
	for (size_t i = 0; i < json_array_size(expected); i++) {
		const char *left = fields_at(expected, i), *right = fields_at(actual, i);

		if (is_exact_count(expected, i)) {
			if (strcmp(left, right) != 0)
				differ("the counts differ", perfs, ours, witness);
			counts += strpbrk(left, "123456789") != NULL;
		} else if (is_measured(left) && !is_cpu_count(expected, i) ?
				   strcmp(shape_of(left), shape_of(right)) != 0 :
				   strcmp(left, right) != 0) {
			differ(test_format("field %zu differs", i + 1), perfs, ours, witness);
		}
	}
	return counts;
}

static const char *finish_tool(struct tool tool, bool has_header)
{
	const char *text;

	process_finish(tool.process);
	text = scratch_read(tool.path);
	assert_int_equal(strncmp(text, HEADER, strlen(HEADER)) == 0, has_header);
	if (!has_header)
		return text;
	assert_int_equal(strstr(text, "\n\n") - text, strlen(HEADER "Thu Jan  1 00:00:00 1970"));
	return strstr(text, "\n\n") + 2;
}

static int compare_output(struct tool perf, struct tool bpfstat, const char *format,
			  struct witness *witness)
{
	const bool is_csv = format[1] == 'x';
	const char *perfs = finish_tool(perf, true), *ours = finish_tool(bpfstat, is_csv);
	const json_t *expected = fields_lines(perfs), *actual = fields_lines(ours);
	int counts = 0;

	if (!*perfs || json_array_size(expected) != json_array_size(actual))
		differ("the lines differ in number", perfs, ours, witness);
	for (size_t i = 0; i < json_array_size(expected); i++) {
		if (!is_csv)
			test_parse_json(fields_at(actual, i));
		counts += compare_line(fields_at(expected, i), fields_at(actual, i),
				       is_csv ? ";" : ", ", witness);
	}
	return counts;
}

/* One after the other, each on a run of its own. */
static void compare_runs(const char *arguments, int least_counts)
{
	require_program("perf");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct tool perf = start_tool(PERF, formats[i], arguments);
		struct witness *witness;

		process_wait(perf.process);
		witness = witness_of_commands();
		assert_true(compare_output(perf, start_tool("bpfstat", formats[i], arguments),
					   formats[i], witness) >= least_counts);
	}
}

static void step_actor(struct process *actor)
{
	actor_step(actor);
	procfs_sleeping_thread(actor->pid);
}

static void call_on_two_cpus(void)
{
	const int cpus[] = { machine_cpu(0), machine_cpu(1) };
	cpu_set_t allowed, one;
	struct timespec interval;

	assert_ok(sched_getaffinity(0, sizeof(allowed), &allowed));
	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		CPU_ZERO(&one);
		CPU_SET(cpus[i], &one);
		assert_ok(sched_setaffinity(0, sizeof(one), &one));
		for (size_t call = 0; call < 11 + 200 * i; call++)
			sched_rr_get_interval(0, &interval);
	}
	assert_ok(sched_setaffinity(0, sizeof(allowed), &allowed));
}

/* Side by side. For each format the actor takes one step; without one, the test does the work. */
static void compare_watching(struct process *actor, const char *options, int least_counts)
{
	const char *arguments = test_format("%s" ARMED_COMMAND, options);

	require_program("perf");
	if (actor)
		procfs_sleeping_thread(actor->pid);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct tool perf = start_tool(PERF, formats[i], arguments);
		const struct tool bpfstat = start_tool("bpfstat", formats[i], arguments);
		struct witness *witness = actor ? witness_start("--tree -p %d", actor->pid) : NULL;

		process_await(perf.process, &perf.process->out, "armed");
		process_await(bpfstat.process, &bpfstat.process->out, "armed");
		if (actor)
			step_actor(actor);
		else
			call_on_two_cpus();
		assert_true(compare_output(perf, bpfstat, formats[i], witness) >= least_counts);
	}
}

static void totals_of_a_command(void)
{
	compare_runs(EVENTS " -- actor " WORK, 1);
}

static void totals_without_a_clock_have_no_rates(void)
{
	compare_runs("-e " ORACLE ",cs -- actor " WORK, 1);
}

static void repeated_runs_have_a_variance(void)
{
	compare_runs(EVENTS " -r 3 -- actor " WORK, 1);
	compare_runs(EVENTS " -r 1 -- actor " WORK, 1);
}

static void last_interval_and_summary(void)
{
	compare_runs(EVENTS " -I 60000 --summary -- actor " WORK, 2);
}

static void intervals_of_a_sleeping_process_are_not_counted(void)
{
	const struct process *actor = actor_start("say=ready wait");

	procfs_sleeping_thread(actor->pid);
	compare_runs(
		test_format("-e task-clock," ORACLE " -I 100 --interval-count 3 -p %d", actor->pid),
		0);
}

static void per_thread_sorts_each_event_and_lists_sleepers(void)
{
	struct process *actor = actor_start(
		"name=main say=started thread [ name=asleep tid sleep=600000 ] "
		"thread [ name=slow repeat [ hold calls=20 spin=120 ] ] "
		"thread [ name=chatty repeat [ hold calls=300 spin=30 ] ] "
		"gather=2 wait say=ready repeat [ wait calls=1 release gather=2 say=done ]");

	procfs_sleeping_thread(actor_read_id(actor));
	actor_step(actor);
	compare_watching(actor,
			 test_format("-e task-clock," ORACLE " --per-thread -p %d", actor->pid), 3);
}

static void compare_splits_of_the_host(const char *options, int least_counts)
{
	require_cpus(2);
	compare_watching(NULL, test_format(HOST_EVENTS " -a %s", options), least_counts);
}

static void per_cpu(void)
{
	compare_splits_of_the_host("-A", 2);
}

static void per_cpu_in_intervals(void)
{
	compare_splits_of_the_host("-A -I 60000 --summary", 4);
}

static void per_core(void)
{
	compare_splits_of_the_host("--per-core", 1);
}

static void per_socket(void)
{
	compare_splits_of_the_host("--per-socket", 1);
}

static void one_cgroup_with_those_below_it(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup child = scratch_cgroup_below(parent, "child");
	struct process *actor =
		actor_start("cgroup=%s say=ready repeat [ wait " WORK " say=done ]", child.folder);

	compare_watching(actor, test_format(EVENTS " -a -G %s", parent.path + 1), 1);
}

static void each_of_several_cgroups(void)
{
	const struct cgroup first = scratch_cgroup(), second = scratch_cgroup(),
			    empty = scratch_cgroup();
	struct process *actor = actor_start(
		"fork [ cgroup=%s repeat [ hold calls=500 ] ] "
		"cgroup=%s gather=1 say=ready repeat [ wait calls=7 release gather=1 say=done ]",
		first.folder, second.folder);

	compare_watching(actor,
			 test_format("-e task-clock," ORACLE " -a --for-each-cgroup %s,%s,%s",
				     second.path + 1, empty.path + 1, first.path + 1),
			 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(totals_of_a_command),
		TEST(totals_without_a_clock_have_no_rates),
		TEST(repeated_runs_have_a_variance),
		TEST(last_interval_and_summary),
		TEST(intervals_of_a_sleeping_process_are_not_counted),
		TEST(per_thread_sorts_each_event_and_lists_sleepers),
		TEST(per_cpu),
		TEST(per_cpu_in_intervals),
		TEST(per_core),
		TEST(per_socket),
		TEST(one_cgroup_with_those_below_it),
		TEST(each_of_several_cgroups),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
