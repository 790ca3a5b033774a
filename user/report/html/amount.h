/* SPDX-License-Identifier: MIT */
/* Sums of judged values, over rows or intervals, that keep their marks and margins. */
#ifndef BPFSTAT_REPORT_HTML_AMOUNT_H
#define BPFSTAT_REPORT_HTML_AMOUNT_H

#include "model/rows/report.h"
#include "report/table/cell.h"

/* A zeroed struct is an exact 0. */
struct amount {
	uint64_t value;
	uint64_t margin;    /* the sum of its parts', or MARGIN_UNKNOWN */
	enum status status; /* the worst among the parts that have a value */
	bool has_value;     /* some part has one */
	bool has_null;      /* and some part has none */
};

struct amount amount_of(const struct measurement *measurement);
/* A time that is exact unless it has a margin. */
struct amount amount_of_time(uint64_t ns, uint64_t margin_ns);
/* A row's value, less what the idle task has in it. */
struct amount amount_without_idle(const struct report *report, const struct row *row, size_t event);

void amount_add(struct amount *sum, const struct amount *part);
void amount_subtract(struct amount *rest, const struct amount *part);
/* It may be off by that much more. */
void amount_doubt(struct amount *amount, uint64_t margin);

static inline bool amount_is_null(const struct amount *amount)
{
	return amount->has_null && !amount->has_value;
}

/* How amounts become rates. */
struct rate_unit {
	double scale; /* for each nanosecond that was counted */
	bool is_time; /* so the rate is a number of CPUs, or of threads */
};

/* NAN if it is null, or no time was counted. */
double amount_rate(const struct amount *amount, const struct rate_unit *unit, uint64_t counted_ns);
/* That rate, which must be a number, as it is shown. */
struct figure amount_figure(const struct amount *amount, const struct rate_unit *unit,
			    uint64_t counted_ns);

#endif
