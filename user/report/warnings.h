/* SPDX-License-Identifier: MIT */
/* What a format has no place for: gathered over a run's reports, and said once at its end. */
#ifndef BPFSTAT_REPORT_WARNINGS_H
#define BPFSTAT_REPORT_WARNINGS_H

#include "model/metrics/ratio.h"
#include "model/rows/report.h"
#include "report/format.h"

struct event_warning {
	enum reason suspect;     /* why it was suspect in some row, or REASON_NONE */
	enum reason approximate; /* likewise, for a reason that no loss tells of */
	bool lacked_cells;

	/* Of the first ratio with this event as its numerator that some row left out. */
	char left_out[RATIO_KEY_SIZE];
	size_t null_input;
	enum status null_status;
	bool was_asked_for; /* such a one goes before those that are built in */
	bool leaves_out_more;
};

/* `warnings` has one for each event, and starts zeroed. */
void warnings_gather(struct event_warning *warnings, const struct report *report);
void warnings_log(const struct event_warning *warnings, const struct format *format,
		  const struct format_context *context, const struct run_outcome *outcome);

#endif
