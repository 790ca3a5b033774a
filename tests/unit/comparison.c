// SPDX-License-Identifier: MIT
/* Reports against a baseline: the figures, their noise, and each format. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/writer.h"
#include "support/fields.h"
#include "support/sides.h"

#define TRIALS 20000

static const struct change *total_change(const struct report *before, const struct report *after)
{
	return sides_compare(before, after, 0)->total->changes;
}

/* "cc" grows, "sh" stays, "as" goes and "lto" comes. */
static struct comparison *two_builds(size_t limit)
{
	struct scene *before = side_counting("ops"), *after = side_counting("ops");

	side_work(before, "cc", 1000);
	side_work(before, "sh", 5000);
	side_work(before, "as", 300);
	side_work(after, "cc", 1500);
	side_work(after, "sh", 5000);
	side_work(after, "lto", 40);
	return sides_compare(scene_view(before, &side_view), scene_view(after, &side_view), limit);
}

static void the_table_has_the_largest_change_first(void)
{
	assert_contains(
		sides_render(two_builds(0), &format_table, 80),
		"Counted for 1.00s: 3 threads ran\n"
		"Compared with base\\x1b.rec, counted for 1.00s\n"
		"\n"
		"ops    before  after  change        %  noise\n"
		"cc      1,000  1,500    +500   +50.0%    +-0  *\n"
		"as        300      0    -300  -100.0%    +-0  *  went\n"
		"lto         0     40     +40        -    +-0  *  came\n"
		"sh      5,000  5,000       0     0.0%    +-0\n"
		"-----------------------------------------------------\n"
		"total   6,300  6,540    +240    +3.8%    +-0  *\n"
		"\n"
		"* The change exceeds the noise, which here is the margins alone: one run on each\n"
		"  side does not show how runs vary. Add -r to measure that.\n");
}

static void the_table_fits_any_width(void)
{
	struct scene *before = side_counting("an-event-with-a-rather-long-name"), *after;
	struct reading doubtful = WHOLE(123456789, US);
	const struct comparison *comparison;

	after = side_counting(before->infos[0].key);
	doubtful.reasons = REASON_MISSED_SWITCH;
	doubtful.margin = 12345678;
	side_work(before, "gone", 1);
	scene_slice(before, .serial = 2, .cgroup = "/a/long/path/of/a/cgroup/that/goes/on/and/on",
		    .ns = US, .readings = { doubtful });
	scene_slice(after, .serial = 2, .cgroup = "/new", .ns = US, .readings = { doubtful });
	comparison = sides_compare(scene_report(before, .kind = VIEW_CGROUP),
				   scene_report(after, .kind = VIEW_CGROUP), 0);
	for (unsigned int width = 40; width <= 120; width++) {
		const json_t *lines = fields_lines(sides_render(comparison, &format_table, width));

		for (size_t i = 0; i < json_array_size(lines); i++)
			assert_between(text_width(fields_at(lines, i)), 0, width);
	}
	assert_contains(sides_render(comparison, &format_table, 120), "?123M+-13M");
	assert_contains(sides_render(comparison, &format_table, 120),
			"? Approximate: the kernel did not");
}

static void jsonl_adds_to_the_usual_lines(void)
{
	const json_t *lines = fields_lines(sides_render(two_builds(0), &format_jsonl, 0));

	assert_int_equal(json_array_size(lines), 6);
	for (size_t i = 0; i < json_array_size(lines); i++) {
		json_t *line = json_loads(fields_at(lines, i), JSON_REJECT_DUPLICATES, NULL);

		assert_non_null(line);
		json_decref(line);
	}
	assert_contains(fields_at(lines, 0), "\"comm\":\"cc\",\"threads\":1,");
	assert_contains(
		fields_at(lines, 0),
		"\"slices_with_gap\":0,\"baseline\":{\"before_status\":\"exact\",\"before\":1000.000,"
		"\"after\":1500.000,\"change\":500.000,\"change_percent\":50,\"noise\":0.000,"
		"\"exceeds_noise\":true,\"scatter_from\":\"none\"}}}");
	assert_contains(fields_at(lines, 1), "\"comm\":\"as\",\"threads\":0,");
	assert_contains(fields_at(lines, 1), "\"change\":-300.000,\"change_percent\":-100,");
	assert_contains(fields_at(lines, 1), "\"metrics\":{},\"presence\":\"went\"}");
	assert_contains(fields_at(lines, 2), "\"change\":40.000,\"change_percent\":null,");
	assert_contains(fields_at(lines, 2), "\"presence\":\"came\"}");
	assert_contains(fields_at(lines, 3), "\"exceeds_noise\":false");
	assert_contains(fields_at(lines, 4),
			"\"baseline_counted_ns\":1000000000,\"baseline_runs\":1}");
	assert_contains(fields_at(lines, 5), "\"elapsed_ns\":1000000000,");
	assert_contains(fields_at(lines, 5), "\"baseline\":\"base\\u001b.rec\"");
}

static void csv_adds_columns_at_the_end(void)
{
	const char *text = sides_render(two_builds(0), &format_csv, 0);

	assert_int_equal(json_array_size(fields_parse_csv(text)), 5);
	assert_contains(text, ",started,lifetime_ns,presence,before_status,before,after,change,"
			      "change_percent,noise,exceeds_noise,scatter_from\r\n");
	assert_contains(text, ",both,exact,1000.000,1500.000,500.000,50,0.000,true,none\r\n");
	assert_contains(text, ",went,exact,300.000,0.000,-300.000,-100,0.000,true,none\r\n");
	assert_contains(text, ",came,exact,0.000,40.000,40.000,,0.000,true,none\r\n");
}

static bool can_append(const char *file, const char *baseline)
{
	struct format_context context = { .is_appended = true, .baseline = baseline };
	struct error error;

	snprintf(context.first_line, FIRST_LINE_SIZE, "%.*s", (int)strcspn(file, "\r"), file);
	return !format_csv.check(&context, &error);
}

static void csv_is_appended_only_to_its_own_columns(void)
{
	const char *plain = scene_render(side_of_run(1), &format_csv, NULL);
	const char *compared = sides_render(two_builds(0), &format_csv, 0);

	assert_true(can_append(plain, NULL));
	assert_true(can_append(compared, "base.rec"));
	assert_true(can_append("", "base.rec"));
	assert_false(can_append(plain, "base.rec"));
	assert_false(can_append(compared, NULL));
	assert_false(can_append("name,age", "base.rec"));
}

static void rows_past_the_limit_are_summed_on_each_side(void)
{
	const struct comparison *comparison = two_builds(1);
	const char *table = sides_render(comparison, &format_table, 80);

	assert_int_equal(comparison->row_count, 1);
	assert_contains(table, "(3 more)   5,300  5,040    -260   -4.9%");
	assert_contains(table, "1 that came, and 1 that went.");
}

static void events_pair_by_what_they_count(void)
{
	struct scene *before = side_counting("faults"), *after = side_counting("cs");
	const struct comparison *comparison;

	scene_event(before, "context-switches", ROLE_OTHER)->canonical = "cs";
	scene_event(after, "faults", ROLE_OTHER)->filter = 1;
	scene_slice(before, .serial = 1, .ns = US, .readings = { WHOLE(7, US), WHOLE(20, US) });
	scene_slice(after, .serial = 1, .ns = US, .readings = { WHOLE(25, US), WHOLE(9, US) });
	comparison =
		sides_compare(scene_view(before, &side_view), scene_view(after, &side_view), 0);

	assert_between(comparison->rows[0]->changes[0].percent, 25, 25);
	assert_contains(sides_render(comparison, &format_jsonl, 0),
			"\"before\":null,\"after\":9.000,\"change\":null,\"change_percent\":null,"
			"\"noise\":null,\"exceeds_noise\":null");
	assert_contains(sides_render(comparison, &format_csv, 0),
			",both,not-counted,,9.000,,,,,none\r\n");
	assert_contains(sides_render(comparison, &format_table, 80),
			"- Not in the baseline: faults.");
}

static void groups_pair_by_all_their_keys(void)
{
	const struct view view = { .kind = VIEW_GROUP,
				   .dimensions = { 2, { DIMENSION_USER, DIMENSION_COMM } } };
	struct scene *before = side_counting("ops"), *after = side_counting("ops");
	const struct comparison *comparison;

	scene_slice(before, .serial = 1, .comm = "db", .labels.texts[LABEL_USER] = "ann", .ns = US,
		    .readings = { WHOLE(10, US) });
	scene_slice(after, .serial = 1, .comm = "db", .labels.texts[LABEL_USER] = "bob", .ns = US,
		    .readings = { WHOLE(30, US) });
	comparison = sides_compare(scene_view(before, &view), scene_view(after, &view), 0);
	assert_contains(sides_render(comparison, &format_table, 80), "ann, db      10      0");
	assert_contains(sides_render(comparison, &format_csv, 0),
			",bob,db,came,exact,0.000,30.000,");
}

static void an_absent_row_is_zero_only_where_it_was_looked_for(void)
{
	struct scene *before = side_counting("ops"), *after = side_counting("ops");
	const struct comparison *comparison;

	scene_slice(before, .serial = 1, .comm = "old", .cpu = 1, .ns = US,
		    .readings = { WHOLE(50, US) });
	scene_slice(after, .owner = OWNER_UNATTRIBUTED, .ns = US, .readings = { WHOLE(60, US) });

	comparison = sides_compare(scene_report(before, .kind = VIEW_CPU),
				   scene_report(after, .kind = VIEW_CPU), 0);
	assert_int_equal(comparison->rows[1]->presence, PRESENCE_WENT);
	assert_true(isnan(comparison->rows[1]->changes[0].after.value));
	assert_contains(sides_render(comparison, &format_table, 120),
			"the side that did not count it");

	/* It may be among the threads without a slot. */
	comparison =
		sides_compare(scene_view(before, &side_view), scene_view(after, &side_view), 0);
	assert_between(comparison->rows[0]->changes[0].noise, 60, 60);
	assert_int_equal(comparison->rows[0]->changes[0].verdict, CHANGE_WITHIN_NOISE);

	after->infos[0].support = SUPPORT_NONE;
	comparison =
		sides_compare(scene_view(before, &side_view), scene_view(after, &side_view), 0);
	assert_true(isnan(comparison->rows[0]->changes[0].after.value));
}

static void large_counts_keep_every_digit(void)
{
	assert_contains(sides_render(sides_compare(side_of_run(UINT64_MAX - 2),
						   side_of_run(UINT64_MAX - 1), 0),
				     &format_csv, 0),
			",18446744073709551613.000,18446744073709551614.000,1.000,");
}

static void unlike_times_are_told(void)
{
	struct report *minute = side_of_run(600);

	assert_lacks(
		sides_render(sides_compare(series(1, 2, 3), side_of_run(2), 0), &format_table, 80),
		"times differ");
	minute->counted_ns = minute->period_ns = 60 * NS_PER_SECOND;
	assert_contains(sides_render(sides_compare(minute, side_of_run(10), 0), &format_table, 80),
			"The times differ: 60.0s before, 1.00s after.");
}

/* Both series have a standard deviation of 10. The values of t are from a printed table. */
static void noise_is_students_interval_of_the_means(void)
{
	const struct change *change =
		total_change(series(990, 1000, 1010), series(1090, 1100, 1110));

	assert_between(change->amount, 100, 100);
	assert_between(change->noise / (8.610 * 10 * sqrt(2.0 / 3)), 0.999, 1.001);
	assert_int_equal(change->verdict, CHANGE_EXCEEDS_NOISE);

	change = total_change(series(990, 1000, 1010), side_of_run(1100));
	assert_int_equal(change->scatter_source, SCATTER_FROM_BEFORE);
	assert_between(change->noise / (31.599 * 10 * sqrt(4.0 / 3)), 0.999, 1.001);
	assert_int_equal(change->verdict, CHANGE_WITHIN_NOISE);

	change = total_change(series(7, 7), series(7, 7, 7, 7, 7));
	assert_between(change->amount, 0, 0);
	assert_int_equal(change->verdict, CHANGE_WITHIN_NOISE);
}

static void margins_add_to_the_noise(void)
{
	struct reading doubtful = WHOLE(1000, US);

	doubtful.reasons = REASON_MISSED_SWITCH;
	doubtful.margin = 30;
	assert_int_equal(total_change(side_of_reading(doubtful), side_of_run(1030))->verdict,
			 CHANGE_WITHIN_NOISE);
	assert_int_equal(total_change(side_of_reading(doubtful), side_of_run(1031))->verdict,
			 CHANGE_EXCEEDS_NOISE);
	assert_int_equal(
		total_change(side_of_reading((struct reading)PART(5, US, US / 2)), side_of_run(999))
			->verdict,
		CHANGE_UNKNOWN);
}

static struct mean simulate_side(struct random *random, uint64_t runs, double mean)
{
	const struct event_info event = { .key = "ops" };
	const struct report report = { .events = { &event, 1, NULL }, .runs = runs };
	struct row *row = row_new(ROW_TOTAL, 1);
	struct mean side;

	row->spreads = xcalloc(1, sizeof(*row->spreads));
	row->measurements[0].has_value = true;
	for (uint64_t i = 0; i < runs; i++) {
		const struct measurement run = { .value = side_draw(random, mean, mean / 50),
						 .has_value = true };

		spread_add(row->spreads, &run);
		row->measurements[0].value += run.value;
	}
	side = mean_of_row(&report, row, 0);
	row_free(row);
	return side;
}

/* With runs that scatter by 2%. */
static double flagged_share(uint64_t runs_before, uint64_t runs_after, double growth)
{
	struct random random = random_seeded();
	size_t flagged = 0;

	for (size_t i = 0; i < TRIALS; i++) {
		struct change change = { .before = simulate_side(&random, runs_before, 1e9) };

		change.after = simulate_side(&random, runs_after, 1e9 * growth);
		change_judge(&change);
		flagged += change.verdict == CHANGE_EXCEEDS_NOISE;
	}
	return (double)flagged / TRIALS;
}

static void equal_work_is_rarely_flagged_and_more_work_is(void)
{
	assert_between(flagged_share(10, 10, 1), 0.0001, 0.002);
	assert_between(flagged_share(3, 3, 1), 0, 0.002);
	assert_between(flagged_share(10, 1, 1), 0.0001, 0.002);
	assert_between(flagged_share(1, 5, 1), 0.0001, 0.002);
	/* Welch's freedom is too high when a short series happens to agree with itself. */
	assert_between(flagged_share(10, 3, 1), 0, 0.006);
	assert_between(flagged_share(10, 10, 1.1), 0.9999, 1);
	assert_between(flagged_share(5, 5, 1.1), 0.8, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_table_has_the_largest_change_first),
		TEST(the_table_fits_any_width),
		TEST(jsonl_adds_to_the_usual_lines),
		TEST(csv_adds_columns_at_the_end),
		TEST(csv_is_appended_only_to_its_own_columns),
		TEST(rows_past_the_limit_are_summed_on_each_side),
		TEST(events_pair_by_what_they_count),
		TEST(groups_pair_by_all_their_keys),
		TEST(an_absent_row_is_zero_only_where_it_was_looked_for),
		TEST(large_counts_keep_every_digit),
		TEST(unlike_times_are_told),
		TEST(noise_is_students_interval_of_the_means),
		TEST(margins_add_to_the_noise),
		TEST(equal_work_is_rarely_flagged_and_more_work_is),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
