// SPDX-License-Identifier: MIT
#include "report/perf/transpose.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/text_stream.h"

/* About 15 MB. */
#define CELLS_PER_PASS 131072

struct cell {
	uint64_t value;
	size_t start, length; /* in the text of its pass */
};

static int compare_cells(const void *left_item, const void *right_item)
{
	const struct cell *left = left_item, *right = right_item;
	const int order = compare_numbers(right->value, left->value);

	return order ? order : compare_numbers(left->start, right->start);
}

/* Of `count` events from `first`. Returns their text, for the caller to free. */
static char *fill(struct cell *cells, const struct report *report, size_t first, size_t count,
		  cell_writer *write, const void *context)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	for (size_t index = 0; index < report->row_count; index++) {
		const struct row *row = report_row_at(report, index);

		for (size_t i = 0; i < count; i++) {
			const size_t start = stream.length;

			write(context, out, row, first + i);
			fflush(out);
			cells[i * report->row_count + index] =
				(struct cell){ row->measurements[first + i].value, start,
					       stream.length - start };
		}
	}
	return text_stream_close(&stream);
}

void transpose_write(FILE *out, const struct report *report, bool sorts, cell_writer *write,
		     const void *context)
{
	const size_t rows = report->row_count;
	const size_t per_pass = MIN(CELLS_PER_PASS / (rows + 1) + 1, report->events.count);
	struct cell *cells = xcalloc(per_pass * rows + 1, sizeof(*cells));

	for (size_t first = 0; first < report->events.count; first += per_pass) {
		const size_t count = MIN(per_pass, report->events.count - first);
		char *text = fill(cells, report, first, count, write, context);

		for (size_t i = 0; sorts && i < count; i++)
			qsort(cells + i * rows, rows, sizeof(*cells), compare_cells);
		for (const struct cell *cell = cells; cell < cells + count * rows; cell++)
			fwrite(text + cell->start, 1, cell->length, out);
		free(text);
	}
	free(cells);
}
