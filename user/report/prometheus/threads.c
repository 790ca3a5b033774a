// SPDX-License-Identifier: MIT
/* The metrics that each level has. */
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"
#include "model/task_events.h"
#include "report/prometheus/page.h"

enum event_figure {
	FIGURE_COUNT,
	FIGURE_ENABLED,
	FIGURE_RUNNING,
	FIGURE_MARGIN,
	FIGURE_WITHOUT_MARGIN,
};

/* The metrics with an `event` label. */
static const struct event_metric {
	enum event_figure figure;
	const char *name;
	const char *help;
} event_metrics[] = {
	{ FIGURE_COUNT, "events", "Events counted, scaled interval by interval." },
	{ FIGURE_ENABLED, "event_enabled_seconds", "Time in which the event should have counted." },
	{ FIGURE_RUNNING, "event_running_seconds", "Time in which the event did count." },
	{ FIGURE_MARGIN, "events_margin", "How far the events counted may be from the truth." },
	{ FIGURE_WITHOUT_MARGIN, "event_without_margin_seconds",
	  "Time in which the event had no margin, or no value." },
};

/* A level's rows, with their labels escaped once for all metrics. */
struct level_page {
	struct page *page;
	const struct event_set *events;
	struct series_row *const *rows;
	char **labels;
	size_t count;
	struct series_values *zeros;
};

static const struct series_values *counters_of(const struct level_page *level, size_t row)
{
	const struct series_values *values = level->rows[row]->values;

	return values->born > level->page->born_by ? level->zeros : values;
}

static bool has_same_metric(const struct event_info *left, const struct event_info *right)
{
	return left->metric && right->metric && !strcmp(left->metric, right->metric);
}

/* Copies of an event under other names count the same, so the first speaks for all. */
static bool has_own_metric(const struct event_set *events, size_t event)
{
	const struct event_info *info = &events->infos[event];

	for (const struct event_info *earlier = events->infos; earlier < info; earlier++)
		if (has_same_metric(earlier, info) && earlier->wait == info->wait)
			return false;
	return info->metric;
}

/* task-clock and cpu-clock are the time on a CPU, which every row has. */
static bool has_figure(const struct event_info *event, enum event_figure figure)
{
	const bool is_clock = event->role == ROLE_TASK_CLOCK || event->role == ROLE_CPU_CLOCK ||
			      (event->is_time && !event->has_counter);

	if (is_clock || event->metric || event->support != SUPPORT_COUNTS)
		return false;
	if (figure == FIGURE_MARGIN || figure == FIGURE_WITHOUT_MARGIN)
		return event->can_rotate;
	return figure == FIGURE_COUNT || event->has_counter;
}

size_t page_row_size(const struct series_options *options, enum level level,
		     const struct event_set *events)
{
	/* Time on a CPU, threads, and the busiest of them now and at its peak. */
	size_t size = level_is_of_threads(level) ? 4 : 2;

	size += level_info(level)->count > 0;
	size += level_blames(options, level) ? NEIGHBOUR_LIMIT + 1 : 0;
	for (size_t i = 0; i < events->count; i++) {
		size += has_own_metric(events, i);
		for (size_t metric = 0; metric < ARRAY_SIZE(event_metrics); metric++)
			size += has_figure(&events->infos[i], event_metrics[metric].figure);
	}
	return size;
}

static const char *scope_name(enum series_row_kind kind)
{
	if (kind == SERIES_ROW_IDLE)
		return "idle";
	return kind == SERIES_ROW_UNATTRIBUTED ? "unattributed" : "threads";
}

static void write_label(FILE *out, const struct series_row *row, enum dimension_id id)
{
	const struct dimension *dimension = &dimensions[id];
	struct labels own = { 0 };
	const void *value = dimension_take(id, &own, &row->labels, FOLD_NONE).bytes;
	char digits[sizeof("-2147483648")] = "";

	/* To Prometheus an empty label is no label, which suits an id that cannot be seen. */
	if (dimension->is_id && *(const int32_t *)value != ID_HIDDEN)
		snprintf(digits, sizeof(digits), "%d", *(const int32_t *)value);
	if (row->kind == SERIES_ROW_OTHER)
		value = SERIES_OTHER;
	else if (dimension->is_id)
		value = digits;
	page_label(out, dimension->label, value);
}

static char *label_text(const struct series_row *row, const struct dimension_list *list)
{
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	if (!list->count)
		page_label(out, "scope", scope_name(row->kind));
	for (size_t i = 0; i < list->count; i++) {
		fputs(i ? "," : "", out);
		write_label(out, row, list->ids[i]);
	}
	fclose(out);
	return memory_check(text);
}

static void write_cpu_time(const struct level_page *level)
{
	page_metric(level->page, METRIC_COUNTER, "cpu_seconds", "Time on a CPU.");
	for (size_t i = 0; i < level->count; i++) {
		page_sample(level->page, level->labels[i], "");
		page_seconds(level->page, counters_of(level, i)->on_cpu_ns);
	}
}

/* A sleep's state is the name of its event, without "-wait". */
static void write_own_samples(const struct level_page *level, size_t event)
{
	const struct event_info *info = &level->events->infos[event];
	const char *name = task_events[INPUT_FIRST_WAIT + info->wait - WAIT_RUNQUEUE].name;
	char *label = wait_is_sleep(info->wait) ?
			      xasprintf("state=\"%.*s\"", (int)strcspn(name, "-"), name) :
			      xstrdup("");

	for (size_t i = 0; i < level->count; i++) {
		page_sample(level->page, level->labels[i], label);
		(info->is_time ? page_seconds : page_integer)(
			level->page, counters_of(level, i)->events[event].count);
	}
	free(label);
}

/* The first event of a metric writes all of them. */
static void write_own_metric(const struct level_page *level, size_t first)
{
	const struct event_info *infos = level->events->infos;

	for (size_t earlier = 0; earlier < first; earlier++)
		if (has_same_metric(&infos[earlier], &infos[first]))
			return;
	if (!infos[first].metric || infos[first].support != SUPPORT_COUNTS)
		return;
	page_metric(level->page, METRIC_COUNTER, infos[first].metric, infos[first].metric_help);
	for (size_t event = first; event < level->events->count; event++)
		if (has_same_metric(&infos[first], &infos[event]) &&
		    has_own_metric(level->events, event))
			write_own_samples(level, event);
}

static void write_holder(const struct level_page *level, size_t row, const char *name,
			 uint64_t born, series_total ns)
{
	char *label = page_label_text("holder", name);

	page_sample(level->page, level->labels[row], label);
	page_seconds(level->page, born > level->page->born_by ? 0 : ns);
	free(label);
}

static void write_neighbours(const struct level_page *level)
{
	page_metric(level->page, METRIC_COUNTER, "waited_for_seconds",
		    "An estimate of the time spent waiting for a CPU that the holder had.");
	for (size_t row = 0; row < level->count; row++) {
		const struct neighbours *neighbours = level->rows[row]->neighbours;

		write_holder(level, row, HOLDER_UNKNOWN, level->rows[row]->values->born,
			     neighbours ? neighbours->unknown_ns : 0);
		for (size_t i = 0; neighbours && i < NEIGHBOUR_LIMIT; i++)
			if (neighbours->known[i].name)
				write_holder(level, row, neighbours->known[i].name,
					     neighbours->known[i].born, neighbours->known[i].ns);
	}
}

static series_total figure_of(const struct event_totals *totals, enum event_figure figure)
{
	const series_total figures[] = {
		[FIGURE_COUNT] = totals->count,
		[FIGURE_ENABLED] = totals->enabled_ns,
		[FIGURE_RUNNING] = totals->running_ns,
		[FIGURE_MARGIN] = totals->margin,
		[FIGURE_WITHOUT_MARGIN] = totals->without_margin_ns,
	};

	return figures[figure];
}

static void write_event(const struct level_page *level, size_t event, enum event_figure figure)
{
	const struct event_info *info = &level->events->infos[event];
	char *label = page_label_text("event", info->canonical);

	for (size_t i = 0; i < level->count; i++) {
		const series_total value = figure_of(&counters_of(level, i)->events[event], figure);

		page_sample(level->page, level->labels[i], label);
		if (figure != FIGURE_COUNT && figure != FIGURE_MARGIN)
			page_seconds(level->page, value);
		else if (info->scale == 1)
			page_integer(level->page, value);
		else
			page_real(level->page, (double)value * info->scale);
	}
	free(label);
}

static void write_event_metric(const struct level_page *level, const struct event_metric *metric)
{
	bool is_started = false;

	for (size_t event = 0; event < level->events->count; event++) {
		if (!has_figure(&level->events->infos[event], metric->figure))
			continue;
		if (!is_started)
			page_metric(level->page, METRIC_COUNTER, metric->name, metric->help);
		is_started = true;
		write_event(level, event, metric->figure);
	}
}

static void write_threads(const struct level_page *level)
{
	page_metric(level->page, METRIC_GAUGE, "threads", "Threads alive, running or not.");
	for (size_t i = 0; i < level->count; i++) {
		const struct series_row *row = level->rows[i];

		if (row->kind == SERIES_ROW_IDLE || row->kind == SERIES_ROW_UNATTRIBUTED)
			continue;
		page_sample(level->page, level->labels[i], "");
		page_integer(level->page, row->values->threads);
	}
}

static void write_busiest(const struct level_page *level)
{
	page_metric(level->page, METRIC_GAUGE, "busiest_cpu_ratio",
		    "The largest share of the last interval that one thread spent on a CPU.");
	for (size_t i = 0; i < level->count; i++) {
		page_sample(level->page, level->labels[i], "");
		fprintf(level->page->out, "%.4g\n", level->rows[i]->values->busiest_ratio);
	}
}

static void write_peak(const struct level_page *level)
{
	page_metric(level->page, METRIC_GAUGE, "peak_cpu_ratio",
		    "The highest that busiest_cpu_ratio has been in the last 75 to 90 seconds.");
	for (size_t i = 0; i < level->count; i++) {
		page_sample(level->page, level->labels[i], "");
		fprintf(level->page->out, "%.4g\n", series_values_peak(level->rows[i]->values));
	}
}

static void write_info(const struct level_page *level, const struct dimension_list *info)
{
	page_metric(level->page, METRIC_GAUGE, "info", "Whom it belongs to; always 1.");
	for (size_t i = 0; i < level->count; i++) {
		char *owners = label_text(level->rows[i], info);

		page_sample(level->page, level->labels[i], owners);
		page_integer(level->page, 1);
		free(owners);
	}
}

static void write_metrics(const struct level_page *level)
{
	write_cpu_time(level);
	for (size_t event = 0; event < level->events->count; event++)
		write_own_metric(level, event);
	for (size_t i = 0; i < ARRAY_SIZE(event_metrics); i++)
		write_event_metric(level, &event_metrics[i]);
	write_threads(level);
}

void page_write_level(struct page *page, const struct series *series, enum level level)
{
	const struct dimension_list list = level_dimensions(series_options(series), level);
	const struct series_rows *shown = series_shown(series, level);
	struct level_page part = {
		.page = page,
		.events = series_events(series),
		.rows = shown->rows,
		.count = shown->count,
	};

	if (!part.count)
		return;
	part.zeros = series_values_new(part.events->count);
	part.labels = xcalloc(part.count, sizeof(char *));
	for (size_t i = 0; i < part.count; i++)
		part.labels[i] = label_text(part.rows[i], &list);

	page->level = level_name(level);
	write_metrics(&part);
	if (level_blames(series_options(series), level))
		write_neighbours(&part);
	if (level_is_of_threads(level)) {
		write_busiest(&part);
		write_peak(&part);
	}
	if (level_info(level)->count)
		write_info(&part, level_info(level));
	page->level = NULL;

	for (size_t i = 0; i < part.count; i++)
		free(part.labels[i]);
	free(part.labels);
	free(part.zeros);
}
