// SPDX-License-Identifier: MIT
#include "report/table/ratio_figure.h"

#include <math.h>
#include <string.h>

#define PERCENT 100
#define EXACT_LIMIT 10000000

static struct quantity magnitude_of(const struct ratio *ratio, const struct ratio_result *result)
{
	const struct metric_definition *definition = ratio->definition;
	const double value = fabs(result->value) * definition->scale;

	if (definition->unit && !strcmp(definition->unit, "%"))
		return quantity_percent(fabs(result->value) * (definition->scale / PERCENT));
	if (ratio->kind != RATIO_NAMED)
		return quantity_ratio(value);
	/* Nobody knows how large a named one usually is, and it may well be a count. */
	if (result->status != STATUS_SCALED && value == floor(value) && value < EXACT_LIMIT)
		return quantity_exact((uint64_t)value);
	return value > 0 && value < 1 ? quantity_small(value) : quantity_rounded(value);
}

struct figure ratio_figure_of(const struct ratio *ratio, const struct ratio_result *result)
{
	const struct quantity magnitude = magnitude_of(ratio, result);

	return (struct figure){
		.shown = result->value < 0 ? quantity_negated(magnitude) : magnitude,
		.status = result->status,
		.margin = result->margin * ratio->definition->scale,
	};
}
