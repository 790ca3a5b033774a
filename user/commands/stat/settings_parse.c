// SPDX-License-Identifier: MIT
/* stat's options. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "commands/options/conflict.h"
#include "commands/stat/perf_options.h"
#include "commands/stat/perf_style.h"
#include "commands/stat/row_options.h"
#include "commands/stat/run_options.h"
#include "commands/stat/settings.h"

#define FIELD(name) offsetof(struct stat_settings, name)
#define SESSION_FIELD(name) FIELD(counting.session.name)
#define COUNT_LIMIT 1000000000
#define SEPARATOR_LIMIT 16

static int choose_format(const struct option_use *use, struct format_choice *choice,
			 const struct format *format, struct error *error)
{
	if (option_refuse_rival(choice->option, use, "format", error))
		return -1;
	choice->option = use->spec;
	choice->format = format;
	return 0;
}

static int take_format(const struct option_use *use, void *field, struct error *error)
{
	const struct format *format = format_find(use->value);
	char *names;

	if (format)
		return choose_format(use, field, format, error);
	names = format_names();
	option_refuse(use, error, "one of %s", names);
	free(names);
	return error_hint(error, "perf's other formats are -x SEP and -j");
}

static int take_separator(const struct option_use *use, void *field, struct error *error)
{
	struct format_choice *choice = field;

	if (take_text(use, &choice->separator, error))
		return -1;
	if (!strcmp(choice->separator, "\\t"))
		choice->separator = "\t";
	return choose_format(use, choice, &format_perf_csv, error);
}

static int take_perf_json(const struct option_use *use, void *field, struct error *error)
{
	return choose_format(use, field, &format_perf_json, error);
}

static int take_percent(const struct option_use *use, void *field, struct error *error)
{
	if (!parse_percent(use->value, field))
		return option_refuse(use, error, "a percentage from 0 to 100");
	return 0;
}

static int take_negation(UNUSED const struct option_use *use, void *field,
			 UNUSED struct error *error)
{
	*(bool *)field = false;
	return 0;
}

static int take_delay(const struct option_use *use, void *field, struct error *error)
{
	struct session_options *session = field;

	session->delay_ns = 0;
	session->start_paused = !strcmp(use->value, "-1");
	if (session->start_paused || !take_milliseconds(use, &session->delay_ns, error))
		return 0;
	return error_hint(error, "a bare number is milliseconds; -1 waits for --control");
}

static const struct option_spec core_type_options[] = {
	{
		.name = "no-merge",
		.help = "on a hybrid CPU, an event for each core type",
		.take = take_flag,
		.offset = FIELD(no_merge),
	},
	{
		.name = "hybrid-merge",
		.help = "their sum (default, except with --perf)",
		.take = take_flag,
		.offset = FIELD(hybrid_merge),
	},
	{
		.name = "cputype",
		.value_name = "TYPE",
		.help = "count hardware events only on this type: core, atom, or a PMU's name",
		.take = take_text,
		.offset = FIELD(counting.request.core_types.only),
		.max = NAME_MAX,
	},
	{ 0 },
};

static const struct option_spec time_options[] = {
	{
		.name = "summary",
		.help = "with -I, also report the whole run",
		.take = take_flag,
		.offset = FIELD(summary),
	},
	{
		.name = "interval-count",
		.value_name = "N",
		.help = "with -I, stop after N intervals",
		.take = take_number,
		.offset = SESSION_FIELD(interval_count),
		.min = 1,
		.max = COUNT_LIMIT,
	},
	{
		.name = "duration",
		.value_name = "TIME",
		.help = "stop after 500ms, 10s, 5m or 2h, say; a COMMAND then gets SIGTERM",
		.take = take_seconds,
		.offset = SESSION_FIELD(duration_ns),
		.min = NS_PER_MS,
		.max = TIME_LIMIT_NS,
	},
	{
		.name = "timeout",
		.value_name = "MS",
		.help = "the same in milliseconds",
		.take = take_milliseconds,
		.offset = FIELD(timeout_ns),
		.min = NS_PER_MS,
		.max = TIME_LIMIT_NS,
	},
	{
		.name = "delay",
		.letter = 'D',
		.value_name = "MS",
		.help = "begin counting after MS milliseconds; with -1, when --control says so",
		.take = take_delay,
		.offset = FIELD(counting.session),
		.max = TIME_LIMIT_NS,
	},
	{
		.name = "control",
		.value_name = "CHANNEL",
		.help = "take 'enable' and 'disable' from fifo:CTL[,ACK] or fd:CTL[,ACK]",
		.take = take_text,
		.offset = SESSION_FIELD(control),
		.max = 2 * PATH_MAX,
	},
	{ 0 },
};

static const struct option_spec report_options[] = {
	{
		.name = "format",
		.value_name = "NAME",
		.help = "table (default), jsonl, csv, html for a page with charts, or perf for perf stat's text",
		.take = take_format,
		.offset = FIELD(format),
	},
	{
		.name = "field-separator",
		.letter = 'x',
		.value_name = "SEP",
		.help = "perf stat's CSV",
		.take = take_separator,
		.offset = FIELD(format),
		.max = SEPARATOR_LIMIT,
	},
	{
		.name = "json-output",
		.letter = 'j',
		.help = "perf stat's JSON",
		.take = take_perf_json,
		.offset = FIELD(format),
	},
	{
		.name = "output",
		.letter = 'o',
		.value_name = "FILE",
		.help = "where the report goes; - is standard output",
		.take = take_text,
		.offset = FIELD(output.path),
	},
	{
		.name = "append",
		.help = "add to that file",
		.take = take_flag,
		.offset = FIELD(output.append),
	},
	{
		.name = "log-fd",
		.value_name = "FD",
		.help = "write the report to this descriptor",
		.take = take_number,
		.offset = FIELD(output.fd),
		.max = INT_MAX,
	},
	{
		.name = "quiet",
		.help = "write no report, as when only recording",
		.take = take_flag,
		.offset = FIELD(is_quiet),
	},
	{
		.name = "interval-clear",
		.help = "clear the terminal before each interval",
		.take = take_flag,
		.offset = FIELD(clears_screen),
	},
	{
		.name = "scale",
		.help = "give estimates for multiplexed counts (default)",
		.take = take_negation,
		.offset = FIELD(view.no_scale),
	},
	{
		.name = "no-scale",
		.help = "give multiplexed counts as they are, not estimates",
		.take = take_flag,
		.offset = FIELD(view.no_scale),
	},
	{
		.name = "min-coverage",
		.value_name = "PERCENT",
		.help = "exit 3 if a total was counted for less of its time",
		.take = take_percent,
		.offset = FIELD(min_coverage),
	},
	{
		.name = "max-margin",
		.value_name = "PERCENT",
		.help = "exit 3 if a total's margin is larger, or unknown",
		.take = take_percent,
		.offset = FIELD(max_margin),
	},
	{ 0 },
};

static const struct option_spec comparison_options[] = {
	{
		.name = "baseline",
		.value_name = "PATH",
		.help = "compare each row with that of this recording; by comm, unless --by says otherwise",
		.take = take_text,
		.offset = FIELD(baseline.recording.path),
	},
	{
		.name = "fail-above",
		.value_name = "EVENT=PERCENT",
		.help = "exit 4 if the total grew by more than that, and by more than its noise",
		.take = take_fail_above,
		.offset = FIELD(gate),
		.list = LIST_OF_WORDS,
	},
	{ 0 },
};

static const char usage[] =
	"Usage: bpfstat [OPTIONS] [--] COMMAND [ARG...]  a command and its descendants\n"
	"       bpfstat [OPTIONS] -p PID[,PID...]        running processes\n"
	"       bpfstat [OPTIONS] -t TID[,TID...]        running threads\n"
	"       bpfstat [OPTIONS] -G CGROUP              a cgroup and those below it\n"
	"       bpfstat [OPTIONS] -a | -C CPUS           the whole host, or some CPUs\n"
	"       bpfstat [OPTIONS] --replay PATH          what --record has stored\n"
	"       bpfstat top [OPTIONS]                    a live screen\n"
	"       bpfstat serve [OPTIONS]                  metrics for Prometheus\n"
	"       bpfstat list [GLOB]                      the events that count here\n"
	"       bpfstat doctor                           what works here, and why not\n"
	"\n"
	"Counts CPU time, faults, cycles or any perf event for each thread. With a target\n"
	"and a COMMAND, the COMMAND sets how long to count. Without one, Ctrl-C stops.\n";

static const char notes[] =
	"The report goes to standard error with a COMMAND or in perf's formats, and\n"
	"otherwise to standard output. The exit status is the COMMAND's own; 2 for wrong\n"
	"usage; 1 if bpfstat fails, or 125 if there is a COMMAND.\n"
	"\n"
	"Examples:\n"
	"  bpfstat -p $(pidof redis-server) --duration 10s\n"
	"  bpfstat --by process -- make -j8\n"
	"  bpfstat -a --by app,container --duration 10s\n"
	"  bpfstat -a --by cgroup -I 1000\n"
	"  bpfstat -a --states --duration 5s\n"
	"  bpfstat --replay /var/lib/bpfstat --from 03:00 --to 03:05 --by app\n"
	"\n"
	"The other commands have their own --help. The manual is bpfstat(1).\n";

int stat_settings_parse(struct stat_settings *settings, int argc, char **argv, struct error *error)
{
	const struct option_group groups[] = {
		{ "Targets", target_options, &settings->counting },
		{ "Events", event_options, &settings->counting },
		{ NULL, core_type_options, settings },
		{ NULL, wait_options, &settings->counting },
		{ "Metrics", metric_option_specs, &settings->counting.metrics },
		{ "Rows", row_options, settings },
		{ "Labels", view_label_options, &settings->counting.labels },
		{ NULL, naming_options, &settings->counting.labels },
		{ "Counting", session_options, &settings->counting },
		{ NULL, time_options, settings },
		{ NULL, run_options, settings },
		{ "Report", report_options, settings },
		{ "As perf stat", perf_style_options, settings },
		{ "History", recording_options, &settings->counting.recording },
		{ NULL, replaying_options, &settings->counting.replaying },
		{ NULL, comparison_options, settings },
	};
	const struct command_syntax syntax = {
		.name = "bpfstat",
		.usage = usage,
		.notes = notes,
		.groups = groups,
		.group_count = ARRAY_SIZE(groups),
		.operands_end_options = true,
		.explain_unknown = perf_options_explain,
	};
	char **command;

	*settings = (struct stat_settings){
		.output.fd = NOT_GIVEN,
		.limit = NOT_GIVEN,
		.repeat = 1,
		.max_margin = INFINITY,
	};
	command = options_parse(&syntax, argc, argv, error);
	if (!command)
		return -1;
	settings->counting.session.command = *command ? command : NULL;
	return 0;
}

void stat_settings_free(struct stat_settings *settings)
{
	free(settings->subject);
	baseline_free(&settings->baseline);
	text_list_free(&settings->subtrees);
	counting_options_free(&settings->counting);
}
