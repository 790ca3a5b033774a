// SPDX-License-Identifier: MIT

#include "base/parse.h"
#include "base/clock.h"
#include "support/random.h"
#include "support/test.h"

#define UNTOUCHED 77

static void numbers_are_decimal_and_whole(void)
{
	static const char *const bad[] = { "",    " ",   "-1",  "+1",  "0x10",
					   "1e3", "1.0", "1 2", "12a", "18446744073709551616" };
	uint64_t number;

	assert_true(parse_number(" 010\r\n", &number));
	assert_int_equal(number, 10);
	assert_true(parse_number("18446744073709551615", &number));
	assert_int_equal(number, UINT64_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		number = UNTOUCHED;
		assert_false(parse_number(bad[i], &number));
		assert_int_equal(number, UNTOUCHED);
	}
}

static void durations_have_units_and_exact_decimals(void)
{
	static const struct {
		const char *text;
		uint64_t ms;
	} cases[] = {
		{ "500ms", 500 },  { "10s", 10000 },  { "10", 10000 },   { "0.1", 100 },
		{ ".25", 250 },    { "1.5m", 90000 }, { "2h", 7200000 }, { "0.999d", 86313600 },
		{ " 3 s ", 3000 }, { "0", 0 },
	};
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(parse_duration(cases[i].text, NS_PER_SECOND, &ns));
		assert_int_equal(ns, cases[i].ms * NS_PER_MS);
	}
	assert_true(parse_duration("2.5", NS_PER_MS, &ns));
	assert_int_equal(ns, 2500 * NS_PER_US);
}

static void malformed_and_overflowing_durations_are_refused(void)
{
	static const char *const bad[] = {
		"",    "s",   ".",     "1.",           "1,5", "-1",           "1e3",
		"nan", "inf", "1m30s", "18446744074s", "5x",  "18446744073.8"
	};
	uint64_t ns = UNTOUCHED;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_duration(bad[i], NS_PER_SECOND, &ns));
	assert_int_equal(ns, UNTOUCHED);
}

static void spelled_duration_parses_back(void)
{
	struct random random = random_seeded();
	char text[DURATION_TEXT_SIZE];

	assert_string_equal(spell_duration(text, 0), "0ms");
	assert_string_equal(spell_duration(text, 90 * NS_PER_SECOND), "90s");
	assert_string_equal(spell_duration(text, 7200 * NS_PER_SECOND), "2h");
	for (int i = 0; i < 10000; i++) {
		const uint64_t ns = random_awkward(&random) / NS_PER_MS * NS_PER_MS;
		uint64_t parsed;

		assert_true(parse_duration(spell_duration(text, ns), 1, &parsed));
		assert_int_equal(parsed, ns);
	}
}

static void percentages_end_at_100(void)
{
	static const char *const bad[] = { "", "%", "100.001", "101", "-0", "nan", "5%%" };
	double percent;

	assert_true(parse_percent("99.5%", &percent));
	assert_true(percent == 99.5);
	assert_true(parse_percent("100", &percent));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_percent(bad[i], &percent));
	assert_true(percent == 100);
}

static void ids_are_sorted_and_distinct(void)
{
	static const char *const bad[] = { "", ", ", "0", "4194305", "8,x", "9-12", "-3", "7x" };
	static const pid_t expected[] = { 1, 5, 30, 200, ID_LIMIT };
	struct id_list list = { 0 };

	assert_true(parse_ids("200 30\n5\r\n", &list));
	assert_true(parse_ids("4194304, 1,30,", &list));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_ids(bad[i], &list));
	test_own(list.ids);
	assert_int_equal(list.count, ARRAY_SIZE(expected));
	assert_memory_equal(list.ids, expected, sizeof(expected));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(numbers_are_decimal_and_whole),
		TEST(durations_have_units_and_exact_decimals),
		TEST(malformed_and_overflowing_durations_are_refused),
		TEST(spelled_duration_parses_back),
		TEST(percentages_end_at_100),
		TEST(ids_are_sorted_and_distinct),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
