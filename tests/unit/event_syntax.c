// SPDX-License-Identifier: MIT
/* From the text of -e to a list of events: names, keys, groups, modifiers and refusals. */
#include <string.h>

#include "events/syntax/builtin.h"
#include "events/syntax/syntax.h"
#include "support/events.h"
#include "support/sysfs.h"

static struct event_list *parse(const char *text)
{
	return events_parse(sysfs_with_core(), text);
}

static const char *refusal(const char *text)
{
	return events_refusal(sysfs_with_core(), text);
}

static const char *keys(const struct event_list *list)
{
	const char *text = list->infos[0].key;

	for (size_t i = 1; i < list->count; i++)
		text = test_format("%s %s", text, list->infos[i].key);
	return text;
}

static bool share_group(const struct event_list *list, size_t a, size_t b)
{
	return list->infos[a].group == list->infos[b].group;
}

static void defaults_group_the_events_of_each_ratio(void)
{
	const struct event_list *list = parse(NULL);

	assert_string_equal(keys(list), "task-clock context-switches cpu-migrations page-faults "
					"cycles instructions branches branch-misses");
	assert_true(share_group(list, 4, 5) && share_group(list, 6, 7));
	assert_false(share_group(list, 3, 4) || share_group(list, 5, 6));
}

static void what_follows_from_the_switch_needs_no_counter(void)
{
	static const enum event_input inputs[] = {
		INPUT_ON_CPU_TIME,
		INPUT_ON_CPU_TIME,
		INPUT_SWITCHES,
		INPUT_SWITCHES,
		INPUT_MIGRATIONS,
		INPUT_VOLUNTARY_SWITCHES,
		INPUT_INVOLUNTARY_SWITCHES,
		INPUT_RUNQUEUE_WAIT,
		INPUT_USER_TIME,
		INPUT_SYSTEM_TIME,
		INPUT_DURATION,
		INPUT_COUNTER,
	};
	const struct event_list *list = parse(
		"task-clock,cpu-clock,cs,software/config=3/,migrations,voluntary-switches,"
		"involuntary-switches,runqueue-wait,user_time,system_time,duration_time,faults");

	assert_int_equal(list->count, ARRAY_SIZE(inputs));
	for (size_t i = 0; i < list->count; i++) {
		assert_int_equal(list->inputs[i], inputs[i]);
		assert_int_equal(list->infos[i].has_counter, i == 11);
		assert_int_equal(list->infos[i].is_time, i <= 1 || (i >= 7 && i <= 10));
	}
}

static void blanks_and_letter_case_do_not_matter(void)
{
	const struct event_list *list = parse(
		" CYCLES:U , { Faults ,\tl1-DCACHE-loads } :k,\n CPU/ Event = 0X3C , NAME = x /");

	assert_string_equal(keys(list), "CYCLES:U Faults l1-DCACHE-loads x");
	assert_string_equal(list->infos[0].canonical, "cycles:u");
	assert_string_equal(list->infos[1].canonical, "page-faults:k");
	assert_string_equal(list->infos[2].canonical, "L1-dcache-loads:k");
}

static void same_text_outside_groups_is_counted_once(void)
{
	const char *const texts[] = { "cycles,faults,cycles", "faults,page-faults" };
	const struct event_request request = { .texts = texts, .text_count = 2 };
	struct event_list list;
	struct error error;

	assert_int_equal(event_list_parse(&list, &request, &error), 0);
	assert_string_equal(keys(&list), "cycles faults page-faults");
	assert_string_equal(list.infos[2].canonical, "page-faults#2");
	event_list_free(&list);
}

static void copies_get_a_counter_and_a_key_each(void)
{
	const struct event_list *list =
		parse("cycles,{cycles,cycles},cycles/name=a/,cycles/name=b/,"
		      "faults/name=a/,cs/name='cycles#2'/,cs/name='x,y/z'/");

	assert_string_equal(keys(list), "cycles cycles#2 cycles#3 a b a#2 cycles#2#2 x,y/z");
	assert_string_equal(list->infos[2].label, "cycles");
}

static void groups_hold_only_counters_and_end_with_their_brace(void)
{
	const struct event_list *list = parse("{task-clock,cycles,faults},named{branches,cs},r1");

	assert_true(share_group(list, 1, 2));
	for (size_t i = 0; i < list->count; i++)
		for (size_t j = i + 1; j < list->count; j++)
			assert_int_equal(share_group(list, i, j), i == 1 && j == 2);
}

static void equal_filters_mean_the_same_code(void)
{
	const struct event_list *list =
		parse("cycles:u,{instructions}:u,branches:k,faults:D,r1:G,r2:ukh");

	assert_int_equal(list->infos[0].filter, list->infos[1].filter);
	assert_int_not_equal(list->infos[0].filter, list->infos[2].filter);
	assert_int_equal(list->infos[3].filter, 0);
	assert_int_not_equal(list->infos[4].filter, 0);
	assert_int_equal(list->infos[5].filter, 0);
}

static void pinning_leaves_the_guest_filter_alone(void)
{
	struct event_list *list = parse("instructions,cycles:D,r1:W,{r2:D,r3}");

	for (size_t i = 0; i < list->count; i++) {
		assert_true(events_attr(list, i, 0).exclude_guest);
		assert_int_equal(list->infos[i].filter, 0);
	}
}

static void filters_differ_where_only_one_event_has_guests(void)
{
	struct event_list *list = parse("cycles,cycles:GH,cycles:k,{cycles}:k,instructions:k");

	for (size_t i = 0; i < list->count; i++)
		for (size_t j = 0; j < i; j++)
			assert_int_equal(list->infos[i].filter == list->infos[j].filter,
					 i == 4 && j == 2);
}

static struct event_list *with_reference(const char *text, const char *reference)
{
	return events_request((struct event_request){ .pmu_directory = sysfs_with_core(),
						      .reference = reference },
			      text);
}

static void assert_reference_is(struct event_list *list, size_t event)
{
	for (size_t i = 0; i < list->count; i++) {
		assert_int_equal(list->infos[i].is_reference, i == event);
		assert_int_equal(events_attr(list, i, 0).pinned, i == event);
		assert_int_equal(share_group(list, i, event), i == event);
	}
	assert_true(events_attr(list, event, 0).exclude_guest);
}

static void reference_pins_the_event_that_is_there(void)
{
	struct event_list *list = with_reference("{cycles,r1},cycles:u,cpu-cycles,r2", "CYCLES");

	assert_int_equal(list->count, 5);
	assert_reference_is(list, 3);
}

static void reference_is_added_beside_groups_and_defaults(void)
{
	struct event_list *list = with_reference(NULL, "cycles");

	assert_string_equal(keys(list), test_format("%s cycles#2", keys(parse(NULL))));
	assert_reference_is(list, 8);
	assert_reference_is(with_reference("cycles", "cycles:u"), 1);
}

static void reference_is_one_event_with_a_counter(void)
{
	static const char *const cases[][2] = {
		{ "cycles,r1", "names 2" },
		{ "task-clock", "has none" },
		{ "cycels", "unknown event" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct event_request request = { .reference = cases[i][0] };
		struct event_list list;
		struct error error;

		assert_int_equal(event_list_parse(&list, &request, &error), -1);
		event_list_free(&list);
		assert_true(error.is_usage && error.hint[0]);
		assert_contains(error.cause, cases[i][1]);
	}
}

static void modifiers_on_derived_events_follow_perf_or_are_refused(void)
{
	const struct event_list *list =
		parse("task-clock:u,cs:k,cs:u,user_time:k,{runqueue-wait}:u");

	assert_int_equal(list->inputs[0], INPUT_ON_CPU_TIME);
	assert_int_equal(list->infos[0].filter, 0);
	assert_int_equal(list->inputs[1], INPUT_SWITCHES);
	assert_int_equal(list->inputs[2], INPUT_COUNTER);
	assert_int_equal(list->inputs[3], INPUT_USER_TIME);
	assert_int_equal(list->inputs[4], INPUT_RUNQUEUE_WAIT);
	assert_contains(refusal("voluntary-switches:u"), "without modifiers");
	assert_contains(refusal("runqueue-wait:G"), "without modifiers");
}

static void detail_adds_cache_events_that_are_not_there_yet(void)
{
	const struct event_list *list =
		events_request((struct event_request){ .detail = 1 }, "LLC-loads");

	assert_string_equal(keys(list),
			    "LLC-loads L1-dcache-loads L1-dcache-load-misses LLC-load-misses");
	assert_true(share_group(list, 1, 2));
	assert_int_equal(list->infos[2].role, ROLE_L1D_LOAD_MISSES);
	assert_int_equal(events_request((struct event_request){ .detail = 2 }, NULL)->count, 18);
	assert_int_equal(events_request((struct event_request){ .detail = 9 }, NULL)->count, 20);
}

static void check_listed_name(void *context, const struct event_name *name)
{
	const struct event_list *list =
		events_parse(context, name->alias ? name->alias : name->name);

	assert_string_equal(list->infos[0].canonical, name->name);
}

static void every_listed_name_parses_to_itself(void)
{
	static const uint32_t types[] = { PERF_TYPE_SOFTWARE, TYPE_TASK_EVENT, PERF_TYPE_HARDWARE,
					  PERF_TYPE_HW_CACHE };
	char *sysfs = test_format("%s", sysfs_with_core());

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		builtin_visit(types[i], check_listed_name, sysfs);
}

static void any_spelling_finds_an_event(void)
{
	const struct event_list *list =
		parse("faults,cycles:u,cycles:k,cs/name=Switches/,cpu/event=0x3c/,{faults}");

	assert_int_equal(event_list_find(list, "page-faults"), 0);
	assert_int_equal(event_list_find(list, "CPU-CYCLES:k"), 2);
	assert_int_equal(event_list_find(list, "cycles"), 1);
	assert_int_equal(event_list_find(list, "switches"), 3);
	assert_int_equal(event_list_find(list, "context-switches"), 3);
	assert_int_equal(event_list_find(list, "cpu/config=60/"), 4);
	assert_int_equal(event_list_find(list, "faults#2"), 5);
	assert_int_equal(event_list_find(list, "faults:u"), -1);
	assert_int_equal(event_list_find(list, "instructions"), -1);
	assert_int_equal(event_list_find(list, "{"), -1);
}

static void unknown_event_suggests_the_nearest_name(void)
{
	static const char *const cases[][2] = {
		{ "cycels", "'cycles'" },
		{ "instr", "'instructions'" },
		{ "task_clock", "'task-clock'" },
		{ "pagefaults:u", "'page-faults'" },
		{ "LLC-laod-misses", "'LLC-load-misses'" },
		{ "mem-laods", "'mem-loads'" },
		{ "cpu/mem-laods/", "'mem-loads'" },
		{ "cpu/umsak=1/", "'umask'" },
		{ "cup/event=1/", "'cpu'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_contains(refusal(cases[i][0]), "usage: ");
		assert_contains(refusal(cases[i][0]), test_format("did you mean %s?", cases[i][1]));
	}
	assert_lacks(refusal("qqqqzzzz"), "did you mean");
}

static void malformed_text_is_refused_with_the_reason(void)
{
	static const char *const cases[][2] = {
		{ "", "expected an event at the end" },
		{ "cycles,,faults", "expected an event before ',faults'" },
		{ "cycles faults", "expected ',' before 'faults'" },
		{ "{cycles", "expected ',' or '}'" },
		{ "{}", "expected an event" },
		{ "{cycles,{faults}}", "expected an event" },
		{ "cycles}", "expected ','" },
		{ "{cycles}:", "expected a modifier" },
		{ "cpu/event=1", "expected a closing '/'" },
		{ "cpu/event=/", "expected a value" },
		{ "cpu/name='x/", "expected a closing quote" },
		{ "cs/name=\033[2J/", "expected a value" },
		{ "cycles:x", "unknown modifier 'x'" },
		{ "cycles:ppp", "modifier 'p' is not supported" },
		{ "cycles:", "bad modifiers" },
		{ "cycles:u:k", "bad modifiers" },
		{ "{cycles,faults:D}", "put :D after the closing brace" },
		{ "cycles/umask=1/", "takes no term 'umask'" },
		{ "iTLB-stores", "unknown event" },
		{ "r10000000000000000", "unknown event" },
		{ "mem:0x1000:rw", "breakpoints" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *message = refusal(cases[i][0]);

		assert_contains(message, "usage: ");
		assert_contains(message, cases[i][1]);
	}
}

static void limits_are_named_when_passed(void)
{
	const char *text = "r0";

	for (int i = 1; i < COUNTER_LIMIT; i++)
		text = test_format("%s,r%x", text, (unsigned int)i);
	assert_int_equal(parse(test_format("%s,r0", text))->count, COUNTER_LIMIT);
	assert_contains(refusal(test_format("%s,cycles", text)), "the limit is 64");
	assert_contains(refusal(test_format("cs/name=%0*d/", EVENT_TEXT_LIMIT, 0)),
			"longer than 1024");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(defaults_group_the_events_of_each_ratio),
		TEST(what_follows_from_the_switch_needs_no_counter),
		TEST(blanks_and_letter_case_do_not_matter),
		TEST(same_text_outside_groups_is_counted_once),
		TEST(copies_get_a_counter_and_a_key_each),
		TEST(groups_hold_only_counters_and_end_with_their_brace),
		TEST(equal_filters_mean_the_same_code),
		TEST(pinning_leaves_the_guest_filter_alone),
		TEST(filters_differ_where_only_one_event_has_guests),
		TEST(reference_pins_the_event_that_is_there),
		TEST(reference_is_added_beside_groups_and_defaults),
		TEST(reference_is_one_event_with_a_counter),
		TEST(modifiers_on_derived_events_follow_perf_or_are_refused),
		TEST(detail_adds_cache_events_that_are_not_there_yet),
		TEST(every_listed_name_parses_to_itself),
		TEST(any_spelling_finds_an_event),
		TEST(unknown_event_suggests_the_nearest_name),
		TEST(malformed_text_is_refused_with_the_reason),
		TEST(limits_are_named_when_passed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
