// SPDX-License-Identifier: MIT
#include "model/readings/spread.h"

#include <math.h>

/* Welford's method, which stays accurate when large values differ by little. */
void spread_add(struct spread *spread, const struct measurement *run)
{
	const double value = (double)run->value;
	const double distance = value - spread->mean;

	if (!run->has_value) {
		spread->nulls++;
		return;
	}
	spread->values++;
	spread->mean += distance / (double)spread->values;
	spread->deviation += distance * (value - spread->mean);
}

bool spread_summarize(const struct spread *spread, const struct measurement *sum, uint64_t runs,
		      struct spread_summary *summary)
{
	const double values = (double)spread->values;
	const double zeros = (double)subtract_saturating(runs, spread->values + spread->nulls);
	const double count = values + zeros;
	double deviation;

	if (!spread->values)
		return false;
	summary->mean = spread->mean * (values / count);
	deviation = spread->deviation + spread->mean * summary->mean * zeros;
	summary->error_percent = 0;
	if (count > 1 && deviation > 0 && summary->mean > 0)
		summary->error_percent =
			100 * sqrt(deviation / (count - 1) / count) / summary->mean;
	/* Runs that were too short for a margin are scaled together, and the margin is of that. */
	if (sum->status == STATUS_SCALED && sum->margin != MARGIN_UNKNOWN)
		summary->mean = (double)sum->value / (double)runs;
	return true;
}
