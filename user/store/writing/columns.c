// SPDX-License-Identifier: MIT
#include "store/writing/columns.h"

#include <stdlib.h>

#include "base/macros.h"
#include "base/memory.h"
#include "model/readings/sparse.h"

/* Rows that are looked at to choose a column's base. */
#define PROBED_ROWS 64

struct table {
	struct wire_out *out;
	size_t row_count;
	uint64_t **columns; /* NULL for one that is all zeros */
};

static void set_figure(struct table *table, size_t row, size_t column, uint64_t value)
{
	if (!value)
		return;
	if (!table->columns[column])
		table->columns[column] = xcalloc(table->row_count, sizeof(value));
	table->columns[column][row] = value;
}

static void set_row(struct table *table, size_t row, struct usage usage, size_t event_count)
{
	for (size_t column = COLUMN_ON_CPU; column < COLUMN_ENDED; column++)
		set_figure(table, row, column, *usage_figure(&usage, column));
	for (size_t event = 0; event < event_count; event++) {
		struct reading *reading = &usage.readings[event];

		for (enum event_figure figure = 0; figure < FIGURES_IN_USE; figure++)
			set_figure(table, row, COLUMN_OF(event, figure),
				   figure == FIGURE_REASONS ? reading->reasons :
							      *reading_figure(reading, figure));
	}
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

static void put_column(const struct table *table, size_t column)
{
	size_t field, base, used = 0;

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
	struct table table = { out, row_count_of(snapshot),
			       xcalloc(column_count, sizeof(*table.columns)) };
	struct reading *room = xcalloc(event_count, sizeof(*room));

	for (size_t row = 0; row < table.row_count; row++)
		set_row(&table, row,
			usage_spread_out(usage_of_row(snapshot, row), room, event_count),
			event_count);
	for (size_t row = 0; row < snapshot->thread_count; row++)
		set_figure(&table, row, COLUMN_ENDED, snapshot->threads[row].ended_ns);
	for (size_t column = 0; column < column_count; column++)
		put_column(&table, column);
	for (size_t column = 0; column < column_count; column++)
		free(table.columns[column]);
	free(table.columns);
	free(room);
}
