/* SPDX-License-Identifier: MIT */
/* Plain words for all that a report's numbers do not say: what is not exact, why, and the cure. */
#ifndef BPFSTAT_REPORT_TABLE_NOTES_H
#define BPFSTAT_REPORT_TABLE_NOTES_H

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"
#include "model/rows/report.h"
#include "report/format.h"

struct note {
	const char *mark; /* that it explains, or "" */
	char *text;       /* untrusted */
	bool has_figures; /* of one report, so it is printed after each */
};

/* A zeroed struct is the empty list. Every function appends, if it has anything to say. */
struct notes {
	struct note *items;
	size_t count;
	size_t capacity;
};

/* The note stays where it is until the next is added. */
struct note *notes_add(struct notes *notes, const char *mark, const char *format, ...)
	PRINTF_LIKE(3, 4);
void note_extend(struct note *note, const char *format, ...) PRINTF_LIKE(2, 3);
void notes_free(struct notes *notes);

/* Each mark in the report, the threads worst hit by gaps, and the ratios that were left out. */
void notes_explain(struct notes *notes, const struct report *report);
/* What the run does not count. `event_note` may be NULL. */
void notes_on_scope(struct notes *notes, const char *event_note, size_t uncounted_descendants);
void notes_on_losses(struct notes *notes, const struct losses *losses);
void notes_on_cost(struct notes *notes, const struct overhead *overhead);
/* How the COMMAND ended, if it failed, and then those two. */
void notes_on_outcome(struct notes *notes, const struct run_outcome *outcome);

/* The note in lines of `width` at most, each with its newline. Safe, for the caller to free. */
char *note_wrap(const struct note *note, size_t width);

#endif
