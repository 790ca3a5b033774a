/* SPDX-License-Identifier: MIT */
/* The parts of the time that threads lived, which do not overlap: running, and each wait. */
#ifndef BPFSTAT_REPORT_HTML_PHASES_H
#define BPFSTAT_REPORT_HTML_PHASES_H

#include "report/html/amount.h"

/* A phase is an enum wait. That of the run queue is without the quota's part. */
#define PHASE_RUNNING WAIT_NONE
#define PHASE_COUNT WAIT_COUNT

struct phase {
	enum wait wait;
	bool is_chosen; /* a sleep that the thread asked for */
	const char *style;
	const char *words;
};

/* In the order in which they are stacked. */
extern const struct phase phases[PHASE_COUNT];

struct amount phase_amount(const struct phase *phase, const struct report *report,
			   const struct row *row);

#endif
