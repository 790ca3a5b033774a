// SPDX-License-Identifier: MIT
#include "store/reading/figures.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "model/readings/samples.h"
#include "model/readings/states.h"

void figures_map_events(struct figures *figures, const struct event_set *stored)
{
	figures->stored_count = stored->count;
	figures->lacking = (struct event_mask){ 0 };
	figures->has_reference = figures->lacks_wait = false;
	for (size_t i = 0; i < stored->count; i++)
		figures->wanted[i] = -1;
	for (size_t own = 0; own < figures->events.count; own++) {
		const struct event_info *event = &figures->events.infos[own];
		size_t i = 0;

		while (i < stored->count && (!is_same_event(&stored->infos[i], event) ||
					     stored->infos[i].support != event->support))
			i++;
		if (i < stored->count)
			figures->wanted[i] = (int)own;
		else if (event->role != ROLE_DURATION)
			event_mask_add(&figures->lacking, own);
		figures->lacks_wait |= i == stored->count && event->wait;
		figures->has_reference |=
			event->is_reference && i < stored->count && stored->infos[i].is_reference;
	}
}

static void free_samples(struct figures *figures)
{
	while (figures->sample_count)
		free(figures->samples[--figures->sample_count]);
}

bool figures_begin(struct figures *figures, const struct snapshot *snapshot, size_t stored_threads)
{
	const size_t event_count = figures->events.count;
	const size_t stored_rows = row_count_of(snapshot) - snapshot->thread_count + stored_threads;
	const size_t reading_count = (WAIT_COUNT + stored_rows) * event_count;

	free_samples(figures);
	figures->row_count = figures->cell_count = figures->last_column = 0;
	memset(figures->column_starts, 0,
	       COLUMN_OF(figures->stored_count, 0) * sizeof(*figures->column_starts));
	if (stored_rows * MAX(event_count, figures->stored_count) > READING_LIMIT)
		return false;
	figures->rows = xreserve(figures->rows, &figures->row_capacity, stored_rows + 1,
				 sizeof(struct usage *));
	figures->readings = xreserve(figures->readings, &figures->reading_capacity,
				     reading_count + 1, sizeof(*figures->readings));
	memset(figures->readings, 0, reading_count * sizeof(*figures->readings));
	for (enum wait rest = FIRST_SLEEP; rest < WAIT_COUNT; rest++)
		states_add_rest(
			&figures->events,
			&(struct usage){ .readings = &figures->readings[rest * event_count] }, rest,
			snapshot->counted_ns);
	for (size_t row = 0; row < row_count_of(snapshot); row++) {
		struct usage *usage = (struct usage *)usage_of_row(snapshot, row);
		const bool is_stored = row < stored_threads || row >= snapshot->thread_count;
		/* Threads without a row differ only in their rest, so they share their readings. */
		const size_t place =
			is_stored ? WAIT_COUNT + figures->row_count : snapshot->threads[row].rest;

		*usage = (struct usage){ .readings = &figures->readings[place * event_count] };
		if (is_stored)
			figures->rows[figures->row_count++] = usage;
	}
	return true;
}

static const uint64_t *get_cells(struct figures *figures, struct wire_in *in, size_t column,
				 size_t base)
{
	const size_t count = figures->row_count;
	const uint64_t *bases;
	uint64_t *cells;

	figures->cells = xreserve(figures->cells, &figures->cell_capacity,
				  figures->cell_count + count + 1, sizeof(*cells));
	cells = &figures->cells[figures->cell_count];
	figures->column_starts[column] = figures->cell_count + 1;
	figures->cell_count += count;
	for (size_t row = 0; row < count; row++)
		cells[row] = in->next < in->end ? wire_get(in) : 0;
	wire_require(in, in->next == in->end && (!base || figures->column_starts[base]));
	if (!base || *in->is_bad)
		return cells;
	bases = &figures->cells[figures->column_starts[base] - 1];
	for (size_t row = 0; row < count; row++)
		cells[row] = wire_add_difference(bases[row], cells[row]);
	return cells;
}

static void set_readings(const struct figures *figures, struct wire_in *in, size_t column,
			 const uint64_t *cells)
{
	const int event = figures->wanted[(column - COLUMN_FIRST_EVENT) / FIGURES_PER_EVENT];
	const enum event_figure figure = column % FIGURES_PER_EVENT;

	for (size_t row = 0; event >= 0 && row < figures->row_count; row++) {
		struct reading *reading = &figures->rows[row]->readings[event];

		if (figure != FIGURE_REASONS)
			*reading_figure(reading, figure) = cells[row];
		else if (wire_require(in, !(cells[row] & ~(uint64_t)STORED_REASONS)))
			reading->reasons = (unsigned int)cells[row];
	}
}

static bool is_known(size_t column)
{
	return column < COLUMN_FIRST_EVENT ? column <= COLUMN_ENDED :
					     column % FIGURES_PER_EVENT < FIGURES_IN_USE;
}

void figures_get_column(struct figures *figures, struct wire_in *in, struct thread_sample *threads,
			size_t stored_threads)
{
	const size_t column = wire_get_below(in, COLUMN_OF(figures->stored_count, 0));
	const size_t base = wire_get_below(in, column);
	const uint64_t *cells;

	if (!wire_require(in, column > figures->last_column) || !is_known(column))
		return;
	figures->last_column = column;
	cells = get_cells(figures, in, column, base);
	if (column >= COLUMN_FIRST_EVENT)
		set_readings(figures, in, column, cells);
	else if (column == COLUMN_ENDED)
		for (size_t row = 0; row < stored_threads; row++)
			threads[row].ended_ns = cells[row];
	else
		for (size_t row = 0; row < figures->row_count; row++)
			*usage_figure(figures->rows[row], column) = cells[row];
}

static size_t basis_count_of(const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->infos[i].is_reference)
			return BASIS_REFERENCE + 1;
	return BASIS_TIME + 1;
}

static struct samples *samples_of_row(struct figures *figures, size_t row, size_t basis_count)
{
	struct usage *usage = figures->rows[row];

	if (usage->samples)
		return usage->samples;
	usage->samples = samples_new(figures->events.count, basis_count);
	figures->samples = xreserve(figures->samples, &figures->sample_capacity,
				    figures->sample_count + 1, sizeof(struct samples *));
	figures->samples[figures->sample_count++] = usage->samples;
	return usage->samples;
}

void figures_get_fits(struct figures *figures, struct wire_in *in)
{
	const size_t basis_count = basis_count_of(&figures->events);

	while (wire_has_more(in)) {
		const size_t row = wire_get_below(in, figures->row_count);
		const uint64_t block = wire_get(in);
		const int event = figures->wanted[wire_get_below(in, figures->stored_count)];
		const uint64_t basis = wire_get(in);
		const size_t partner = wire_get_below(in, figures->stored_count + 1);
		struct fit fit = { .has_partner = partner && figures->wanted[partner - 1] >= 0 };
		struct samples *samples;

		fit_get(in, &fit);
		if (*in->is_bad || event < 0 ||
		    basis > (figures->has_reference ? BASIS_REFERENCE : BASIS_TIME))
			continue;
		fit.partner = fit.has_partner ? (uint32_t)figures->wanted[partner - 1] : 0;
		samples = samples_of_row(figures, row, basis_count);
		samples->block = block;
		samples->fits[samples_index(samples, (size_t)event, (enum basis)basis)] = fit;
		wire_require(in, figures->sample_count * samples_fit_count(samples) <= FIT_LIMIT);
	}
}

void figures_finish(const struct figures *figures, const struct snapshot *snapshot)
{
	for (size_t event = 0; event < figures->events.count; event++) {
		const bool is_wait = figures->events.infos[event].wait &&
				     figures->events.infos[event].support == SUPPORT_COUNTS;

		if (!event_mask_has(&figures->lacking, event))
			continue;
		for (size_t row = 0; row < row_count_of(snapshot); row++) {
			const struct usage *usage = usage_of_row(snapshot, row);
			const bool is_unattributed =
				row >= snapshot->thread_count &&
				(row - snapshot->thread_count) % ROWS_PER_CPU == ROWS_PER_CPU - 1;

			/* A margin there puts every row in doubt: a thread can wait unseen. */
			if (!is_unattributed || usage->slices || is_wait)
				usage->readings[event] =
					(struct reading){ .reasons = REASON_NOT_RECORDED,
							  .margin = MARGIN_UNKNOWN };
		}
	}
}

void figures_free(struct figures *figures)
{
	free_samples(figures);
	free(figures->samples);
	free(figures->rows);
	free(figures->readings);
	free(figures->cells);
}
