// SPDX-License-Identifier: MIT
#include "support/bpfstat.h"

#include <stdlib.h>

#include "support/machine.h"
#include "support/scratch.h"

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
