// SPDX-License-Identifier: MIT
#include "report/table/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/owner.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "report/table/cell.h"
#include "report/table/heading.h"
#include "report/table/quantity.h"

#define NAMED_EVENTS_LIMIT 6
#define INDENT 2

static const struct explanation {
	enum reason reason;
	const char *cause;
	const char *cure; /* may be NULL */
} explanations[] = {
	{ REASON_MULTIPLEXED, "events took turns on too few counters",
	  "Count fewer events, put those that you compare in a {group}, or free the NMI watchdog's counter (sysctl kernel.nmi_watchdog=0)." },
	{ REASON_CPU_OFFLINE, "a CPU had no counters for a while after it came online", NULL },
	{ REASON_READ_FAILED, "a counter could not be read",
	  "A pinned event may have lost its counter; bpfstat doctor shows how many are free." },
	{ REASON_MISSED_SWITCH,
	  "the kernel did not report a switch, so a slice may be in the wrong row", NULL },
	{ REASON_TABLE_FULL, "the thread table was full, so some counts are in (unattributed)",
	  NULL },
	{ REASON_PAUSED_EXEC,
	  "a thread took over its process's id in an exec while it was not being counted, and was lost until that ended",
	  NULL },
	{ REASON_CGROUP_MOVE, "a thread was moved to another cgroup in the middle of a slice",
	  NULL },
	{ REASON_UNNAMED_CGROUP,
	  "a cgroup came and went before its name could be learnt, so its counts are in " CGROUP_UNKNOWN,
	  NULL },
	{ REASON_UNKNOWN_LABEL,
	  "a thread's command line, user or cgroup could not be learnt, so its counts may belong in any row",
	  NULL },
	{ REASON_QUOTA_CLOCK,
	  "this kernel does not time exactly how much of a wait was due to a quota", NULL },
	{ REASON_OTHER_CPU,
	  "a thread was on CPUs that are not counted too, so some of its waits may be missing, or be from there",
	  NULL },
	{ REASON_NOT_RECORDED, "it was not recorded for some of this time",
	  "Replay a time in which the events did not change." },
	{ REASON_SAMPLED_MODE,
	  "the kernel only samples the mode, so the time is divided as in the thread's last seconds",
	  "Count cycles:u and cycles:k instead." },
	{ REASON_SKIPPED_PROBE,
	  "the kernel skipped the program that counts a tracepoint, so any row may lack those firings",
	  "Put the tracepoint in {braces}, which gives it a counter." },
	{ REASON_COVERAGE_UNKNOWN,
	  "events took turns on the counters, and this kernel does not tell BPF when",
	  "Count fewer events." },
	{ REASON_GROUP_TOO_LARGE, "the group needs more counters than there are",
	  "Split it into smaller groups." },
	{ REASON_CANNOT_OPEN, "this machine has no such counter",
	  "bpfstat list shows the events that it has." },
	{ REASON_PMU_STUCK, "it did not count a busy loop at the start",
	  "bpfstat doctor says more." },
	{ REASON_ZERO_COUNT, "the counter stood still while a thread ran, which cannot be true",
	  "bpfstat doctor checks the PMU." },
	{ REASON_GROUP_SUSPECT, "another event of the same group stood still while a thread ran",
	  NULL },
};

/* A status, as far as the table tells them apart. */
enum verdict {
	VERDICT_NONE,
	VERDICT_WITH_MARGIN,
	VERDICT_WITHOUT_MARGIN,
	VERDICT_IN_STEP,
	VERDICT_NEVER_SEEN,
	VERDICT_BARE,
	VERDICT_APPROXIMATE,
	VERDICT_NOT_COUNTED,
	VERDICT_NOT_SUPPORTED,
	VERDICT_SUSPECT,
	VERDICT_COUNT,
};

#define ESTIMATED "Estimated from part of the time"

static const struct {
	const char *mark; /* NULL for the sign of a margin */
	const char *words;
	const char *of_turns; /* what follows if events took turns; may be NULL */
} verdicts[VERDICT_COUNT] = {
	[VERDICT_WITH_MARGIN] = { NULL, ESTIMATED, "The margin holds the truth 19 times in 20." },
	[VERDICT_WITHOUT_MARGIN] = { MARK_SCALED, ESTIMATED,
				     "Too few turns, or too uneven ones, to give a margin." },
	[VERDICT_IN_STEP] = { MARK_SCALED, ESTIMATED,
			      "The load repeats in step with the turns, so there is no margin." },
	[VERDICT_NEVER_SEEN] = { MARK_SCALED, ESTIMATED,
				 "A 0 has no margin: the event may have come only in the gaps." },
	[VERDICT_BARE] = { MARK_SCALED, "Counted for only part of the time", NULL },
	[VERDICT_APPROXIMATE] = { MARK_APPROXIMATE, "Approximate", NULL },
	[VERDICT_NOT_COUNTED] = { MARK_NULL, "Not counted", NULL },
	[VERDICT_NOT_SUPPORTED] = { MARK_NULL, "Not supported", NULL },
	[VERDICT_SUSPECT] = { MARK_NULL, "Suspect, so not shown", NULL },
};

struct note *notes_add(struct notes *notes, const char *mark, const char *format, ...)
{
	struct note *note;
	va_list values;

	notes->items = xreserve(notes->items, &notes->capacity, notes->count + 1, sizeof(*note));
	note = &notes->items[notes->count++];
	*note = (struct note){ .mark = mark };
	va_start(values, format);
	note->text = xvasprintf(format, values);
	va_end(values);
	return note;
}

void note_extend(struct note *note, const char *format, ...)
{
	char *old = note->text, *more;
	va_list values;

	va_start(values, format);
	more = xvasprintf(format, values);
	va_end(values);
	note->text = xasprintf("%s%s", old, more);
	free(more);
	free(old);
}

void notes_free(struct notes *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		free(notes->items[i].text);
	free(notes->items);
	*notes = (struct notes){ 0 };
}

/* Which verdicts, for which reasons, one event has in any row. */
struct findings {
	unsigned int reasons[VERDICT_COUNT];
};

static enum verdict verdict_of(const struct report *report, const struct measurement *measurement)
{
	static const enum verdict by_status[STATUS_COUNT] = {
		[STATUS_APPROXIMATE] = VERDICT_APPROXIMATE,
		[STATUS_NOT_COUNTED] = VERDICT_NOT_COUNTED,
		[STATUS_NOT_SUPPORTED] = VERDICT_NOT_SUPPORTED,
		[STATUS_SUSPECT] = VERDICT_SUSPECT,
	};

	if (measurement->status != STATUS_SCALED)
		return by_status[measurement->status];
	if (report->view.no_scale)
		return VERDICT_BARE;
	if (measurement->margin != MARGIN_UNKNOWN)
		return VERDICT_WITH_MARGIN;
	if (!measurement->value)
		return VERDICT_NEVER_SEEN;
	return measurement->is_in_step ? VERDICT_IN_STEP : VERDICT_WITHOUT_MARGIN;
}

static bool inputs_have_margins(const struct ratio *ratio, const struct row *row)
{
	for (size_t i = 0; i < ratio->step_count; i++)
		if (ratio->steps[i].event != RATIO_NO_EVENT &&
		    row->measurements[ratio->steps[i].event].margin == MARGIN_UNKNOWN)
			return false;
	return true;
}

/* A divisor whose margin reaches down to 0 leaves a ratio without one. */
static void survey_ratios(const struct report *report, const struct row *row,
			  struct findings *findings)
{
	for (size_t i = 1; row->gaps && i < report->ratio_count; i++) {
		const struct ratio *ratio = &report->ratios[i];
		const int culprit =
			ratio->kind == RATIO_NAMED ? ratio->numerator : ratio->denominator;

		if (culprit != RATIO_NO_EVENT && inputs_have_margins(ratio, row) &&
		    cell_ratio_lacks_margin(report, row, ratio))
			findings[culprit].reasons[VERDICT_WITHOUT_MARGIN] |= REASON_MULTIPLEXED;
	}
}

static struct findings *survey(const struct report *report)
{
	struct findings *findings = xcalloc(report->events.count, sizeof(*findings));
	const struct row *row;
	size_t cursor = 0;

	while ((row = report_next_row(report, &cursor))) {
		const bool shows_doubt = cell_row_shows_doubt(report, row);

		for (size_t event = 0; event < report->events.count; event++) {
			const struct measurement *measurement = &row->measurements[event];

			if (row_has_event(row, &report->events.infos[event]) &&
			    (shows_doubt || measurement->status != STATUS_APPROXIMATE ||
			     !measurement->has_value))
				findings[event].reasons[verdict_of(report, measurement)] |=
					measurement->reason;
		}
		survey_ratios(report, row, findings);
	}
	return findings;
}

/* False if no event has that verdict for that reason. */
static bool explain_verdict(struct notes *notes, const struct report *report,
			    const struct findings *findings, enum verdict verdict,
			    const struct explanation *why)
{
	const char *mark = verdicts[verdict].mark;
	struct note *note;
	size_t count = 0, named = 0;

	for (size_t event = 0; event < report->events.count; event++)
		count += !!(findings[event].reasons[verdict] & why->reason);
	if (!count)
		return false;
	note = notes_add(notes, mark ? mark : figure_margin_sign(), "%s", verdicts[verdict].words);
	/* A value carries its own mark, but every null looks the same. */
	if (!strcmp(note->mark, MARK_NULL)) {
		for (size_t event = 0; named < count && named < NAMED_EVENTS_LIMIT; event++)
			if (findings[event].reasons[verdict] & why->reason)
				note_extend(note, "%s%s", named++ ? ", " : " (",
					    report->events.infos[event].key);
		if (named < count)
			note_extend(note, " and %zu more", count - named);
		note_extend(note, ")");
	}
	note_extend(note, ": %s.", why->cause);
	if (why->reason == REASON_MULTIPLEXED && verdicts[verdict].of_turns)
		note_extend(note, " %s", verdicts[verdict].of_turns);
	return true;
}

static void explain_statuses(struct notes *notes, const struct report *report)
{
	struct findings *findings = survey(report);

	for (size_t i = 0; i < ARRAY_SIZE(explanations); i++) {
		const struct explanation *why = &explanations[i];
		bool explained = false;

		for (enum verdict verdict = VERDICT_NONE + 1; verdict < VERDICT_COUNT; verdict++)
			explained |= explain_verdict(notes, report, findings, verdict, why);
		if (explained && why->cure)
			note_extend(&notes->items[notes->count - 1], " %s", why->cure);
		if (explained && why->reason == REASON_TABLE_FULL)
			note_extend(&notes->items[notes->count - 1], " Raise %s.",
				    owner.names.max_threads);
	}
	free(findings);
}

static void name_worst_hit(struct notes *notes, const struct report *report)
{
	struct note *note;

	if (!report->worst_hit_count || report->overhead.has_spared_reads)
		return;
	note = notes_add(notes, "", "Worst hit:");
	note->has_figures = true;
	for (size_t i = 0; i < report->worst_hit_count; i++) {
		const struct gap_victim *victim = &report->worst_hit[i];

		note_extend(note, " %s", cell_name(&victim->identity));
		if (victim->identity.tid != ID_HIDDEN)
			note_extend(note, " (%d)", victim->identity.tid);
		note_extend(note, ", with %s counted for %s of %s%s",
			    report->events.infos[victim->event].key,
			    quantity_coverage(reading_coverage(&victim->reading)).text,
			    quantity_time((double)victim->reading.enabled_ns).text,
			    i + 1 < report->worst_hit_count ? ";" : ".");
	}
}

static bool is_left_out(const struct report *report, const struct ratio *ratio)
{
	const struct row *row;
	size_t cursor = 0;

	while ((row = report_next_row(report, &cursor)))
		if (report_ratio(report, row, ratio).state == RATIO_LEFT_OUT)
			return true;
	return false;
}

static void name_missing_ratios(struct notes *notes, const struct report *report)
{
	struct note *note = NULL;

	for (size_t i = 0; i < report->ratio_count; i++) {
		char *title;

		if (!is_left_out(report, &report->ratios[i]))
			continue;
		title = heading_of_ratio(&report->ratios[i]);
		if (note)
			note_extend(note, ", %s", title);
		else
			note = notes_add(notes, MARK_NULL,
					 "Left out where an input has no value: %s", title);
		free(title);
	}
	if (note)
		note_extend(note, ".");
}

void notes_explain(struct notes *notes, const struct report *report)
{
	explain_statuses(notes, report);
	name_missing_ratios(notes, report);
	name_worst_hit(notes, report);
	if (report->unattributed && report->losses.unattributed_slices)
		notes_add(
			notes, "",
			"(unattributed) is threads that found all %s slots of the thread table taken. Raise %s.",
			quantity_exact(report->slots_total).text, owner.names.max_threads);
}

void notes_on_scope(struct notes *notes, const char *event_note, size_t uncounted_descendants)
{
	if (event_note)
		notes_add(notes, "", "Note: %s.", event_note);
	if (uncounted_descendants)
		notes_add(notes, "", "Not counted: %s %s that existed before. Add %s to count %s.",
			  quantity_exact(uncounted_descendants).text,
			  uncounted_descendants == 1 ? "descendant" : "descendants",
			  owner.names.descendants, uncounted_descendants == 1 ? "it" : "them");
}

void notes_on_outcome(struct notes *notes, const struct run_outcome *outcome)
{
	if (outcome->has_exit_status && outcome->exit_status)
		notes_add(notes, "", "The command ended with status %d.", outcome->exit_status);
	notes_on_losses(notes, &outcome->losses);
	notes_on_cost(notes, &outcome->overhead);
}

void notes_on_losses(struct notes *notes, const struct losses *losses)
{
	const struct {
		uint64_t count;
		const char *one;
		const char *many;
		const char *what;
	} kinds[] = {
		{ losses->missed_switches, "switch", "switches", "that the kernel did not report" },
		{ losses->recursion_misses, "run", "runs", "of a hook that the kernel skipped" },
		{ losses->unattributed_slices, "slice", "slices", "without a thread's slot" },
		{ losses->failed_reads, "failed read", "failed reads", "of a counter" },
		{ losses->unnamed_cgroups, "cgroup", "cgroups", "without a name" },
		{ losses->unknown_commands, "process", "processes", "without a command line" },
	};
	struct note *note = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!kinds[i].count)
			continue;
		if (note)
			note_extend(note, ";");
		else
			note = notes_add(notes, "", "Losses:");
		note_extend(note, " %s %s %s", quantity_exact(kinds[i].count).text,
			    kinds[i].count == 1 ? kinds[i].one : kinds[i].many, kinds[i].what);
	}
	if (note)
		note_extend(note, ".");
}

char *note_wrap(const struct note *note, size_t width)
{
	char *words = xstrdup(note->text), *rest;
	size_t used = text_width(note->mark);
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	fputs(note->mark, out);
	for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		char *fitted = text_fit(word, width > INDENT ? width - INDENT : 1);

		if (used && used + 1 + text_width(fitted) > width) {
			fprintf(out, "\n%*s", INDENT, "");
			used = INDENT;
		} else if (used) {
			putc(' ', out);
			used++;
		}
		fputs(fitted, out);
		used += text_width(fitted);
		free(fitted);
	}
	putc('\n', out);
	free(words);
	return text_stream_close(&stream);
}
