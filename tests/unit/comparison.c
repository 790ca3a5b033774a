// SPDX-License-Identifier: MIT
/* Reports against a baseline: the figures, their noise, each format, and --fail-above. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/owner.h"
#include "base/text.h"
#include "commands/stat/gate.h"
#include "report/writer.h"
#include "support/fields.h"
#include "support/random.h"
#include "support/scene_report.h"

#define US NS_PER_US
#define TRIALS 20000
#define GATE_TRIALS 20

static const struct view by_comm = { .kind = VIEW_COMM };
static const char *logged;

static struct scene *counting(const char *event)
{
	struct scene *scene = scene_new();

	scene_event(scene, event, ROLE_OTHER);
	return scene;
}

static void work(struct scene *scene, const char *comm, uint64_t count)
{
	scene_slice(scene, .serial = scene->snapshot.thread_count + 1, .comm = comm, .ns = US,
		    .readings = { WHOLE(count, US) });
}

static struct report *one_reading(struct reading reading)
{
	struct scene *scene = counting("ops");

	scene_slice(scene, .serial = 1, .comm = "app", .ns = US, .readings = { reading },
		    .total_reasons = reading.reasons);
	return scene_view(scene, &by_comm);
}

static struct report *one_run(uint64_t count)
{
	return one_reading((struct reading)WHOLE(count, US));
}

static struct report *series_of(const uint64_t *counts, size_t runs)
{
	struct scene *scene = counting("ops");
	struct accumulator *accumulator = scene_accumulator(scene, &by_comm);

	for (size_t i = 0; i < runs; i++) {
		work(scene, "app", counts[i]);
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	return scene_take_report(accumulator);
}

#define series(...) \
	series_of((uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((uint64_t[]){ __VA_ARGS__ })))

static void free_comparison(void *comparison)
{
	comparison_free(comparison);
}

static struct comparison *compare(const struct report *before, const struct report *after,
				  size_t limit)
{
	struct comparison *comparison = comparison_new(before, after, limit);

	test_defer(free_comparison, comparison);
	return comparison;
}

static const struct change *total_change(const struct report *before, const struct report *after)
{
	return compare(before, after, 0)->total->changes;
}

/* "cc" grows, "sh" stays, "as" goes and "lto" comes. */
static struct comparison *two_builds(size_t limit)
{
	struct scene *before = counting("ops"), *after = counting("ops");

	work(before, "cc", 1000);
	work(before, "sh", 5000);
	work(before, "as", 300);
	work(after, "cc", 1500);
	work(after, "sh", 5000);
	work(after, "lto", 40);
	return compare(scene_view(before, &by_comm), scene_view(after, &by_comm), limit);
}

static char *render(const struct comparison *comparison, const struct format *format,
		    unsigned int width)
{
	struct format_context context = {
		.width = width,
		.run.events = comparison->after->events,
		.labels = *view_labels(&comparison->after->view),
		.baseline = "base\033.rec",
		.repeat_option = "-r",
	};
	struct writer *writer;
	struct error error;
	char *text;
	size_t size;

	context.out = memory_check(open_memstream(&text, &size));
	writer = writer_new(format, &context);
	assert_int_equal(writer_compare(writer, comparison, &error), 0);
	assert_int_equal(writer_finish(writer, NULL, &error), 0);
	writer_free(writer);
	fclose(context.out);
	return test_own(text);
}

static void the_table_has_the_largest_change_first(void)
{
	assert_contains(
		render(two_builds(0), &format_table, 80),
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
	struct scene *before = counting("an-event-with-a-rather-long-name"), *after;
	struct reading doubtful = WHOLE(123456789, US);
	const struct comparison *comparison;

	after = counting(before->infos[0].key);
	doubtful.reasons = REASON_MISSED_SWITCH;
	doubtful.margin = 12345678;
	work(before, "gone", 1);
	scene_slice(before, .serial = 2, .cgroup = "/a/long/path/of/a/cgroup/that/goes/on/and/on",
		    .ns = US, .readings = { doubtful });
	scene_slice(after, .serial = 2, .cgroup = "/new", .ns = US, .readings = { doubtful });
	comparison = compare(scene_report(before, .kind = VIEW_CGROUP),
			     scene_report(after, .kind = VIEW_CGROUP), 0);
	for (unsigned int width = 40; width <= 120; width++) {
		const json_t *lines = fields_lines(render(comparison, &format_table, width));

		for (size_t i = 0; i < json_array_size(lines); i++)
			assert_between(text_width(fields_at(lines, i)), 0, width);
	}
	assert_contains(render(comparison, &format_table, 120), "?123M+-13M");
	assert_contains(render(comparison, &format_table, 120),
			"? Approximate: the kernel did not");
}

static void jsonl_adds_to_the_usual_lines(void)
{
	const json_t *lines = fields_lines(render(two_builds(0), &format_jsonl, 0));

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
	const char *text = render(two_builds(0), &format_csv, 0);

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
	const char *plain = scene_render(one_run(1), &format_csv, NULL);
	const char *compared = render(two_builds(0), &format_csv, 0);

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
	const char *table = render(comparison, &format_table, 80);

	assert_int_equal(comparison->row_count, 1);
	assert_contains(table, "(3 more)   5,300  5,040    -260   -4.9%");
	assert_contains(table, "1 that came, and 1 that went.");
}

static void events_pair_by_what_they_count(void)
{
	struct scene *before = counting("faults"), *after = counting("cs");
	const struct comparison *comparison;

	scene_event(before, "context-switches", ROLE_OTHER)->canonical = "cs";
	scene_event(after, "faults", ROLE_OTHER)->filter = 1;
	scene_slice(before, .serial = 1, .ns = US, .readings = { WHOLE(7, US), WHOLE(20, US) });
	scene_slice(after, .serial = 1, .ns = US, .readings = { WHOLE(25, US), WHOLE(9, US) });
	comparison = compare(scene_view(before, &by_comm), scene_view(after, &by_comm), 0);

	assert_between(comparison->rows[0]->changes[0].percent, 25, 25);
	assert_contains(render(comparison, &format_jsonl, 0),
			"\"before\":null,\"after\":9.000,\"change\":null,\"change_percent\":null,"
			"\"noise\":null,\"exceeds_noise\":null");
	assert_contains(render(comparison, &format_csv, 0),
			",both,not-counted,,9.000,,,,,none\r\n");
	assert_contains(render(comparison, &format_table, 80), "- Not in the baseline: faults.");
}

static void groups_pair_by_all_their_keys(void)
{
	const struct view view = { .kind = VIEW_GROUP,
				   .dimensions = { 2, { DIMENSION_USER, DIMENSION_COMM } } };
	struct scene *before = counting("ops"), *after = counting("ops");
	const struct comparison *comparison;

	scene_slice(before, .serial = 1, .comm = "db", .labels.texts[LABEL_USER] = "ann", .ns = US,
		    .readings = { WHOLE(10, US) });
	scene_slice(after, .serial = 1, .comm = "db", .labels.texts[LABEL_USER] = "bob", .ns = US,
		    .readings = { WHOLE(30, US) });
	comparison = compare(scene_view(before, &view), scene_view(after, &view), 0);
	assert_contains(render(comparison, &format_table, 80), "ann, db      10      0");
	assert_contains(render(comparison, &format_csv, 0), ",bob,db,came,exact,0.000,30.000,");
}

static void an_absent_row_is_zero_only_where_it_was_looked_for(void)
{
	struct scene *before = counting("ops"), *after = counting("ops");
	const struct comparison *comparison;

	scene_slice(before, .serial = 1, .comm = "old", .cpu = 1, .ns = US,
		    .readings = { WHOLE(50, US) });
	scene_slice(after, .owner = OWNER_UNATTRIBUTED, .ns = US, .readings = { WHOLE(60, US) });

	comparison = compare(scene_report(before, .kind = VIEW_CPU),
			     scene_report(after, .kind = VIEW_CPU), 0);
	assert_int_equal(comparison->rows[1]->presence, PRESENCE_WENT);
	assert_true(isnan(comparison->rows[1]->changes[0].after.value));
	assert_contains(render(comparison, &format_table, 120), "the side that did not count it");

	/* It may be among the threads without a slot. */
	comparison = compare(scene_view(before, &by_comm), scene_view(after, &by_comm), 0);
	assert_between(comparison->rows[0]->changes[0].noise, 60, 60);
	assert_int_equal(comparison->rows[0]->changes[0].verdict, CHANGE_WITHIN_NOISE);

	after->infos[0].support = SUPPORT_NONE;
	comparison = compare(scene_view(before, &by_comm), scene_view(after, &by_comm), 0);
	assert_true(isnan(comparison->rows[0]->changes[0].after.value));
}

static void large_counts_keep_every_digit(void)
{
	assert_contains(render(compare(one_run(UINT64_MAX - 2), one_run(UINT64_MAX - 1), 0),
			       &format_csv, 0),
			",18446744073709551613.000,18446744073709551614.000,1.000,");
}

static void unlike_times_are_told(void)
{
	struct report *minute = one_run(600);

	assert_lacks(render(compare(series(1, 2, 3), one_run(2), 0), &format_table, 80),
		     "times differ");
	minute->counted_ns = minute->period_ns = 60 * NS_PER_SECOND;
	assert_contains(render(compare(minute, one_run(10), 0), &format_table, 80),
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

	change = total_change(series(990, 1000, 1010), one_run(1100));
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
	assert_int_equal(total_change(one_reading(doubtful), one_run(1030))->verdict,
			 CHANGE_WITHIN_NOISE);
	assert_int_equal(total_change(one_reading(doubtful), one_run(1031))->verdict,
			 CHANGE_EXCEEDS_NOISE);
	assert_int_equal(
		total_change(one_reading((struct reading)PART(5, US, US / 2)), one_run(999))
			->verdict,
		CHANGE_UNKNOWN);
}

/* Nearly normal: twelve uniform numbers together have a variance of 1. */
static uint64_t draw(struct random *random, double mean, double deviation)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += (double)random_below(random, UINT32_MAX) / UINT32_MAX;
	return (uint64_t)(mean + deviation * sum);
}

static struct mean simulate_side(struct random *random, uint64_t runs, double mean)
{
	const struct event_info event = { .key = "ops" };
	const struct report report = { .events = { &event, 1 }, .runs = runs };
	struct row *row = row_new(ROW_TOTAL, 1);
	struct mean side;

	row->spreads = xcalloc(1, sizeof(*row->spreads));
	row->measurements[0].has_value = true;
	for (uint64_t i = 0; i < runs; i++) {
		const struct measurement run = { .value = draw(random, mean, mean / 50),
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

static int find_by_key(void *events, const char *name)
{
	const struct event_set *set = events;

	for (size_t i = 0; i < set->count; i++)
		if (!strcmp(set->infos[i].key, name))
			return (int)i;
	return -1;
}

static int take(struct gate *gate, const char *value, struct error *error)
{
	return take_fail_above(&(struct option_use){ .name = "--fail-above", .value = value }, gate,
			       error);
}

static void keep_line(UNUSED enum log_level level, const char *text)
{
	logged = test_format("%s%s\n", logged, text);
}

static enum gate_result conclude(const struct gate *gate)
{
	const struct owner usual = owner;
	enum gate_result result;

	logged = "";
	owner.log = keep_line;
	result = gate_conclude(gate);
	owner = usual;
	return result;
}

static enum gate_result run_gate(const char *limits, struct report *before, struct report *after)
{
	struct gate gate = { 0 };
	struct error error;

	assert_int_equal(take(&gate, limits, &error), 0);
	assert_int_equal(gate_resolve(&gate, &after->events, &before->events, find_by_key,
				      &after->events, &error),
			 0);
	gate_judge(&gate, compare(before, after, 0));
	return conclude(&gate);
}

static void limits_are_parsed(void)
{
	static const char *const refused[] = {
		"",      "ops",     "ops=",    "=2",      "ops=-1",      "ops=2x",   "ops=2,",
		"ops=.", "ops=1e3", "ops=2%%", "ops=nan", "ops=1000001", "a/b=1,c/", "ops=1 2",
	};
	struct gate gate = { 0 };
	struct error error;

	assert_int_equal(take(&gate, " cpu/event=60,umask=1/u = +2.5 % , cs=250", &error), 0);
	assert_int_equal(take(&gate, "faults=.3", &error), 0);
	assert_int_equal(gate.count, 3);
	assert_string_equal(gate.limits[0].name, "cpu/event=60,umask=1/u");
	assert_between(gate.limits[0].percent, 2.5, 2.5);
	assert_string_equal(gate.limits[1].name, "cs");
	assert_between(gate.limits[1].percent, 250, 250);
	assert_between(gate.limits[2].percent, 0.3, 0.3);

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		assert_int_equal(take(&gate, refused[i], &error), -1);
		assert_contains(error.cause, "--fail-above takes EVENT=PERCENT");
	}
	assert_int_equal(take(&gate, test_format("%0*d=1", GATE_NAME_SIZE, 0), &error), -1);
	while (!take(&gate, "ops=0", &error))
		continue;
	assert_string_equal(error.cause, "--fail-above takes at most 64 limits");
}

static void a_limit_needs_its_event_on_both_sides(void)
{
	struct scene *now = counting("ops"), *then = counting("cs");
	struct gate gate = { 0 };
	struct error error;

	take(&gate, "ops=1", &error);
	assert_true(gate_resolve(&gate, &then->events, &now->events, find_by_key, &then->events,
				 &error));
	assert_contains(error.cause, "'ops' is not among the events counted");
	assert_true(gate_resolve(&gate, &now->events, &then->events, find_by_key, &now->events,
				 &error));
	assert_contains(error.cause, "the baseline did not count 'ops'");
	assert_true(error.is_usage);
	assert_int_equal(conclude(&gate), GATE_UNJUDGED);
	assert_int_equal(conclude(&(struct gate){ 0 }), GATE_PASSED);
}

static void the_gate_fails_above_both_the_limit_and_the_noise(void)
{
	assert_int_equal(run_gate("ops=0.3", one_run(1000), one_run(1003)), GATE_PASSED);
	assert_int_equal(run_gate("ops=0", one_run(1000), one_run(10)), GATE_PASSED);
	assert_string_equal(logged, "");
	assert_int_equal(run_gate("ops=0.3", one_run(1000), one_run(1004)), GATE_FAILED);
	assert_int_equal(run_gate("ops=500", one_run(0), one_run(1)), GATE_FAILED);

	assert_int_equal(run_gate("ops=2", series(900, 1100), series(1000, 1200)), GATE_PASSED);
	assert_contains(logged, "but within the noise");
	assert_int_equal(
		run_gate("ops=2,ops=50", series(990, 1000, 1010), series(1090, 1100, 1110)),
		GATE_FAILED);
	assert_string_equal(logged, "'ops' grew by 10% in total, from 1.00k to 1.10k: more than "
				    "--fail-above 2%, and than the noise of 70.3\n");
}

static void the_gate_does_not_pass_what_it_cannot_see(void)
{
	struct scene *scene = counting("ops");
	struct report *unmatched;

	assert_int_equal(run_gate("ops=2", one_run(9), one_reading((struct reading)PART(0, US, 0))),
			 GATE_UNJUDGED);
	assert_contains(logged, "no value in this run");
	assert_int_equal(run_gate("ops=2", one_reading((struct reading)PART(9, US, 1)), one_run(1)),
			 GATE_UNJUDGED);
	assert_contains(logged, "margin in the baseline is unknown");

	work(scene, "app", 5);
	unmatched = scene_report(scene, .kind = VIEW_COMM, .comm_glob = "misspelt");
	assert_int_equal(run_gate("ops=2", unmatched, unmatched), GATE_UNJUDGED);
}

/* Three runs of a CPU whose time is always 1,000, and of which "app" takes about `busy`. */
static struct report *host(uint64_t busy, uint64_t bystander, struct view view)
{
	struct scene *scene = counting("clock");
	struct accumulator *accumulator = scene_accumulator(scene, &view);

	for (uint64_t app = busy - 1; app <= busy + 1; app++) {
		work(scene, "app", app);
		work(scene, "cron", bystander);
		scene_slice(scene, .owner = OWNER_IDLE, .ns = US,
			    .readings = { WHOLE(1000 - app - bystander, US) });
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	return scene_take_report(accumulator);
}

static void the_gate_judges_the_work_that_was_asked_about(void)
{
	const struct view only_app = { .kind = VIEW_COMM, .comm_glob = "app" };
	const struct view whole_cpus = { .kind = VIEW_WHOLE_CPU };

	assert_int_equal(run_gate("clock=5", host(200, 50, by_comm), host(200, 50, by_comm)),
			 GATE_PASSED);
	assert_int_equal(run_gate("clock=5", host(200, 50, by_comm), host(200, 100, by_comm)),
			 GATE_FAILED);
	assert_contains(logged, "grew by 20% outside the idle task, from 250 to 300");
	assert_contains(render(compare(host(200, 50, by_comm), host(200, 100, by_comm), 0),
			       &format_table, 80),
			"not idle     250    300     +50   +20.0%  +-7.1  *\n");
	assert_int_equal(run_gate("clock=5", host(200, 50, only_app), host(200, 100, only_app)),
			 GATE_PASSED);
	assert_int_equal(run_gate("clock=5", host(200, 50, only_app), host(220, 10, only_app)),
			 GATE_FAILED);
	assert_int_equal(run_gate("clock=5", host(200, 50, whole_cpus), host(400, 50, whole_cpus)),
			 GATE_UNJUDGED);
}

static struct report *ten_runs(struct random *random, double mean)
{
	uint64_t counts[10];

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		counts[i] = draw(random, mean, mean / 100);
	return series_of(counts, ARRAY_SIZE(counts));
}

static void the_gate_passes_equal_work_and_fails_a_tenth_more(void)
{
	struct random random = random_seeded();
	struct report *baseline = ten_runs(&random, 1e9);

	for (int i = 0; i < GATE_TRIALS; i++) {
		assert_int_equal(run_gate("ops=2", baseline, ten_runs(&random, 1e9)), GATE_PASSED);
		assert_int_equal(run_gate("ops=2", baseline, ten_runs(&random, 1.1e9)),
				 GATE_FAILED);
	}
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
		TEST(limits_are_parsed),
		TEST(a_limit_needs_its_event_on_both_sides),
		TEST(the_gate_fails_above_both_the_limit_and_the_noise),
		TEST(the_gate_does_not_pass_what_it_cannot_see),
		TEST(the_gate_judges_the_work_that_was_asked_about),
		TEST(the_gate_passes_equal_work_and_fails_a_tenth_more),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
