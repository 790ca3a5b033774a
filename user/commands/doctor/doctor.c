// SPDX-License-Identifier: MIT
/* bpfstat doctor: what works on this machine, what does not, and what would cure it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "commands/commands.h"
#include "commands/doctor/pmus.h"
#include "commands/doctor/system.h"
#include "commands/options/options.h"

#define STATUS_COLUMNS 8
#define CHECK_COLUMNS 14

static const char usage[] =
	"Usage: bpfstat doctor [OPTIONS]\n"
	"\n"
	"Tries what bpfstat needs of this machine, and names the cure for what fails.\n";

static const char notes[] =
	"The exit status is 1 if counting cannot work, for this user as things are.\n";

static const char *const status_names[] = {
	[FINDING_OK] = "ok",
	[FINDING_UNKNOWN] = "unknown",
	[FINDING_WARNING] = "warning",
	[FINDING_FAILED] = "failed",
};

static void print_table_finding(const struct finding *finding)
{
	printf("%-*s %-*s ", STATUS_COLUMNS, status_names[finding->status], CHECK_COLUMNS,
	       finding->check);
	if (finding->pmu) {
		text_write_terminal(stdout, finding->pmu);
		fputs(": ", stdout);
	}
	text_write_terminal(stdout, finding->text.cause);
	if (finding->text.hint[0]) {
		printf("\n%*s cure: ", STATUS_COLUMNS + 1 + CHECK_COLUMNS, "");
		text_write_terminal(stdout, finding->text.hint);
	}
	putchar('\n');
}

static void print_table_verdict(bool can_count)
{
	printf("\n%s\n", can_count ? "bpfstat can count here." :
				     "bpfstat cannot count here until what failed is cured.");
}

static void print_json_text(const char *key, const char *text)
{
	printf(",\"%s\":", key);
	if (text && text[0])
		text_write_json(stdout, text);
	else
		fputs("null", stdout);
}

static void print_json_finding(const struct finding *finding)
{
	const struct pmu_capacity *capacity = &finding->capacity;

	fputs("{\"type\":\"finding\"", stdout);
	print_json_text("check", finding->check);
	if (finding->pmu)
		print_json_text("pmu", finding->pmu);
	print_json_text("status", status_names[finding->status]);
	print_json_text("detail", finding->text.cause);
	print_json_text("cure", finding->text.hint);
	if (capacity->counters)
		printf(",\"counters\":%d,\"free_counters\":%d", capacity->counters,
		       capacity->free_counters);
	if (capacity->smallest_period)
		printf(",\"smallest_period\":%" PRIu64, capacity->smallest_period);
	puts("}");
}

static void print_json_verdict(bool can_count)
{
	printf("{\"type\":\"verdict\",\"can_count\":%s}\n", can_count ? "true" : "false");
}

static const char *const format_names[] = { "table", "jsonl", NULL };

/* In the order of their names. */
static const struct {
	void (*finding)(const struct finding *finding);
	void (*verdict)(bool can_count);
} formats[] = {
	{ print_table_finding, print_table_verdict },
	{ print_json_finding, print_json_verdict },
};

static const struct option_spec options[] = {
	{
		.name = "format",
		.value_name = "NAME",
		.help = "table (the default) or jsonl",
		.take = take_choice,
		.choices = format_names,
	},
	{ 0 },
};

int command_doctor(int argc, char **argv)
{
	int format = 0;
	const struct option_group group = { "Options", options, &format };
	const struct command_syntax syntax = {
		.name = "bpfstat doctor",
		.usage = usage,
		.notes = notes,
		.groups = &group,
		.group_count = 1,
	};
	struct doctor doctor = { 0 };
	struct error error;

	if (!options_parse(&syntax, argc, argv, &error))
		return command_fail(&error);
	doctor.report = formats[format].finding;
	doctor_examine_system(&doctor);
	doctor_examine_pmus(&doctor);
	formats[format].verdict(!doctor.has_failure);
	return command_finish(doctor.has_failure ? EXIT_FAILURE : EXIT_SUCCESS);
}
