// SPDX-License-Identifier: MIT
/* A German locale, built in a scratch folder, changes no machine format. */
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/fields.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/scene_report.h"
#include "support/scratch.h"

#define GERMAN "de_DE.ISO-8859-1"

static void leave_german(void *unused)
{
	(void)unused;
	setlocale(LC_ALL, "C");
	unsetenv("LOCPATH");
}

static void enter_german(void)
{
	const char *folder = scratch_folder();

	require_program("localedef");
	if (access("/usr/share/i18n/locales/de_DE", R_OK))
		test_skip_outside_ci("the sources of the locales are not installed");
	process_output("localedef -i de_DE -f ISO-8859-1 %s/" GERMAN, folder);
	setenv("LOCPATH", folder, 1);
	test_defer(leave_german, NULL);
	assert_non_null(setlocale(LC_ALL, GERMAN));
	assert_string_equal(test_format("%.1f", 1.5), "1,5");
}

/* With every kind of fraction: times, ratios, a scale, means and percentages. */
static const struct report *report_with_fractions(void)
{
	struct scene *scene = scene_new();
	struct accumulator *accumulator;

	scene_event(scene, "task-clock", ROLE_TASK_CLOCK);
	scene_event(scene, "cycles", ROLE_CYCLES);
	scene_event(scene, "scaled", ROLE_OTHER)->scale = 0.5;
	accumulator = scene_accumulator(scene, &(struct view){ 0 });
	for (uint64_t run = 1; run <= 2; run++) {
		scene_slice(scene, .serial = 1, .comm = "gr\xc3\xbcn\xfc", .ns = 1234567,
			    .readings = { WHOLE(1234567, 1234567),
					  PART(1000003 * run, 1234567, 765432),
					  WHOLE(7, 1234567) });
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	return scene_take_report(accumulator);
}

static void same_report_is_the_same_byte_for_byte(void)
{
	static const struct format *const formats[] = { &format_jsonl, &format_csv,
							&format_perf_csv, &format_perf_json };
	const struct format_context context = { .separator = ",",
						.is_file = true,
						.interval_ns = NS_PER_SECOND };
	const struct report *report = report_with_fractions();
	const char *in_c[ARRAY_SIZE(formats)];

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		in_c[i] = scene_render(report, formats[i], &context);
	enter_german();
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		assert_string_equal(scene_render(report, formats[i], &context), in_c[i]);
}

static const char *output_in_german(const char *options)
{
	return process_output("env LC_ALL=" GERMAN
			      " bpfstat -e task-clock -r 2 -o - %s -- actor spin=2",
			      options);
}

static void program_keeps_its_decimal_points(void)
{
	const json_t *fields;

	enter_german();
	fields = fields_split(output_in_german("-x,"), ",");
	assert_int_equal(json_array_size(fields), 8);
	assert_contains(fields_at(fields, 0), ".");
	assert_contains(output_in_german("-j"), "\"pcnt-running\" : 100.00,");
	assert_contains(output_in_german("--format jsonl"), "\"time\":0.");
	assert_true(json_array_size(fields_parse_csv(output_in_german("--format csv"))) > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(same_report_is_the_same_byte_for_byte),
		TEST(program_keeps_its_decimal_points),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
