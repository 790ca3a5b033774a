// SPDX-License-Identifier: MIT
#include "commands/stat/run_options.h"

#include "commands/stat/settings.h"

#define FIELD(name) offsetof(struct stat_settings, name)
#define REPEAT_LIMIT 1000000
#define SHELL_LINE_LIMIT 65536

/* Scripts write --pre "$SETUP", which may be empty. */
static int take_shell_line(const struct option_use *use, void *field, struct error *error)
{
	*(const char **)field = NULL;
	return *use->value ? take_text(use, field, error) : 0;
}

const struct option_spec run_options[] = {
	{
		.name = "repeat",
		.letter = 'r',
		.value_name = "N",
		.help = "run the COMMAND N times, and report the mean and its spread; 0 reports each run, for ever",
		.take = take_number,
		.offset = FIELD(repeat),
		.max = REPEAT_LIMIT,
	},
	{
		.name = "warmup",
		.value_name = "N",
		.help = "run it N times before that, uncounted",
		.take = take_number,
		.offset = FIELD(warmup),
		.max = REPEAT_LIMIT,
	},
	{
		.name = "null",
		.letter = 'n',
		.help = "count no default events: only take the time",
		.take = take_flag,
		.offset = FIELD(perf.is_null_run),
	},
	{
		.name = "pre",
		.value_name = "LINE",
		.help = "have the shell run this before each run, uncounted",
		.take = take_shell_line,
		.offset = FIELD(counting.session.pre),
		.max = SHELL_LINE_LIMIT,
	},
	{
		.name = "post",
		.value_name = "LINE",
		.help = "and this after each, unless the COMMAND failed",
		.take = take_shell_line,
		.offset = FIELD(counting.session.post),
		.max = SHELL_LINE_LIMIT,
	},
	{
		.name = "sync",
		.letter = 'S',
		.help = "sync the file systems before each run",
		.take = take_flag,
		.offset = FIELD(counting.session.syncs),
	},
	{ 0 },
};
