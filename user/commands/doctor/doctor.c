// SPDX-License-Identifier: MIT
/* bpfstat doctor: what works on this machine, what does not, and what would cure it. */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "commands/commands.h"
#include "commands/doctor/containers.h"
#include "commands/doctor/output.h"
#include "commands/doctor/pmus.h"
#include "commands/doctor/system.h"
#include "commands/options/options.h"

static const char usage[] =
	"Usage: bpfstat doctor [OPTIONS]\n"
	"\n"
	"Tries what bpfstat needs of this machine, and names the cure for what fails.\n";

static const char notes[] =
	"The exit status is 1 if counting cannot work, for this user as things are, or if\n"
	"a count is found to be wrong.\n";

static const char *const format_names[] = { "table", "jsonl", NULL };
/* In the order of their names. */
static const struct doctor_format *const formats[] = { &doctor_table, &doctor_jsonl };

struct settings {
	int format;
	bool verifies;
};

static const struct option_spec options[] = {
	{
		.name = "verify",
		.help = "also count known loads, and check each result; takes a few seconds",
		.take = take_flag,
		.offset = offsetof(struct settings, verifies),
	},
	{
		.name = "format",
		.value_name = "NAME",
		.help = "table (the default) or jsonl",
		.take = take_choice,
		.offset = offsetof(struct settings, format),
		.choices = format_names,
	},
	{ 0 },
};

/* Prints each finding as it comes, and keeps it for the verdict. */
struct doctor_command {
	struct doctor doctor; /* first */
	const struct doctor_format *format;
	struct finding *findings; /* each owns its `pmu` */
	size_t count;
	size_t capacity;
};

static void take_finding(struct doctor *doctor, const struct finding *finding)
{
	struct doctor_command *command = (struct doctor_command *)doctor;
	struct finding *kept;

	command->format->finding(finding);
	fflush(stdout);
	command->findings = xreserve(command->findings, &command->capacity, command->count + 1,
				     sizeof(*command->findings));
	kept = &command->findings[command->count++];
	*kept = *finding;
	kept->pmu = finding->pmu ? xstrdup(finding->pmu) : NULL;
}

/* Returns whether all is well. */
static bool examine(const struct settings *settings)
{
	struct doctor_command command = { .doctor.report = take_finding,
					  .format = formats[settings->format] };
	struct diagnosis diagnosis = { 0 };
	struct verification verification;

	doctor_examine_system(&command.doctor);
	doctor_examine_containers(&command.doctor);
	doctor_examine_pmus(&command.doctor);
	diagnosis.can_count = !command.doctor.has_failure;
	if (settings->verifies) {
		verification = doctor_verify(&command.doctor);
		diagnosis.verification = &verification;
	}
	diagnosis.findings = command.findings;
	diagnosis.finding_count = command.count;
	command.format->verdict(&diagnosis);

	for (size_t i = 0; i < command.count; i++)
		free((char *)command.findings[i].pmu);
	free(command.findings);
	return !command.doctor.has_failure;
}

int command_doctor(int argc, char **argv)
{
	struct settings settings = { 0 };
	const struct option_group group = { "Options", options, &settings };
	const struct command_syntax syntax = {
		.name = "bpfstat doctor",
		.usage = usage,
		.notes = notes,
		.groups = &group,
		.group_count = 1,
	};
	struct error error;

	if (!options_parse(&syntax, argc, argv, &error))
		return command_fail(&error);
	return command_finish(examine(&settings) ? EXIT_SUCCESS : EXIT_FAILURE);
}
