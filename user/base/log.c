// SPDX-License-Identifier: MIT
#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

#define LINE_SIZE 1024

static bool verbose_enabled;

void log_set_verbose(bool verbose)
{
	verbose_enabled = verbose;
}

bool log_is_verbose(void)
{
	return verbose_enabled;
}

/* One write keeps a COMMAND's output out of the line. No allocation: it may have just failed. */
static void write_line(const char *prefix, const char *text)
{
	char escaped[LINE_SIZE * TEXT_ESCAPE_SIZE];

	text_escape(escaped, sizeof(escaped), text);
	fprintf(stderr, "%s%s\n", prefix, escaped);
}

PRINTF_LIKE(2, 0)
static void format_line(const char *prefix, const char *format, va_list values)
{
	char text[LINE_SIZE];

	vsnprintf(text, sizeof(text), format, values);
	write_line(prefix, text);
}

void log_error(const struct error *error)
{
	write_line("bpfstat: ", error->cause);
	if (error->hint[0])
		write_line("hint: ", error->hint);
}

void log_warning(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	format_line("bpfstat: warning: ", format, values);
	va_end(values);
}

void log_notice(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	format_line("bpfstat: ", format, values);
	va_end(values);
}

void log_verbose(const char *format, ...)
{
	va_list values;

	if (!verbose_enabled)
		return;
	va_start(values, format);
	format_line("bpfstat: ", format, values);
	va_end(values);
}
