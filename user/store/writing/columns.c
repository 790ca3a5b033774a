// SPDX-License-Identifier: MIT
#include "store/writing/columns.h"

#include <stdlib.h>

#include "base/macros.h"
#include "base/memory.h"

/* Rows that are looked at to choose a column's base. */
#define PROBED_ROWS 64

struct table {
	struct wire_out *out;
	const struct snapshot *snapshot;
	size_t row_count;
	uint64_t **columns; /* NULL for one that is all zeros */
};

static uint64_t figure_of(const struct snapshot *snapshot, size_t row, size_t column)
{
	const struct usage *usage = usage_of_row(snapshot, row);
	const struct reading *reading;

	if (column == COLUMN_ENDED)
		return row < snapshot->thread_count ? snapshot->threads[row].ended_ns : 0;
	if (column < COLUMN_FIRST_EVENT)
		return *usage_figure((struct usage *)usage, column);
	reading = &usage->readings[(column - COLUMN_FIRST_EVENT) / FIGURES_PER_EVENT];
	if (column % FIGURES_PER_EVENT == FIGURE_REASONS)
		return reading->reasons;
	return *reading_figure((struct reading *)reading, column % FIGURES_PER_EVENT);
}

static uint64_t stored_value(const struct table *table, size_t row, size_t column, size_t base)
{
	const uint64_t value = table->columns[column][row];

	return base ? wire_difference(value, table->columns[base][row]) : value;
}

static size_t cost_in_bits(const struct table *table, size_t column, size_t base)
{
	const size_t step = table->row_count / PROBED_ROWS + 1;
	size_t bits = 0;

	for (size_t row = 0; row < table->row_count; row += step) {
		const uint64_t value = stored_value(table, row, column, base);

		bits += value ? 64 - (size_t)__builtin_clzll(value) : 0;
	}
	return bits;
}

/* Task-clock is the time on a CPU, switches are slices, and events share their times. */
static size_t choose_base(const struct table *table, size_t column)
{
	const size_t candidates[] = { COLUMN_ON_CPU, COLUMN_SLICES, column - 1,
				      column - FIGURES_PER_EVENT };
	size_t best = COLUMN_ZERO, least = cost_in_bits(table, column, best);

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		const size_t base = candidates[i];
		const size_t bits = base < column && table->columns[base] ?
					    cost_in_bits(table, column, base) :
					    SIZE_MAX;

		if (bits < least) {
			least = bits;
			best = base;
		}
	}
	return best;
}

static void put_column(struct table *table, size_t column)
{
	size_t field, base, used = 0;

	for (size_t row = 0; row < table->row_count; row++) {
		const uint64_t value = figure_of(table->snapshot, row, column);

		if (value && !table->columns[column])
			table->columns[column] = xcalloc(table->row_count, sizeof(value));
		if (value)
			table->columns[column][row] = value;
	}
	if (!table->columns[column])
		return;
	base = choose_base(table, column);
	for (size_t row = 0; row < table->row_count; row++)
		if (stored_value(table, row, column, base))
			used = row + 1;
	field = wire_begin_field(table->out, TAG_COLUMN);
	wire_put(table->out, column);
	wire_put(table->out, base);
	for (size_t row = 0; row < used; row++)
		wire_put(table->out, stored_value(table, row, column, base));
	wire_end_part(table->out, field);
}

void columns_put(struct wire_out *out, const struct snapshot *snapshot, size_t event_count)
{
	const size_t column_count = COLUMN_OF(event_count, 0);
	struct table table = { out, snapshot, row_count_of(snapshot),
			       xcalloc(column_count, sizeof(*table.columns)) };

	for (size_t column = COLUMN_ON_CPU; column <= COLUMN_ENDED; column++)
		put_column(&table, column);
	for (size_t event = 0; event < event_count; event++)
		for (enum event_figure figure = 0; figure < FIGURES_IN_USE; figure++)
			put_column(&table, COLUMN_OF(event, figure));
	for (size_t column = 0; column < column_count; column++)
		free(table.columns[column]);
	free(table.columns);
}
