// SPDX-License-Identifier: MIT
/* Labels, commands and lifetimes in the table. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "support/scene_report.h"
#include "support/table.h"

#define RAN(ms) .ns = (ms)*NS_PER_MS, .readings = { WHOLE(ms, (ms)*NS_PER_MS) }
#define BY_PROCESS \
	.kind = VIEW_PROCESS, .shown = { 1, { DIMENSION_COMMAND } }, .with_lifetimes = true
#define AT(ms) (100 * NS_PER_SECOND + (ms)*NS_PER_MS)

/* Of the second from AT(0) on. */
static struct scene *plain_scene(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "event", ROLE_OTHER);
	scene->snapshot.uptime_ns = AT(1000);
	return scene;
}

static const char *table_of(const struct report *report, unsigned int width)
{
	const char *text =
		scene_render(report, &format_table, &(struct format_context){ .width = width });

	assert_table_is_tidy(text, width);
	return text;
}

static void group_has_a_column_for_each_key(void)
{
	struct scene *scene = plain_scene();
	const char *text;

	scene_slice(scene, .serial = 1,
		    .labels.texts = { [LABEL_APP] = "a.py",
				      [LABEL_POD] = "shop",
				      [LABEL_USER] = "ann" },
		    RAN(20));
	scene_slice(scene, .serial = 2, .labels.texts[LABEL_APP] = "\033[2J\xff日本", RAN(10));
	text = table_words(
		table_of(scene_report(scene, .kind = VIEW_GROUP,
				      .dimensions = { 2, { DIMENSION_POD, DIMENSION_APP } }),
			 80));
	assert_contains(text, "POD APP THREADS");
	assert_contains(text, "shop a.py 1 ");
	assert_contains(text, "- \\x1b[2J\\xff日本 1 ");
	assert_lacks(text, "ann");
}

static void conditions_that_nothing_meets_are_told(void)
{
	static const struct condition conditions[] = { { DIMENSION_APP, "x*" },
						       { DIMENSION_USER, "ann" } };
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 1, RAN(20));
	assert_contains(
		table_of(scene_report(scene, .conditions = conditions, .condition_count = 2), 80),
		"Nothing with app=x* and user=ann ran.");
}

static void process_has_its_share_of_the_time_that_it_lived(void)
{
	struct scene *scene = plain_scene();
	const char *text;

	scene_slice(scene, .serial = 1, .comm = "brief", .start_ns = AT(200), .ended_ns = AT(300),
		    .state = ACCOUNT_EXITED, .ends_process = true, RAN(80));
	scene_slice(scene, .serial = 2, .comm = "old", .start_ns = AT(0) - 9 * NS_PER_SECOND,
		    .labels.texts[LABEL_COMMAND] = "server -d", RAN(500));
	text = table_of(scene_report(scene, BY_PROCESS), 100);
	assert_contains(table_words(text), "brief exited 200ms 100ms 80.0 ");
	assert_contains(table_words(text), "old: server -d -9.00s 10.0s 50.0 ");
	assert_string_equal(table_cell(text, "total", "CPU%"), "58.0");
	scene->snapshot.counted_ns = 800 * NS_PER_MS;
	assert_string_equal(
		table_cell(table_of(scene_report(scene, BY_PROCESS), 100), "brief", "CPU%"),
		"10.0");
}

/* With the default events of a machine that has a PMU, which are more than a scene can hold. */
static struct report *report_of_a_build(void)
{
	static const struct event_info events[] = {
		{ .key = "task-clock", .role = ROLE_TASK_CLOCK, .is_time = true, .unit = "" },
#define COUNTER(name, role_) { .key = (name), .role = (role_), .unit = "", .scale = 1 }
		COUNTER("context-switches", ROLE_OTHER),
		COUNTER("cpu-migrations", ROLE_OTHER),
		COUNTER("page-faults", ROLE_OTHER),
		COUNTER("cycles", ROLE_CYCLES),
		COUNTER("instructions", ROLE_INSTRUCTIONS),
		COUNTER("branches", ROLE_BRANCHES),
		COUNTER("branch-misses", ROLE_BRANCH_MISSES),
	};
	static const uint64_t counts[] = { 123456789, 45,        2,        4321,
					   412345678, 512345678, 98765432, 2345678 };
	struct report *report = report_new(&(struct event_set){ events, ARRAY_SIZE(events), NULL },
					   &(struct view){ BY_PROCESS });

	report->rows = calloc(20, sizeof(struct row *));
	report->time_ns = report->period_ns = report->counted_ns = NS_PER_SECOND;
	report->uptime_ns = AT(1000);
	for (int i = 0; i < 20; i++) {
		struct row *row = row_new(ROW_PROCESS, ARRAY_SIZE(events));
		struct reading readings[ARRAY_SIZE(events)];
		const char *command = test_format(
			"/usr/lib/gcc/12/cc1 -quiet -I a -I b -MF out/unit%1$d.d -MT out/unit%1$d.o"
			" -DPAD=%1$0250d src/unit%1$d.c -dumpbase unit%1$d.c -o /tmp/ccAbCd%1$02d.s",
			i);

		for (size_t event = 0; event < ARRAY_SIZE(events); event++)
			readings[event] = (struct reading)WHOLE(counts[event], counts[0]);
		row_add_usage(row, &(struct usage){ counts[0], 1, .readings = readings },
			      ARRAY_SIZE(events));
		row->set = label_set_new(&(struct label_values){ .texts[LABEL_COMMAND] = command });
		row->identity = (struct thread_identity){ .process.start_ns = AT(100),
							  .pid = 1234560 + i,
							  .comm = "cc1" };
		row->exited = true;
		row_add_row(report->total, row, ARRAY_SIZE(events));
		report->rows[report->row_count++] = row;
	}
	report_judge(report);
	return report;
}

static void compilers_show_their_files_in_one_block(void)
{
	struct report *report = report_of_a_build();

	for (unsigned int width = 80; width <= 140; width += 10) {
		const char *text = table_of(report, width);

		assert_null(strstr(strstr(text, "COMMAND") + 1, "COMMAND"));
		for (int i = 0; i < 20; i++)
			assert_contains(text, test_format("unit%d.c ", i));
		assert_contains(text, "cc1 ");
		if (width >= 100)
			assert_contains(text, "START");
	}
	report_free(report);
}

static void longest_labels_fit_any_terminal(void)
{
	struct scene *scene = plain_scene();
	char *long_text = test_own(calloc(4097, 1));

	memset(long_text, '\033', 4096);
	scene_slice(scene, .serial = 1, .start_ns = AT(1),
		    .labels.texts = { long_text, long_text, long_text }, RAN(20));
	for (unsigned int width = 40; width < 200; width++) {
		table_of(scene_report(scene, BY_PROCESS), width);
		table_of(scene_report(scene, .kind = VIEW_GROUP,
				      .dimensions = { 3,
						      { DIMENSION_APP, DIMENSION_COMMAND,
							DIMENSION_USER } }),
			 width);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(group_has_a_column_for_each_key),
		TEST(conditions_that_nothing_meets_are_told),
		TEST(process_has_its_share_of_the_time_that_it_lived),
		TEST(compilers_show_their_files_in_one_block),
		TEST(longest_labels_fit_any_terminal),
	};

	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
