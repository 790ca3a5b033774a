// SPDX-License-Identifier: MIT
/* Numbers, durations, sizes, times, percentages and ids agree with the C library, and never wrap.
 */
#include <errno.h>
#include <math.h>

#include "base/clock.h"
#include "base/moment.h"
#include "base/parse.h"
#include "fuzz/fuzz.h"

#define UNTOUCHED 77
#define BLANKS " \t\r\n"

static void check_number(const char *text)
{
	uint64_t number = UNTOUCHED, expected;
	const bool parsed = parse_number(text, &number);
	char *end;

	errno = 0;
	expected = strtoull(text, &end, 10);
	assert(parsed == (!errno && end != text && !text[strspn(text, "0123456789" BLANKS)] &&
			  !end[strspn(end, BLANKS)]));
	assert(number == (parsed ? expected : UNTOUCHED));
}

static long double unit_ns(const char *suffix)
{
	if (strstr(suffix, "ms"))
		return 1e6L;
	if (strchr(suffix, 'm'))
		return 60e9L;
	if (strchr(suffix, 'h'))
		return 3600e9L;
	return strchr(suffix, 'd') ? 86400e9L : 1e9L;
}

static void check_duration(const char *text)
{
	uint64_t ns = UNTOUCHED;
	long double expected;
	char *suffix;

	if (!parse_duration(text, NS_PER_SECOND, &ns)) {
		assert(ns == UNTOUCHED);
		return;
	}
	expected = strtold(text, &suffix);
	expected *= unit_ns(suffix);
	/* Decimals past the ninth are dropped. */
	assert(fabsl(expected - (long double)ns) <= unit_ns(suffix) / 1e9L + 2 + expected / 1e15L);
}

static void check_size(const char *text)
{
	static const char units[] = "kKmMgGtT";
	uint64_t bytes = UNTOUCHED;
	long double expected, unit = 1;
	char *suffix;

	if (!parse_size(text, &bytes)) {
		assert(bytes == UNTOUCHED);
		return;
	}
	expected = strtold(text, &suffix);
	suffix = strpbrk(suffix, units);
	if (suffix)
		unit = ldexpl(1, 10 * (int)((strchr(units, *suffix) - units) / 2 + 1));
	expected *= unit;
	assert(fabsl(expected - (long double)bytes) <= unit / 1e9L + 2 + expected / 1e15L);
}

/* Around the night in 2026 on which summer time ends. */
static void check_moment(const char *text, size_t hours)
{
	const uint64_t hour_ns = 3600 * NS_PER_SECOND, day_ns = 24 * hour_ns;
	const uint64_t ns = (1792890000 - 86400) * NS_PER_SECOND + hours % 48 * hour_ns;
	struct moment moment = { .ns = UNTOUCHED };
	uint64_t before, after;

	if (!parse_moment(text, &moment)) {
		assert(moment.kind == MOMENT_NONE && moment.ns == UNTOUCHED);
		return;
	}
	before = moment_within(&moment, 0, ns);
	after = moment_after(&moment, ns);
	if (moment.kind == MOMENT_FIXED)
		assert(before == moment.ns && after == moment.ns);
	else if (moment.kind == MOMENT_AGO)
		assert(before <= after && after <= clock_ns(CLOCK_REALTIME));
	else if (moment.kind == MOMENT_LATER)
		assert(before == moment.ns && after >= ns &&
		       (after - ns == moment.ns || after == UINT64_MAX));
	else
		assert(before <= ns && ns < after && after - before <= day_ns + hour_ns &&
		       (after - before) % hour_ns == 0);
}

static void check_percent(const char *text)
{
	double percent = UNTOUCHED;

	if (parse_percent(text, &percent))
		assert(percent >= 0 && percent <= 100 && fabs(percent - strtod(text, NULL)) < 2e-9);
	else
		assert(percent == UNTOUCHED);
}

static bool has_id(const struct id_list *list, long id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return false;
}

static void check_ids(char *text)
{
	struct id_list list = { 0 };
	size_t distinct = 1;

	parse_ids("77", &list);
	if (parse_ids(text, &list)) {
		for (const char *word; (word = strsep(&text, "," BLANKS));) {
			assert(!word[strspn(word, "0123456789")]);
			assert(!*word || has_id(&list, strtol(word, NULL, 10)));
			distinct += *word != '\0';
		}
	}
	assert(has_id(&list, UNTOUCHED) && list.count <= distinct);
	assert(list.ids[0] >= 1 && list.ids[list.count - 1] <= ID_LIMIT);
	for (size_t i = 1; i < list.count; i++)
		assert(list.ids[i - 1] < list.ids[i]);
	free(list.ids);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	check_number(text);
	check_size(text);
	check_moment(text, size);
	check_duration(text);
	check_percent(text);
	check_ids(text);
	free(text);
	return 0;
}
