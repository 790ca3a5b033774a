// SPDX-License-Identifier: MIT
/* Views by labels: which rows they have, what they hide, and what they cannot know. */
#include <string.h>

#include "base/clock.h"
#include "support/fields.h"
#include "support/scene_report.h"

#define RAN(count) .ns = 100, .readings = { WHOLE(count, 100) }
#define APP(name) .labels.texts[LABEL_APP] = (name)
#define USER(name) .labels.texts[LABEL_USER] = (name)
#define SERVICE(name) .cgroup = "/" name, .labels.texts[LABEL_SERVICE] = (name)
#define NO_PROGRAM .labels.unknown = LABELS_OF_PROCESS
#define BY(...) \
	.kind = VIEW_GROUP, \
	.dimensions = { sizeof((enum dimension_id[]){ __VA_ARGS__ }) / sizeof(enum dimension_id), \
			{ __VA_ARGS__ } }
#define WHERE(key, glob) .conditions = &(struct condition){ key, glob }, .condition_count = 1

static struct scene *plain_scene(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "event", ROLE_OTHER);
	return scene;
}

static const char *name_of(const struct report *report, const struct row *row)
{
	const struct dimension_list *keys = view_labels(&report->view);
	const struct labels labels = row_labels(row);
	const char *name = row->kind == ROW_GROUP ? "" : row->identity.comm;

	if (!row_has_labels(row))
		return row_kind_name(row->kind);
	for (size_t i = 0; i < keys->count; i++)
		name = test_format("%s%s%s", name, *name ? "," : "",
				   dimension_text(keys->ids[i], &labels) ?: "-");
	return name;
}

/* "NAME=COUNT ...", in order, with the margin of each that is in doubt. */
static const char *outline(const struct report *report)
{
	const char *text = "";
	const struct row *row;

	for (size_t cursor = 0; (row = report_next_row(report, &cursor));) {
		const struct measurement *measurement = &row->measurements[0];

		text = test_format("%s%s%s=%d", text, *text ? " " : "", name_of(report, row),
				   (int)measurement->value);
		if (measurement->status != STATUS_EXACT)
			text = test_format("%s~%d", text, (int)measurement->margin);
	}
	return text;
}

static void rows_go_by_all_their_keys(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 1, APP("a"), USER("ann"), RAN(1));
	scene_slice(scene, .serial = 2, APP("a"), USER("bob"), RAN(20));
	scene_slice(scene, .serial = 3, APP("b"), USER("bob"), RAN(300));
	scene_slice(scene, .serial = 4, APP("a"), USER("ann"), RAN(4000));
	assert_string_equal(outline(scene_report(scene, BY(DIMENSION_APP))),
			    "a=4021 b=300 total=4321");
	assert_string_equal(outline(scene_report(scene, BY(DIMENSION_USER, DIMENSION_APP))),
			    "ann,a=4001 bob,b=300 bob,a=20 total=4321");
	assert_string_equal(outline(scene_report(scene, BY(DIMENSION_POD))), "-=4321 total=4321");
}

static void values_do_not_run_into_each_other(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 1, APP("ab"), RAN(1));
	scene_slice(scene, .serial = 2, APP("a"), USER("b"), RAN(20));
	scene_slice(scene, .serial = 3, USER("ab"), RAN(300));
	assert_string_equal(outline(scene_report(scene, BY(DIMENSION_APP, DIMENSION_USER))),
			    "-,ab=300 a,b=20 ab,-=1 total=321");
}

static void thread_goes_by_its_last_labels_in_each_cgroup(void)
{
	struct scene *scene = plain_scene();
	struct accumulator *accumulator =
		scene_accumulator(scene, &(struct view){ BY(DIMENSION_SERVICE, DIMENSION_APP) });

	scene_slice(scene, .serial = 1, .account = 1, .state = ACCOUNT_MOVED, SERVICE("old"),
		    APP("a"), RAN(1));
	scene_slice(scene, .serial = 1, .account = 2, SERVICE("new"), NO_PROGRAM, RAN(20));
	scene_flush(scene, accumulator);
	scene_slice(scene, .serial = 1, .account = 2, SERVICE("new"), APP("a"), RAN(300));
	scene_flush(scene, accumulator);
	assert_string_equal(outline(scene_take_report(accumulator)), "new,a=320 old,a=1 total=321");
}

static const char *outline_of_changes(const struct view *view)
{
	static const struct label_values steps[] = {
		{ .texts = { [LABEL_COMMAND] = "idle", [LABEL_USER] = "root" } },
		{ .texts = { [LABEL_COMMAND] = "SELECT", [LABEL_USER] = "root" } },
		{ .texts[LABEL_COMMAND] = "UPDATE", .unknown = LABEL_BIT(LABEL_USER) },
		{ .texts = { [LABEL_COMMAND] = "idle", [LABEL_USER] = "ann" } },
	};
	struct scene *scene = plain_scene();
	struct accumulator *accumulator = scene_accumulator(scene, view);

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		scene_slice(scene, .serial = 1, .labels = steps[i], RAN(1U << i));
		scene_flush(scene, accumulator);
	}
	return outline(scene_take_report(accumulator));
}

static void counts_stay_with_the_title_and_user_of_their_snapshot(void)
{
	assert_string_equal(outline_of_changes(&(struct view){ BY(DIMENSION_COMMAND) }),
			    "idle=9 UPDATE=4 SELECT=2 total=15");
	assert_string_equal(outline_of_changes(&(struct view){ BY(DIMENSION_USER) }),
			    "ann=12 root=3 total=15");
	assert_string_equal(outline_of_changes(&(struct view){ WHERE(DIMENSION_COMMAND, "SEL*") }),
			    "thread=2 other=13 total=15");
	assert_string_equal(outline_of_changes(&(struct view){ .shown = { 1, { DIMENSION_USER } },
							       WHERE(DIMENSION_COMMAND, "*") }),
			    "thread,ann=15 total=15");
}

static struct scene *scene_with_a_stranger(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 1, .comm = "one", APP("a"), USER("ann"), RAN(300));
	scene_slice(scene, .serial = 2, .comm = "two", APP("b"), USER("bob"), RAN(20));
	scene_slice(scene, .serial = 3, .comm = "three", NO_PROGRAM, USER("bob"), RAN(1));
	return scene;
}

static void unknown_label_puts_only_the_rows_in_doubt_that_go_by_it(void)
{
	struct scene *scene = scene_with_a_stranger();
	const struct report *by_app = scene_report(scene, BY(DIMENSION_APP));

	assert_string_equal(outline(by_app), "a=300~1 b=20~1 -=1~1 total=321");
	assert_int_equal(by_app->rows[0]->measurements[0].reason, REASON_UNKNOWN_LABEL);
	assert_string_equal(outline(scene_report(scene, BY(DIMENSION_USER))),
			    "ann=300 bob=21 total=321");
	assert_string_equal(outline(scene_report(scene, .shown = { 1, { DIMENSION_APP } })),
			    "one,a=300 two,b=20 three,-=1 total=321");
	assert_string_equal(
		outline(scene_report(scene, BY(DIMENSION_APP), WHERE(DIMENSION_USER, "ann"))),
		"a=300 other=21 total=321");
}

static void condition_that_cannot_be_tried_puts_sums_in_doubt(void)
{
	struct scene *scene = scene_with_a_stranger();
	const struct report *threads = scene_report(scene, WHERE(DIMENSION_APP, "b"));

	assert_string_equal(outline(threads), "two=20 other=301~1 total=321");
	assert_int_equal(threads->matched->measurements[0].margin, 1);
	assert_string_equal(
		outline(scene_report(scene, BY(DIMENSION_USER), WHERE(DIMENSION_APP, "b"))),
		"bob=20~1 other=301~1 total=321");
}

static void only_an_empty_glob_matches_an_absent_label(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 1, .comm = "in", SERVICE("[db]"), RAN(20));
	scene_slice(scene, .serial = 2, .comm = "out", .cgroup = "/", RAN(1));
	assert_string_equal(outline(scene_report(scene, WHERE(DIMENSION_SERVICE, "*"))),
			    "in=20 other=1 total=21");
	assert_string_equal(outline(scene_report(scene, WHERE(DIMENSION_SERVICE, "[db]"))),
			    "in=20 other=1 total=21");
	assert_string_equal(outline(scene_report(scene, WHERE(DIMENSION_SERVICE, ""))),
			    "out=1 other=20 total=21");
}

static void only_the_last_digits_fold(void)
{
	static const char *const names[] = { "pool-1-thread-7", "pool-1-thread-8",
					     "pool-2-thread-7", "w12x", "plain" };
	const struct view view = { BY(DIMENSION_COMM), .fold = FOLD_LAST };
	struct scene *scene = plain_scene();
	struct accumulator *runs = scene_accumulator(scene, &view);
	const char *expected = "plain=16 w*x=8 pool-2-thread-*=4 pool-1-thread-*=3 total=31";

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		scene_slice(scene, .serial = i + 1, .comm = names[i], RAN(1U << i));
	assert_string_equal(outline(scene_view(scene, &view)), expected);
	/* The sum of runs looks its rows up by their folded names. */
	scene_flush(scene, runs);
	accumulator_end_run(runs, true);
	assert_string_equal(outline(scene_take_report(runs)), expected);
}

static void packed_processes_keep_their_labels_and_lifetimes(void)
{
	const uint64_t count = 1000;
	struct scene *scene = plain_scene();
	struct accumulator *accumulator = scene_accumulator(
		scene, &(struct view){ VIEW_PROCESS, .shown = { 1, { DIMENSION_APP } },
				       .packs_rows = true });
	const struct report *report;

	for (uint64_t i = 1; i <= count; i++)
		scene_slice(scene, .serial = i, APP(test_format("app%d", (int)i)),
			    .state = ACCOUNT_EXITED, .ends_process = true, .start_ns = i,
			    .ended_ns = 3 * i, RAN(i));
	scene_flush(scene, accumulator);
	scene_flush(scene, accumulator);
	report = scene_take_report(accumulator);
	assert_non_null(report->packed);
	for (uint64_t i = 1; i <= count; i++) {
		const struct row *row = report_row_at(report, count - i);

		assert_string_equal(name_of(report, row), test_format("thread,app%d", (int)i));
		assert_int_equal(report_lifetime_ns(report, row), 2 * i);
	}
}

static void process_lives_until_its_last_thread_or_the_period_ends(void)
{
	struct scene *scene = plain_scene();
	const struct report *report;

	scene->snapshot.uptime_ns = 900;
	scene->snapshot.booted_ns = NS_PER_SECOND;
	scene_slice(scene, .serial = 1, .start_ns = 100, .state = ACCOUNT_EXITED,
		    .ends_process = true, .ended_ns = 300, RAN(9));
	scene_slice(scene, .serial = 2, .pid = 1, .start_ns = 100, .state = ACCOUNT_EXITED,
		    .ended_ns = 400, RAN(9));
	scene_slice(scene, .serial = 3, .start_ns = 200, .state = ACCOUNT_EXITED, .ended_ns = 250,
		    RAN(1));
	scene_slice(scene, .serial = 4, .pid = 3, .start_ns = 200, RAN(1));
	report = scene_report(scene, .kind = VIEW_PROCESS);
	assert_int_equal(report_started_ns(report, report->rows[0]), NS_PER_SECOND + 100);
	assert_int_equal(report_lifetime_ns(report, report->rows[0]), 300);
	assert_int_equal(report_lifetime_ns(report, report->rows[1]), 700);
}

static void formats_print_only_the_labels_of_the_view(void)
{
	struct scene *scene = plain_scene();
	const struct report *report;
	const json_t *lines;

	scene_slice(scene, .serial = 1, APP("=a\"\n"), .labels.texts[LABEL_COMMAND] = "secret",
		    RAN(1));
	report = scene_report(scene, BY(DIMENSION_APP, DIMENSION_POD));
	assert_contains(scene_render(report, &format_jsonl, &(struct format_context){ 0 }),
			"\"labels\":{\"app\":\"=a\\\"\\u000a\",\"pod\":null},");
	lines = fields_parse_csv(
		scene_render(report, &format_csv,
			     &(struct format_context){ .labels = report->view.dimensions }));
	assert_string_equal(
		json_string_value(json_object_get(json_array_get(lines, 0), "label_app")),
		"'=a\"\\x0a");
	assert_string_equal(
		json_string_value(json_object_get(json_array_get(lines, 1), "label_app")), "");
	assert_lacks(scene_render(report, &format_jsonl, &(struct format_context){ 0 }), "secret");
	assert_lacks(scene_render(report, &format_table, &(struct format_context){ 0 }), "secret");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(rows_go_by_all_their_keys),
		TEST(values_do_not_run_into_each_other),
		TEST(thread_goes_by_its_last_labels_in_each_cgroup),
		TEST(counts_stay_with_the_title_and_user_of_their_snapshot),
		TEST(unknown_label_puts_only_the_rows_in_doubt_that_go_by_it),
		TEST(condition_that_cannot_be_tried_puts_sums_in_doubt),
		TEST(only_an_empty_glob_matches_an_absent_label),
		TEST(only_the_last_digits_fold),
		TEST(packed_processes_keep_their_labels_and_lifetimes),
		TEST(process_lives_until_its_last_thread_or_the_period_ends),
		TEST(formats_print_only_the_labels_of_the_view),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
