// SPDX-License-Identifier: MIT
#include "model/comparison/comparison.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/hashmap.h"
#include "base/memory.h"
#include "model/comparison/derived_rows.h"

#define LARGEST_RATIO_OF_LIKE_TIMES 1.1

typedef struct mean mean_taker(const struct report *report, const struct row *row, size_t event);

const char *presence_name(enum presence presence)
{
	static const char *const names[PRESENCE_COUNT] = {
		[PRESENCE_BOTH] = "both",
		[PRESENCE_CAME] = "came",
		[PRESENCE_WENT] = "went",
	};

	return names[presence];
}

int baseline_find_event(const struct event_set *baseline, const struct event_info *event)
{
	for (size_t i = 0; i < baseline->count; i++)
		if (is_same_event(&baseline->infos[i], event))
			return (int)i;
	return NOT_IN_BASELINE;
}

/* The row is freed with the comparison. */
static struct row *keep(struct comparison *comparison, struct row *row)
{
	comparison->derived_rows = xreserve(comparison->derived_rows, &comparison->derived_capacity,
					    comparison->derived_count + 1, sizeof(struct row *));
	comparison->derived_rows[comparison->derived_count++] = row;
	return row;
}

static struct compared_row *compare_by(struct comparison *comparison, const struct row *before,
				       const struct row *after, mean_taker *take_mean)
{
	const size_t event_count = comparison->after->events.count;
	struct compared_row *row = xcalloc(1, sizeof(*row) + event_count * sizeof(struct change));

	if (!before || !after)
		row->presence = before ? PRESENCE_WENT : PRESENCE_CAME;
	row->before = before ? before : keep(comparison, absent_row_new(comparison->before, after));
	row->after = after ? after : keep(comparison, absent_row_new(comparison->after, before));
	for (size_t i = 0; i < event_count; i++) {
		const int old = comparison->baseline_events[i];
		struct change *change = &row->changes[i];

		change->before = old == NOT_IN_BASELINE ?
					 MEAN_UNKNOWN :
					 take_mean(comparison->before, row->before, (size_t)old);
		change->after = take_mean(comparison->after, row->after, i);
		change_judge(change);
	}
	return row;
}

/* NULL if both are. */
static struct compared_row *compare(struct comparison *comparison, const struct row *before,
				    const struct row *after)
{
	return before || after ? compare_by(comparison, before, after, mean_of_row) : NULL;
}

static void make_key(struct row_key *key, const struct view *view, const struct row *row)
{
	const struct labels labels = row_labels(row);

	row_key_make(key, view_dimensions(view), &labels, view->fold);
}

static void pair_rows(struct comparison *comparison)
{
	const struct report *before = comparison->before, *after = comparison->after;
	struct compared_row **rows =
		xcalloc(before->row_count + after->row_count, sizeof(struct compared_row *));
	struct hashmap unpaired = { 0 };
	struct row_key key = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < before->row_count; i++) {
		make_key(&key, &after->view, before->rows[i]);
		hashmap_put(&unpaired, key.bytes, key.size, before->rows[i]);
	}
	for (size_t i = 0; i < after->row_count; i++) {
		make_key(&key, &after->view, after->rows[i]);
		rows[count++] = compare(comparison, hashmap_remove(&unpaired, key.bytes, key.size),
					after->rows[i]);
	}
	for (size_t i = 0; i < before->row_count; i++) {
		make_key(&key, &after->view, before->rows[i]);
		if (hashmap_remove(&unpaired, key.bytes, key.size))
			rows[count++] = compare(comparison, before->rows[i], NULL);
	}
	hashmap_clear(&unpaired, NULL);
	free(key.bytes);
	comparison->rows = rows;
	comparison->row_count = count;
}

/* What is unknown comes after 0. */
static long double size_of(long double number)
{
	return isnan(number) ? -1 : fabsl(number);
}

static int largest_first(long double left, long double right)
{
	return (size_of(left) < size_of(right)) - (size_of(left) > size_of(right));
}

static int compare_changes(const void *left_slot, const void *right_slot, void *sort_event)
{
	const struct compared_row *left = *(struct compared_row *const *)left_slot;
	const struct compared_row *right = *(struct compared_row *const *)right_slot;
	const size_t event = *(const size_t *)sort_event;
	int order = largest_first(left->changes[event].amount, right->changes[event].amount);

	if (!order)
		order = largest_first(left->changes[event].after.value,
				      right->changes[event].after.value);
	if (!order)
		order = row_compare_labels(left->after, right->after);
	return order ? order :
		       memcmp(&left->after->place, &right->after->place, sizeof(struct cpu_place));
}

static void sort_rows(struct comparison *comparison)
{
	const struct report *after = comparison->after;
	size_t event = after->view.sort_event < after->events.count ? after->view.sort_event : 0;

	qsort_r(comparison->rows, comparison->row_count, sizeof(struct compared_row *),
		compare_changes, &event);
}

/* The sum of some compared rows, while it is being taken. */
struct remainder {
	struct row *before;
	struct row *after;
	/* A sum varies at most by the scatters of its terms together. */
	double scatters_before[EVENT_LIMIT];
	double scatters_after[EVENT_LIMIT];
};

static void add_to_sum(struct comparison *comparison, const struct report *report, struct row **sum,
		       const struct row *row)
{
	if (!*sum)
		*sum = keep(comparison, row_new(ROW_OTHER, report->events.count));
	row_add_row(*sum, row, report->events.count);
}

/* Frees the row. */
static void add_to_remainder(struct comparison *comparison, struct remainder *remainder,
			     struct compared_row *row)
{
	if (row->presence != PRESENCE_CAME)
		add_to_sum(comparison, comparison->before, &remainder->before, row->before);
	if (row->presence != PRESENCE_WENT)
		add_to_sum(comparison, comparison->after, &remainder->after, row->after);
	for (size_t i = 0; i < comparison->after->events.count; i++) {
		remainder->scatters_before[i] += row->changes[i].before.scatter;
		remainder->scatters_after[i] += row->changes[i].after.scatter;
	}
	free(row);
}

static void apply_limit(struct comparison *comparison, size_t limit)
{
	struct remainder remainder = { 0 };

	if (!limit || comparison->row_count <= limit)
		return;
	if (comparison->other)
		add_to_remainder(comparison, &remainder, comparison->other);
	for (size_t i = limit; i < comparison->row_count; i++) {
		comparison->over_limit_by_presence[comparison->rows[i]->presence]++;
		add_to_remainder(comparison, &remainder, comparison->rows[i]);
	}
	comparison->rows_over_limit = comparison->row_count - limit;
	comparison->row_count = limit;

	report_judge_row(comparison->before, remainder.before);
	report_judge_row(comparison->after, remainder.after);
	comparison->other = compare(comparison, remainder.before, remainder.after);
	for (size_t i = 0; comparison->other && i < comparison->after->events.count; i++) {
		struct change *change = &comparison->other->changes[i];

		change->before.scatter = remainder.scatters_before[i];
		change->after.scatter = remainder.scatters_after[i];
		change_judge(change);
	}
}

struct comparison *comparison_new(const struct report *before, const struct report *after,
				  size_t limit)
{
	struct comparison *comparison = xcalloc(1, sizeof(*comparison));

	comparison->before = before;
	comparison->after = after;
	for (size_t i = 0; i < after->events.count; i++)
		comparison->baseline_events[i] =
			baseline_find_event(&before->events, &after->events.infos[i]);
	comparison->other = compare(comparison, before->other, after->other);
	comparison->idle = compare(comparison, before->idle, after->idle);
	comparison->unattributed = compare(comparison, before->unattributed, after->unattributed);
	comparison->total = compare(comparison, before->total, after->total);
	comparison->matched = compare(comparison, before->matched, after->matched);
	if (!comparison->matched && (report_counts_idle(before) || report_counts_idle(after)))
		comparison->busy =
			compare_by(comparison, keep(comparison, busy_row_new(before)),
				   keep(comparison, busy_row_new(after)), mean_of_busy_row);
	pair_rows(comparison);
	sort_rows(comparison);
	apply_limit(comparison, limit);
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	for (size_t i = 0; i < comparison->row_count; i++)
		free(comparison->rows[i]);
	for (size_t i = 0; i < comparison->derived_count; i++)
		row_free(comparison->derived_rows[i]);
	free(comparison->other);
	free(comparison->idle);
	free(comparison->unattributed);
	free(comparison->total);
	free(comparison->matched);
	free(comparison->busy);
	free(comparison->rows);
	free(comparison->derived_rows);
	free(comparison);
}

const struct compared_row *comparison_next_row(const struct comparison *comparison, size_t *cursor)
{
	const struct compared_row *const sums[] = { comparison->other, comparison->idle,
						    comparison->unattributed, comparison->total };
	const size_t count = comparison->row_count;
	const struct compared_row *row = NULL;

	for (; !row && *cursor < count + ARRAY_SIZE(sums); ++*cursor)
		row = *cursor < count ? comparison->rows[*cursor] : sums[*cursor - count];
	return row;
}

const struct compared_row *comparison_work(const struct comparison *comparison)
{
	if (comparison->matched)
		return comparison->matched;
	return comparison->busy ? comparison->busy : comparison->total;
}

double comparison_counted_ns(const struct report *side)
{
	return (double)side->counted_ns / (double)MAX(side->runs, 1);
}

bool comparison_times_differ(const struct comparison *comparison)
{
	const double before_ns = comparison_counted_ns(comparison->before);
	const double after_ns = comparison_counted_ns(comparison->after);

	return fmax(before_ns, after_ns) > LARGEST_RATIO_OF_LIKE_TIMES * fmin(before_ns, after_ns);
}
