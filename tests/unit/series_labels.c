// SPDX-License-Identifier: MIT
/* The exporter's levels by app, and what it says of each cgroup's owners. */
#include "support/exposition.h"

#define WHO(...) \
	.labels = &(struct label_values) \
	{ \
		.texts = { __VA_ARGS__ } \
	}
#define NO_OWNERS "service=\"\",container=\"\",pod=\"\",namespace=\"\""
#define APP_FAULTS \
	"bpfstat_app_events_total{app=\"%s\",user=\"%s\"," NO_OWNERS ",event=\"page-faults\"}"
#define ID "0123456789ab"
#define BOX .cgroup = "/pod7/" ID "cdef", .ns = MS

static void apps_of_one_process_name_have_their_own_series(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "w", .ns = MS, .faults = 1, WHO("a.py --key=hush", "a.py", "ann"));
	ACT(fixture, 1, "w", .ns = MS, .faults = 20, WHO("a.py -v", "a.py", "ann"));
	ACT(fixture, 2, "w", .ns = MS, .faults = 300, WHO("b.py", "b.py", "ann"));
	ACT(fixture, 3, "w", .ns = MS, .faults = 4000, WHO([LABEL_USER] = "bob"));
	page = fixture_settle(fixture);

	assert_int_equal(metrics_get(page, APP_FAULTS, "a.py", "ann")->units, 21);
	assert_int_equal(metrics_get(page, APP_FAULTS, "b.py", "ann")->units, 300);
	assert_int_equal(metrics_get(page, APP_FAULTS, "", "bob")->units, 4000);
	assert_int_equal(metrics_get(page, FAULTS, "w")->units, 4321);
	assert_lacks(page->text, "hush");
	assert_lacks(page->text, "bpfstat_app_thread_");
	metrics_check_levels(page, 0);
}

static void app_thread_adds_the_name_of_the_thread(void)
{
	struct fixture *fixture = START(.levels[LEVEL_APP_THREAD] = true, .folds_last_only = true);
	const char *labels = "{app=\"a.jar\",user=\"\"," NO_OWNERS ",thread=\"pool-1-thread-*\"}";
	const struct metrics *page;

	ACT(fixture, 0, "pool-1-thread-1", .ns = MS, WHO([LABEL_APP] = "a.jar"));
	ACT(fixture, 1, "pool-1-thread-2", .ns = MS, WHO([LABEL_APP] = "a.jar"));
	ACT(fixture, 2, "pool-2-thread-1", .ns = MS, WHO([LABEL_APP] = "a.jar"));
	page = fixture_settle(fixture);
	assert_int_equal(metrics_get(page, "bpfstat_app_thread_threads%s", labels)->units, 2);
	metrics_get(page, "bpfstat_app_thread_busiest_cpu_ratio%s", labels);
}

static unsigned int labels_needed(struct series_options options)
{
	const struct view view = levels_view(&options);

	return view_needs(&view) >> NEED_LABELS_SHIFT;
}

static void level_needs_only_the_labels_that_it_prints(void)
{
	const unsigned int of_apps =
		LABEL_BIT(LABEL_APP) | LABEL_BIT(LABEL_USER) | LABELS_OF_CGROUP;
	const unsigned int expected[LEVEL_COUNT] = {
		[LEVEL_CGROUP] = LABELS_OF_CGROUP,
		[LEVEL_APP] = of_apps,
		[LEVEL_APP_THREAD] = of_apps,
	};

	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		struct series_options options = { 0 };

		options.levels[level] = true;
		assert_int_equal(labels_needed(options), expected[level]);
	}
}

static void check_only_info(struct fixture *fixture, const char *owners)
{
	const struct metrics *page = fixture_settle(fixture);

	assert_int_equal(metrics_sum(page, "bpfstat_cgroup_info", ""), 1);
	metrics_get(page, "bpfstat_cgroup_info{cgroup=\"/pod7/" ID "cdef\",service=\"\",%s}",
		    owners);
}

static void cgroup_has_one_info_which_takes_a_late_name_and_keeps_it(void)
{
	struct fixture *fixture = START();
	const char *named = "container=\"de\",pod=\"db-0\",namespace=\"shop\"";

	ACT(fixture, 0, "w", BOX, WHO([LABEL_CONTAINER] = ID, "7"));
	check_only_info(fixture, "container=\"" ID "\",pod=\"7\",namespace=\"\"");
	ACT(fixture, 1, "w", BOX, WHO([LABEL_CONTAINER] = ID, "db-0", "shop"));
	check_only_info(fixture, "container=\"" ID "\",pod=\"db-0\",namespace=\"shop\"");
	ACT(fixture, 2, "w", BOX, WHO([LABEL_CONTAINER] = "de", "db-0", "shop"));
	check_only_info(fixture, named);
	ACT(fixture, 0, "w", BOX, .state = ACCOUNT_EXITED, WHO([LABEL_CONTAINER] = ID, "7"));
	check_only_info(fixture, named);
}

/* The fixture fails on a page with more than the most series, or with one series twice. */
static void full_page_has_an_info_for_each_cgroup_on_it(void)
{
	struct fixture *fixture =
		fixture_start((struct series_options){ .levels[LEVEL_CGROUP] = true }, 300);
	const struct metrics *page;

	for (uint32_t i = 0; i < 100; i++)
		ACT(fixture, i, "w", .cgroup = test_format("/%u", i), .ns = MS);
	page = fixture_settle(fixture);
	assert_int_equal(metrics_sum(page, "bpfstat_cgroup_info", "[other]"), 1);
	assert_int_equal(metrics_sum(page, "bpfstat_cgroup_info", "cgroup=\"/"),
			 metrics_sum(page, "bpfstat_cgroup_threads", "cgroup=\"/"));
}

static void app_that_calls_itself_other_is_not_the_overflow(void)
{
	struct fixture *fixture = fixture_start((struct series_options){ 0 }, 500);
	const char *other = SERIES_OTHER;
	const struct metrics *page;

	ACT(fixture, 0, "w", .ns = 9 * MS, .faults = 7, WHO(NULL, other, other));
	ACT(fixture, 1, "w", .ns = 9 * MS, WHO(NULL, other, other, other, other, other, other));
	for (uint32_t i = 2; i < 100; i++)
		ACT(fixture, i, "w", .ns = MS, .faults = 1, WHO(NULL, test_format("%u", i)));
	page = fixture_settle(fixture);
	assert_int_equal(metrics_get(page, APP_FAULTS, other, other)->units, 7);
	assert_true(metrics_sum(page, "bpfstat_app_threads", "service=\"[other]\"") > 1);
	metrics_check_levels(page, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(apps_of_one_process_name_have_their_own_series),
		TEST(app_thread_adds_the_name_of_the_thread),
		TEST(level_needs_only_the_labels_that_it_prints),
		TEST(cgroup_has_one_info_which_takes_a_late_name_and_keeps_it),
		TEST(full_page_has_an_info_for_each_cgroup_on_it),
		TEST(app_that_calls_itself_other_is_not_the_overflow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
