/* SPDX-License-Identifier: MIT */
/* What a comparison's table cannot say in its columns. */
#ifndef BPFSTAT_REPORT_TABLE_CHANGE_NOTES_H
#define BPFSTAT_REPORT_TABLE_CHANGE_NOTES_H

#include "model/comparison/comparison.h"
#include "report/table/notes.h"

/* Includes the marks of both sides, so a note may come twice. `repeat_option` may be NULL. */
void notes_on_changes(struct notes *notes, const struct comparison *comparison,
		      const char *repeat_option);

#endif
