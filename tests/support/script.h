/* SPDX-License-Identifier: MIT */
/*
 * Whole commands without a kernel: their source is a script, which is a list of scenes. Its time is
 * its own, so an hour of intervals passes at once. The run ends with the last scene.
 *
 * 	struct script *script = script_new();
 *
 * 	scene_slice(script_scene(script), .serial = 1, .ns = 100, .readings = { WHOLE(7, 100) });
 * 	report_parse(script_output(script, command_stat, "-a -e cs --format jsonl"));
 */
#ifndef BPFSTAT_SUPPORT_SCRIPT_H
#define BPFSTAT_SUPPORT_SCRIPT_H

#include "base/clock.h"
#include "commands/commands.h"
#include "support/scene.h"

#define SCRIPT_SCENES 600
/* 2001-09-09T01:46:40Z, unless the run has a start of its own. */
#define SCRIPT_START_NS (1000000000 * NS_PER_SECOND)

struct script {
	struct run_info run; /* the events are those of the command line, in that order */
	struct scene *scenes[SCRIPT_SCENES];
	size_t count;
	bool at_terminal; /* the command's input and output are one */
	bool heeds_needs; /* it has cgroups, labels and holdings only if they are asked for */
};

struct script_result {
	int status;
	const char *out;
	const char *err;
};

typedef int script_command(int argc, char **argv, source_opener *open_source);

struct script *script_new(void);
/* Adds a snapshot of one second, for the caller to fill. */
struct scene *script_scene(struct script *script);

/* Runs the command in a child process, since it takes that over. */
struct script_result script_run(const struct script *script, script_command *command,
				const char *arguments_format, ...) PRINTF_LIKE(3, 4);
/* The same, and it must exit 0. Returns its standard output. */
#define script_output(...) script_succeed(script_run(__VA_ARGS__))
const char *script_succeed(struct script_result result);

#endif
