// SPDX-License-Identifier: MIT
#include "report/html/amount.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

/* A quiet host's rows take less than a hundredth of a CPU, so small rates get a third decimal. */
#define FINE_STEP 0.001
#define FINE_LIMIT 0.0995

struct amount amount_of(const struct measurement *measurement)
{
	if (!measurement->has_value)
		return (struct amount){ .has_null = true };
	return (struct amount){ measurement->value, measurement->margin, measurement->status,
				.has_value = true };
}

struct amount amount_of_time(uint64_t ns, uint64_t margin_ns)
{
	struct amount amount = { .value = ns, .has_value = true };

	amount_doubt(&amount, margin_ns);
	return amount;
}

struct amount amount_without_idle(const struct report *report, const struct row *row, size_t event)
{
	struct amount amount = amount_of(&row->measurements[event]);
	const struct measurement *idle = row->idle_part ? &row->idle_part[event] : NULL;

	if (!idle || !amount.has_value)
		return amount;
	if (row == report->total && report->idle) {
		const struct amount part = amount_of(&report->idle->measurements[event]);

		amount_subtract(&amount, &part);
		return amount;
	}
	amount.value = subtract_saturating(amount.value, report->view.no_scale ? idle->raw.count :
										 idle->estimates);
	amount_doubt(&amount, idle->raw.margin);
	/* Without a row of its own, the idle task's part is not judged. */
	if (reading_has_gap(&idle->raw))
		amount.margin = MARGIN_UNKNOWN;
	return amount;
}

static void take_on_marks(struct amount *amount, const struct amount *part)
{
	amount->margin = add_saturating(amount->margin, part->margin);
	amount->status = MAX(amount->status, part->status);
	amount->has_null |= part->has_null;
}

void amount_add(struct amount *sum, const struct amount *part)
{
	sum->value = add_saturating(sum->value, part->value);
	sum->has_value |= part->has_value;
	take_on_marks(sum, part);
}

void amount_subtract(struct amount *rest, const struct amount *part)
{
	rest->value = subtract_saturating(rest->value, part->value);
	take_on_marks(rest, part);
}

void amount_doubt(struct amount *amount, uint64_t margin)
{
	if (margin)
		take_on_marks(amount,
			      &(struct amount){ .margin = margin, .status = STATUS_APPROXIMATE });
}

static double rate_of(uint64_t value, const struct rate_unit *unit, uint64_t counted_ns)
{
	return (double)value * unit->scale / (double)counted_ns;
}

double amount_rate(const struct amount *amount, const struct rate_unit *unit, uint64_t counted_ns)
{
	const double rate = counted_ns ? rate_of(amount->value, unit, counted_ns) : NAN;

	return amount_is_null(amount) || !isfinite(rate) ? NAN : rate;
}

static struct quantity quantity_of_cpus(double cpus)
{
	struct quantity fine = { "<0.001", FINE_STEP };

	if (cpus == 0 || cpus >= FINE_LIMIT)
		return quantity_ratio(cpus);
	if (cpus >= FINE_STEP / 2)
		snprintf(fine.text, sizeof(fine.text), "%.3f", cpus);
	return fine;
}

struct figure amount_figure(const struct amount *amount, const struct rate_unit *unit,
			    uint64_t counted_ns)
{
	const double rate = rate_of(amount->value, unit, counted_ns);
	const bool has_margin = !amount->has_null && amount->margin != MARGIN_UNKNOWN;

	return (struct figure){
		.shown = unit->is_time ? quantity_of_cpus(rate) : quantity_rounded(rate),
		.status = amount->has_null ? STATUS_APPROXIMATE : amount->status,
		.margin = has_margin ? rate_of(amount->margin, unit, counted_ns) : NAN,
		.count = rate,
	};
}
