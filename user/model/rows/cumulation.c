// SPDX-License-Identifier: MIT
#include "model/rows/cumulation.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/readings/sparse.h"
#include "model/readings/usage.h"

static struct indexed_row *add_row(struct row_index *index, const struct row *row)
{
	const struct labels labels = row_labels(row);
	struct indexed_row *indexed = row_index_get(index, &labels);

	/* A thread or a process goes by its latest names. */
	row_set_labels(indexed->row, &labels);
	row_add_row(indexed->row, row, index->report->events.count);
	indexed->row->exited |= row->exited;
	return indexed;
}

/* `row` may be NULL. */
static void add_special_row(struct row_index *index, enum row_kind kind, const struct row *row)
{
	if (row)
		row_add_row(row_index_special(index, kind), row, index->report->events.count);
}

static void add_sums(struct row_index *index, const struct report *part)
{
	struct report *sum = index->report;
	const size_t event_count = sum->events.count;

	add_special_row(index, ROW_OTHER, part->other);
	add_special_row(index, ROW_IDLE, part->idle);
	add_special_row(index, ROW_UNATTRIBUTED, part->unattributed);
	row_add_row(sum->total, part->total, event_count);
	if (part->matched)
		row_add_row(sum->matched, part->matched, event_count);
	for (enum doubt_kind kind = 0; kind < DOUBT_COUNT; kind++)
		usage_add(&sum->doubts[kind], &part->doubts[kind], event_count);
	clustering_add(&sum->clustering, &part->clustering);
}

static void add_all_but_rows(struct row_index *index, const struct report *part)
{
	struct report *sum = index->report;

	add_sums(index, part);
	sum->is_cumulative = true;
	sum->period_ns = add_saturating(sum->period_ns, part->period_ns);
	sum->counted_ns = add_saturating(sum->counted_ns, part->counted_ns);
	sum->losses = part->losses;
	sum->overhead = part->overhead;
	sum->slots_total = part->slots_total;
}

static void mark_largest_exits(const struct report *sum, size_t key, size_t wanted, bool *is_large)
{
	uint32_t *order = report_order(sum, key);

	for (size_t i = 0, found = 0; i < sum->row_count && found < wanted; i++) {
		is_large[order[i]] |= sum->rows[order[i]]->exited;
		found += sum->rows[order[i]]->exited;
	}
	free(order);
}

/* For each row, whether it is among the largest that have exited. For the caller to free. */
static bool *find_largest_exits(struct report *sum)
{
	const bool has_many = readings_are_many(sum->events.count);
	bool *is_large = xcalloc(sum->row_count, sizeof(*is_large));

	for (size_t event = 0; event < sum->events.count; event++)
		mark_largest_exits(sum, event, has_many ? 1 : CUMULATION_KEPT_EXITS, is_large);
	if (has_many)
		mark_largest_exits(sum, SORT_BY_DEMAND, CUMULATION_KEPT_LARGE_EXITS, is_large);
	return is_large;
}

static size_t most_exited_rows(size_t event_count)
{
	return readings_are_many(event_count) ?
		       event_count + 2 * (size_t)CUMULATION_KEPT_LARGE_EXITS :
		       2 * event_count * CUMULATION_KEPT_EXITS;
}

/* A row of the latest period stays, since the next may hold the last of an account of its own. */
static void drop_small_exits(struct cumulation *cumulation)
{
	struct row_index old = cumulation->index;
	struct report *sum = old.report;
	bool *is_large;

	report_judge(sum);
	is_large = find_largest_exits(sum);
	row_index_open(&cumulation->index, &sum->events, &sum->view);
	add_all_but_rows(&cumulation->index, sum);
	for (size_t i = 0; i < sum->row_count; i++) {
		const struct row *row = sum->rows[i];
		const struct labels labels = row_labels(row);

		if (!row->exited || is_large[i] ||
		    row_index_find(&old, &labels)->last_member == cumulation->periods) {
			add_row(&cumulation->index, row);
		} else {
			add_special_row(&cumulation->index, ROW_OTHER, row);
			cumulation->exited_rows--;
		}
	}
	free(is_large);
	report_free(row_index_close(&old));
}

static void add_period_row(struct cumulation *cumulation, const struct row *row)
{
	struct row_index *index = &cumulation->index;
	const struct labels labels = row_labels(row);
	const struct indexed_row *known = row_index_find(index, &labels);

	if (!known &&
	    index->report->row_count - cumulation->exited_rows >= cumulation->open_row_limit)
		cumulation->is_full = true;
	if (!known && cumulation->is_full) {
		add_special_row(index, ROW_OTHER, row);
		return;
	}
	cumulation->exited_rows += row->exited && !(known && known->row->exited);
	add_row(index, row)->last_member = cumulation->periods;
}

void cumulation_add(struct cumulation *cumulation, const struct report *period)
{
	if (!cumulation->periods++)
		row_index_open(&cumulation->index, &period->events, &period->view);
	add_all_but_rows(&cumulation->index, period);
	cumulation->open_row_limit = rows_that_fit(CUMULATION_OPEN_ROWS, period->events.count) +
				     2 * (size_t)period->slots_used;
	for (size_t i = 0; i < period->row_count; i++)
		add_period_row(cumulation, period->rows[i]);
	if (cumulation->exited_rows > most_exited_rows(period->events.count))
		drop_small_exits(cumulation);
}

void cumulation_amend(struct cumulation *cumulation, const struct report *arrears)
{
	add_sums(&cumulation->index, arrears);
	for (size_t i = 0; i < arrears->row_count; i++)
		add_period_row(cumulation, arrears->rows[i]);
}

struct report *cumulation_report(const struct cumulation *cumulation)
{
	const struct report *sum = cumulation->index.report;
	struct row_index copy;

	row_index_open(&copy, &sum->events, &sum->view);
	add_all_but_rows(&copy, sum);
	for (size_t i = 0; i < sum->row_count; i++)
		add_row(&copy, sum->rows[i]);
	report_judge(copy.report);
	return row_index_close(&copy);
}

void cumulation_free(struct cumulation *cumulation)
{
	report_free(row_index_close(&cumulation->index));
}
