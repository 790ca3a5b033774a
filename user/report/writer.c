// SPDX-License-Identifier: MIT
#include "report/writer.h"

#include <errno.h>
#include <locale.h>
#include <stdio_ext.h>
#include <stdlib.h>

#include "base/memory.h"
#include "report/lapse_text.h"
#include "report/warnings.h"

#define CLEAR_SCREEN "\033[H\033[2J"

struct writer {
	const struct format *format;
	struct format_context context;
	locale_t locale; /* 0 leaves the locale as it is */
	bool has_begun;
	void *state;
	struct run_outcome outcome;
	struct event_warning *warnings;
};

/* Cells go by the locale, and a page is UTF-8 whatever the user's is. */
static locale_t locale_for(const struct format *format, const struct format_context *context)
{
	locale_t locale = (locale_t)0;

	errno = 0;
	if (format->is_page)
		locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	else if (context->perf.follows_locale)
		locale = newlocale(LC_ALL_MASK, "", (locale_t)0);
	else if (format->for_people)
		return locale;
	if (locale)
		return locale;
	memory_check_errno();
	locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	if (!locale)
		memory_exhausted();
	return locale;
}

struct writer *writer_new(const struct format *format, const struct format_context *context)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	/* Otherwise each byte of a name takes the stream's lock. */
	__fsetlocking(context->out, FSETLOCKING_BYCALLER);
	writer->format = format;
	writer->context = *context;
	writer->warnings = xcalloc(context->run.events.count, sizeof(*writer->warnings));
	writer->locale = locale_for(format, context);
	return writer;
}

void writer_undo(void *subject)
{
	const struct writer *writer = subject;

	if (writer->locale)
		freelocale(writer->locale);
}

void writer_free(struct writer *writer)
{
	if (!writer)
		return;
	if (writer->has_begun && writer->format->free)
		writer->format->free(writer->state);
	writer_undo(writer);
	free(writer->warnings);
	free(writer);
}

/* Returns the locale to go back to. */
static locale_t start_writing(struct writer *writer)
{
	locale_t previous = uselocale(writer->locale);

	errno = 0;
	if (!writer->has_begun && writer->format->begin)
		writer->state = writer->format->begin(&writer->context);
	writer->has_begun = true;
	return previous;
}

static int stop_writing(const struct writer *writer, locale_t previous, struct error *error)
{
	const bool failed = fflush(writer->context.out) != 0 || ferror(writer->context.out);
	const int cause = errno ? errno : EIO;

	uselocale(previous);
	if (!failed)
		return 0;
	error_system(error, cause, "cannot write the report");
	errno = cause;
	return -1;
}

/* For the end of the run. */
static void take_note(struct writer *writer, const struct report *report)
{
	writer->outcome = (struct run_outcome){
		.elapsed_ns = report->time_ns,
		.ended_ns = report->realtime_ns,
		.runs = report->runs,
		.cpu_count = report->cpu_count,
		.losses = report->losses,
		.overhead = report->overhead,
		.slots_total = report->slots_total,
	};
	if (!(writer->format->tells & TELLS_NULLS))
		warnings_gather(writer->warnings, report);
}

static void clear_screen(const struct format_context *context, const struct report *report)
{
	if (context->clears_screen && context->interval_ns && !report->is_summary)
		fputs(CLEAR_SCREEN, context->out);
}

int writer_report(struct writer *writer, const struct report *report, struct error *error)
{
	locale_t previous = start_writing(writer);

	take_note(writer, report);
	clear_screen(&writer->context, report);
	writer->format->report(writer->state, &writer->context, report);
	return stop_writing(writer, previous, error);
}

int writer_compare(struct writer *writer, const struct comparison *comparison, struct error *error)
{
	locale_t previous = start_writing(writer);

	take_note(writer, comparison->after);
	clear_screen(&writer->context, comparison->after);
	writer->format->compare(writer->state, &writer->context, comparison);
	return stop_writing(writer, previous, error);
}

int writer_lapse(struct writer *writer, const struct lapse *lapse, struct error *error)
{
	locale_t previous;

	if (!writer->format->lapse) {
		lapse_warn("", lapse);
		return 0;
	}
	previous = start_writing(writer);
	writer->format->lapse(writer->state, &writer->context, lapse);
	return stop_writing(writer, previous, error);
}

int writer_finish(struct writer *writer, const int *exit_status, struct error *error)
{
	locale_t previous;

	writer->outcome.has_exit_status = exit_status != NULL;
	writer->outcome.exit_status = exit_status ? *exit_status : 0;
	/* First, so that a closing line is the last one on standard error too. */
	warnings_log(writer->warnings, writer->format, &writer->context, &writer->outcome);

	previous = start_writing(writer);
	if (writer->format->end)
		writer->format->end(writer->state, &writer->context, &writer->outcome);
	return stop_writing(writer, previous, error);
}
