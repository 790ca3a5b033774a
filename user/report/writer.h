/* SPDX-License-Identifier: MIT */
/* Writes the reports of one run in one format, and warns of what the format cannot tell. */
#ifndef BPFSTAT_REPORT_WRITER_H
#define BPFSTAT_REPORT_WRITER_H

#include "base/error.h"
#include "model/rows/report.h"
#include "report/format.h"

struct writer;

/* Copies the context, and writes nothing yet. No other thread may use the stream. */
struct writer *writer_new(const struct format *format, const struct format_context *context);
/* Leaves the stream open. */
void writer_free(struct writer *writer);
/* For UNDO_WITHOUT_MEMORY(), with a writer. */
void writer_undo(void *subject);

/* These flush the stream. They fail if it does, and then leave errno set to the cause. */
int writer_report(struct writer *writer, const struct report *report, struct error *error);
/* In place of writer_report(), for a format that has `compare`. */
int writer_compare(struct writer *writer, const struct comparison *comparison, struct error *error);
int writer_lapse(struct writer *writer, const struct lapse *lapse, struct error *error);
/* After the last report. `exit_status` is the COMMAND's, or NULL. */
int writer_finish(struct writer *writer, const int *exit_status, struct error *error);

#endif
