// SPDX-License-Identifier: MIT
/* A region in any of the program's formats. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "lib/failure.h"
#include "lib/region.h"
#include "report/writer.h"

struct printing {
	const struct bpfstat_region *region;
	const char *format_name;
	FILE *out;
};

static const struct format *find_format(const char *name, struct error *error)
{
	const struct format *format = name ? format_find(name) : &format_table;
	char *names;

	if (format)
		return format;
	if (!strcmp(name, format_perf_csv.name))
		return &format_perf_csv;
	if (!strcmp(name, format_perf_json.name))
		return &format_perf_json;
	names = format_names();
	error_usage(error, "there is no format '%.100s'", name);
	error_hint(error, "the formats are %s, %s and %s", names, format_perf_csv.name,
		   format_perf_json.name);
	free(names);
	return NULL;
}

/* perf's formats have either rows or a total, and a page is of intervals and their summary. */
static int write_reports(struct writer *writer, const struct format *format, struct report report,
			 struct error *error)
{
	if (format->is_perf) {
		report.view.kind = VIEW_TOTAL;
		report.row_count = 0;
	}
	if (format->is_page && writer_report(writer, &report, error))
		return -1;
	report.is_summary = format->is_page;
	return writer_report(writer, &report, error) ?: writer_finish(writer, NULL, error);
}

static int print(void *context, struct error *error)
{
	const struct printing *printing = context;
	const struct bpfstat_region *region = printing->region;
	const struct report *report = region->outcome.report;
	const struct format *format = find_format(printing->format_name, error);
	struct format_context about = {
		.out = printing->out,
		.run = region->handle->run,
		.labels = *view_labels(&report->view),
		.region = *region->name ? region->name : NULL,
		.separator = ",",
	};
	struct writer *writer;
	char *target;
	int result;

	if (!format)
		return -1;
	about.run.target = target =
		about.region ? xasprintf("region %s of %s", about.region, about.run.target) :
			       xasprintf("a region of %s", about.run.target);
	about.run.started_ns = report->realtime_ns - report->period_ns;
	about.interval_ns = format->is_page ? report->period_ns : 0;
	writer = writer_new(format, &about);
	result = write_reports(writer, format, *report, error);
	writer_free(writer);
	free(target);
	return result;
}

/* It only reads the report, so it needs neither the handle's lock nor its pool. */
char *bpfstat_region_text(const struct bpfstat_region *region, const char *format)
{
	struct printing printing = { region, format, NULL };
	struct pool pool = { 0 };
	struct error error;
	char *text = NULL;
	size_t size;
	int result;

	if (!region_outcome(region))
		return NULL;
	printing.out = open_memstream(&text, &size);
	if (!printing.out) {
		fail_without_memory();
		return NULL;
	}
	result = guard_run(&pool, print, &printing, &error);
	pool_release(&pool);
	if (!fclose(printing.out) && text && !result)
		return text;
	free(text);
	if (result)
		fail(&error);
	else
		fail_without_memory();
	return NULL;
}

/* A writer changes how its stream is locked, so it does not get the caller's. */
int bpfstat_region_print(const struct bpfstat_region *region, FILE *out, const char *format)
{
	struct error error;
	char *text;
	int result = 0;

	if (!out)
		return fail_without("stream");
	text = bpfstat_region_text(region, format);
	if (!text)
		return -errno;
	if (fputs(text, out) == EOF || fflush(out)) {
		error_system(&error, errno, "cannot write the report");
		result = fail(&error);
	}
	free(text);
	return result;
}
