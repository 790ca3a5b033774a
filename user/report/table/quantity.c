// SPDX-License-Identifier: MIT
#include "report/table/quantity.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/macros.h"

/* From here on, three digits would round to four. */
#define ROUNDS_TO_1000 999.5

struct unit {
	const char *suffix; /* NULL ends a table */
	double size;
};

static const struct unit plain_units[] = {
	{ "", 1 },     { "k", 1e3 },  { "M", 1e6 },  { "G", 1e9 },
	{ "T", 1e12 }, { "P", 1e15 }, { "E", 1e18 }, { 0 },
};

static const struct unit time_units[] = {
	{ "ns", 1 },     { "us", 1e3 },    { "ms", 1e6 },          { "s", 1e9 }, { "min", 60e9 },
	{ "h", 3600e9 }, { "d", 86400e9 }, { "y", 365 * 86400e9 }, { 0 },
};

PRINTF_LIKE(2, 3)
static struct quantity print(double step, const char *format, ...)
{
	struct quantity quantity = { .step = step };
	va_list values;

	va_start(values, format);
	vsnprintf(quantity.text, sizeof(quantity.text), format, values);
	va_end(values);
	return quantity;
}

static const struct unit *unit_for(double value, const struct unit *unit)
{
	while (unit[1].suffix && value / unit->size >= ROUNDS_TO_1000)
		unit++;
	return unit;
}

static struct quantity three_digits(double value, const struct unit *units)
{
	const struct unit *unit = unit_for(value, units);
	value /= unit->size;
	if (value >= ROUNDS_TO_1000 || (value > 0 && value < 0.01))
		return print(pow(10, floor(log10(value))) * unit->size, "%.0e%s", value,
			     unit->suffix);
	if (value >= 99.95 || (unit->size == 1 && value == floor(value)))
		return print(unit->size, "%.0f%s", value, unit->suffix);
	if (value >= 9.995)
		return print(unit->size / 10, "%.1f%s", value, unit->suffix);
	return print(unit->size / 100, "%.2f%s", value, unit->suffix);
}

struct quantity quantity_exact(uint64_t count)
{
	if (count < 1000)
		return print(1, "%" PRIu64, count);
	return print(1, "%s,%03" PRIu64, quantity_exact(count / 1000).text, count % 1000);
}

struct quantity quantity_rounded(double value)
{
	return three_digits(value, plain_units);
}

struct quantity quantity_small(double value)
{
	return print(pow(10, floor(log10(value)) - 2), "%.3g", value);
}

struct quantity quantity_time(double ns)
{
	return ns > 0 ? three_digits(ns, time_units) : print(1, "0");
}

struct quantity quantity_bytes(uint64_t bytes)
{
	const struct quantity rounded = quantity_rounded((double)bytes);

	return print(rounded.step, "%sB", rounded.text);
}

struct quantity quantity_ratio(double ratio)
{
	if (ratio > 0 && ratio < 0.005)
		return print(0.01, "<0.01");
	return ratio < 9.995 ? print(0.01, "%.2f", ratio) : quantity_rounded(ratio);
}

struct quantity quantity_percent(double fraction)
{
	double percent = 100 * fraction;

	if (percent > 0 && percent < 0.05)
		return print(0.1, "<0.1");
	if (percent < 999.95)
		return print(0.1, "%.1f", percent);
	return percent < 99999.5 ? print(1, "%.0f", percent) : quantity_rounded(percent);
}

struct quantity quantity_whole_percent(double fraction)
{
	return fraction > 0 && fraction < 0.005 ? print(1, "<1") : print(1, "%.0f", 100 * fraction);
}

struct quantity quantity_negated(struct quantity quantity)
{
	return quantity.text[0] == '<' ? print(quantity.step, ">-%s", quantity.text + 1) :
					 print(quantity.step, "-%s", quantity.text);
}

struct quantity quantity_margin(double margin, bool is_time)
{
	const struct unit *unit = unit_for(margin, is_time ? time_units : plain_units);
	const double step = pow(10, floor(log10(margin / unit->size)) - 1);

	/* Not up from what is whole but for the error of a double. */
	return print(step * unit->size, "%g%s", ceil(margin / unit->size / step - 1e-9) * step,
		     unit->suffix);
}

struct quantity quantity_relative_margin(double fraction)
{
	const double tenths = fmax(ceil(1000 * fraction - 1e-9), 1);

	if (tenths < 10)
		return print(0.1, "%.1f%%", tenths / 10);
	return print(1, "%s%%", quantity_margin(ceil(tenths / 10), false).text);
}

struct quantity quantity_coverage(double coverage)
{
	if (coverage > 0 && coverage < 0.01)
		return print(1, "<1%%");
	/* 0.29 is a little less as a double. */
	return print(1, "%.0f%%", coverage < 1 ? fmin(floor(100 * coverage + 1e-9), 99) : 100);
}

struct quantity quantity_local_time(uint64_t realtime_ns)
{
	const time_t seconds = (time_t)(realtime_ns / NS_PER_SECOND);
	struct quantity time = { 0 };
	struct tm local;

	strftime(time.text, sizeof(time.text), "%Y-%m-%d %H:%M:%S", localtime_r(&seconds, &local));
	return time;
}
