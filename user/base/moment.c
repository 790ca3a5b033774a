// SPDX-License-Identifier: MIT
#include "base/moment.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/letters.h"
#include "base/macros.h"
#include "base/parse.h"

#define TEXT_SIZE 64
#define MINUTE 60L
#define HOUR 3600L
#define DAY 86400L
/* Nanoseconds since 1970 end soon after. */
#define LAST_YEAR 2500

/* The scanners step over what they read, and only if they return true. */
static bool skip_word(const char **text, const char *word)
{
	if (strncasecmp(*text, word, strlen(word)) != 0)
		return false;
	*text += strlen(word);
	return true;
}

static void skip_blanks(const char **text)
{
	*text += strspn(*text, WHITE_SPACE);
}

static bool scan_digits(const char **text, int least, int most, int *number)
{
	int count = 0;

	for (*number = 0; count < most && isdigit((unsigned char)(*text)[count]); count++)
		*number = *number * 10 + (*text)[count] - '0';
	*text += count >= least ? count : 0;
	return count >= least;
}

static bool scan_date(const char **text, struct tm *date)
{
	const char *at = *text;
	const int days_back = skip_word(&at, "yesterday") ? 1 : skip_word(&at, "today") ? 0 : -1;
	const time_t now = time(NULL);
	int year, month, day;

	if (days_back >= 0) {
		localtime_r(&now, date);
		date->tm_mday -= days_back;
	} else if (scan_digits(&at, 4, 4, &year) && skip_word(&at, "-") &&
		   scan_digits(&at, 1, 2, &month) && skip_word(&at, "-") &&
		   scan_digits(&at, 1, 2, &day)) {
		*date = (struct tm){ .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };
		if (year > LAST_YEAR || timegm(date) < 0 || date->tm_mon != month - 1)
			return false;
	} else {
		return false;
	}
	*text = at;
	return true;
}

static bool scan_time_of_day(const char **text, uint64_t *ns)
{
	const char *at = *text;
	int hours, minutes, seconds = 0;
	bool has_seconds;
	uint64_t fraction = 0;

	if (!scan_digits(&at, 1, 2, &hours) || !skip_word(&at, ":") ||
	    !scan_digits(&at, 2, 2, &minutes))
		return false;
	has_seconds = skip_word(&at, ":");
	if (has_seconds && !scan_digits(&at, 2, 2, &seconds))
		return false;
	if (has_seconds && (skip_word(&at, ".") || skip_word(&at, ",")))
		for (uint64_t weight = NS_PER_SECOND / 10; isdigit((unsigned char)*at);
		     weight /= 10)
			fraction += weight * (uint64_t)(*at++ - '0');
	*ns = (uint64_t)(hours * HOUR + minutes * MINUTE + seconds) * NS_PER_SECOND + fraction;
	if (minutes >= MINUTE || seconds > MINUTE || *ns > DAY * NS_PER_SECOND)
		return false;
	*text = at;
	return true;
}

static bool scan_zone(const char **text, long *offset)
{
	const char *at = *text;
	int hours, minutes = 0, sign;

	*offset = 0;
	if (skip_word(text, "Z") || skip_word(text, "UTC") || skip_word(text, "GMT"))
		return true;
	sign = skip_word(&at, "+") ? 1 : skip_word(&at, "-") ? -1 : 0;
	if (!sign || !scan_digits(&at, 2, 2, &hours))
		return false;
	if ((skip_word(&at, ":") || *at) && !scan_digits(&at, 2, 2, &minutes))
		return false;
	if (hours * HOUR >= DAY || minutes >= MINUTE)
		return false;
	*offset = sign * (hours * HOUR + minutes * MINUTE);
	*text = at;
	return true;
}

enum pass {
	FIRST_PASS,
	LAST_PASS,
	PASS_COUNT,
};

/* When summer time ends, an hour passes twice, and mktime() would pick either. */
static time_t from_local(const struct tm *wanted, enum pass pass)
{
	struct tm copy = *wanted, there;
	const time_t as_utc = timegm(&copy);
	const time_t nearby[PASS_COUNT] = { as_utc - DAY, as_utc + DAY };
	time_t by_offset[PASS_COUNT];
	bool exists[PASS_COUNT];

	tzset();
	for (enum pass side = FIRST_PASS; side < PASS_COUNT; side++) {
		by_offset[side] = as_utc - localtime_r(&nearby[side], &there)->tm_gmtoff;
		exists[side] = by_offset[side] + localtime_r(&by_offset[side], &there)->tm_gmtoff ==
			       as_utc;
	}
	/* A time that was skipped goes by the clock as it was before. */
	return by_offset[exists[LAST_PASS] && (pass == LAST_PASS || !exists[FIRST_PASS])];
}

/* Through the calendar, since a day with a change of summer time is not 24 hours long. */
static uint64_t on_date(const struct moment *moment, const struct tm *date, enum pass pass)
{
	const long seconds = (long)(moment->ns / NS_PER_SECOND);
	struct tm time = {
		.tm_year = date->tm_year,
		.tm_mon = date->tm_mon,
		.tm_mday = date->tm_mday,
		.tm_hour = (int)(seconds / HOUR),
		.tm_min = (int)(seconds % HOUR / MINUTE),
		.tm_sec = (int)(seconds % MINUTE),
	};
	const time_t since_1970 =
		moment->has_zone ? timegm(&time) - moment->offset : from_local(&time, pass);

	return since_1970 < 0 ? 0 :
				(uint64_t)since_1970 * NS_PER_SECOND + moment->ns % NS_PER_SECOND;
}

static bool parse_clock_time(const char *text, struct moment *moment)
{
	struct tm date;
	const bool has_date = scan_date(&text, &date);
	bool has_time;

	if (has_date && !skip_word(&text, "T"))
		skip_blanks(&text);
	has_time = scan_time_of_day(&text, &moment->ns);
	skip_blanks(&text);
	/* In 2026-03-01-03:00, the end is meant as a time, not as a zone. */
	moment->has_zone = (has_time || *text != '-') && scan_zone(&text, &moment->offset);
	moment->kind = has_date ? MOMENT_FIXED : MOMENT_OF_DAY;
	if (has_date)
		moment->ns = on_date(moment, &date, FIRST_PASS);
	return (has_date || has_time) && !*text;
}

/* Any start of a unit's name will do, but "ms" is no plural of minutes. */
static uint64_t unit_named(const char *word, size_t length)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = {
		{ "seconds", NS_PER_SECOND },
		{ "secs", NS_PER_SECOND },
		{ "minutes", MINUTE * NS_PER_SECOND },
		{ "mins", MINUTE * NS_PER_SECOND },
		{ "ms", NS_PER_MS },
		{ "hours", HOUR * NS_PER_SECOND },
		{ "days", DAY * NS_PER_SECOND },
	};

	for (size_t i = 0; length && i < ARRAY_SIZE(units); i++)
		if (!strncasecmp(units[i].name, word, length))
			return units[i].ns;
	return 0;
}

/* "15m", "1h30m", "5 minutes". */
static bool parse_span(const char *text, uint64_t *ns)
{
	*ns = 0;
	do {
		char number[TEXT_SIZE];
		size_t length = strspn(text, "0123456789.");
		uint64_t part_ns;

		snprintf(number, sizeof(number), "%.*s", (int)length, text);
		text += length;
		skip_blanks(&text);
		length = strcspn(text, "0123456789." WHITE_SPACE);
		if (!parse_duration(number, unit_named(text, length), &part_ns) ||
		    __builtin_add_overflow(*ns, part_ns, ns))
			return false;
		text += length;
		skip_blanks(&text);
	} while (*text);
	return true;
}

static bool parse_trimmed(char *text, struct moment *moment)
{
	char *ago = strcasestr(text, "ago");

	moment->kind = *text == '@' ? MOMENT_FIXED : *text == '+' ? MOMENT_LATER : MOMENT_AGO;
	if (*text == '@' || *text == '+' || *text == '-')
		return parse_duration(text + 1, NS_PER_SECOND, &moment->ns) ||
		       (*text != '@' && parse_span(text + 1, &moment->ns));
	if (ago && !strcasecmp(ago, "ago")) {
		*ago = '\0';
		return parse_span(text, &moment->ns);
	}
	return !strcasecmp(text, "now") || parse_clock_time(text, moment);
}

bool parse_moment(const char *text, struct moment *moment)
{
	struct moment parsed = { 0 };
	char trimmed[TEXT_SIZE];
	size_t length;

	skip_blanks(&text);
	for (length = strlen(text); length && strchr(WHITE_SPACE, text[length - 1]);)
		length--;
	if (length >= sizeof(trimmed))
		return false;
	snprintf(trimmed, sizeof(trimmed), "%.*s", (int)length, text);
	if (!parse_trimmed(trimmed, &parsed))
		return false;
	*moment = parsed;
	return true;
}

/* Of a time of day: the last one up to `ns`, and the one after it. */
static void find_neighbours(const struct moment *moment, uint64_t ns, uint64_t *before,
			    uint64_t *after)
{
	const time_t seconds = (time_t)(ns / NS_PER_SECOND);
	enum pass pass = FIRST_PASS;
	struct tm date;

	gmtime_r(&seconds, &date);
	date.tm_mday += 2;
	*before = on_date(moment, &date, FIRST_PASS);
	do {
		*after = *before;
		pass = pass == FIRST_PASS ? LAST_PASS : FIRST_PASS;
		date.tm_mday -= pass == LAST_PASS;
		*before = on_date(moment, &date, pass);
	} while (*before > ns);
}

uint64_t moment_within(const struct moment *moment, uint64_t first_ns, uint64_t last_ns)
{
	const uint64_t now_ns = clock_ns(CLOCK_REALTIME);
	uint64_t before, after;

	if (moment->kind == MOMENT_AGO)
		return now_ns > moment->ns ? now_ns - moment->ns : 0;
	if (moment->kind == MOMENT_LATER)
		return first_ns > UINT64_MAX - moment->ns ? UINT64_MAX : first_ns + moment->ns;
	if (moment->kind != MOMENT_OF_DAY)
		return moment->ns;
	find_neighbours(moment, last_ns, &before, &after);
	return before >= first_ns || first_ns - before <= after - last_ns ? before : after;
}

uint64_t moment_after(const struct moment *moment, uint64_t ns)
{
	uint64_t before, after;

	if (moment->kind != MOMENT_OF_DAY)
		return moment_within(moment, ns, ns);
	find_neighbours(moment, ns, &before, &after);
	return after;
}
