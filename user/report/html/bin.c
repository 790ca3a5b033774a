// SPDX-License-Identifier: MIT
#include "report/html/bin.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/readings/states.h"

/* The first that the events allow, or NULL. */
static const struct ratio *find_ipc(const struct report *report)
{
	for (size_t i = 0; i < report->ratio_count; i++)
		if (report->ratios[i].kind == RATIO_IPC)
			return &report->ratios[i];
	return NULL;
}

/* A ratio is one of estimates, also where bare counts are shown. */
static struct amount estimate_of(const struct measurement *measurement)
{
	struct amount amount = amount_of(measurement);

	amount.value = measurement->estimate;
	return amount;
}

static void take_ipc(struct bin *bin, const struct report *report, const struct row *row)
{
	const struct ratio *ratio = find_ipc(report);
	struct ratio_result ipc;

	if (!ratio)
		return;
	ipc = report_ratio(report, row, ratio);
	if (ipc.state == RATIO_LEFT_OUT) {
		bin->instructions.has_null = true;
		return;
	}
	bin->instructions = estimate_of(&row->measurements[ratio->numerator]);
	bin->cycles = estimate_of(&row->measurements[ratio->denominator]);
	bin->ipc_margin = ipc.margin;
}

static void note_coverage(struct bin *bin, double coverage, size_t event)
{
	if (bin->has_coverage && bin->coverage <= coverage)
		return;
	bin->has_coverage = true;
	bin->coverage = coverage;
	bin->least_covered_event = event;
}

static void take_coverage(struct bin *bin, const struct report *report, const struct row *row)
{
	for (size_t event = 0; event < report->events.count; event++) {
		const struct reading *raw = &row->measurements[event].raw;
		char *shown = cell_coverage(row, event);

		if (*shown && report->events.infos[event].has_counter)
			note_coverage(bin, reading_coverage(raw), event);
		if (raw->reasons & REASON_COVERAGE_UNKNOWN)
			bin->coverage_is_unknown = true;
		free(shown);
	}
}

struct bin bin_of(const struct report *report, int event)
{
	const struct row *row = report->matched ? report->matched : report->total;
	struct bin bin = {
		.start_ns = subtract_saturating(report->time_ns, report->period_ns),
		.end_ns = report->time_ns,
		.realtime_ns = report->realtime_ns,
		.period_ns = report->period_ns,
		.counted_ns = report->counted_ns,
		.intervals = 1,
	};

	if (event != NO_SUCH_EVENT)
		bin.whole = amount_without_idle(report, row, (size_t)event);
	bin.peak = (struct peak){ bin.whole, bin.counted_ns, bin.realtime_ns, NULL };
	for (size_t i = 0; i < PHASE_COUNT; i++)
		bin.phases[i] = phase_amount(&phases[i], report, row);
	take_ipc(&bin, report, row);
	take_coverage(&bin, report, row);
	return bin;
}

/* It is farthest off with the most instructions in the fewest cycles. */
static double margin_of_sums(const struct amount *instructions, const struct amount *cycles)
{
	if (instructions->margin == MARGIN_UNKNOWN || cycles->margin >= cycles->value)
		return NAN;
	return ((double)instructions->value + (double)instructions->margin) /
		       (double)(cycles->value - cycles->margin) -
	       (double)instructions->value / (double)cycles->value;
}

void bin_merge(struct bin *bin, struct bin *next)
{
	bin->end_ns = next->end_ns;
	bin->realtime_ns = next->realtime_ns;
	bin->period_ns += next->period_ns;
	bin->counted_ns += next->counted_ns;
	bin->intervals += next->intervals;
	bin->lapses += next->lapses;
	bin->unlisted_lapses += next->unlisted_lapses;

	amount_add(&bin->whole, &next->whole);
	/* By the count, not the rate: that of an interval which was cut short is mostly chance. */
	if (next->peak.whole.value > bin->peak.whole.value) {
		free(bin->peak.leader);
		bin->peak = next->peak;
	} else {
		free(next->peak.leader);
	}
	for (size_t i = 0; i < PHASE_COUNT; i++)
		amount_add(&bin->phases[i], &next->phases[i]);

	amount_add(&bin->instructions, &next->instructions);
	amount_add(&bin->cycles, &next->cycles);
	bin->ipc_margin = margin_of_sums(&bin->instructions, &bin->cycles);
	if (next->has_coverage)
		note_coverage(bin, next->coverage, next->least_covered_event);
	bin->coverage_is_unknown |= next->coverage_is_unknown;
}

double bin_ipc(const struct bin *bin, struct figure *figure)
{
	const bool lacks_some = bin->instructions.has_null;
	double ipc;

	if (!bin->cycles.value)
		return NAN;
	ipc = (double)bin->instructions.value / (double)bin->cycles.value;
	*figure = (struct figure){
		.shown = quantity_ratio(ipc),
		.status = lacks_some ? STATUS_APPROXIMATE :
				       MAX(bin->instructions.status, bin->cycles.status),
		.margin = lacks_some ? NAN : bin->ipc_margin,
	};
	return ipc;
}
