// SPDX-License-Identifier: MIT
/* Times and sizes as people type them, also on the nights when summer time begins and ends. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/moment.h"
#include "base/parse.h"
#include "support/test.h"

/* In 2026, summer time begins on 29 March and ends on 25 October, both at 01:00 UTC. */
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"
#define HOUR_NS (3600 * NS_PER_SECOND)

static uint64_t utc(const char *text)
{
	struct tm time = { 0 };

	assert_non_null(strptime(text, "%Y-%m-%d %H:%M", &time));
	return (uint64_t)timegm(&time) * NS_PER_SECOND;
}

static const struct moment *typed_in(const char *zone, const char *text)
{
	static struct moment moment;

	setenv("TZ", zone, 1);
	tzset();
	if (!parse_moment(text, &moment))
		test_fail("'%s' was refused", text);
	return &moment;
}

static void dates_are_local_unless_they_have_a_zone(void)
{
	static const char *const cases[][2] = {
		{ "2026-03-01 03:00", "2026-03-01 02:00" },
		{ " 2026-3-1   3:00:00\n", "2026-03-01 02:00" },
		{ "2026-07-01T03:00", "2026-07-01 01:00" },
		{ "2026-07-01", "2026-06-30 22:00" },
		{ "2026-07-01 24:00", "2026-07-01 22:00" },
		{ "2026-07-01t03:00:00z", "2026-07-01 03:00" },
		{ "2026-07-01 03:00 UTC", "2026-07-01 03:00" },
		{ "2026-07-01T03:00:00+05:30", "2026-06-30 21:30" },
		{ "2026-07-01 03:00:00 -0800", "2026-07-01 11:00" },
		{ "2026-07-01 03:00+01", "2026-07-01 02:00" },
		{ "2028-02-29 12:00", "2028-02-29 11:00" },
		{ "@1772334000", "2026-03-01 03:00" },
		{ "2026-03-29 01:59", "2026-03-29 00:59" },
		{ "2026-03-29 02:30", "2026-03-29 01:30" },
		{ "2026-03-29 03:00", "2026-03-29 01:00" },
		{ "2026-10-25 03:00", "2026-10-25 02:00" },
		{ "2026-10-25 02:30", "2026-10-25 00:30" },
		{ "2026-10-25 01:00", "2026-10-24 23:00" },
		{ "2026-10-25 02:30", "2026-10-25 00:30" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (moment_within(typed_in(BERLIN, cases[i][0]), 0, 0) != utc(cases[i][1]))
			test_fail("'%s' is not %s UTC", cases[i][0], cases[i][1]);
	assert_int_equal(moment_after(typed_in("UTC0", "2026-03-01T03:00:00.123456789Z"), 0),
			 utc("2026-03-01 03:00") + 123456789);
	assert_int_equal(moment_after(typed_in("UTC0", "2026-03-01 03:00:00,5"), 0),
			 utc("2026-03-01 03:00") + 500 * NS_PER_MS);
}

static void what_is_no_time_is_refused(void)
{
	static const char *const texts[] = {
		"",           " ",          "3",           "15m",         "03:0",
		"25:00",      "24:01",      "03:60",       "03:00:61",    "03:00.5",
		"3:00pm",     "03:00 CET",  "03:00+24:00", "03:00 UTC+2", "-",
		"--15m",      "-15x",       "ago",         "15 ago",      "@",
		"2026-02-29", "2026-13-01", "2026-01-00",  "26-03-01",    "01.03.2026",
		"1969-12-31", "9999-01-01", "tomorrow",    "now now",     "2026-03-01-03:00",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct moment moment = { .ns = 77 };

		if (parse_moment(texts[i], &moment) || moment.ns != 77)
			test_fail("'%s' was taken for a time", texts[i]);
	}
}

static void check_ago(const char *text, uint64_t ns)
{
	const uint64_t before_ns = clock_ns(CLOCK_REALTIME);
	const uint64_t got_ns = moment_within(typed_in(BERLIN, text), 1, 2);

	assert_in_range(got_ns + ns, before_ns, clock_ns(CLOCK_REALTIME));
}

static void relative_times_are_from_now(void)
{
	const uint64_t yesterday_ns = moment_after(typed_in("UTC0", "Yesterday 00:00"), 0);

	check_ago("now", 0);
	check_ago("-15m", HOUR_NS / 4);
	check_ago("-90", 90 * NS_PER_SECOND);
	check_ago("1.5h ago", 3 * HOUR_NS / 2);
	check_ago("-1h30m", 3 * HOUR_NS / 2);
	check_ago("15 minutes ago", HOUR_NS / 4);
	check_ago("1 hour 15 min ago", 5 * HOUR_NS / 4);
	check_ago("2d AGO", 48 * HOUR_NS);
	assert_int_equal(moment_after(typed_in(BERLIN, "-100000d"), 0), 0);
	assert_int_equal(yesterday_ns % (24 * HOUR_NS), 0);
	assert_in_range(clock_ns(CLOCK_REALTIME) - yesterday_ns, 24 * HOUR_NS, 49 * HOUR_NS);
}

static void time_of_day_is_the_last_one_in_a_recording_or_the_nearest(void)
{
	/* What is typed; and in UTC, the recording's start, its end, and what is meant. */
	static const char *const cases[][4] = {
		{ "03:00", "2026-03-01 00:00", "2026-03-04 12:00", "2026-03-04 02:00" },
		{ "23:30", "2026-03-01 20:00", "2026-03-02 04:00", "2026-03-01 22:30" },
		{ "03:00Z", "2026-03-01 00:00", "2026-03-01 12:00", "2026-03-01 03:00" },
		{ "9:00", "2026-03-01 08:10", "2026-03-01 08:20", "2026-03-01 08:00" },
		{ "9:30", "2026-03-01 08:10", "2026-03-01 08:20", "2026-03-01 08:30" },
		{ "12:00", "2026-03-28 00:00", "2026-03-29 10:30", "2026-03-29 10:00" },
		{ "12:00", "2026-10-24 00:00", "2026-10-25 10:30", "2026-10-24 10:00" },
		{ "02:30", "2026-10-25 00:00", "2026-10-25 00:50", "2026-10-25 00:30" },
		{ "02:30", "2026-10-25 01:10", "2026-10-25 01:50", "2026-10-25 01:30" },
		{ "02:30", "2026-10-24 12:00", "2026-10-25 12:00", "2026-10-25 01:30" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (moment_within(typed_in(BERLIN, cases[i][0]), utc(cases[i][1]),
				  utc(cases[i][2])) != utc(cases[i][3]))
			test_fail("%s up to %s is not %s", cases[i][0], cases[i][2], cases[i][3]);
	assert_int_equal(moment_within(typed_in("<+14>-14", "00:30"), 0, utc("2026-03-01 11:00")),
			 utc("2026-03-01 10:30"));
}

static void end_of_a_range_is_the_next_such_time(void)
{
	static const char *const cases[][3] = {
		{ "00:10", "2026-03-01 22:50", "2026-03-01 23:10" },
		{ "03:00", "2026-03-01 02:00", "2026-03-02 02:00" },
		{ "04:00", "2026-03-29 00:00", "2026-03-29 02:00" },
		{ "02:45", "2026-10-25 00:30", "2026-10-25 00:45" },
		{ "02:45", "2026-10-25 01:30", "2026-10-25 01:45" },
		{ "02:10", "2026-10-25 00:50", "2026-10-25 01:10" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (moment_after(typed_in(BERLIN, cases[i][0]), utc(cases[i][1])) !=
		    utc(cases[i][2]))
			test_fail("%s after %s is not %s", cases[i][0], cases[i][1], cases[i][2]);
}

static void sizes_go_by_1024(void)
{
	static const struct {
		const char *text;
		uint64_t bytes;
	} sizes[] = {
		{ "4096", 4096 },
		{ "512 B", 512 },
		{ "4k", 4096 },
		{ "500M", 500 << 20 },
		{ "500mb", 500 << 20 },
		{ " 1 GiB ", 1 << 30 },
		{ "1.5G", 3U << 29 },
		{ ".5Ki", 512 },
		{ "2T", UINT64_C(2) << 40 },
		{ "18446744073709551615", UINT64_MAX },
	};
	static const char *const refused[] = { "",    "G",   "-1G",  "1,5G", "1P",
					       "1GG", "1e9", "0x10", "1iB",  "16777216T" };
	uint64_t bytes;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if (!parse_size(sizes[i].text, &bytes) || bytes != sizes[i].bytes)
			test_fail("'%s' is misread", sizes[i].text);
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		if (parse_size(refused[i], &bytes))
			test_fail("'%s' was taken for a size", refused[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(dates_are_local_unless_they_have_a_zone),
		TEST(what_is_no_time_is_refused),
		TEST(relative_times_are_from_now),
		TEST(time_of_day_is_the_last_one_in_a_recording_or_the_nearest),
		TEST(end_of_a_range_is_the_next_such_time),
		TEST(sizes_go_by_1024),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
