// SPDX-License-Identifier: MIT
#include "model/rows/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"
#include "model/readings/states.h"
#include "model/rows/cpu_group.h"

struct report *report_new(const struct event_set *events, const struct view *view)
{
	struct report *report = xcalloc(1, sizeof(*report));

	report->events = *events;
	report->view = *view;
	report->ratios = ratios_find(events, &report->ratio_count);
	for (enum doubt_kind kind = 0; kind < DOUBT_COUNT; kind++)
		report->doubts[kind].readings = xcalloc(events->count, sizeof(struct reading));
	report->total = row_new(ROW_TOTAL, events->count);
	if (view_selects(view))
		report->matched = row_new(ROW_TOTAL, events->count);
	return report;
}

void report_free(struct report *report)
{
	if (!report)
		return;
	for (size_t i = 0; !report->packed && i < report->row_count; i++)
		row_free(report->rows[i]);
	packed_rows_free(report->packed);
	row_free(report->other);
	row_free(report->idle);
	row_free(report->unattributed);
	row_free(report->total);
	row_free(report->matched);
	clustering_free(&report->clustering);
	free(report->rows);
	ratios_free(report->ratios, report->ratio_count);
	free(report->run_periods_ns);
	for (enum doubt_kind kind = 0; kind < DOUBT_COUNT; kind++)
		free(report->doubts[kind].readings);
	free(report);
}

/*
 * A thread is told if it has run without an account. A row of several cannot know that none of its
 * members has, or that none is among those whose cgroup or label is unknown.
 */
static void add_doubts(const struct report *report, struct row *row)
{
	const bool is_of_listed_threads =
		report->view.kind == VIEW_THREAD &&
		(row->kind == ROW_THREAD || (row->kind == ROW_OTHER && !report->matched));

	if (view_is_of_cpus(&report->view) || row == report->total || row == report->idle ||
	    row == report->unattributed)
		return;
	if (!is_of_listed_threads || row->measurements[0].raw.reasons & REASON_TABLE_FULL)
		row_doubt(row, &report->doubts[DOUBT_UNATTRIBUTED], report->events.count);
	if (row != report->matched)
		row_doubt(row, &report->doubts[DOUBT_UNNAMED], report->events.count);
	if (row->kind != ROW_THREAD && row->kind != ROW_PROCESS)
		row_doubt(row, &report->doubts[DOUBT_UNDECIDED], report->events.count);
}

void report_judge_row(const struct report *report, struct row *row)
{
	if (!row)
		return;
	if (row->kind == ROW_TOTAL)
		measurements_set_duration(row->measurements, &report->events, report->period_ns);
	row_judge(row, &report->events, report->clustering.factors);
	if (report->view.no_scale)
		row_unscale(row, report->events.count);
	add_doubts(report, row);
	if (report->view.is_of_region)
		measurements_judge_region(row->measurements, &report->events);
}

static int compare_places(const void *left_slot, const void *right_slot)
{
	const struct row *row = *(struct row *const *)left_slot;
	const struct cpu_place *left = &row->place;
	const struct cpu_place *right = &(*(struct row *const *)right_slot)->place;

	return row->kind == ROW_CPU ? left->cpu - right->cpu : cpu_group_compare(left, right);
}

static void order_rows(struct report *report)
{
	const struct view *view = &report->view;

	if (!report->row_count || (view->kind == VIEW_SUBTREES && !view->is_sorted))
		return;
	if (view_is_of_cpus(view) && view->kind != VIEW_CPU && !view->is_sorted)
		qsort(report->rows, report->row_count, sizeof(struct row *), compare_places);
	else
		report_sort(report, view->sort_event);
}

void report_judge(struct report *report)
{
	clustering_judge(&report->clustering, &report->events);
	report_judge_row(report, report->other);
	report_judge_row(report, report->idle);
	report_judge_row(report, report->unattributed);
	report_judge_row(report, report->total);
	report_judge_row(report, report->matched);
	if (report->view.has_raw_rows)
		return;
	for (size_t i = 0; !report->packed && i < report->row_count; i++)
		report_judge_row(report, report->rows[i]);
	order_rows(report);
}

/* Keeps only the first `count` rows. */
static void cut_rows(struct report *report, size_t count)
{
	struct packed_rows *packed = report->packed;

	if (packed) {
		report->packed =
			packed_rows_new(view_row_kind(&report->view), report->events.count);
		for (size_t i = 0; i < count; i++)
			packed_rows_add(report->packed, packed_rows_get(packed, i));
		packed_rows_free(packed);
	}
	for (size_t i = count; !packed && i < report->row_count; i++)
		row_free(report->rows[i]);
	report->row_count = count;
}

void report_apply_limit(struct report *report)
{
	const size_t limit = report->view.limit;

	if (limit && report->row_count > limit) {
		if (!report->other)
			report->other = row_new(ROW_OTHER, report->events.count);
		for (size_t i = limit; i < report->row_count; i++)
			row_add_row(report->other, report_row_at(report, i), report->events.count);
		report->rows_over_limit += report->row_count - limit;
		cut_rows(report, limit);
	}
	if (!report->rows_over_limit)
		return;
	/* How a sum varied over the runs does not follow from how its parts did. */
	free(report->other->spreads);
	report->other->spreads = NULL;
	report_judge_row(report, report->other);
}

struct ratio_period report_period(const struct report *report)
{
	return (struct ratio_period){ report->period_ns, report->counted_ns, report->runs };
}

struct ratio_result report_ratio(const struct report *report, const struct row *row,
				 const struct ratio *ratio)
{
	const struct ratio_period period = report_period(report);

	return ratio_evaluate(ratio, row, &period);
}

bool report_wants_ratios(const struct report *report)
{
	return report->view.metric_only ||
	       report->ratios[report->ratio_count - 1].kind == RATIO_NAMED;
}

struct spread_summary report_mean_period(const struct report *report)
{
	struct measurement period = { .has_value = true };
	struct spread_summary summary = { 0 };
	struct spread spread = { 0 };

	for (size_t i = 0; i < report->runs; i++) {
		period.value = report->run_periods_ns[i];
		spread_add(&spread, &period);
	}
	spread_summarize(&spread, &period, report->runs, &summary);
	return summary;
}

uint64_t report_started_ns(const struct report *report, const struct row *row)
{
	return report->booted_ns + row->identity.process.start_ns;
}

uint64_t report_lifetime_ns(const struct report *report, const struct row *row)
{
	return subtract_saturating(row->exited && row->ended_ns ? row->ended_ns : report->uptime_ns,
				   row->identity.process.start_ns);
}

uint64_t report_wait_ns(const struct report *report, const struct row *row, enum wait wait)
{
	const int event = states_find(&report->events, wait);

	return event == NO_SUCH_EVENT ? 0 : row->measurements[event].raw.count;
}

uint64_t report_contended_ns(const struct report *report, const struct row *row)
{
	return subtract_saturating(report_wait_ns(report, row, WAIT_RUNQUEUE),
				   report_wait_ns(report, row, WAIT_THROTTLED));
}

/* A sum's time on the CPUs includes the idle task's, which is no thread. */
uint64_t report_running_ns(const struct report *report, const struct row *row)
{
	const int queued = states_find(&report->events, WAIT_RUNQUEUE);

	if (row->kind == ROW_IDLE)
		return 0;
	if (!row->idle_part || queued == NO_SUCH_EVENT)
		return row->on_cpu_ns;
	return subtract_saturating(row->on_cpu_ns, row->idle_part[queued].raw.enabled_ns);
}

uint64_t report_lived_ns(const struct report *report, const struct row *row)
{
	uint64_t ns = report_running_ns(report, row);

	for (enum wait wait = WAIT_RUNQUEUE; wait < WAIT_COUNT; wait++)
		if (wait != WAIT_THROTTLED)
			ns += report_wait_ns(report, row, wait);
	return ns;
}

size_t report_holders(const struct report *report, const struct row *row,
		      struct holder list[HOLDER_LIMIT + 1])
{
	return blame_list(row->blame, report_contended_ns(report, row), list);
}

bool report_shows_event(const struct report *report, size_t event)
{
	return report->total->measurements[event].value ||
	       !event_is_one_of_many(&report->events, event);
}

const struct row *report_row_at(const struct report *report, size_t index)
{
	struct row *row;

	if (!report->packed)
		return report->rows[index];
	row = packed_rows_get(report->packed, index);
	report_judge_row(report, row);
	return row;
}

const struct row *report_next_row(const struct report *report, size_t *cursor)
{
	const struct row *const closing[] = { report->other, report->idle, report->unattributed,
					      report->total };

	if (*cursor < report->row_count)
		return report_row_at(report, (*cursor)++);
	while (*cursor - report->row_count < ARRAY_SIZE(closing)) {
		const struct row *row = closing[(*cursor)++ - report->row_count];

		if (row)
			return row;
	}
	return NULL;
}

/* What decides nearly every comparison, side by side: following each pointer misses the cache. */
struct rank {
	uint64_t value;
	uint64_t on_cpu_ns;
	uint32_t index;
	bool has_value;
};

static int compare_ranks(const void *left_slot, const void *right_slot, void *report)
{
	const struct rank *left = left_slot, *right = right_slot;
	int order = right->has_value - left->has_value;
	struct row left_row;

	if (!order)
		order = compare_numbers(right->value, left->value);
	if (!order)
		order = compare_numbers(right->on_cpu_ns, left->on_cpu_ns);
	if (order)
		return order;
	left_row = *report_row_at(report, left->index);
	return row_compare_labels(&left_row, report_row_at(report, right->index));
}

static uint64_t demand_of(const struct report *report, const struct row *row)
{
	return row->on_cpu_ns + report_wait_ns(report, row, WAIT_RUNQUEUE) +
	       report_wait_ns(report, row, WAIT_DISK) + report_wait_ns(report, row, WAIT_KERNEL);
}

/* A whole number that is in the same order as the doubles are. */
static uint64_t ordinal_of(double value)
{
	const uint64_t sign = UINT64_C(1) << 63;
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits & sign ? ~bits : bits | sign;
}

static struct rank rank_of(const struct report *report, uint32_t index, size_t event)
{
	const struct row *row = report_row_at(report, index);
	struct rank rank = { .on_cpu_ns = row->on_cpu_ns, .index = index, .has_value = true };

	if (event >= SORT_BY_RATIO) {
		const struct ratio_result result =
			report_ratio(report, row, &report->ratios[event - SORT_BY_RATIO]);

		rank.has_value = ratio_has_value(&result);
		rank.value = rank.has_value ? ordinal_of(result.value) : 0;
	} else if (event == SORT_BY_DEMAND) {
		rank.value = demand_of(report, row);
	} else {
		rank.has_value = row->measurements[event].has_value;
		rank.value = row->measurements[event].value;
	}
	return rank;
}

uint32_t *report_order(const struct report *report, size_t event)
{
	struct rank *ranks = xcalloc(report->row_count, sizeof(*ranks));
	uint32_t *order;

	for (uint32_t i = 0; i < report->row_count; i++)
		ranks[i] = rank_of(report, i, event);
	qsort_r(ranks, report->row_count, sizeof(*ranks), compare_ranks, (void *)report);
	order = xcalloc(report->row_count, sizeof(*order));
	for (size_t i = 0; i < report->row_count; i++)
		order[i] = ranks[i].index;
	free(ranks);
	return order;
}

void report_sort(struct report *report, size_t event)
{
	struct row **sorted;
	uint32_t *order;

	if (event >= report->events.count && event < SORT_BY_DEMAND)
		return;
	order = report_order(report, event);
	if (report->packed) {
		packed_rows_reorder(report->packed, order);
	} else {
		sorted = xcalloc(report->row_count, sizeof(struct row *));
		for (size_t i = 0; i < report->row_count; i++)
			sorted[i] = report->rows[order[i]];
		free(report->rows);
		report->rows = sorted;
	}
	free(order);
}

double report_lowest_coverage(const struct report *report, size_t *event)
{
	double lowest = 1;

	*event = 0;
	for (size_t i = 0; i < report->events.count; i++) {
		const struct measurement *total = &report->total->measurements[i];
		const bool is_known = total->has_value && total->reason != REASON_COVERAGE_UNKNOWN;
		const double coverage = is_known ? reading_coverage(&total->raw) : 0;

		if (coverage < lowest) {
			lowest = coverage;
			*event = i;
		}
	}
	return lowest;
}

double report_largest_margin(const struct report *report, size_t *event)
{
	double largest = 0;

	*event = 0;
	for (size_t i = 0; i < report->events.count; i++) {
		const struct measurement *total = &report->total->measurements[i];
		const struct event_info *info = &report->events.infos[i];
		/* Of the states, most are 0 or nearly so. */
		const uint64_t whole = info->wait && info->is_implied ?
					       report_lived_ns(report, report->total) :
					       total->value;
		const double part = total->margin == MARGIN_UNKNOWN ?
					    INFINITY :
					    (double)total->margin / (double)whole;

		if (total->margin && part > largest) {
			largest = part;
			*event = i;
		}
	}
	return largest;
}
