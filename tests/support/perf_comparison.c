// SPDX-License-Identifier: MIT
#include "support/perf_comparison.h"

#include <ctype.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "support/fields.h"
#include "support/procfs.h"
#include "support/scratch.h"

#define HEADER "# started on "
#define TEXT ""

static const char *const formats[] = { TEXT, "-x;", "-j" };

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

/* "S0-D0", "N1" */
static bool is_cpu_group(const char *word)
{
	return (word[0] == 'S' || word[0] == 'N') && isdigit(word[1]);
}

/* The number of CPUs follows the id of their group. */
static bool is_cpu_count(const json_t *fields, size_t index)
{
	return index && is_cpu_group(fields_at(fields, index - 1));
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
static int compare_fields(const char *perfs, const char *ours, const char *separator,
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

/* Its last digit and its fraction become zeros, and the rest blanks: the columns stay. */
static void blank_number(char *number, size_t length)
{
	const size_t whole = MIN(strcspn(number, ".%"), length);

	for (size_t i = 0; i < length; i++)
		if (i + 1 < whole)
			number[i] = ' ';
		else if (isdigit(number[i]))
			number[i] = '0';
}

static void drop_prefix_of_rate(char *line)
{
	char *rate = strstr(line, "/sec");

	if (!rate || !isupper(rate[-1]))
		return;
	memmove(rate - 1, rate, strlen("/sec"));
	rate[strlen("/sec") - 1] = ' ';
}

static const char *next_word(const char *word)
{
	word += strcspn(word, " ");
	return word + strspn(word, " ");
}

static bool is_exact_word(const char *word)
{
	return isdigit(*word) && !strncmp(next_word(word), "syscalls:", strlen("syscalls:"));
}

/* A mean time has as many decimals as its spread calls for, and a bar is as long as chance will. */
static const char *shape_of_mean_time(const char *line)
{
	char *shape = test_format("%s", line);
	size_t length = 0;

	for (const char *at = line; *at; at++) {
		const char kept = (char)(isdigit(*at)               ? '0' :
					 *at == '+' && at[1] != '-' ? '-' :
								      *at);

		if (kept != ' ' && !(length && shape[length - 1] == kept && strchr("0#", kept)))
			shape[length++] = kept;
	}
	shape[length] = '\0';
	return shape;
}

static const char *shape_of_line(const char *line, int *counts)
{
	char *shape = test_format("%s", line), *noise = strstr(shape, "  ( +-");
	const char *previous = "";

	if (strstr(line, "Performance counter stats"))
		return line;
	if (strstr(line, ") #") || strstr(line, " +- 0.") || strstr(line, "# Table") ||
	    strstr(line, "# Final"))
		return shape_of_mean_time(line);
	/* It is left out where the runs happen to agree. */
	if (noise)
		*noise = '\0';
	drop_prefix_of_rate(shape);
	for (const char *word = line + strspn(line, " ");
	     *word && (!noise || word - line < noise - shape);
	     previous = word, word = next_word(word)) {
		if (is_exact_word(word))
			*counts += *word != '0';
		else if (isdigit(*word) && !is_cpu_group(previous))
			blank_number(shape + (word - line), strcspn(word, " "));
	}
	return shape;
}

static int compare_line(const char *perfs, const char *ours, const char *format,
			struct witness *witness)
{
	int counts = 0, same_counts = 0;

	if (!strcmp(format, "-j"))
		test_parse_json(ours);
	if (strcmp(format, TEXT) != 0)
		return compare_fields(perfs, ours, format[1] == 'x' ? ";" : ", ", witness);
	if (strcmp(shape_of_line(perfs, &counts), shape_of_line(ours, &same_counts)) != 0)
		differ("the lines differ", test_format("'%s'", perfs), test_format("'%s'", ours),
		       witness);
	return counts;
}

static int compare_lines(const char *perfs, const char *ours, const char *format,
			 struct witness *witness)
{
	const json_t *expected = fields_lines(perfs), *actual = fields_lines(ours);
	int counts = 0;

	if (!*perfs || json_array_size(expected) != json_array_size(actual))
		differ("the lines differ in number", perfs, ours, witness);
	for (size_t i = 0; i < json_array_size(expected); i++)
		counts +=
			compare_line(fields_at(expected, i), fields_at(actual, i), format, witness);
	return counts;
}

int perf_compare_text(const char *perfs, const char *ours, struct witness *witness)
{
	return compare_lines(perfs, ours, TEXT, witness);
}

static const char *finish_tool(struct tool tool)
{
	const char *text;

	process_finish(tool.process);
	text = scratch_read(tool.path);
	assert_int_equal(strncmp(text, HEADER, strlen(HEADER)), 0);
	assert_int_equal(strstr(text, "\n\n") - text, strlen(HEADER "Thu Jan  1 00:00:00 1970"));
	return strstr(text, "\n\n") + 2;
}

static void compare_output(struct tool perf, struct tool bpfstat, const char *format,
			   struct witness *witness, int least_counts)
{
	const char *perfs = finish_tool(perf), *ours = finish_tool(bpfstat);

	assert_true(compare_lines(perfs, ours, format, witness) >= least_counts);
}

static void compare_runs(const char *format, const char *arguments, int least_counts)
{
	struct witness *witness;
	struct tool perf;

	require_program("perf");
	perf = start_tool(PERF_STAT, format, arguments);
	process_wait(perf.process);
	witness = witness_of_commands();
	compare_output(perf, start_tool("bpfstat --perf", format, arguments), format, witness,
		       least_counts);
}

void perf_compare_runs(const char *arguments, int least_counts)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		compare_runs(formats[i], arguments, least_counts);
}

void perf_compare_texts(const char *arguments, int least_counts)
{
	compare_runs(TEXT, arguments, least_counts);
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

/* Without an actor, the test does the work. */
void perf_compare_watching(struct process *actor, const char *options, int least_counts)
{
	const char *arguments = test_format("%s" ARMED_COMMAND, options);

	require_program("perf");
	if (actor)
		procfs_sleeping_thread(actor->pid);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct tool perf = start_tool(PERF_STAT, formats[i], arguments);
		const struct tool bpfstat = start_tool("bpfstat --perf", formats[i], arguments);
		struct witness *witness = actor ? witness_start("--tree -p %d", actor->pid) : NULL;

		process_await(perf.process, &perf.process->out, "armed");
		process_await(bpfstat.process, &bpfstat.process->out, "armed");
		if (actor)
			step_actor(actor);
		else
			call_on_two_cpus();
		compare_output(perf, bpfstat, formats[i], witness, least_counts);
	}
}

static void close_lock(void *fd)
{
	close(*(int *)fd);
	*(int *)fd = -1;
}

void perf_compare_host(const char *options, int least_counts)
{
	static int lock = -1;

	require_cpus(2);
	/* Any file will do that the programs of one run share. */
	if (lock < 0) {
		lock = open(process_output("sh -c 'printf %%s \"$(command -v actor)\"'"),
			    O_RDONLY | O_CLOEXEC);
		assert_ok(lock);
		test_defer(close_lock, &lock);
		assert_ok(flock(lock, LOCK_EX));
	}
	perf_compare_watching(NULL, options, least_counts);
}
