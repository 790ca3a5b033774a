// SPDX-License-Identifier: MIT
/* The built-in top-down formulas on round counts. `make check-tables` compares them with perf's. */
#include <stdlib.h>
#include <string.h>

#include "support/scratch.h"
#include "support/sysfs.h"
#include "support/tables.h"

/* By the event's config. */
#define BIG_COUNTS \
	" 0x400=1000 0x8000=400 0x8100=100 0x8200=200 0x8300=300" \
	" 0x8400=150 0x8500=60 0x8600=120 0x8700=250"
#define SMALL_COUNTS " 0xc2=300 0x72=300 0x73=30 0x71=120 0x74=150 0x3c=200"
#define ZEN_COUNTS " 0x76=100 0xc1=240 0x7aa=300 0x1000001a0=120 0x100001ea0=150 0x1000060a0=30"
#define ARM_COUNTS " 0x11=100 0x10=1 0x3a=75 0x3b=100 0x3d=100 0x3e=200 0x3f=300"

static double look_up_count(void *counts, const char *code)
{
	const char *found = strstr(counts, test_format("%s=", strchr(code, ' ')));

	if (!found)
		test_fail("a formula uses %s", code);
	return strtod(strchr(found, '=') + 1, NULL);
}

/* Each metric's value in percent, or the refusal. */
static const char *shares(const char *sysfs, const char *cpuid, unsigned int level,
			  const char *counts)
{
	const struct simulated_cpu cpu = cpu_with_tables(sysfs, cpuid, NULL);
	const char *text = "";
	struct error error;
	const struct event_list *list =
		cpu_bind(&cpu, (struct metric_request){ .topdown_level = level }, &error);

	if (!list)
		return test_format("%s\n%s", error.cause, error.hint);
	for (size_t i = 0; i < list->metrics.count; i++)
		text = test_format("%s%s%g", text, i ? " " : "",
				   metric_value(list, i, look_up_count, (void *)counts));
	return text;
}

/* In the order retiring, bad speculation, front end, back end. */
static void each_core_has_its_formulas_and_corrections(void)
{
	static const struct {
		enum core_kind core;
		unsigned int level;
		const char *cpuid, *counts, *shares;
	} cases[] = {
		{ CORE_ICE_LAKE, 1, "GenuineIntel-6-6A-6", BIG_COUNTS " 0x100d=20 0x104010d=2",
		  "40 11 18 31" },
		{ CORE_SAPPHIRE_RAPIDS, 1, "GenuineIntel-6-8F-8", BIG_COUNTS " 0x10ad=20",
		  "40 12 18 30" },
		{ CORE_SAPPHIRE_RAPIDS, 2, "GenuineIntel-6-8F-8", BIG_COUNTS " 0x10ad=20",
		  "40 12 18 30 15 25 6 6 10 8 25 5" },
		{ CORE_SAPPHIRE_RAPIDS, 1, "GenuineIntel-19-1-0", BIG_COUNTS, "40 10 20 30" },
		{ CORE_ALDER_LAKE, 1, "GenuineIntel-6-97-2", BIG_COUNTS SMALL_COUNTS " 0x10ad=20",
		  "30 43 12 15 40 12 18 30" },
		{ CORE_CRESTMONT, 1, "GenuineIntel-6-AF-3", SMALL_COUNTS, "25 2.5 10 12.5" },
		{ CORE_CRESTMONT, 1, "GenuineIntel-19-1-0", SMALL_COUNTS, "50 5 20 25" },
		{ CORE_ZEN, 1, "AuthenticAMD-25-11-1", ZEN_COUNTS, "40 10 20 25 5" },
		{ CORE_ZEN, 1, "AuthenticAMD-26-2-1", ZEN_COUNTS, "30 7.5 15 18.75 3.75" },
		{ CORE_NEOVERSE_N2, 1, "0x410fd490", ARM_COUNTS, "45 19 19 17" },
		{ CORE_NEOVERSE_N2, 1, "0x410fd493", ARM_COUNTS, "30 14 39 17" },
		{ CORE_NEOVERSE_V, 1, "0x411fd401", ARM_COUNTS, "46.875 19.625 21 12.5" },
		{ CORE_NEOVERSE_N2, 1, "0x410fd8e0", ARM_COUNTS, "30 10 40 20" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(shares(sysfs_of_core(cases[i].core), cases[i].cpuid,
					   cases[i].level, cases[i].counts),
				    cases[i].shares);
}

static void cpu_without_topdown_is_told_why(void)
{
	static const struct {
		enum core_kind core;
		unsigned int level;
		const char *cpuid, *why;
	} cases[] = {
		{ CORE_SKYLAKE, 1, "GenuineIntel-6-5E-3", "Intel has them since Ice Lake" },
		{ CORE_SKYLAKE, 1, "GenuineIntel-6-8F-8", "unless a hypervisor hides them" },
		{ CORE_ZEN, 1, "AuthenticAMD-25-21-0", "it is for Zen 4 and 5" },
		{ CORE_ZEN, 1, "AuthenticAMD-25-1-1", "it is for Zen 4 and 5" },
		{ CORE_NEOVERSE_N1, 1, "0x413fd0c1", "needs stall_slot events" },
		{ CORE_ICE_LAKE, 2, "GenuineIntel-6-6A-6", "only level 1" },
		{ CORE_SAPPHIRE_RAPIDS, 3, "GenuineIntel-6-8F-8", "metric group TopdownL3" },
	};

	assert_contains(shares(sysfs_without_core(), "AuthenticAMD-25-11-1", 1, ""),
			"needs hardware counters");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(
			shares(sysfs_of_core(cases[i].core), cases[i].cpuid, cases[i].level, ""),
			cases[i].why);
}

static void table_keeps_its_own_formula_and_gains_the_others(void)
{
	const char *path = scratch_path("table.json");
	const struct simulated_cpu cpu =
		cpu_with_tables(sysfs_of_core(CORE_ZEN), "AuthenticAMD-25-11-1", path);
	const struct metric_definition *metrics;
	struct error error;
	size_t count;

	scratch_write(path,
		      "[{\"MetricName\":\"retiring\",\"MetricExpr\":\"7\",\"MetricGroup\":\"P\"}]");
	assert_int_equal(event_tables_metrics(cpu.tables, &metrics, &count, &error), 0);
	assert_int_equal(count, 5);
	assert_string_equal(metrics[0].expression, "7");
	assert_string_equal(metrics[0].groups, "P;TopdownL1");
	assert_string_equal(metrics[1].groups, "TopdownL1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_core_has_its_formulas_and_corrections),
		TEST(cpu_without_topdown_is_told_why),
		TEST(table_keeps_its_own_formula_and_gains_the_others),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
