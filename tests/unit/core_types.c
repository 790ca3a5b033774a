// SPDX-License-Identifier: MIT
/* What --no-merge and --cputype make of a list of events, on made-up PMUs. */
#include <stdlib.h>

#include "support/events.h"
#include "support/sysfs.h"

#define EACH .core_types.splits = true
#define ON_HYBRID(...) \
	((struct event_request){ .pmu_directory = sysfs_add_topdown(sysfs_hybrid(1)), __VA_ARGS__ })

/* "KEY=GROUP ..." */
static const char *keys_of(struct event_request request, const char *text)
{
	const struct event_list *list = events_request(request, text);
	const char *keys = "";

	for (size_t i = 0; i < list->count; i++)
		keys = test_format("%s%s%s=%d", keys, i ? " " : "", list->infos[i].key,
				   list->infos[i].group);
	return keys;
}

static const char *refusal_of(struct event_request request, const char *text)
{
	struct event_list *list = test_own(calloc(1, sizeof(*list)));
	struct error error;
	int result;

	request.texts = &text;
	request.text_count = 1;
	result = event_list_parse(list, &request, &error);
	event_list_free(list);
	assert_int_equal(result, -1);
	assert_true(error.is_usage);
	return test_format("%s\n%s", error.cause, error.hint);
}

static void each_core_type_gets_its_own_events_and_groups(void)
{
	static const char *const cases[][2] = {
		{ "cycles:u,cs", "cpu_atom/cycles:u/=0 cpu_core/cycles:u/=1 cs=2" },
		{ "cycles,cycles,cpu_atom/cycles/", "cpu_atom/cycles/=0 cpu_core/cycles/=1" },
		{ "{cycles,faults,r3c},{branches}",
		  "cpu_atom/cycles/=0 faults=0 cpu_atom/r3c/=0 cpu_core/cycles/=3 cpu_core/r3c/=3 "
		  "cpu_atom/branches/=5 cpu_core/branches/=6" },
		{ "{cpu_core/cycles/,branches}",
		  "cpu_atom/branches/=0 cpu_core/cycles/=1 cpu_core/branches/=1" },
		{ "mem-loads/ldlat=9/u",
		  "cpu_atom/mem-loads,ldlat=9/u=0 cpu_core/mem-loads,ldlat=9/u=1" },
		{ "cycles/name=c/", "cpu_atom/c/=0 cpu_core/c/=1" },
		{ "topdown-retiring",
		  "cpu_atom/topdown-retiring/=0 cpu_core/slots/=1 cpu_core/topdown-retiring/=1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(keys_of(ON_HYBRID(EACH), cases[i][0]), cases[i][1]);
}

static void split_event_is_the_one_that_names_its_pmu(void)
{
	struct event_list *split = events_request(ON_HYBRID(EACH), "cpu-cycles:u,mem-loads");
	struct event_list *typed = events_request(
		ON_HYBRID(),
		"cpu_atom/cycles/u,cpu_core/cycles/u,cpu_atom/mem-loads/,cpu_core/mem-loads/");

	assert_int_equal(split->count, typed->count);
	for (size_t i = 0; i < typed->count; i++) {
		const struct perf_event_attr found = events_attr(split, i, !(i % 2));
		const struct perf_event_attr wanted = events_attr(typed, i, !(i % 2));

		assert_string_equal(split->infos[i].canonical, typed->infos[i].canonical);
		assert_int_equal(split->infos[i].filter, typed->infos[i].filter);
		assert_memory_equal(&found, &wanted, sizeof(found));
		assert_null(encoding_variant(split->encodings[i], (int)i % 2));
	}
}

static void defaults_are_split_and_the_reference_is_not(void)
{
	const char *keys = keys_of(ON_HYBRID(EACH, .detail = 1, .reference = "cycles"), NULL);

	assert_contains(keys, "cpu_atom/cycles/=4 cpu_atom/instructions/=4 cpu_core/cycles/=6");
	assert_contains(keys, "cpu_core/LLC-load-misses/=18 cycles=20");
}

static void one_type_counts_what_names_no_other(void)
{
	const struct event_request request = ON_HYBRID(.core_types.only = "atom");

	assert_string_equal(keys_of(request, "cycles,cpu_core/branches/,cs,topdown-retiring"),
			    "cycles=0 cpu_core/branches/=1 cs=2 topdown-retiring=3");
	assert_string_equal(keys_of(ON_HYBRID(EACH, .core_types.only = "cpu_core"), "cycles"),
			    "cpu_core/cycles/=0");
	assert_null(encoding_variant(events_request(request, "cycles")->encodings[0], 0));
	assert_contains(refusal_of(request, "slots"), "cpu_atom has no event 'slots'");
}

static void machine_with_one_type_is_left_alone(void)
{
	struct event_request request = { .pmu_directory = sysfs_with_core(), EACH };

	assert_string_equal(keys_of(request, "cycles,mem-loads"), "cycles=0 mem-loads=1");
	request.core_types.only = "cpu";
	assert_string_equal(keys_of(request, "cycles"), "cycles=0");
	request.core_types.only = "core";
	assert_contains(refusal_of(request, "cs"), "all of one type");
}

static void unknown_type_is_refused_with_those_that_exist(void)
{
	assert_string_equal(refusal_of(ON_HYBRID(.core_types.only = "power"), "cycles"),
			    "this machine has no core type 'power'\nit has cpu_atom, cpu_core");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_core_type_gets_its_own_events_and_groups),
		TEST(split_event_is_the_one_that_names_its_pmu),
		TEST(defaults_are_split_and_the_reference_is_not),
		TEST(one_type_counts_what_names_no_other),
		TEST(machine_with_one_type_is_left_alone),
		TEST(unknown_type_is_refused_with_those_that_exist),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
