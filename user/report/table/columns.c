// SPDX-License-Identifier: MIT
#include "report/table/columns.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/table/gist.h"

#define NAME_WIDTH (THREAD_NAME_SIZE - 1)
#define LABEL_WIDTH 20
#define CGROUP_WIDTH 28
#define LARGEST_GIST 32

static size_t claim_of(const struct field *field)
{
	if (field->kind == FIELD_PROCESS || field_is_command(field))
		return NAME_WIDTH;
	if (field->kind == FIELD_HOLDER)
		return CGROUP_WIDTH;
	if (field->kind != FIELD_NAME && field->kind != FIELD_LABEL)
		return 0;
	if (field->index == DIMENSION_CGROUP)
		return CGROUP_WIDTH;
	return field->index >= DIMENSION_COMMAND ? LABEL_WIDTH : NAME_WIDTH;
}

static struct column *add_field(struct columns *columns, const struct report *report,
				struct field field, enum rank rank)
{
	struct column *column;

	columns->items =
		xreserve(columns->items, &columns->capacity, columns->count + 1, sizeof(*column));
	column = &columns->items[columns->count++];
	*column = (struct column){ .field = field, .rank = rank };
	column->claim = claim_of(&column->field);
	for (int style = 0; style < HEADING_STYLES; style++)
		heading_init(&column->headings[style], &column->field, report, style);
	return column;
}

static struct column *add(struct columns *columns, const struct report *report,
			  enum field_kind kind, size_t index, enum rank rank)
{
	return add_field(columns, report, (struct field){ .kind = kind, .index = index }, rank);
}

static enum rank ratio_rank(const struct ratio *ratio)
{
	switch (ratio->kind) {
	case RATIO_CPUS_USED:
		return RANK_KEY;
	case RATIO_IPC:
		return RANK_ESSENTIAL;
	case RATIO_GHZ:
		return RANK_GHZ;
	default:
		return RANK_MISS_RATE;
	}
}

/* A built-in ratio follows the event that it describes. */
static void add_event(struct columns *columns, const struct report *report, size_t event,
		      enum rank rank)
{
	add(columns, report, FIELD_EVENT, event, rank);
	add(columns, report, FIELD_SPREAD, event, rank);
	for (size_t i = 1; i < report->ratio_count; i++)
		if (report->ratios[i].numerator == (int)event &&
		    report->ratios[i].kind != RATIO_NAMED)
			add(columns, report, FIELD_RATIO, i,
			    MIN(rank, ratio_rank(&report->ratios[i])));
}

static void add_shares(struct columns *columns, const struct report *report, bool with_bars)
{
	if (with_bars)
		add(columns, report, FIELD_BAR, 0, RANK_LIFETIME);
	add(columns, report, FIELD_RUNNING, 0, RANK_ESSENTIAL);
	for (enum wait wait = WAIT_RUNQUEUE; wait < WAIT_COUNT; wait++)
		for (size_t event = 0; event < report->events.count; event++)
			if (report->events.infos[event].wait == wait)
				add_field(columns, report,
					  (struct field){ FIELD_EVENT, event, true },
					  RANK_ESSENTIAL);
}

static void add_events(struct columns *columns, const struct report *report,
		       const struct column_options *options)
{
	const enum states_style states = options->states;
	const bool has_shares = states >= STATES_AS_SHARES;

	if (has_shares)
		add_shares(columns, report, states == STATES_WITH_BARS);
	for (size_t event = 0; !report->view.metric_only && event < report->events.count; event++) {
		const struct event_info *info = &report->events.infos[event];

		if (has_shares ? info->wait : states == STATES_HIDDEN && info->is_implied)
			continue;
		if (options->lists_fired && event_is_one_of_many(&report->events, event) &&
		    event != report->view.sort_event)
			continue;
		add_event(columns, report, event,
			  has_shares && (info->is_default || info->is_implied) ?
				  RANK_BESIDE_STATES :
				  RANK_ESSENTIAL);
	}
	for (size_t i = 1; i < report->ratio_count; i++)
		if (report->view.metric_only || report->ratios[i].kind == RATIO_NAMED)
			add(columns, report, FIELD_RATIO, i, RANK_ESSENTIAL);
}

/* Either the command, which is last since its width has no end; or all the others. */
static void add_extras(struct columns *columns, const struct report *report,
		       const struct dimension_list *extras, bool is_last)
{
	for (size_t i = 0; extras && i < extras->count; i++)
		if ((extras->ids[i] == DIMENSION_COMMAND) == is_last &&
		    !dimension_list_has(view_labels(&report->view), extras->ids[i]))
			add(columns, report, FIELD_LABEL, extras->ids[i], RANK_KEY)->extra = i + 1;
}

/* A process's command begins with its name, so one column does for both. */
static enum dimension_id name_key(const struct view *view)
{
	if (view->kind == VIEW_PROCESS && dimension_list_has(&view->shown, DIMENSION_COMMAND))
		return DIMENSION_COMMAND;
	return view_dimensions(view)->ids[0];
}

void columns_init(struct columns *columns, const struct report *report,
		  const struct column_options *options)
{
	const struct dimension_list *extras = options->extras;
	const struct view *view = &report->view;
	const struct dimension_list *labels = view_labels(view);
	const enum dimension_id name = name_key(view);
	const bool by_command = name == DIMENSION_COMMAND;

	*columns = (struct columns){ 0 };
	if (view->kind == VIEW_THREAD) {
		add(columns, report, FIELD_PID, 0, RANK_THREAD_PID);
		add(columns, report, FIELD_PROCESS, 0, RANK_PROCESS_NAME);
		add(columns, report, FIELD_TID, 0, RANK_KEY);
	} else if (view->kind == VIEW_PROCESS) {
		add(columns, report, FIELD_PID, 0, by_command ? RANK_THREAD_PID : RANK_KEY);
	}
	add(columns, report, FIELD_NAME, name, RANK_KEY);
	add(columns, report, FIELD_EXITED, 0, by_command ? RANK_THREAD_PID : RANK_KEY);
	for (size_t i = 0; i < labels->count; i++)
		if (labels->ids[i] != name)
			add(columns, report, FIELD_LABEL, labels->ids[i], RANK_KEY);
	add_extras(columns, report, extras, false);
	if (view->kind != VIEW_THREAD)
		add(columns, report, FIELD_THREADS, 0, RANK_THREAD_PID);
	add(columns, report, FIELD_START, 0, RANK_START);
	add(columns, report, FIELD_LIFETIME, 0, RANK_LIFETIME);
	/* Among shares, that of running says the same of a thread. */
	if (options->states < STATES_AS_SHARES || view->kind != VIEW_THREAD)
		add(columns, report, FIELD_RATIO, 0, ratio_rank(&report->ratios[0]));
	add_events(columns, report, options);
	add(columns, report, FIELD_COVERAGE, 0, RANK_COVERAGE);
	if (options->with_holders)
		add(columns, report, FIELD_HOLDER, 0, RANK_ESSENTIAL);
	add_extras(columns, report, extras, true);
}

void columns_free(struct columns *columns)
{
	for (size_t i = 0; i < columns->count; i++)
		for (int style = 0; style < HEADING_STYLES; style++)
			heading_free(&columns->items[i].headings[style]);
	free(columns->items);
	gist_peers_clear(&columns->commands);
}

/* Frees the text. */
static void make_room(size_t *widest, char *text)
{
	size_t width = text_width(text);

	*widest = MAX(*widest, width);
	free(text);
}

static void measure_command(struct columns *columns, struct column *column, char *command)
{
	const size_t least = gist_least_width(command);

	column->claim = MAX(column->claim, MIN(least, LARGEST_GIST));
	gist_peers_add(&columns->commands, command);
	free(command);
}

void columns_measure(struct columns *columns, const struct report *report, const struct row *row)
{
	for (size_t i = 0; i < columns->count; i++) {
		struct column *column = &columns->items[i];
		const struct field *field = &column->field;

		column->is_telling |= cell_is_telling(field, report, row);
		if (!column->is_telling && field->kind == FIELD_EVENT &&
		    !report_shows_event(report, field->index))
			continue;
		make_room(&column->widest_cell, cell_text(field, report, row, false));
		make_room(&column->widest_compact_cell, cell_text(field, report, row, true));
		if (field_is_command(field))
			measure_command(columns, column, cell_text(field, report, row, false));
		/* An id is of use for as long as its process lives. */
		if (field->kind == FIELD_PID && row->kind == ROW_PROCESS && !row->exited)
			column->rank = MAX(column->rank, RANK_COMMAND_PID);
	}
}
