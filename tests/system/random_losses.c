// SPDX-License-Identifier: MIT
/*
 * Workers do a known amount at random, while the bpfstats that watch them lose switches, names and
 * slots, are stopped, and see their cgroups removed and made again. Each view is held to the truth:
 * the calls that were ordered, and the switches and times of a twin that nothing is done to.
 */
#include <assert.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "support/reading.h"
#include "support/stage.h"

static const struct view views[] = {
	{ ALL_CGROUPS, "--by thread -I 20 --summary" },
	{ SERVICE, "--by process --show app,user,service" },
	{ ALL_CGROUPS, "--by comm" },
	{ ALL_CGROUPS, "--by app,user,comm" },
	{ ALL_CGROUPS, "--by cgroup" },
	{ SERVICE, "--by cgroup -I 50 --summary" },
	{ ALL_CGROUPS, "--comm w-0" },
	{ SERVICE, "--by cpu" },
	{ ALL_CGROUPS, "-A" },
	{ ALL_CGROUPS, "--by service,cgroup" },
	{ EACH_NAMED, "" },
	{ EACH_MATCHED, "-I 30 --summary" },
	{ OWN_CHILDREN, "--by thread" },
	{ WHOLE_HOST, "--by process" },
	{ SERVICE, "--by cgroup,comm -I 50 --summary" },
};
static_assert(ARRAY_SIZE(views) == VIEWS, "the stage has room for each view");

struct score {
	size_t exact;
	size_t others;
	size_t held;
	bool allows_unknown; /* margins, in the view at hand */
};

static bool is_below(const char *path, const char *ancestor)
{
	return !fnmatch(ancestor, path, FNM_PATHNAME | FNM_LEADING_DIR);
}

static bool is_in_row(const struct deed *deed, const json_t *row)
{
	const char *type = member_string(row, "type");

	if (!strcmp(type, "thread"))
		return deed->tid == (pid_t)member_integer(row, "tid");
	if (!strcmp(type, "process"))
		return deed->pid == (pid_t)member_integer(row, "pid");
	if (!strcmp(type, "comm"))
		return !strcmp(deed->comm, member_string(row, "comm"));
	if (json_object_get(row, "subtree"))
		return is_below(deed->cgroup, member_string(row, "cgroup"));
	if (json_object_get(row, "cgroup") &&
	    strcmp(deed->cgroup, member_string(row, "cgroup")) != 0)
		return false;
	return !json_object_get(json_object_get(row, "labels"), "comm") ||
	       !strcmp(deed->comm, row_label(row, "comm"));
}

static bool is_hidden(const struct stage *stage, const struct deed *deed)
{
	for (const struct deed *at = stage->deeds; at < stage->deeds + stage->deed_count; at++)
		if (at->tid == deed->pid)
			return strcmp(at->comm, "w-0") != 0;
	return false;
}

/* False if the row is nobody's whose deeds are all known. */
static bool count_calls(const struct stage *stage, const struct view *view, const json_t *row,
			uint64_t *calls)
{
	const char *type = member_string(row, "type");
	const bool is_of_service = view->target != ALL_CGROUPS && view->target < OWN_CHILDREN;
	bool is_ours = view->target < OWN_CHILDREN;

	if (!strcmp(type, "unattributed") || strstr(test_show_json(row), "[unknown]") ||
	    json_is_null(json_object_get(json_object_get(row, "labels"), "app")))
		return false;
	if (!is_ours && !json_is_integer(json_object_get(row, "pid")))
		return false;
	*calls = 0;
	for (const struct deed *deed = stage->deeds; deed < stage->deeds + stage->deed_count;
	     deed++) {
		if ((is_of_service && !is_below(deed->cgroup, stage->service.path)) ||
		    !is_in_row(deed, row) || (!strcmp(type, "other") && !is_hidden(stage, deed)))
			continue;
		*calls += (uint64_t)deed->calls;
		is_ours = true;
	}
	return is_ours && (strcmp(type, "other") != 0 || view->target == ALL_CGROUPS);
}

static const json_t *twin_of(const json_t *twins, const json_t *row)
{
	static const char *const keys[] = {
		"type", "pid", "tid", "cpu", "comm", "cgroup", "labels"
	};
	const size_t key_count = json_object_get(row, "pid") ? 3 : ARRAY_SIZE(keys);

	for (size_t i = 0; i < json_array_size(twins); i++) {
		const json_t *twin = json_array_get(twins, i);
		size_t same = 0;

		while (same < key_count && (!json_object_get(row, keys[same]) ||
					    json_equal(json_object_get(row, keys[same]),
						       json_object_get(twin, keys[same]))))
			same++;
		if (same == key_count)
			return twin;
	}
	return NULL;
}

/* Two bpfstats read the clock a moment apart, so only the margins of a time are put to the test. */
static void judge(struct score *score, const struct view *view, const json_t *row,
		  const char *event, uint64_t truth)
{
	const bool is_time = !strcmp(event, "task-clock");
	const bool is_exact = !strcmp(row_status(row, event), "exact");
	const uint64_t slack = is_time ? member_integer(row, "slices") * NS_PER_US : 0;
	const char *miss =
		test_format("target %d, %s: %s of a %s row is truly %ju: %s", view->target,
			    view->options, event, member_string(row, "type"), (uintmax_t)truth,
			    test_show_json(row_reading(row, event)));

	if (row_value_is_null(row, event) || (is_time && (is_exact || machine_is_guest())))
		return;
	if (score->allows_unknown &&
	    json_is_null(json_object_get(row_reading(row, event), "margin")))
		return;
	score->exact += is_exact;
	score->others += !is_exact;
	if (row_margin_holds(row, event, truth, slack))
		score->held += !is_exact;
	else if (is_exact)
		test_fail("%s", miss);
	else
		print_message("outside its margin: %s\n", miss);
}

/*
 * A stall loses the switches of whatever else runs on its CPU too, and so can use up the spans. Or
 * the kernel skips a hook. After either, "unknown" is the right margin, which neither holds nor
 * fails.
 */
static bool has_lost_count(const struct report *report)
{
	const json_t *losses = json_object_get(report->run, "losses");

	/* A few of the spans are bystanders', which are no loss. */
	return member_integer(losses, "missed_switches") > SPAN_LIMIT * 3 / 4 ||
	       member_integer(losses, "recursion_misses");
}

static void check_view(const struct stage *stage, size_t index, struct score *score)
{
	const struct view *view = &stage->views[index];
	const bool summary = strstr(view->options, "--summary");
	const struct report *report = counting_stop(stage->victims[index]);
	const json_t *twins = report_rows(counting_stop(stage->twins[index]), .summary = summary);
	const json_t *rows = report_rows(report, .summary = summary);
	const bool has_unattributed = json_array_size(report_rows(report, .type = "unattributed"));

	score->allows_unknown = has_lost_count(report);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i), *twin = twin_of(twins, row);
		const bool is_cpu = json_object_get(row, "cpu");
		uint64_t calls;

		/* A CPU's row is without what is unattributed, by definition. */
		if (!count_calls(stage, view, row, &calls) || (is_cpu && has_unattributed))
			continue;
		if (is_cpu && member_integer(row, "cpu") != (uint64_t)stage->cpu)
			calls = 0;
		judge(score, view, row, ORACLE, calls);
		if (!twin || strcmp(row_status(twin, "cs"), "exact") != 0)
			continue;
		judge(score, view, row, "cs", rows_count(twin, "cs"));
		judge(score, view, row, "task-clock", rows_count(twin, "task-clock"));
	}
}

/* A guest takes seconds to start a bpfstat, so there each test has one `third` of the views. */
static void play(bool loses_switches, bool loses_slots, int third)
{
	struct stage *stage = test_own(calloc(1, sizeof(*stage)));
	struct score score = { 0 };

	stage->view_count = (size_t)machine_scale(VIEWS, VIEWS / 3);
	stage->views = views + (size_t)machine_scale(0, third) * stage->view_count;
	stage_play(stage, loses_switches, loses_slots);

	for (size_t i = 0; i < stage->view_count; i++)
		check_view(stage, i, &score);
	print_message("%zu exact readings are right; %zu of %zu margins hold\n", score.exact,
		      score.held, score.others);
	assert_true(score.exact > 0);
	assert_true(score.others > 0);
	assert_between(score.held, 0.95 * (double)score.others, score.others);
}

static void lost_switches_leave_no_exact_row_wrong(void)
{
	play(true, false, 2);
}

static void lost_slots_leave_no_exact_row_wrong(void)
{
	play(false, true, 1);
}

static void all_losses_together_leave_no_exact_row_wrong(void)
{
	play(true, true, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(lost_switches_leave_no_exact_row_wrong),
		TEST(lost_slots_leave_no_exact_row_wrong),
		TEST(all_losses_together_leave_no_exact_row_wrong),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
