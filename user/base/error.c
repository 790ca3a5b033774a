// SPDX-License-Identifier: MIT
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/owner.h"

PRINTF_LIKE(3, 0)
static void set_cause(struct error *error, int errnum, const char *format, va_list values)
{
	error->errnum = errnum;
	error->is_usage = false;
	error->hint[0] = '\0';
	vsnprintf(error->cause, sizeof(error->cause), format, values);
}

int error_set(struct error *error, int errnum, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	set_cause(error, errnum, format, values);
	va_end(values);
	return -1;
}

int error_usage(struct error *error, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	set_cause(error, EINVAL, format, values);
	va_end(values);
	error->is_usage = true;
	return -1;
}

int error_hint(struct error *error, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	vsnprintf(error->hint, sizeof(error->hint), format, values);
	va_end(values);
	return -1;
}

int error_system(struct error *error, int errnum, const char *format, ...)
{
	/* strerror() would allocate for a number that it does not know, such as one of libbpf's. */
	char unknown[64];
	struct rlimit limit;
	va_list values;
	size_t used;

	va_start(values, format);
	set_cause(error, errnum, format, values);
	va_end(values);
	used = strlen(error->cause);
	snprintf(error->cause + used, sizeof(error->cause) - used, ": %s",
		 strerror_r(errnum, unknown, sizeof(unknown)));

	if (errnum == EMFILE && !getrlimit(RLIMIT_NOFILE, &limit))
		error_hint(
			error,
			"the %slimit on open files is %llu; raise it (ulimit -%sn) or count fewer events",
			limit.rlim_cur < limit.rlim_max ? "" : "hard ",
			(unsigned long long)limit.rlim_cur,
			limit.rlim_cur < limit.rlim_max ? "" : "H");
	else if (errnum == ENOMEM)
		error_hint(error, "raise the memory limit, or lower %s", owner.names.max_threads);
	return -1;
}
