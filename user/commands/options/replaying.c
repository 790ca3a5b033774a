// SPDX-License-Identifier: MIT
#include "commands/options/replaying.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "report/table/quantity.h"
#include "session/signals.h"

#define FIELD(name) offsetof(struct replaying, name)
#define LONGEST_NIGHT_NS (NS_PER_SECOND * 3600 * 22)

static int take_moment(const struct option_use *use, void *field, struct error *error)
{
	if (parse_moment(use->value, field))
		return 0;
	option_refuse(use, error, "a time");
	return error_hint(error, "write 03:00, '2026-03-01 03:00', 2026-03-01T03:00:00Z or -15m");
}

const struct option_spec replaying_options[] = {
	{
		.name = "replay",
		.value_name = "PATH",
		.help = "read a recording in place of counting: a file, a folder, or - for standard input",
		.take = take_text,
		.offset = FIELD(path),
	},
	{
		.name = "from",
		.value_name = "TIME",
		.help = "begin there: 03:00, 2026-03-01 03:00, RFC 3339, or -15m; local unless it has a zone",
		.take = take_moment,
		.offset = FIELD(from),
		.list = LIST_DATE_AND_TIME,
	},
	{
		.name = "to",
		.value_name = "TIME",
		.help = "and end there",
		.take = take_moment,
		.offset = FIELD(to),
		.list = LIST_DATE_AND_TIME,
	},
	{ 0 },
};

static int open_tape(struct replaying *replaying, struct error *error)
{
	const bool is_stdin = !strcmp(replaying->path, "-");

	if (is_stdin && isatty(STDIN_FILENO)) {
		error_usage(error, "- reads a recording from standard input, which is a terminal");
		return error_hint(error, "pipe one in, or name its file");
	}
	replaying->is_open = true;
	if (tape_open(&replaying->tape, replaying->path, is_stdin ? STDIN_FILENO : -1,
		      signals_stop_is_pending, error))
		return -1;
	return replaying->seeks ? input_make_seekable(&replaying->tape.input, error) : 0;
}

/* From 22:00 to 06:00 is a night. From 03:05 to 03:00 is a slip, which is then refused. */
static uint64_t find_end(const struct replaying *replaying)
{
	const uint64_t from_ns = replaying->range.from_ns;
	const uint64_t to_ns = moment_after(&replaying->to, from_ns);

	if (replaying->to.kind == MOMENT_OF_DAY && to_ns - from_ns > LONGEST_NIGHT_NS)
		return moment_within(&replaying->to, from_ns, from_ns);
	return to_ns;
}

static int resolve_range(struct replaying *replaying, struct error *error)
{
	const struct time_range *span = &replaying->span;
	struct time_range *range = &replaying->range;

	*range = ALL_TIME;
	if (replaying->from.kind)
		range->from_ns = moment_within(&replaying->from, span->from_ns, span->to_ns);
	if (replaying->to.kind)
		range->to_ns = replaying->from.kind ?
				       find_end(replaying) :
				       moment_within(&replaying->to, span->from_ns, span->to_ns);
	if (range->from_ns < range->to_ns)
		return 0;
	error_usage(error, "--to (%s) is not after --from (%s)",
		    quantity_local_time(range->to_ns).text,
		    quantity_local_time(range->from_ns).text);
	return error_hint(error,
			  "--from takes the earlier time; for a short while, write --to +5s");
}

static int explain_empty_range(const struct replaying *replaying, struct error *error)
{
	const struct time_range *range = &replaying->range, *span = &replaying->span;

	if (!replaying->from.kind && !replaying->to.kind) {
		error_set(error, ENODATA, "'%s' has no whole interval", replaying->path);
		return error_hint(error, "it was cut short or damaged");
	}
	error_set(error, ENODATA, "'%s' has nothing from %s to %s", replaying->path,
		  replaying->from.kind ? quantity_local_time(range->from_ns).text : "its start",
		  replaying->to.kind ? quantity_local_time(range->to_ns).text : "its end");
	if (!replaying->tape.input.is_seekable)
		return error_hint(error, "it begins at %s, local time",
				  quantity_local_time(span->from_ns).text);
	return error_hint(error, "it goes from %s to %s, local time, and may have holes",
			  quantity_local_time(span->from_ns).text,
			  quantity_local_time(span->to_ns).text);
}

static int survey(struct replaying *replaying, struct error *error)
{
	struct tape *tape = &replaying->tape;
	bool failed;

	/* Damage is told when it is played, and only in the range. A pipe is read but once. */
	tape->is_quiet = tape->input.is_seekable;
	replaying->survey = xcalloc(1, sizeof(*replaying->survey));
	failed = survey_span(tape, &replaying->span, error) || resolve_range(replaying, error) ||
		 survey_range(replaying->survey, tape, &replaying->range, error);
	tape->is_quiet = false;
	if (failed)
		return -1;
	return replaying->survey->session_count ? 0 : explain_empty_range(replaying, error);
}

int replaying_open(struct replaying *replaying, struct error *error)
{
	if (replaying->path)
		return open_tape(replaying, error) || survey(replaying, error) ? -1 : 0;
	if (!replaying->from.kind && !replaying->to.kind)
		return 0;
	error_usage(error, "%s needs --replay", replaying->from.kind ? "--from" : "--to");
	return error_hint(error, "name the recording; for a live run, use --duration");
}

void replaying_close(struct replaying *replaying)
{
	if (replaying->survey)
		survey_free(replaying->survey);
	free(replaying->survey);
	if (replaying->is_open)
		tape_close(&replaying->tape);
}

const struct description *replaying_description(const struct replaying *replaying)
{
	return &replaying->survey->descriptions[0];
}

bool replaying_is_of_command(const struct replaying *replaying)
{
	return replaying->path && replaying_description(replaying)->target_kind == TARGET_COMMAND;
}

bool replaying_is_one_command(const struct replaying *replaying, const struct target *target)
{
	return replaying_is_of_command(replaying) && replaying->survey->session_count == 1 &&
	       !replaying->survey->start.before_ns && !replaying_selects(replaying, target);
}

struct event_set replaying_events(const struct replaying *replaying)
{
	return (struct event_set){ replaying->survey->events, replaying->survey->event_count,
				   replaying_description(replaying)->run.events.metrics };
}

uint64_t replaying_repeat(const struct replaying *replaying)
{
	return replaying->survey->session_count == 1 ? replaying_description(replaying)->repeat : 1;
}

int replaying_check_needs(const struct replaying *replaying, unsigned int needs,
			  struct error *error)
{
	const unsigned int lacking = needs & ~replaying->survey->needs;

	if (lacking & NEED_BLAME) {
		error_usage(error, "'%s' was recorded without --blame", replaying->path);
		return error_hint(error, "record with it; it is left out by default for its size");
	}
	if (lacking & NEED_LABEL(LABEL_COMMAND)) {
		error_usage(error, "'%s' was recorded with --no-commands", replaying->path);
		return error_hint(error, "the key app works without command lines being kept");
	}
	/* The first session's topology goes for the whole replay. */
	if (needs & NEED_DOMAINS & ~replaying_description(replaying)->needs) {
		error_usage(
			error,
			"'%s' was recorded by a bpfstat that stored no nodes, clusters or caches",
			replaying->path);
		return error_hint(error, "-A, --per-core, --per-die and --per-socket work with it");
	}
	return 0;
}

bool replaying_selects(const struct replaying *replaying, const struct target *target)
{
	char *key = target_key(target);
	const bool selects =
		*key && (replaying->survey->has_other_targets ||
			 strcmp(key, replaying_description(replaying)->target_key) != 0);

	free(key);
	return selects;
}

struct source *replaying_open_source(struct replaying *replaying, const struct time_range *range,
				     const struct collector_options *options,
				     const struct event_set *events, struct error *error)
{
	const struct target *target = &options->target;
	struct replay_options replay = {
		.tape = &replaying->tape,
		.description = replaying_description(replaying),
		.start = replaying->survey->start.position,
		.range = range ? *range : replaying->range,
		.events = *events,
		.needs = options->needs,
		.target = replaying_selects(replaying, target) ? target : NULL,
		.hides_arguments = target->hides_arguments,
		.is_first = !range,
		.follows_frames = !range && replaying->survey->start.before_ns,
		.keeps_runs = replaying->keeps_runs,
	};
	struct source *source;

	if (range) {
		if (survey_start(&replaying->survey->start, replay.tape, range, error) < 0)
			return NULL;
		replay.start = replaying->survey->start.position;
	}
	source = replay_open(&replay, error);
	if (!source && error->errnum == ENODATA)
		explain_empty_range(replaying, error);
	return source;
}
