// SPDX-License-Identifier: MIT
#include "report/table/waits.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/owner.h"
#include "base/text.h"
#include "model/cgroup_name.h"
#include "model/readings/states.h"
#include "model/rows/holder_names.h"
#include "report/table/cell.h"
#include "report/table/quantity.h"

#define BAR_CELLS 10

enum shade {
	SHADE_RUNNING,
	SHADE_QUEUED,
	SHADE_BLOCKED,
	SHADE_ASLEEP,
	SHADE_COUNT,
};

static const struct {
	const char *block;
	const char *letter;
	const char *meaning;
} shades[SHADE_COUNT] = {
	{ "\u2588", "#", "on a CPU" },
	{ "\u2592", "+", "waiting for one" },
	{ "\u2591", "=", "disk or kernel" },
	{ "\u00b7", ".", "asleep" },
};

static const char *sign_of(enum shade shade)
{
	return text_width(shades[shade].block) == 1 ? shades[shade].block : shades[shade].letter;
}

static uint64_t value_of(const struct report *report, const struct row *row, enum wait wait)
{
	return states_value(&report->events, row->measurements, wait);
}

char *waits_bar(const struct report *report, const struct row *row)
{
	const double time_ns = (double)report_lived_ns(report, row);
	const double parts_ns[SHADE_COUNT] = {
		(double)report_running_ns(report, row),
		(double)value_of(report, row, WAIT_RUNQUEUE),
		(double)(value_of(report, row, WAIT_DISK) + value_of(report, row, WAIT_KERNEL)),
		time_ns,
	};
	struct note bar = { .text = xstrdup("") };
	enum shade shade = SHADE_RUNNING;
	double end_ns = parts_ns[shade];

	for (int cell = 0; time_ns > 0 && cell < BAR_CELLS; cell++) {
		while (end_ns < time_ns * (cell + 0.5) / BAR_CELLS)
			end_ns += parts_ns[++shade];
		note_extend(&bar, "%s", sign_of(shade));
	}
	return bar.text;
}

char *waits_bar_legend(void)
{
	struct note legend = { .text = xstrdup("") };

	for (enum shade shade = 0; shade < SHADE_COUNT; shade++)
		note_extend(&legend, "%s%s %s", shade ? ", " : "", sign_of(shade),
			    shades[shade].meaning);
	return legend.text;
}

static char *holder_text(const struct report *report, const struct holder *holder)
{
	const int32_t id = holder->tid ? holder->tid : holder->pid;

	if (id > 0)
		return xasprintf("%s (%d)", holder->name, id);
	return report->view.kind == VIEW_CGROUP ? cgroup_short_name(holder->name) :
						  xstrdup(holder->name);
}

static double percent_of(uint64_t part, uint64_t whole)
{
	return 100 * (double)part / (double)whole;
}

static uint64_t contended_ns(const struct report *report, const struct row *row)
{
	return value_of(report, row, WAIT_RUNQUEUE) - value_of(report, row, WAIT_THROTTLED);
}

char *waits_main_holder(const struct report *report, const struct row *row)
{
	struct holder holders[HOLDER_LIMIT + 1];
	char *name, *text;

	if (!report_holders(report, row, holders))
		return xstrdup("");
	name = holder_text(report, holders);
	text = xasprintf("%s " MARK_SCALED "%.0f%%", name,
			 percent_of(holders->ns, contended_ns(report, row)));
	free(name);
	return text;
}

static void tell_time(struct note *note, const struct report *report, const struct row *row,
		      enum wait wait)
{
	const struct field field = { .kind = FIELD_EVENT,
				     .index = (size_t)states_find(&report->events, wait) };
	char *text = cell_text(&field, report, row, true);

	note_extend(note, "%s", text);
	free(text);
}

void notes_on_states(struct notes *notes, const struct report *report, bool has_bars)
{
	struct note *note =
		notes_add(notes, "", "Shares are of the time that a row's threads lived.");
	size_t told = 0;

	if (value_of(report, report->total, WAIT_THROTTLED))
		note_extend(note, " quota%% is a part of runq%%.");
	if (has_bars) {
		char *legend = waits_bar_legend();

		note_extend(note, " The bar: %s.", legend);
		free(legend);
	}
	for (enum wait wait = WAIT_RUNQUEUE; wait < WAIT_COUNT; wait++) {
		if (!value_of(report, report->total, wait))
			continue;
		if (!told++)
			note = notes_add(notes, "", "All waits:");
		note_extend(note, "%s %s ", told > 1 ? "," : "",
			    report->events.infos[states_find(&report->events, wait)].key);
		tell_time(note, report, report->total, wait);
		note->has_figures = true;
	}
	if (told)
		note_extend(note, ".");
}

static void name_row(struct note *note, const struct report *report, const struct row *row)
{
	const struct dimension_list *keys = view_dimensions(&report->view);

	for (size_t i = 0; i < keys->count; i++) {
		char *name = cell_text(&(struct field){ .kind = i ? FIELD_LABEL : FIELD_NAME,
							.index = keys->ids[i] },
				       report, row, true);

		note_extend(note, "%s%s", i ? "," : " ", name);
		free(name);
	}
	if ((row->kind == ROW_THREAD || row->kind == ROW_PROCESS) && row->identity.tid > 0)
		note_extend(note, " (%d)", row->identity.tid);
}

static void tell_holder(struct note *note, const struct report *report, const struct row *row)
{
	struct holder holders[HOLDER_LIMIT + 1];
	const struct holder *holder = holders;
	char *name;

	report_holders(report, row, holders);
	name = holder_text(report, holder);
	if (holder->id == HOLDER_UNKNOWN_ID)
		note_extend(note, " The cause is not its quota, but who had the CPU is unknown");
	else if (holder->id == HOLDER_IDLE_ID)
		note_extend(note, " The cause is the time that an idle CPU takes to wake");
	else if (holder_is_row(holder, &report->view, row))
		note_extend(note, " The cause is its own threads, which wait for each other");
	else
		note_extend(note, " The cause is a neighbour: %s had the CPU", name);
	note_extend(note, " for an estimated %.0f%% of that.",
		    percent_of(holder->ns, value_of(report, row, WAIT_RUNQUEUE)));
	free(name);
}

static void tell_cause(struct note *note, const struct report *report, const struct row *row)
{
	const uint64_t throttled_ns = value_of(report, row, WAIT_THROTTLED);

	if (throttled_ns > contended_ns(report, row)) {
		note_extend(note, " The cause is its cgroup's CPU quota, for ");
		tell_time(note, report, row, WAIT_THROTTLED);
		note_extend(note, " of that.");
	} else if (report->view.blames) {
		tell_holder(note, report, row);
	} else if (states_find(&report->events, WAIT_THROTTLED) != NO_SUCH_EVENT) {
		note_extend(note, " The cause is %sother threads, not a quota; %s names them.",
			    throttled_ns ? "mostly " : "", owner.names.blame);
	}
}

void notes_on_longest_wait(struct notes *notes, const struct report *report)
{
	const struct row *row;
	uint64_t longest_ns = 0;
	size_t longest = 0;
	struct note *note;

	for (size_t i = 0; !view_is_of_cpus(&report->view) && i < report->row_count; i++) {
		const uint64_t ns = value_of(report, report_row_at(report, i), WAIT_RUNQUEUE);

		if (ns > longest_ns) {
			longest_ns = ns;
			longest = i;
		}
	}
	if (!longest_ns)
		return;
	row = report_row_at(report, longest);
	note = notes_add(notes, "", "Waits most for a CPU%s:",
			 report->rows_over_limit && value_of(report, report->other, WAIT_RUNQUEUE) >
							    longest_ns ?
				 ", of these rows" :
				 "");
	note->has_figures = true;
	name_row(note, report, row);
	note_extend(note, ", for ");
	tell_time(note, report, row, WAIT_RUNQUEUE);
	note_extend(note, ".");
	tell_cause(note, report, row);
}
