// SPDX-License-Identifier: MIT
#include "commands/policy.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "base/text.h"

#define FILE_MODE 0666
#define LINE_SIZE (LOG_LINE_SIZE * TEXT_ESCAPE_SIZE)
#define PREFIX_SIZE 32

static bool is_verbose;
static char *diverted_warning;
static const char *warnings_path;
static bool warnings_avoid_stderr;
static int failure_status = EXIT_FAILURE;
static struct rlimit callers_open_files;

/* One write keeps a COMMAND's output out of the line. No allocation: it may have just failed. */
static void print_line(const char *prefix, const char *text)
{
	char escaped[LINE_SIZE];

	text_escape(escaped, sizeof(escaped), text);
	fprintf(stderr, "%s%s\n", prefix, escaped);
}

/* It never waits: a reader that has stalled loses the line to the next place. */
static bool append_line(const char *path, int flags, const char *prefix, const char *escaped)
{
	const int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | flags,
			    FILE_MODE);
	char line[PREFIX_SIZE + LINE_SIZE];
	const int length = snprintf(line, sizeof(line), "%s%s\n", prefix, escaped);
	bool is_written;

	if (fd < 0)
		return false;
	is_written = write(fd, line, (size_t)length) == length;
	close(fd);
	return is_written;
}

/* False if it is for standard error after all. */
static bool print_apart(enum log_level level, const char *prefix, const char *text)
{
	char escaped[LINE_SIZE];

	text_escape(escaped, sizeof(escaped), text);
	if (warnings_path && append_line(warnings_path, O_CREAT, prefix, escaped))
		return true;
	if (warnings_avoid_stderr && !append_line(_PATH_TTY, 0, prefix, escaped)) {
		openlog("bpfstat", LOG_PID, LOG_USER);
		syslog(level == LOG_LEVEL_WARNING ? LOG_WARNING : LOG_NOTICE, "%s", escaped);
		closelog();
	}
	return warnings_avoid_stderr;
}

static void print_log(enum log_level level, const char *text)
{
	const char *prefix = level == LOG_LEVEL_WARNING ? "bpfstat: warning: " : "bpfstat: ";

	if (level == LOG_LEVEL_WARNING && diverted_warning)
		snprintf(diverted_warning, LOG_LINE_SIZE, "%s", text);
	else if (level == LOG_LEVEL_VERBOSE ? is_verbose : !print_apart(level, prefix, text))
		print_line(prefix, text);
}

void policy_print_error(const struct error *error)
{
	print_line("bpfstat: ", error->cause);
	if (error->hint[0])
		print_line("hint: ", error->hint);
}

/* One message can be a whole verifier log. */
PRINTF_LIKE(2, 0)
static int relay_libbpf_log(enum libbpf_print_level level, const char *format, va_list values)
{
	char *message, *rest;

	if (!is_verbose || level == LIBBPF_DEBUG || vasprintf(&message, format, values) < 0)
		return 0;
	for (rest = message; rest && *rest;)
		log_verbose("%s", strsep(&rest, "\n"));
	free(message);
	return 0;
}

static void exit_without_memory(void)
{
	struct error error;

	error_system(&error, ENOMEM, "out of memory");
	policy_print_error(&error);
	exit(failure_status);
}

void policy_install(void)
{
	owner = (struct owner){
		.log = print_log,
		.is_alone = true,
		.out_of_memory = exit_without_memory,
		.names = {
			.blame = "-a --blame",
			.cgroup = "-G",
			.control = "--control",
			.cpus = "-C",
			.delay = "-D",
			.descendants = "--tree",
			.max_series = "--max-series",
			.max_threads = "--max-threads",
			.reference = "--reference",
			.rows_by = "--by",
			.verbose = "-v",
		},
	};
	libbpf_set_print(relay_libbpf_log);
}

bool policy_is_wrapper(void)
{
	return !strcmp(program_invocation_short_name, "perf");
}

void policy_set_verbose(bool verbose)
{
	is_verbose = verbose;
}

void policy_divert_warnings(char line[LOG_LINE_SIZE])
{
	diverted_warning = line;
}

void policy_keep_warnings_apart(const char *path, bool avoid_stderr)
{
	warnings_path = path;
	warnings_avoid_stderr = avoid_stderr;
}

void policy_set_failure_status(int status)
{
	failure_status = status;
}

void policy_raise_open_files(void)
{
	struct rlimit *before = &callers_open_files;

	if (!getrlimit(RLIMIT_NOFILE, before))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ before->rlim_max, before->rlim_max });
}

const struct rlimit *policy_callers_open_files(void)
{
	return callers_open_files.rlim_max ? &callers_open_files : NULL;
}
