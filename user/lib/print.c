// SPDX-License-Identifier: MIT
/* A region in any of the program's formats. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/text_stream.h"
#include "lib/failure.h"
#include "lib/globals.h"
#include "lib/region.h"
#include "report/writer.h"

struct printing {
	const struct bpfstat_region *region;
	const char *format_name;
	char *text;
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
	UNDO_WITHOUT_MEMORY(writer_undo, writer);

	if (format->is_perf) {
		report.view.kind = VIEW_TOTAL;
		report.row_count = 0;
	}
	if (format->is_page && writer_report(writer, &report, error))
		return -1;
	report.is_summary = format->is_page;
	return writer_report(writer, &report, error) ?: writer_finish(writer, NULL, error);
}

static bool has_time_zone; /* atomic */

/* Without the memory for it, localtime_r() would go by UTC from then on, and not say so. */
static void load_time_zone(void)
{
	if (__atomic_load_n(&has_time_zone, __ATOMIC_ACQUIRE))
		return;
	errno = 0;
	tzset();
	memory_check_errno();
	__atomic_store_n(&has_time_zone, true, __ATOMIC_RELEASE);
}

static int write_region(const struct printing *printing, FILE *out, struct error *error)
{
	const struct bpfstat_region *region = printing->region;
	const struct report *report = region->outcome.report;
	const struct format *format = find_format(printing->format_name, error);
	struct format_context about = {
		.out = out,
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
	load_time_zone();
	about.run.target = target =
		about.region ? xasprintf("region %s of %s", about.region, about.run.target) :
			       xasprintf("a region of %s", about.run.target);
	about.run.started_ns = region->started_ns;
	about.interval_ns = format->is_page ? report->period_ns : 0;
	writer = writer_new(format, &about);
	result = write_reports(writer, format, *report, error);
	writer_free(writer);
	free(target);
	return result;
}

static int print(void *context, struct error *error)
{
	struct printing *printing = context;
	struct text_stream stream;
	const int result = write_region(printing, text_stream_open(&stream), error);
	char *text = text_stream_close(&stream);

	if (result)
		free(text);
	else
		printing->text = memory_disown(text);
	return result;
}

/* It only reads the report, so it needs neither the handle's lock nor its pool. */
char *bpfstat_region_text(const struct bpfstat_region *region, const char *format)
{
	struct printing printing = { region, format, NULL };
	/* glibc loads a page's locale, and the time zone, under locks that TSan cannot see. */
	const bool needs_lock = (format && !strcmp(format, format_html.name)) ||
				!__atomic_load_n(&has_time_zone, __ATOMIC_ACQUIRE);
	struct error error;
	int result;

	if (!region_outcome(region))
		return NULL;
	if (needs_lock)
		globals_lock();
	result = guard_run_apart(print, &printing, &error);
	if (needs_lock)
		globals_unlock();
	if (result)
		fail(&error);
	return printing.text;
}

/* A writer changes how its stream is locked, so it does not get the caller's. */
int bpfstat_region_print(const struct bpfstat_region *region, FILE *out, const char *format)
{
	struct error error;
	char *text;
	int cancel_state, result = 0;

	if (!out)
		return fail_without("stream");
	text = bpfstat_region_text(region, format);
	if (!text)
		return -errno;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (fputs(text, out) == EOF || fflush(out)) {
		error_system(&error, errno, "cannot write the report");
		result = fail(&error);
	}
	free(text);
	pthread_setcancelstate(cancel_state, NULL);
	return result;
}
