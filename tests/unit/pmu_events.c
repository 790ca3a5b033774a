// SPDX-License-Identifier: MIT
/* Events that sysfs describes: formats, named events, units, core types and shared PMUs. */
#include "support/events.h"
#include "support/sysfs.h"

#define BIG_CPU 0
#define SMALL_CPU 4

static void terms_land_in_the_bits_of_their_format(void)
{
	struct event_list *list = events_parse(
		sysfs_with_core(), "cpu/event=0xabc,umask=3,inv,ldlat=65535,frontend=0x11/");
	const struct perf_event_attr attr = events_attr(list, 0, 0);

	assert_int_equal(attr.type, BIG_CORE_TYPE);
	assert_int_equal(attr.config, 0xa008003bc);
	assert_int_equal(attr.config1, 0xffff);
	assert_int_equal(attr.config2, 0x1100);
}

static void counting_never_asks_for_a_period(void)
{
	struct event_list *list =
		events_parse(sysfs_with_core(), "cpu/event=1,period=1/,cycles/freq=9/");

	assert_int_equal(events_attr(list, 0, 0).sample_period, 0);
	assert_int_equal(events_attr(list, 1, 0).sample_period, 0);
}

static void named_event_brings_its_unit_and_scale(void)
{
	const struct event_list *list =
		events_parse(sysfs_with_core(), "cpu/lines-in/,LINES-IN:u,mem-loads");

	for (size_t i = 0; i < 2; i++) {
		assert_string_equal(list->infos[i].unit, "MiB");
		assert_true(list->infos[i].scale == 64.0 / (1 << 20));
	}
	assert_string_equal(list->infos[1].canonical, "cpu/lines-in/u");
	assert_string_equal(list->infos[2].unit, "");
	assert_true(list->infos[2].scale == 1);
}

static void only_an_unaltered_event_keeps_its_role(void)
{
	const struct event_list *list = events_parse(
		sysfs_with_core(), "cpu/cpu-cycles/,cpu/instructions,name=x/,cpu/cpu-cycles,inv/");

	assert_int_equal(list->infos[0].role, ROLE_CYCLES);
	assert_int_equal(list->infos[1].role, ROLE_INSTRUCTIONS);
	assert_int_equal(list->infos[2].role, ROLE_OTHER);
}

static void wrong_terms_are_refused(void)
{
	static const char *const cases[][2] = {
		{ "cpu/umask=256/", "from 0 to 0xff" },
		{ "cpu/event=0x1000/", "from 0 to 0xfff" },
		{ "cpu/event=-1/", "bad value '-1'" },
		{ "cpu/event=0x/", "bad value" },
		{ "cpu/config=18446744073709551616/", "bad value" },
		{ "cpu/config3=1/", "no term 'config3'" },
		{ "cpu/by-mask/", "needs a value for 'cmask'" },
		{ "cpu/mem-loads,lines-in/", "are two events" },
		{ "cpu/branches,inv/", "takes no terms" },
		{ "cpu/lines-in.scale/", "no event or term" },
	};
	const char *sysfs = sysfs_with_core();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(events_refusal(sysfs, cases[i][0]), cases[i][1]);
	assert_int_equal(events_attr(events_parse(sysfs, "cpu/by-mask,cmask=2/"), 0, 0).config,
			 0x2000011);
}

static void broken_sysfs_files_never_become_numbers(void)
{
	static const char *const cases[][2] = {
		{ "cpu/format/umask", "config:60-64" },
		{ "cpu/format/umask", "config9:0-7" },
		{ "cpu/format/umask", "config:" },
		{ "cpu/events/lines-in.scale", "nan" },
		{ "cpu/events/lines-in.scale", "1e999" },
		{ "cpu/events/lines-in.scale", "-1" },
		{ "cpu/events/lines-in.scale", "0,5" },
		{ "cpu/events/lines-in.scale", "" },
		{ "cpu/type", "many" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *sysfs = sysfs_with_core();

		sysfs_write(sysfs, cases[i][0], cases[i][1]);
		assert_contains(events_refusal(sysfs, "cpu/lines-in/"), cases[i][0]);
	}
}

static void what_belongs_to_no_thread_is_refused(void)
{
	static const char *const texts[] = { "power/energy-pkg/", "energy-pkg",
					     "uncore_imc_0/config=1/", "uncore_imc/cas_count_read/",
					     "imc/config=1/" };
	const char *sysfs = sysfs_with_core();

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		assert_contains(events_refusal(sysfs, texts[i]), "usage: ");
		assert_contains(events_refusal(sysfs, texts[i]), "not for a thread");
	}
}

static void each_core_type_gets_its_own_encoding(void)
{
	const char *sysfs = sysfs_hybrid(SMALL_CPU);
	struct event_list *list;

	sysfs_write(sysfs, "cpu_atom/events/mem-loads", "event=0xd0,umask=0x5");
	list = events_parse(sysfs, "instructions,r1a8,mem-loads");
	assert_int_equal(list->count, 3);
	assert_int_equal(events_attr(list, 0, BIG_CPU).config, (uint64_t)BIG_CORE_TYPE << 32 | 1);
	assert_int_equal(events_attr(list, 0, SMALL_CPU).config,
			 (uint64_t)SMALL_CORE_TYPE << 32 | 1);
	assert_int_equal(events_attr(list, 1, BIG_CPU).type, BIG_CORE_TYPE);
	assert_int_equal(events_attr(list, 1, SMALL_CPU).type, SMALL_CORE_TYPE);
	assert_int_equal(events_attr(list, 2, BIG_CPU).config, 0x1cd);
	assert_int_equal(events_attr(list, 2, SMALL_CPU).config, 0x5d0);
	assert_string_equal(list->infos[2].canonical, "mem-loads");
}

static void events_of_different_core_types_form_no_ratio(void)
{
	struct event_list *list = events_parse(
		sysfs_hybrid(SMALL_CPU),
		"cpu_core/cycles/,cpu_core/instructions/,cpu_atom/instructions/,instructions");

	assert_null(encoding_variant(list->encodings[0], SMALL_CPU));
	assert_null(encoding_variant(list->encodings[2], BIG_CPU));
	assert_int_equal(list->infos[0].filter, list->infos[1].filter);
	assert_int_not_equal(list->infos[0].filter, list->infos[2].filter);
	assert_int_not_equal(list->infos[0].filter, list->infos[3].filter);
}

static void core_type_takes_in_a_cpu_that_comes_online(void)
{
	const char *sysfs = sysfs_hybrid(SMALL_CPU);
	struct event_list *list = events_parse(sysfs, "r1");

	assert_null(encoding_variant(list->encodings[0], 8000));
	sysfs_write(sysfs, "cpu_atom/cpus", "4,8000");
	pmus_reread_cpus(list->pmus);
	assert_int_equal(events_attr(list, 0, 8000).type, SMALL_CORE_TYPE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(terms_land_in_the_bits_of_their_format),
		TEST(counting_never_asks_for_a_period),
		TEST(named_event_brings_its_unit_and_scale),
		TEST(only_an_unaltered_event_keeps_its_role),
		TEST(wrong_terms_are_refused),
		TEST(broken_sysfs_files_never_become_numbers),
		TEST(what_belongs_to_no_thread_is_refused),
		TEST(each_core_type_gets_its_own_encoding),
		TEST(events_of_different_core_types_form_no_ratio),
		TEST(core_type_takes_in_a_cpu_that_comes_online),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
