// SPDX-License-Identifier: MIT
#include "report/table/wait_cells.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "model/cgroup_name.h"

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
} shades[SHADE_COUNT] = {
	[SHADE_RUNNING] = { "\u2588", "#" },
	[SHADE_QUEUED] = { "\u2592", "+" },
	[SHADE_BLOCKED] = { "\u2591", "=" },
	[SHADE_ASLEEP] = { "\u00b7", "." },
};

static const char *sign_of(enum shade shade)
{
	return text_width(shades[shade].block) == 1 ? shades[shade].block : shades[shade].letter;
}

char *waits_bar(const struct report *report, const struct row *row)
{
	const double time_ns = (double)report_lived_ns(report, row);
	const double parts_ns[SHADE_COUNT] = {
		(double)report_running_ns(report, row),
		(double)report_wait_ns(report, row, WAIT_RUNQUEUE),
		(double)(report_wait_ns(report, row, WAIT_DISK) +
			 report_wait_ns(report, row, WAIT_KERNEL)),
		time_ns,
	};
	char bar[BAR_CELLS * sizeof("\u2588")] = "", *end = bar;
	enum shade shade = SHADE_RUNNING;
	double end_ns = parts_ns[shade];

	for (int cell = 0; time_ns > 0 && cell < BAR_CELLS; cell++) {
		while (shade < SHADE_ASLEEP && end_ns < time_ns * (cell + 0.5) / BAR_CELLS)
			end_ns += parts_ns[++shade];
		end = stpcpy(end, sign_of(shade));
	}
	return xstrdup(bar);
}

char *waits_bar_legend(void)
{
	return xasprintf("%s on a CPU, %s waiting for one, %s disk or kernel, %s asleep",
			 sign_of(SHADE_RUNNING), sign_of(SHADE_QUEUED), sign_of(SHADE_BLOCKED),
			 sign_of(SHADE_ASLEEP));
}

char *waits_holder_name(const struct report *report, const struct holder *holder)
{
	const int32_t id = holder->tid ? holder->tid : holder->pid;

	if (id > 0)
		return xasprintf("%s (%d)", holder->name, id);
	return report->view.kind == VIEW_CGROUP ? cgroup_short_name(holder->name) :
						  xstrdup(holder->name);
}

char *waits_main_holder(const struct report *report, const struct row *row, const char *mark)
{
	struct holder holders[HOLDER_LIMIT + 1];
	char *name, *text;

	if (!report_holders(report, row, holders))
		return xstrdup("");
	name = waits_holder_name(report, holders);
	text = xasprintf("%s %s%.0f%%", name, mark,
			 100 * (double)holders->ns / (double)report_contended_ns(report, row));
	free(name);
	return text;
}
