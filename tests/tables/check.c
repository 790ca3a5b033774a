// SPDX-License-Identifier: MIT
/* bpfstat on the tables in $PMU_EVENTS, beside what perf's own scripts make of them (truth.py). */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/tables/topdown.h"
#include "model/metrics/expression.h"
#include "support/process.h"
#include "support/sysfs.h"
#include "support/tables.h"

#define ROUNDS 20

static const struct model {
	const char *folder, *cpuid;
	enum core_kind core;
	unsigned int topdown_level;
} models[] = {
	{ "x86/skylake", "GenuineIntel-6-5E-3", CORE_SKYLAKE, 0 },
	{ "x86/skylakex", "GenuineIntel-6-55-4", CORE_SKYLAKE, 0 },
	{ "x86/cascadelakex", "GenuineIntel-6-55-7", CORE_SKYLAKE, 0 },
	{ "x86/icelake", "GenuineIntel-6-7E-5", CORE_ICE_LAKE, 1 },
	{ "x86/icelakex", "GenuineIntel-6-6A-6", CORE_ICE_LAKE, 1 },
	{ "x86/tigerlake", "GenuineIntel-6-8C-1", CORE_ICE_LAKE, 1 },
	{ "x86/rocketlake", "GenuineIntel-6-A7-1", CORE_ICE_LAKE, 1 },
	{ "x86/sapphirerapids", "GenuineIntel-6-8F-8", CORE_SAPPHIRE_RAPIDS, 2 },
	{ "x86/emeraldrapids", "GenuineIntel-6-CF-2", CORE_SAPPHIRE_RAPIDS, 2 },
	{ "x86/alderlake", "GenuineIntel-6-97-2", CORE_ALDER_LAKE, 2 },
	{ "x86/alderlaken", "GenuineIntel-6-BE-0", CORE_GRACEMONT, 1 },
	{ "x86/meteorlake", "GenuineIntel-6-AA-4", CORE_METEOR_LAKE, 2 },
	{ "x86/sierraforest", "GenuineIntel-6-AF-3", CORE_CRESTMONT, 1 },
	{ "x86/amdzen2", "AuthenticAMD-23-31-0", CORE_ZEN, 0 },
	{ "x86/amdzen3", "AuthenticAMD-25-1-1", CORE_ZEN, 0 },
	{ "x86/amdzen4", "AuthenticAMD-25-11-1", CORE_ZEN, 1 },
	{ "x86/amdzen5", "AuthenticAMD-26-2-1", CORE_ZEN, 1 },
	{ "arm64/arm/neoverse-n1", "0x00000000413fd0c1", CORE_NEOVERSE_N1, 0 },
	{ "arm64/arm/neoverse-v1", "0x00000000411fd401", CORE_NEOVERSE_V, 1 },
	{ "arm64/arm/neoverse-n2-v2", "0x00000000410fd490", CORE_NEOVERSE_N2, 1 },
	{ "arm64/arm/neoverse-n2-v2", "0x00000000410fd493", CORE_NEOVERSE_N2, 1 },
	{ "arm64/arm/neoverse-n2-v2", "0x00000000410fd4f1", CORE_NEOVERSE_V, 1 },
};

static const char *tree;

static bool is_first_of_its_folder(const struct model *model)
{
	return model == models || strcmp(model->folder, model[-1].folder) != 0;
}

static char *truth(const char *question)
{
	return test_format("%s",
			   process_output("python3 tests/tables/truth.py '%s' %s", tree, question));
}

static char *next_line(char **rest)
{
	return strtok_r(*rest, "\n", rest);
}

static void every_x86_and_arm64_expression_parses(void)
{
	char *rest = truth("expressions");
	size_t count = 0;

	for (char *line; (line = next_line(&rest)); count++) {
		const char *file = strsep(&line, "\t");
		struct expression expression = { 0 };
		struct error error;

		if (expression_parse(&expression, line, &error))
			test_fail("%s: %s in %s", file, error.cause, line);
		expression_free(&expression);
	}
	printf("%zu expressions\n", count);
	assert_true(count > 1000);
}

static size_t count_core_events(const struct table *table)
{
	size_t count = 0;

	for (size_t i = 0; i < table->event_count; i++)
		for (const struct table_event *event = table->events[i]; event;
		     event = event->namesake)
			count += !event->is_uncore;
	return count;
}

static size_t compare_codes(const struct model *model)
{
	const struct simulated_cpu cpu =
		cpu_with_tables(sysfs_of_core(model->core), model->cpuid, tree);
	char *rest = truth(test_format("events %s %s", cpu.sysfs, model->folder));
	size_t count = 0;

	for (char *line; (line = next_line(&rest)); count++) {
		const char *pmu = strsep(&line, "\t"), *name = strsep(&line, "\t");

		if (strcmp(cpu_encode(&cpu, test_format("%s/%s/", pmu, name)), line) != 0 ||
		    !strstr(cpu_encode(&cpu, name), line))
			test_fail("%s: %s is %s, not %s", model->folder, name,
				  cpu_encode(&cpu, name), line);
	}
	assert_int_equal(count_core_events(event_tables_content(cpu.tables)), count);
	printf("%-26s %5zu events\n", model->folder, count);
	return count;
}

static void every_core_event_gets_the_code_that_its_table_gives(void)
{
	size_t count = 0;

	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++)
		if (is_first_of_its_folder(model))
			count += compare_codes(model);
	printf("%zu events\n", count);
}

/* From "cpu 0x3c=7;cpu 0xc0=9". */
static double look_up_count(void *counts, const char *code)
{
	const char *found = strstr(counts, test_format("%s=", code));

	if (!found)
		test_fail("the table's formulas do not use %s", code);
	return strtod(found + strlen(code) + 1, NULL);
}

static size_t compare_topdown(const struct model *model, const struct simulated_cpu *cpu,
			      const struct event_list *list)
{
	const struct metric_set *metrics = &list->metrics;
	const char *names = "";
	size_t compared = 0;
	char *rest;

	for (size_t i = 0; i < metrics->count; i++)
		names = test_format("%s %s", names, metrics->items[i].definition.name);
	rest = truth(test_format("topdown %s %s %s %d %s", cpu->sysfs, model->folder, model->cpuid,
				 ROUNDS, names));
	for (char *counts; (counts = next_line(&rest));) {
		char *shares = next_line(&rest);

		for (size_t i = 0; i < metrics->count; i++, compared++) {
			const double wanted = strtod(shares, &shares);
			const double found = metric_value(list, i, look_up_count, counts);

			if (!(fabs(found - wanted) <= 1e-9 * (1 + fabs(wanted))))
				test_fail("%s: %s is %g, not %g", model->folder,
					  metrics->items[i].definition.name, found, wanted);
		}
	}
	assert_int_equal(compared, metrics->count * ROUNDS);
	return compared;
}

static void built_in_topdown_agrees_with_the_tables_on_random_counts(void)
{
	size_t compared = 0;

	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++) {
		const struct simulated_cpu cpu =
			cpu_with_tables(sysfs_of_core(model->core), model->cpuid, NULL);
		struct metric_request request = { .topdown_level = TOPDOWN_LEVELS };
		const struct event_list *list = NULL;
		struct error error;

		while (request.topdown_level && !(list = cpu_bind(&cpu, request, &error)))
			request.topdown_level--;
		if (request.topdown_level != model->topdown_level)
			test_fail("%s has level %u: %s", model->folder, request.topdown_level,
				  error.cause);
		if (!list)
			continue;
		compared += compare_topdown(model, &cpu, list);
		printf("%-26s %-22s level %u, %2zu metrics\n", model->folder, model->cpuid,
		       request.topdown_level, list->metrics.count);
	}
	printf("%zu values\n", compared);
}

/* A part of the error, for each good reason to refuse a metric. */
static const struct {
	const char *title, *part;
} reasons[] = {
	{ "need uncore events", "whole socket" },
	{ "need sampled latencies", "modifier 'R'" },
	{ "need too many events", "too many events" },
};

static size_t reason_of(const struct model *model, const struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (strstr(error->cause, reasons[i].part))
			return i;
	test_fail("%s: %s", model->folder, error->cause);
}

/* Metrics also name the events of these PMUs. */
static const char *add_other_pmus(const char *sysfs)
{
	static const char *const shared[] = { "cstate_core", "cstate_module", "cstate_pkg",
					      "uncore_arb", "uncore_cha_0" };

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		sysfs_write(sysfs, test_format("%s/cpumask", shared[i]), "0");
	sysfs_write(sysfs, "msr/type", "30");
	sysfs_write(sysfs, "msr/format/event", "config:0-63");
	sysfs_write(sysfs, "msr/events/tsc", "event=0x00");
	sysfs_write(sysfs, "msr/events/aperf", "event=0x01");
	sysfs_write(sysfs, "msr/events/smi", "event=0x04");
	return sysfs;
}

static void bind_each_metric(const struct model *model)
{
	const struct simulated_cpu cpu =
		cpu_with_tables(add_other_pmus(sysfs_of_core(model->core)), model->cpuid, tree);
	const struct table *table = event_tables_content(cpu.tables);
	size_t bound = 0, refused[ARRAY_SIZE(reasons)] = { 0 };

	for (size_t i = 0; i < table->metric_count; i++) {
		const struct metric_definition *metric = &table->metrics[i];
		const char *name = metric->pmu ? test_format("%s/%s/", metric->pmu, metric->name) :
						 metric->name;
		struct error error;

		if (cpu_bind(&cpu, (struct metric_request){ .names = &name, .name_count = 1 },
			     &error))
			bound++;
		else
			refused[reason_of(model, &error)]++;
	}
	printf("%-26s %3zu of %3zu", model->folder, bound, table->metric_count);
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (refused[i])
			printf(", %zu %s", refused[i], reasons[i].title);
	printf("\n");
}

static void every_metric_binds_or_is_refused_for_a_good_reason(void)
{
	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++)
		if (is_first_of_its_folder(model))
			bind_each_metric(model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_x86_and_arm64_expression_parses),
		TEST(every_core_event_gets_the_code_that_its_table_gives),
		TEST(built_in_topdown_agrees_with_the_tables_on_random_counts),
		TEST(every_metric_binds_or_is_refused_for_a_good_reason),
	};

	tree = getenv("PMU_EVENTS");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
