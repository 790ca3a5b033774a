// SPDX-License-Identifier: MIT
#include "support/bpfstat.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "model/snapshot.h"
#include "support/machine.h"
#include "support/scratch.h"

struct witness {
	struct counting *counting;
	struct report *report; /* once it has stopped */
};

struct counting *counting_spawn(const char *wrapper, const char *arguments_format, ...)
{
	struct counting *counting = test_own(calloc(1, sizeof(*counting)));
	const char *arguments;

	require_root();
	TEST_FORMAT_ARGUMENTS(arguments, arguments_format);
	counting->report_path = scratch_path("report.jsonl");
	counting->process = process_start("%s bpfstat --format jsonl -o '%s' %s", wrapper,
					  counting->report_path, arguments);
	return counting;
}

struct counting *counting_start(const char *arguments_format, ...)
{
	struct counting *counting;
	const char *arguments;

	TEST_FORMAT_ARGUMENTS(arguments, arguments_format);
	counting = counting_spawn("", "%s" ARMED_COMMAND, arguments);
	process_await(counting->process, &counting->process->out, "armed");
	return counting;
}

struct report *counting_stop(struct counting *counting)
{
	process_finish(counting->process);
	process_release(counting->process);
	return report_parse(scratch_read(counting->report_path));
}

struct report *bpfstat_report(const char *arguments_format, ...)
{
	const char *arguments;

	TEST_FORMAT_ARGUMENTS(arguments, arguments_format);
	return counting_stop(counting_spawn("", "%s", arguments));
}

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;

	for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
		count++;
	return count;
}

size_t bpfstat_count_warnings(const struct process *bpfstat)
{
	return occurrences(bpfstat->err.text, "warning") -
	       occurrences(bpfstat->err.text, "warning: the hooks took");
}

struct witness *witness_start(const char *target_format, ...)
{
	struct witness *witness = test_own(calloc(1, sizeof(*witness)));
	const char *target;

	TEST_FORMAT_ARGUMENTS(target, target_format);
	if (!machine_is_guest())
		witness->counting = counting_start("-e task-clock %s", target);
	return witness;
}

struct witness *witness_of_commands(void)
{
	return witness_start("-p %d", getpid());
}

/* They are no COMMAND, and neither are their children before an exec. */
static void drop_test_and_bpfstat(json_t *lines)
{
	char own_name[THREAD_NAME_SIZE] = "";

	assert_ok(prctl(PR_GET_NAME, own_name));
	for (size_t i = json_array_size(lines); i--;) {
		const char *comm =
			json_string_value(json_object_get(json_array_get(lines, i), "comm"));

		if (comm && (!strcmp(comm, own_name) || !strcmp(comm, "bpfstat")))
			json_array_remove(lines, i);
	}
}

size_t witness_count_marked(struct witness *witness, const struct row_filter *filter)
{
	if (!witness->counting)
		return 0;
	if (!witness->report) {
		witness->report = counting_stop(witness->counting);
		drop_test_and_bpfstat(witness->report->lines);
	}
	return report_count_marked(witness->report, filter);
}

void witness_repeat(size_t marks, const char *file, int line)
{
	if (marks)
		test_repeat("%s:%d: wrong, and a witness marked its thread missed-switch", file,
			    line);
}

struct process *actor_start(const char *script_format, ...)
{
	struct process *actor;
	const char *script;

	TEST_FORMAT_ARGUMENTS(script, script_format);
	actor = process_start("actor %s", script);
	process_read_line(actor, &actor->out);
	return actor;
}

const char *actor_step(struct process *actor)
{
	process_send(actor, "\n");
	return process_read_line(actor, &actor->out);
}

pid_t actor_read_id(struct process *actor)
{
	const long id = strtol(process_read_line(actor, &actor->out), NULL, 10);

	assert_true(id > 0);
	return (pid_t)id;
}

int bpfstat_forgo_helper(void **state)
{
	(void)state;
	print_message("with BPFSTAT_NO_READ_VALUE=1:\n");
	return setenv("BPFSTAT_NO_READ_VALUE", "1", 1);
}
