// SPDX-License-Identifier: MIT
#include "report/table/figure.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define PERCENT 100

/* Less than half of the last digit is no more than rounding does. */
bool figure_shows_doubt(const struct figure *figure)
{
	return figure->status == STATUS_APPROXIMATE && !(figure->margin < figure->shown.step / 2);
}

bool figure_is_marked(const struct figure *figure)
{
	return figure->status == STATUS_SCALED || figure_shows_doubt(figure);
}

const char *figure_margin_sign(void)
{
	return text_width("\u00b1") == 1 ? "\u00b1" : "+-";
}

static char *estimate_text(const struct figure *figure, bool compact)
{
	const double step = figure->shown.step;
	struct quantity margin;

	if (!isfinite(figure->margin))
		return xasprintf(MARK_SCALED "%s", figure->shown.text);
	margin = figure->count > 0 ?
			 quantity_relative_margin(figure->margin / figure->count) :
			 quantity_margin(fmax(ceil(figure->margin / step), 1) * step, false);
	return xasprintf("%s%s%s%s", figure->shown.text, compact ? "" : " ", figure_margin_sign(),
			 margin.text);
}

char *figure_text(const struct figure *figure, bool compact)
{
	if (figure->status == STATUS_SCALED)
		return estimate_text(figure, compact);
	if (!figure_shows_doubt(figure))
		return xstrdup(figure->shown.text);
	if (!isfinite(figure->margin))
		return xasprintf(MARK_APPROXIMATE "%s", figure->shown.text);
	return xasprintf(MARK_APPROXIMATE "%s%s%s", figure->shown.text, figure_margin_sign(),
			 quantity_margin(figure->margin, figure->is_time).text);
}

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

struct figure figure_of_ratio(const struct ratio *ratio, const struct ratio_result *result)
{
	const struct quantity magnitude = magnitude_of(ratio, result);

	return (struct figure){
		.shown = result->value < 0 ? quantity_negated(magnitude) : magnitude,
		.status = result->status,
		.margin = result->margin * ratio->definition->scale,
	};
}
