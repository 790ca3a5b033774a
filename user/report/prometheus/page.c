// SPDX-License-Identifier: MIT
#include "report/prometheus/page.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#define BILLION UINT64_C(1000000000)

void page_metric(struct page *page, enum metric_type type, const char *name, const char *help)
{
	const char *suffix = type == METRIC_COUNTER ? "_total" : "";
	int length = snprintf(page->name, sizeof(page->name), "bpfstat_%s%s%s%s",
			      page->level ? page->level : "", page->level ? "_" : "", name, suffix);

	/* OpenMetrics describes a counter under its name without the suffix. */
	if (page->dialect == DIALECT_OPENMETRICS)
		length -= (int)strlen(suffix);
	fprintf(page->out, "# HELP %.*s %s\n", length, page->name, help);
	fprintf(page->out, "# TYPE %.*s %s\n", length, page->name,
		type == METRIC_COUNTER ? "counter" : "gauge");
}

void page_sample(struct page *page, const char *labels, const char *more_labels)
{
	page->samples++;
	if (*labels)
		fprintf(page->out, "%s{%s%s%s} ", page->name, labels, *more_labels ? "," : "",
			more_labels);
	else
		fprintf(page->out, "%s ", page->name);
}

void page_integer(struct page *page, series_total value)
{
	if (value <= UINT64_MAX)
		fprintf(page->out, "%" PRIu64 "\n", (uint64_t)value);
	else
		fprintf(page->out, "%" PRIu64 "%09" PRIu64 "\n", (uint64_t)(value / BILLION),
			(uint64_t)(value % BILLION));
}

void page_seconds(struct page *page, series_total ns)
{
	if (ns)
		fprintf(page->out, "%" PRIu64 ".%09" PRIu64 "\n", (uint64_t)(ns / NS_PER_SECOND),
			(uint64_t)(ns % NS_PER_SECOND));
	else
		fputs("0\n", page->out);
}

void page_real(struct page *page, double value)
{
	fprintf(page->out, "%.15g\n", value);
}

void page_label(FILE *out, const char *name, const char *value)
{
	fprintf(out, "%s=\"", name);
	text_write_label(out, value);
	putc('"', out);
}

char *page_label_text(const char *name, const char *value)
{
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	page_label(out, name, value);
	fclose(out);
	return memory_check(text);
}
