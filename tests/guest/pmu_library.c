// SPDX-License-Identifier: MIT
/* The library's regions around a loop of known length, with enough counters and with too few. */
#include <stdlib.h>
#include <string.h>

#include "support/fields.h"
#include "support/page.h"
#include "support/pmu.h"
#include "support/regions.h"

#define SHORT_REGIONS 1000

static const enum bpfstat_scope scopes[] = { BPFSTAT_THREAD, BPFSTAT_ALL };
static const char *const formats[] = { "table", "jsonl", "csv", "html", "perf-csv", "perf-json" };

static void execute(unsigned long instructions)
{
	unsigned long rounds = instructions / 2;

#if defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#elif defined(__x86_64__)
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#else
	test_skip("there is no loop of %lu rounds for this architecture", rounds);
#endif
}

static void measure(struct bpfstat_region *region, unsigned long instructions)
{
	assert_int_equal(bpfstat_region_reset(region), 0);
	region_begin(region);
	execute(instructions);
	region_end(region);
}

static void region_around_a_known_loop_is_within_a_thousandth(void)
{
	/* A region of all threads holds the library's work on one snapshot. */
	static const unsigned long loops[] = {
		[BPFSTAT_THREAD] = 1000000, [BPFSTAT_ALL] = 50000000
	};
	struct bpfstat *handle;

	require_pmu();
	handle = regions_open(.events = "instructions:u");
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct bpfstat_region *region = region_make(handle, scopes[i]);
		const unsigned long loop = loops[scopes[i]];

		/* The first call of a function of libc's has to look it up. */
		measure(region, 2);
		measure(region, loop);
		print_message("scope %d: %lu instructions beside a loop of %lu\n", scopes[i],
			      region_read(region, 0).value - loop, loop);
		assert_counted_between(region_read(region, 0), loop, loop + loop / 1000);
	}
}

static void assert_no_odd_number(const char *text)
{
	static const char *const odd[] = { "nan", "inf", "infinity", "18446744073709551615" };
	char *words = test_format("%s", text);

	while (words) {
		const char *word = strsep(&words, " \n\",:;<>()%+-~=");

		for (size_t i = 0; i < ARRAY_SIZE(odd); i++)
			if (!strcasecmp(word, odd[i]))
				test_fail("'%s' is printed:\n%s", word, text);
	}
}

/* The first `count` events are copies. Each is null where it has no value, and never 0. */
static void check_format(const struct bpfstat_region *region, const char *format, int count)
{
	const char *text = region_text(region, format);
	const json_t *total = strcmp(format, "jsonl") ? NULL : report_total(report_parse(text));
	const json_t *lines = strncmp(format, "perf-", 5) ? NULL : fields_lines(text);
	const json_t *records = strcmp(format, "csv") ? NULL : fields_parse_csv(text);

	/* The page's script may speak of such numbers. */
	assert_no_odd_number(strcmp(format, "html") ? text :
						      page_between(text, "<body", "<script"));
	for (int i = 0; i < count; i++) {
		const uint64_t value = region_read(region, (size_t)i).value;
		const bool is_null = value == BPFSTAT_UNKNOWN;
		const json_t *printed;

		if (total) {
			printed = json_object_get(row_reading(total, pmu_copy(i)), "value");
			assert_int_equal(json_is_null(printed), is_null);
			assert_int_equal(json_integer_value(printed), is_null ? 0 : value);
		} else if (lines) {
			assert_contains(fields_at(lines, (size_t)i),
					is_null ? "<not counted>" : test_format("%lu", value));
		} else if (records) {
			for (size_t at = 0; (printed = json_array_get(records, at)); at++)
				if (!strcmp(member_string(printed, "event"), pmu_copy(i)))
					assert_string_equal(member_string(printed, "value"),
							    is_null ? "" :
								      test_format("%lu", value));
		}
	}
}

static void check_inside_gap(const char *reason)
{
	const int counters = require_pmu();
	struct bpfstat *handle = regions_open(.events = pmu_copies(1));

	competitor_start(counters);
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct bpfstat_region *region = region_make(handle, scopes[i]);
		struct bpfstat_reading reading;

		measure(region, 1000000);
		reading = region_read(region, 0);
		assert_int_equal(reading.status, BPFSTAT_NOT_COUNTED);
		assert_int_equal(reading.value, BPFSTAT_UNKNOWN);
		assert_string_equal(reading.reason, reason);
		assert_true(reading.enabled_ns > 0);
		assert_int_equal(region_read_row(bpfstat_region_row(region, 0), 0).status,
				 BPFSTAT_NOT_COUNTED);
		for (size_t format = 0; format < ARRAY_SIZE(formats); format++)
			check_format(region, formats[format], 1);
	}
}

static void region_wholly_inside_a_gap_is_not_counted(void)
{
	check_inside_gap("multiplexed");
}

static void allow_helper(UNUSED void *subject)
{
	unsetenv("BPFSTAT_NO_READ_VALUE");
}

static void region_inside_a_gap_is_not_counted_without_the_helper_either(void)
{
	test_defer(allow_helper, NULL);
	setenv("BPFSTAT_NO_READ_VALUE", "1", 1);
	check_inside_gap("coverage-unknown");
}

/* Returns a bit for each status that it has seen. */
static unsigned int check_short_region(const struct bpfstat_region *region, int copies,
				       uint64_t loop, uint64_t overhead)
{
	unsigned int statuses = 0;

	for (int i = 0; i < copies; i++) {
		const struct bpfstat_reading reading = region_read(region, (size_t)i);

		assert_int_not_equal(reading.value, 0);
		assert_true(reading.count <= loop + overhead);
		if (reading.status == BPFSTAT_EXACT)
			assert_true(reading.value >= loop);
		statuses |= 1U << reading.status;
	}
	return statuses;
}

static void check_short_regions(enum bpfstat_scope scope, uint64_t overhead)
{
	const int copies = require_pmu() * 3 / 2;
	/* The last two give a ratio. */
	struct bpfstat_region *region =
		region_make(regions_open(.events = test_format("%s,instructions:u,cycles:u",
							       pmu_copies(copies))),
			    scope);
	int with[BPFSTAT_SUSPECT + 1] = { 0 };

	for (size_t i = 0; i < SHORT_REGIONS; i++) {
		const uint64_t loop = 20UL << i % 16;
		unsigned int statuses;

		measure(region, loop);
		statuses = check_short_region(region, copies, loop, overhead);
		for (size_t status = 0; status < ARRAY_SIZE(with); status++)
			with[status] += statuses >> status & 1;
		for (size_t format = 0; format < ARRAY_SIZE(formats); format++)
			if (i % (4 * ARRAY_SIZE(formats) + 1) == format ||
			    statuses >> BPFSTAT_SCALED & 1)
				check_format(region, formats[format], copies);
	}
	print_message("regions with a reading that is exact: %d, scaled: %d, not counted: %d\n",
		      with[BPFSTAT_EXACT], with[BPFSTAT_SCALED], with[BPFSTAT_NOT_COUNTED]);
	assert_true(with[BPFSTAT_EXACT] && with[BPFSTAT_NOT_COUNTED]);
	/* On real hardware, all may lie between two rotations. */
	assert_true(with[BPFSTAT_SCALED] || !machine_is_guest());
	assert_int_equal(with[BPFSTAT_SUSPECT], 0);
}

static void thousand_short_regions_of_a_thread_give_no_false_number(void)
{
	check_short_regions(BPFSTAT_THREAD, 5000);
}

static void thousand_short_regions_of_all_threads_give_no_false_number(void)
{
	check_short_regions(BPFSTAT_ALL, 200000);
}

static void long_multiplexed_region_has_a_margin_that_holds_the_truth(void)
{
	const int copies = require_pmu() * 3 / 2;
	const uint64_t loop = machine_scale(10, 1) * 600000000UL;
	struct bpfstat *handle = regions_open(.events = pmu_copies(copies));
	struct bpfstat_region *all = region_begun(handle, BPFSTAT_ALL);
	struct bpfstat_region *own = region_begun(handle, BPFSTAT_THREAD);
	int held = 0;

	execute(loop);
	region_end(own);
	region_end(all);
	for (int i = 0; i < copies; i++) {
		const struct bpfstat_reading reading = region_read(all, (size_t)i);
		const struct bpfstat_reading alone = region_read(own, (size_t)i);

		print_message("off by %+.3f%%, with a margin of %.3f%%\n",
			      100.0 * (double)reading.value / (double)loop - 100,
			      100.0 * (double)reading.margin / (double)loop);
		assert_int_equal(reading.status, BPFSTAT_SCALED);
		assert_string_equal(reading.reason, "multiplexed");
		assert_true(reading.margin < loop / 10);
		held += region_reading_allows(reading, loop, loop);
		assert_int_equal(alone.status, BPFSTAT_SCALED);
		assert_between(alone.value, 0.9 * (double)loop, 1.1 * (double)loop);
	}
	/* A margin holds 19 times in 20. */
	assert_true(held >= copies - machine_scale(3, 1));
	assert_rows_add_up(handle, all);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(region_around_a_known_loop_is_within_a_thousandth),
		TEST(region_wholly_inside_a_gap_is_not_counted),
		TEST(region_inside_a_gap_is_not_counted_without_the_helper_either),
		TEST(thousand_short_regions_of_a_thread_give_no_false_number),
		TEST(thousand_short_regions_of_all_threads_give_no_false_number),
		TEST(long_multiplexed_region_has_a_margin_that_holds_the_truth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
