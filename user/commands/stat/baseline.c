// SPDX-License-Identifier: MIT
#include "commands/stat/baseline.h"

#include "base/log.h"
#include "model/rows/accumulator.h"
#include "report/lapse_text.h"

static int add_run(struct source *source, struct accumulator *accumulator, struct error *error)
{
	bool goes_on = true;

	source->ops->start(source, false, 0, error);
	while (goes_on) {
		const struct snapshot *snapshot;

		goes_on = source->ops->attend(source);
		snapshot = source->ops->snapshot(source, !goes_on, error);
		if (!snapshot)
			return -1;
		if (lapse_is_hole(&snapshot->lapse))
			lapse_warn("in the baseline, ", &snapshot->lapse);
		accumulator_add(accumulator, snapshot, !goes_on);
	}
	return 0;
}

static int add_runs(struct baseline *baseline, struct accumulator *accumulator, struct error *error)
{
	struct source *source = baseline->source;

	do {
		struct run_end end;

		if (add_run(source, accumulator, error))
			return -1;
		end = replay_end_of_run(source);
		baseline->has_whole_run |= !end.is_cut_short;
		if (end.command_status > 0)
			baseline->command_status = end.command_status;
		if (!baseline->recording.keeps_runs)
			return 0;
		accumulator_end_run(accumulator, !end.is_cut_short);
	} while (replay_has_more(source));
	return 0;
}

/* Their sum would be so large that any run passed the gate. */
static int refuse_several_commands(const struct replaying *recording, struct error *error)
{
	if (recording->survey->session_count == 1 || !replaying_is_of_command(recording))
		return 0;
	error_usage(error, "the baseline '%s' has several recordings of a COMMAND",
		    recording->path);
	return error_hint(error, "name one file; for the mean of several runs, record it with -r");
}

int baseline_read(struct baseline *baseline, const struct view *view, const struct target *target,
		  struct error *error)
{
	struct replaying *recording = &baseline->recording;
	struct accumulator *accumulator;
	struct view whole = *view;
	struct event_set events;
	int result;

	whole.limit = whole.sort_event = 0;
	whole.blames = false;
	baseline->options.needs = view_needs(&whole);
	if (view->kind == VIEW_SUBTREES)
		baseline->options.target = *target;
	if (replaying_open(recording, error) || refuse_several_commands(recording, error) ||
	    replaying_check_needs(recording, baseline->options.needs, error))
		return -1;
	recording->keeps_runs = replaying_repeat(recording) != 1;
	events = replaying_events(recording);
	baseline->source =
		replaying_open_source(recording, NULL, &baseline->options, &events, error);
	if (!baseline->source)
		return -1;
	view_take_run(&whole, &baseline->source->run);
	accumulator = accumulator_new(&events, &whole);
	result = add_runs(baseline, accumulator, error);
	baseline->report = accumulator_report(accumulator);
	accumulator_free(accumulator);
	return result;
}

void baseline_warn_of_unlikeness(const struct baseline *baseline, enum target_kind kind)
{
	if (replaying_description(&baseline->recording)->target_kind != kind)
		log_warning("the baseline is of another kind of target: %s",
			    baseline->source->run.target);
	if (baseline->command_status && replaying_is_of_command(&baseline->recording))
		log_warning("the baseline's command ended with status %d",
			    baseline->command_status);
}

void baseline_free(struct baseline *baseline)
{
	report_free(baseline->report);
	if (baseline->source)
		baseline->source->ops->close(baseline->source);
	replaying_close(&baseline->recording);
}
