// SPDX-License-Identifier: MIT
#include "model/metrics/evaluation.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "model/metrics/bounded.h"

/* So that the built-in ratios need no allocation for each row. */
#define STEPS_ON_STACK 16

static double margin_of(uint64_t margin)
{
	return margin == MARGIN_UNKNOWN ? INFINITY : (double)margin;
}

/* `unit` is how much of the sum makes 1. */
static struct bounded share_of(uint64_t sum, uint64_t margin, enum status status, double unit)
{
	return bounded_within((double)sum / unit,
			      status == STATUS_EXACT ? 0 : margin_of(margin) / unit, status);
}

static struct bounded read_event(const struct ratio_step *step, const struct row *row, double unit)
{
	const struct measurement *measurement = &row->measurements[step->event];

	if (!measurement->has_value)
		return (struct bounded){ NAN, NAN, NAN, measurement->status, step->event };
	if (step->node.operation == OP_ENABLED)
		return share_of(measurement->raw.enabled_ns, row->judged_margin_ns,
				measurement->status, unit);
	return share_of(measurement->estimate, measurement->margin, measurement->status, unit);
}

static struct bounded read_leaf(const struct ratio_step *step, const struct row *row,
				const struct ratio_period *period)
{
	const double unit = step->unit * (period->runs ? (double)period->runs : 1);

	switch (step->node.operation) {
	case OP_NUMBER:
		return bounded_exact(step->node.number);
	case OP_ON_CPU:
		/* A thread whose only slice was lost did run, for a time that nobody knows. */
		if (row->judged_margin_ns && !row->on_cpu_ns)
			return bounded_exact(NAN);
		return share_of(row->on_cpu_ns, row->judged_margin_ns,
				row->judged_margin_ns ? STATUS_APPROXIMATE : STATUS_EXACT, unit);
	case OP_COUNTED:
		return share_of(period->counted_ns, 0, STATUS_EXACT, unit);
	case OP_DURATION:
		return share_of(period->period_ns, 0, STATUS_EXACT, unit);
	default:
		return read_event(step, row, unit);
	}
}

/* What chance does to both counts of a group cancels. The rest of their margins need not. */
static double margin_of_partners(const struct row *row, int numerator, int denominator)
{
	const struct judged_spreads *spreads = &row->gaps->events[numerator].judged;
	const struct measurement *top = &row->measurements[numerator];
	const struct measurement *bottom = &row->measurements[denominator];
	const double dividend = (double)top->estimate, divisor = (double)bottom->estimate;
	const double largest = dividend + margin_of(top->margin) - spreads->alone;
	const double smallest =
		divisor - margin_of(bottom->margin) + row->gaps->events[denominator].judged.alone;

	if (!spreads->is_paired || smallest <= 0)
		return INFINITY;
	return sqrt(fmax(products_at(&spreads->with_partner, dividend / divisor), 0)) / divisor +
	       largest / smallest - dividend / divisor;
}

static struct bounded take_step(const struct ratio *ratio, const struct ratio_step *step,
				const struct bounded *terms, const struct row *row)
{
	struct bounded term = bounded_of_operation(&step->node, terms);
	const uint32_t *operands = step->node.operands;
	double margin;

	if (!step->is_of_partners || !row->gaps || isnan(term.value) || !terms[operands[1]].value)
		return term;
	margin = margin_of_partners(row, ratio->steps[operands[0]].event,
				    ratio->steps[operands[1]].event);
	term.low = fmax(term.low, term.value - margin);
	term.high = fmin(term.high, term.value + margin);
	return term;
}

static enum ratio_state state_of(const struct ratio *ratio, const struct bounded *term)
{
	if (term->null_event != BOUNDED_NO_EVENT)
		return RATIO_LEFT_OUT;
	if (!isfinite(term->value * ratio->definition->scale) || ratio->mixes_core_types)
		return RATIO_UNDEFINED;
	if (term->status == STATUS_SCALED && ratio->is_scale_free)
		return RATIO_MEASURED;
	return term->status == STATUS_EXACT ? RATIO_MEASURED : RATIO_ESTIMATE;
}

struct ratio_result ratio_evaluate(const struct ratio *ratio, const struct row *row,
				   const struct ratio_period *period)
{
	struct bounded few[STEPS_ON_STACK], last = bounded_exact(NAN);
	struct bounded *terms = ratio->step_count > STEPS_ON_STACK ?
					xcalloc(ratio->step_count, sizeof(*terms)) :
					few;

	for (size_t i = 0; i < ratio->step_count; i++) {
		const struct ratio_step *step = &ratio->steps[i];

		last = operation_arity(step->node.operation) ? take_step(ratio, step, terms, row) :
							       read_leaf(step, row, period);
		terms[i] = last;
	}
	if (terms != few)
		free(terms);
	return (struct ratio_result){
		.state = state_of(ratio, &last),
		.value = last.value,
		.margin = bounded_margin(&last),
		.status = last.status,
		.null_event = last.null_event,
	};
}
