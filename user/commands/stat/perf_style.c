// SPDX-License-Identifier: MIT
#include "commands/stat/perf_style.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text_stream.h"
#include "commands/options/conflict.h"

#define FIELD(name) offsetof(struct stat_settings, name)
#define SYSTEM_WIDE "system wide"

static int take_digits(const struct option_use *use, void *field, UNUSED struct error *error)
{
	*(enum digits *)field = use->spec->constant;
	return 0;
}

static int take_nothing(UNUSED const struct option_use *use, UNUSED void *field,
			UNUSED struct error *error)
{
	return 0;
}

const struct option_spec perf_style_options[] = {
	{
		.name = "perf",
		.help = "behave as perf stat: its text, default events, target and exit statuses, and no other line among its own",
		.take = take_flag,
		.offset = FIELD(as_perf),
	},
	{
		.name = "big-num",
		.letter = 'B',
		.help = "group the digits of its text as the locale does (default)",
		.take = take_digits,
		.offset = FIELD(digits),
		.constant = DIGITS_GROUPED,
	},
	{
		.name = "no-big-num",
		.help = "do not group them",
		.take = take_digits,
		.offset = FIELD(digits),
		.constant = DIGITS_PLAIN,
	},
	{
		.name = "table",
		.help = "with -r, list the time of each run in its text",
		.take = take_flag,
		.offset = FIELD(perf.lists_runs),
	},
	{
		.name = "no-csv-summary",
		.help = "leave the field 'summary' out of -x",
		.take = take_flag,
		.offset = FIELD(perf.hides_summary_field),
	},
	{
		.name = "bpf-counters",
		.help = "no effect: bpfstat always counts with BPF",
		.take = take_nothing,
	},
	{ 0 },
};

static int refuse_conflicts(const struct stat_settings *settings, struct error *error)
{
	const struct format *format = settings->format.format;
	const struct perf_style *style = &settings->perf;
	const bool is_read_by_people = format->for_people || format->is_page;
	const struct conflict conflicts[] = {
		/* perf takes it with -j, to no effect. */
		{ settings->digits == DIGITS_GROUPED && !is_read_by_people &&
			  format != &format_perf_text && format != &format_perf_json,
		  "-B groups digits, which a format for programs never does",
		  "leave it out, or use --format perf" },
		{ settings->digits == DIGITS_PLAIN && is_read_by_people,
		  "--no-big-num does not apply to the table or the page",
		  "for plain numbers, use --format perf, csv or jsonl" },
		{ style->lists_runs && settings->repeat <= 1, "--table needs -r 2 or more",
		  "it lists the time of each run" },
		{ style->lists_runs && !format->is_perf, "--table is a part of perf's text",
		  "add --format perf; or use -r 0, which reports each run by itself" },
		{ style->hides_summary_field && !format->is_perf,
		  "--no-csv-summary applies only to -x", "leave it out" },
	};

	return refuse_first(conflicts, ARRAY_SIZE(conflicts), error);
}

/* "12,34" from a target_key(), which has "pid=12,pid=34,". */
static char *ids_in(const char *key, const char *name)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);
	const char *separator = "";

	while ((key = strstr(key, name))) {
		key += strlen(name);
		fprintf(out, "%s%.*s", separator, (int)strcspn(key, ","), key);
		separator = ",";
	}
	return text_stream_close(&stream);
}

static void name_tasks(struct stat_settings *settings, const char *key)
{
	const bool has_pids = strstr(key, "pid=");

	settings->perf.subject_kind = has_pids ? "process id " : "thread id ";
	settings->subject = ids_in(key, has_pids ? "pid=" : "tid=");
}

static char *join_command(const struct target *target)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	fputs(target->command[0], out);
	for (char *const *word = target->command + 1; *word && !target->hides_arguments; word++)
		fprintf(out, " %s", *word);
	return text_stream_close(&stream);
}

static void name_target(struct stat_settings *settings)
{
	const struct counting_options *counting = &settings->counting;
	const struct target *target = &counting->collector.target;
	char *key = target_key(target);

	if (target->kind == TARGET_TASKS)
		name_tasks(settings, key);
	else if (target->kind == TARGET_COMMAND)
		settings->subject = join_command(target);
	else if (target->has_cpus && !counting->all_cpus)
		settings->subject = xasprintf("CPU(s) %s", counting->cpus_text);
	else
		settings->subject = xstrdup(SYSTEM_WIDE);
	free(key);
}

/* A recording has a COMMAND, or some CPUs, only in its own words. */
static void name_recorded_target(struct stat_settings *settings)
{
	const struct description *recorded = replaying_description(&settings->counting.replaying);
	char *host = target_describe(&(struct target){ .kind = TARGET_HOST });

	if (recorded->target_kind == TARGET_TASKS)
		name_tasks(settings, recorded->target_key);
	else if (recorded->target_kind == TARGET_CGROUPS || !strcmp(recorded->run.target, host))
		settings->subject = xstrdup(SYSTEM_WIDE);
	free(host);
}

/* For "Performance counter stats for ...". */
static void name_subject(struct stat_settings *settings)
{
	const struct counting_options *counting = &settings->counting;

	if (counting->replaying.path &&
	    !replaying_selects(&counting->replaying, &counting->collector.target))
		name_recorded_target(settings);
	else
		name_target(settings);
	settings->perf.subject = settings->subject;
}

int perf_style_resolve(struct stat_settings *settings, struct error *error)
{
	const bool is_text = settings->format.format == &format_perf_text;
	struct perf_style *style = &settings->perf;

	if (refuse_conflicts(settings, error))
		return -1;
	style->follows_locale = is_text;
	if (is_text)
		name_subject(settings);
	style->groups_digits = settings->digits != DIGITS_PLAIN;
	style->comments_json = settings->as_perf;
	style->repeats = settings->repeat > 1;
	return 0;
}
