// SPDX-License-Identifier: MIT
#include "report/table/wait_notes.h"

#include <stdlib.h>

#include "base/owner.h"
#include "model/readings/states.h"
#include "model/rows/holder_names.h"
#include "report/table/cell.h"
#include "report/table/wait_cells.h"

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

	if (report_wait_ns(report, report->total, WAIT_THROTTLED))
		note_extend(note, " quota%% is a part of runq%%.");
	if (has_bars) {
		char *legend = waits_bar_legend();

		note_extend(note, " The bar: %s.", legend);
		free(legend);
	}
	for (enum wait wait = WAIT_RUNQUEUE; wait < WAIT_COUNT; wait++) {
		if (!report_wait_ns(report, report->total, wait))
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
	name = waits_holder_name(report, holder);
	if (holder->id == HOLDER_UNKNOWN_ID)
		note_extend(note, " The cause is not its quota, but who had the CPU is unknown");
	else if (holder->id == HOLDER_IDLE_ID)
		note_extend(note, " The cause is the time that an idle CPU takes to wake");
	else if (holder_is_row(holder, &report->view, row))
		note_extend(note, " The cause is its own threads, which wait for each other");
	else
		note_extend(note, " The cause is a neighbour: %s had the CPU", name);
	note_extend(note, " for an estimated %.0f%% of that.",
		    100 * (double)holder->ns / (double)report_wait_ns(report, row, WAIT_RUNQUEUE));
	free(name);
}

static void tell_cause(struct note *note, const struct report *report, const struct row *row)
{
	const uint64_t throttled_ns = report_wait_ns(report, row, WAIT_THROTTLED);

	if (throttled_ns > report_contended_ns(report, row)) {
		note_extend(note, " The cause is its cgroup's CPU quota, for ");
		tell_time(note, report, row, WAIT_THROTTLED);
		note_extend(note, " of that.");
	} else if (report->view.blames) {
		tell_holder(note, report, row);
	} else if (states_find(&report->events, WAIT_THROTTLED) != NO_SUCH_EVENT) {
		note_extend(note, " The cause is %sother threads, not a quota",
			    throttled_ns ? "mostly " : "");
		if (owner.names.blame)
			note_extend(note, "; %s names them", owner.names.blame);
		note_extend(note, ".");
	}
}

void notes_on_longest_wait(struct notes *notes, const struct report *report)
{
	const struct row *row;
	uint64_t longest_ns = 0;
	size_t longest = 0;
	struct note *note;

	for (size_t i = 0; !view_is_of_cpus(&report->view) && i < report->row_count; i++) {
		const uint64_t ns = report_wait_ns(report, report_row_at(report, i), WAIT_RUNQUEUE);

		if (ns > longest_ns) {
			longest_ns = ns;
			longest = i;
		}
	}
	if (!longest_ns)
		return;
	row = report_row_at(report, longest);
	note = notes_add(notes, "", "Waits most for a CPU%s:",
			 report->rows_over_limit && report_wait_ns(report, report->other,
								   WAIT_RUNQUEUE) > longest_ns ?
				 ", of these rows" :
				 "");
	note->has_figures = true;
	name_row(note, report, row);
	note_extend(note, ", for ");
	tell_time(note, report, row, WAIT_RUNQUEUE);
	note_extend(note, ".");
	tell_cause(note, report, row);
}
