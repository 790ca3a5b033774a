// SPDX-License-Identifier: MIT
#include "report/prometheus/prometheus.h"

/* threads, idle and unattributed */
#define HOST_ROWS 3

const char *prometheus_content_type(enum dialect dialect)
{
	if (dialect == DIALECT_OPENMETRICS)
		return "application/openmetrics-text; version=1.0.0; charset=utf-8";
	return "text/plain; version=0.0.4; charset=utf-8";
}

size_t prometheus_plan(struct series_options *options, const struct event_set *events,
		       size_t max_series)
{
	size_t fixed = page_health_size(events);

	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		options->row_size[level] = page_row_size(options, level, events);
		if (options->levels[level])
			fixed += options->row_size[level] * (level == LEVEL_HOST ? HOST_ROWS : 1);
	}
	options->room = max_series > fixed ? max_series - fixed : 0;
	return fixed;
}

void prometheus_write(FILE *out, enum dialect dialect, const struct series *series,
		      const struct page_facts *facts, uint64_t born_by)
{
	struct page page = { .out = out, .dialect = dialect, .born_by = born_by };

	for (enum level level = 0; level < LEVEL_COUNT; level++)
		page_write_level(&page, series, level);
	page_write_health(&page, series, facts);
	if (dialect == DIALECT_OPENMETRICS)
		fputs("# EOF\n", out);
}
