// SPDX-License-Identifier: MIT
/* Events that sysfs describes: formats, named events, units, core types and shared PMUs. */
#include "events/pmu/vendor_errata.h"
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

static void gauge_is_refused_in_any_spelling(void)
{
	static const char *const texts[] = { "msr/cpu_thermal_margin/", "cpu_thermal_margin",
					     "msr/event=7/", "msr/config=0x7,name=t/" };
	const char *sysfs = sysfs_without_core();

	sysfs_write(sysfs, "msr/type", "9");
	sysfs_write(sysfs, "msr/format/event", "config:0-63");
	sysfs_write(sysfs, "msr/events/aperf", "event=0x01");
	sysfs_write(sysfs, "msr/events/cpu_thermal_margin", "event=0x07");
	sysfs_write(sysfs, "msr/events/cpu_thermal_margin.snapshot", "1");
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_contains(events_refusal(sysfs, texts[i]),
				"usage: msr/cpu_thermal_margin/ is a gauge");
	assert_int_equal(events_parse(sysfs, "msr/aperf/,msr/event=6/")->count, 2);
}

static void counts_in_different_units_are_not_added(void)
{
	const char *sysfs = sysfs_hybrid(SMALL_CPU);

	sysfs_write(sysfs, "cpu_atom/events/lines-in.scale", "2");
	assert_contains(events_refusal(sysfs, "lines-in"), "cpu_atom/lines-in/,cpu_core/lines-in/");
}

/* The keys, with a bar between groups. */
static const char *grouping(const struct event_list *list)
{
	const char *text = list->infos[0].key;

	for (size_t i = 1; i < list->count; i++)
		text = test_format("%s%s%s", text,
				   list->infos[i].group == list->infos[i - 1].group ? " " : " | ",
				   list->infos[i].key);
	return text;
}

static void topdown_events_are_led_by_slots_of_their_own_modes(void)
{
	static const char *const cases[][2] = {
		{ "slots,topdown-retiring", "slots topdown-retiring" },
		{ "r1,topdown-retiring,r2,slots,topdown-be-bound",
		  "r1 | slots topdown-retiring topdown-be-bound | r2" },
		{ "{r1,topdown-retiring,slots}", "slots r1 topdown-retiring" },
		{ "topdown-retiring,r8300", "slots topdown-retiring r8300" },
		{ "slots,topdown-retiring:u", "slots | slots:u topdown-retiring:u" },
		{ "{topdown-retiring}:k", "slots:k topdown-retiring" },
		{ "{slots,r1},topdown-retiring", "slots r1 topdown-retiring" },
		{ "{topdown-retiring},{topdown-be-bound}",
		  "slots topdown-retiring | slots#2 topdown-be-bound" },
		{ "slots,r1", "slots | r1" },
	};
	const char *sysfs = sysfs_add_topdown(sysfs_with_core());

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(grouping(events_parse(sysfs, cases[i][0])), cases[i][1]);
	assert_true(events_attr(events_parse(sysfs, "topdown-retiring:D"), 0, 0).pinned);
	assert_int_equal(
		event_list_find(events_parse(sysfs, "topdown-retiring"), "cpu/topdown-retiring/"),
		1);
	assert_contains(events_refusal(sysfs, "{slots,topdown-retiring:u}"), "modes of 'slots'");
}

static void topdown_events_without_slots_are_ordinary(void)
{
	const char *hybrid = sysfs_add_topdown(sysfs_hybrid(SMALL_CPU));

	assert_string_equal(grouping(events_parse(sysfs_with_core(), "r8000,r400")),
			    "r8000 | r400");
	assert_string_equal(grouping(events_parse(hybrid, "slots,cpu_atom/topdown-retiring/")),
			    "slots | cpu_atom/topdown-retiring/");
}

/* What a release of libpfm4 may get wrong that the errata do not know. */
static void code_of_a_fixed_counter_suits_only_its_own_event(void)
{
	static const struct {
		const char *name;
		uint64_t config;
		bool is_false;
	} cases[] = {
		{ "topdown.slots", 0x400, false },
		{ "spr::TOPDOWN_M:RETIRING:u", 0x8000, false },
		{ "topdown.new_slots", 0x400, true },
		{ "topdown.slots", 0x200, true },
		{ "cpu_clk_unhalted.core:c=2", 0x2000200, true },
		{ "topdown.new_slots", 0x4a4, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(
			errata_is_false_fixed_code(cases[i].name,
						   &(struct event_code){ 4, { cases[i].config } }),
			cases[i].is_false);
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
		TEST(gauge_is_refused_in_any_spelling),
		TEST(counts_in_different_units_are_not_added),
		TEST(topdown_events_are_led_by_slots_of_their_own_modes),
		TEST(topdown_events_without_slots_are_ordinary),
		TEST(code_of_a_fixed_counter_suits_only_its_own_event),
		TEST(each_core_type_gets_its_own_encoding),
		TEST(events_of_different_core_types_form_no_ratio),
		TEST(core_type_takes_in_a_cpu_that_comes_online),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
