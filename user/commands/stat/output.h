/* SPDX-License-Identifier: MIT */
/* Where the report goes. A file stays as it was until the run has really begun. */
#ifndef BPFSTAT_COMMANDS_STAT_OUTPUT_H
#define BPFSTAT_COMMANDS_STAT_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"
#include "report/format.h"

struct output_options {
	const char *path; /* of -o, or NULL */
	uint64_t fd;      /* of --log-fd; above INT_MAX if none */
	bool append;
	bool prefers_stderr; /* when neither is given */
};

/* It must not move while it is open. */
struct report_output {
	const struct output_options *options;
	FILE *stream; /* NULL when closed */
	int fd;
	bool can_stall; /* its reader can keep a write waiting */
	bool is_stderr;
	bool has_content;   /* that --append adds to */
	bool is_new_file;   /* until committed */
	bool must_truncate; /* likewise */
	bool gave_up;       /* on a stalled reader, because a signal asked to stop */
	int write_errno;    /* of the first write that failed */
};

/* Checks a descriptor of the caller's. Call it before opening anything, which could take its
 * number. */
int output_check(const struct output_options *options, struct error *error);

/* Whether the report would end up in the same file, pipe or terminal as standard error. */
bool output_shares_stderr(const struct output_options *options);

int output_open(struct report_output *output, const struct output_options *options,
		struct error *error);
/* The run has begun: from now on the file is this report's. */
int output_commit(struct report_output *output, struct error *error);
/* Fills in the stream and what is known of it. */
void output_describe(const struct report_output *output, struct format_context *context);
/* After a write has failed: sets the error, with the place and the cure. Returns -1. */
int output_explain_failure(const struct report_output *output, struct error *error);
/* Removes a file that it made and that was never committed. False if anything was lost. */
bool output_close(struct report_output *output);

#endif
