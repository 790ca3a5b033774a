// SPDX-License-Identifier: MIT
#include "commands/top/summary.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/cgroup_name.h"
#include "report/table/cell.h"
#include "report/table/notes.h"
#include "report/table/quantity.h"

/* Room for the rest of the title. */
#define SCOPE_VALUE_BYTES 60

static char *describe_group(const struct view *view, const struct row *group)
{
	const struct dimension_list *keys = view_labels(view);
	const struct labels labels = row_labels(group);
	struct note words = { .text = xstrdup("") };

	for (size_t i = 0; i < keys->count; i++) {
		const char *value = dimension_text(keys->ids[i], &labels);
		const char *key = dimensions[keys->ids[i]].name;

		if (value)
			note_extend(&words, "%s%s %.*s", i ? ", " : "", key, SCOPE_VALUE_BYTES,
				    value);
		else
			note_extend(&words, "%sno %s", i ? ", " : "", key);
	}
	return words.text;
}

static char *describe_scope(const struct listing *listing, const char *target)
{
	const struct row *parent = listing->parent;

	if (!parent)
		return xstrdup(target);
	if (parent->kind == ROW_GROUP)
		return describe_group(listing->parent_view, parent);
	if (parent->kind == ROW_CGROUP)
		return cgroup_short_name(parent->cgroup);
	if (parent->kind == ROW_COMM || parent->identity.pid == ID_HIDDEN)
		return xstrdup(cell_name(&parent->identity));
	return xasprintf("process %d (%s)", parent->identity.pid, parent->identity.comm);
}

static const char *verb_of(const struct browser *browser, const struct report *report)
{
	if (browser_listing(browser)->filter[0] || report->matched)
		return "matched";
	/* More ran, whose rows were not kept. */
	if (report->other)
		return "listed";
	if (browser->shows_states)
		return "lived";
	for (size_t i = 0; i < browser->row_count; i++)
		if (!browser->rows[i]->slices)
			return "ran or waited";
	return "ran";
}

static const char *name_of_order(const struct report *report, size_t event)
{
	if (event >= SORT_BY_RATIO)
		return report->ratios[event - SORT_BY_RATIO].key;
	return event == SORT_BY_DEMAND ? "time not asleep" : report->events.infos[event].key;
}

char *summary_of_listing(const struct browser *browser, const char *target)
{
	const struct listing *listing = browser_listing(browser);
	const struct report *report = browser_report(browser);
	char *scope = describe_scope(listing, target);
	char *amount = top_view_amount(listing->view,
				       top_count_rows(report, browser->rows, browser->row_count));
	char *title =
		xasprintf("%s%s%s: %s %s in %s, sorted by %s", browser->paused ? "PAUSED  " : "",
			  browser->shows_sums ? "SUMS  " : "", scope, amount,
			  verb_of(browser, report), quantity_time((double)report->counted_ns).text,
			  name_of_order(report, browser->sort_event));

	free(amount);
	free(scope);
	return title;
}

/* The host's total is all the time that its CPUs were online. */
static void tell_load(struct note *line, const struct report *report)
{
	const struct row *total = report->total, *idle = report->idle;
	const double room = idle ? (double)total->on_cpu_ns :
				   (double)report->counted_ns * (double)report->cpu_count;
	const uint64_t busy_ns = subtract_saturating(total->on_cpu_ns, idle ? idle->on_cpu_ns : 0);
	const uint64_t margin_ns =
		add_saturating(total->judged_margin_ns, idle ? idle->judged_margin_ns : 0);
	struct quantity busy;

	if (!(room > 0))
		return;
	busy = quantity_percent((double)busy_ns / room);
	note_extend(line, " %s%s%% of %zu CPU%s,",
		    100 * (double)margin_ns / room < busy.step / 2 ? "" : MARK_APPROXIMATE,
		    busy.text, report->cpu_count, report->cpu_count == 1 ? "" : "s");
}

static void tell_amount(struct note *line, const char *before, enum top_view view, size_t count)
{
	char *amount = top_view_amount(view, count);

	note_extend(line, "%s %s", before, amount);
	free(amount);
}

char *summary_of_host(const struct browser *browser)
{
	static const enum top_view told[] = { TOP_PROCESSES, TOP_APPS, TOP_SERVICES, TOP_PODS };
	const struct report *threads = browser->reports[TOP_THREADS];
	struct note line = {
		.text = xasprintf("Last %s:", quantity_time((double)threads->counted_ns).text),
	};

	tell_load(&line, threads);
	tell_amount(&line, "", TOP_THREADS, threads->total->threads);
	/* What a condition hides has no rows to count. */
	for (size_t i = 0; !threads->matched && i < ARRAY_SIZE(told); i++) {
		const struct report *report = browser->reports[told[i]];
		size_t count = 0;

		for (size_t row = 0; row < report->row_count; row++)
			if (report->rows[row]->threads)
				count += top_count_rows(
					report, (const struct row *const *)&report->rows[row], 1);
		if (count)
			tell_amount(&line, ",", told[i], count);
	}
	return line.text;
}
