// SPDX-License-Identifier: MIT
/* What a region prints, read back and held against what its calls return. */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "support/fields.h"
#include "support/page.h"
#include "support/regions.h"
#include "support/scratch.h"
#include "support/table.h"

#define HOSTILE_THREAD "\033[2J\",\n<b>\xff"
#define HOSTILE_REGION "\033]0;x\a\"}\n{,</title><script>alert(1)</script>%s%n\xc0\xaf"

static const char *const formats[] = { "table", "jsonl",    "csv",      "html",
				       "perf",  "perf-csv", "perf-json" };

static void restore_name(void *name)
{
	prctl(PR_SET_NAME, name);
}

/* This thread makes 421 calls, and in a region of all threads another makes 300. */
static struct bpfstat_region *measure(struct bpfstat *handle, enum bpfstat_scope scope,
				      const char *thread_name)
{
	struct bpfstat_region *region = region_make(handle, scope);
	char *name = test_own(calloc(1, 16));

	prctl(PR_GET_NAME, name);
	test_defer(restore_name, name);
	prctl(PR_SET_NAME, thread_name);
	region_begin(region);
	region_work_calls(421);
	region_work_in_thread(300);
	region_end(region);
	assert_counted(region_read(region, 0), scope == BPFSTAT_ALL ? 721 : 421);
	return region;
}

static void check_json_row(const struct bpfstat *handle, const json_t *printed, size_t event,
			   struct bpfstat_reading reading)
{
	const json_t *member = row_reading(printed, bpfstat_event_name(handle, event));

	assert_string_equal(member_string(member, "status"), bpfstat_status_name(reading.status));
	assert_int_equal(member_integer(member, "value"), reading.value);
	assert_int_equal(member_integer(member, "count"), reading.count);
	assert_int_equal(member_integer(member, "enabled_ns"), reading.enabled_ns);
	assert_int_equal(member_integer(member, "running_ns"), reading.running_ns);
}

static void check_jsonl(const struct bpfstat *handle, const struct bpfstat_region *region)
{
	const struct report *report = report_parse(region_text(region, "jsonl"));

	assert_string_equal(member_string(report->run, "region"), "parse");
	assert_int_equal(member_integer(report->run, "elapsed_ns"),
			 bpfstat_region_elapsed_ns(region));
	assert_int_equal(json_array_size(report_rows(report, .type = "thread")),
			 bpfstat_region_row_count(region));
	for (size_t event = 0; event < bpfstat_event_count(handle); event++) {
		check_json_row(handle, report_total(report), event, region_read(region, event));
		for (ssize_t i = 0; i < bpfstat_region_row_count(region); i++) {
			const struct bpfstat_row *row = bpfstat_region_row(region, (size_t)i);

			check_json_row(handle, report_row(report, .tid = row->tid), event,
				       region_read_row(row, event));
		}
	}
}

static void check_csv(const struct bpfstat *handle, const struct bpfstat_region *region)
{
	const json_t *records = fields_parse_csv(region_text(region, "csv"));

	assert_int_equal(json_array_size(records),
			 (bpfstat_region_row_count(region) + 1) * bpfstat_event_count(handle));
	for (size_t i = 0; i < json_array_size(records); i++) {
		const json_t *record = json_array_get(records, i);
		const size_t event = regions_event(handle, member_string(record, "event"));
		const pid_t tid = (pid_t)strtol(member_string(record, "tid"), NULL, 10);
		const struct bpfstat_reading reading =
			tid ? region_read_row(region_row_of(region, tid), event) :
			      region_read(region, event);

		assert_string_equal(member_string(record, "value"),
				    test_format("%lu", reading.value));
		assert_string_equal(member_string(record, "status"),
				    bpfstat_status_name(reading.status));
	}
}

static void check_perf_formats(const struct bpfstat *handle, const struct bpfstat_region *region)
{
	const json_t *csv = fields_lines(region_text(region, "perf-csv"));
	const json_t *json = fields_lines(region_text(region, "perf-json"));

	assert_int_equal(json_array_size(csv), bpfstat_event_count(handle));
	assert_int_equal(json_array_size(json), bpfstat_event_count(handle));
	for (size_t event = 0; event < bpfstat_event_count(handle); event++) {
		const json_t *fields = fields_split(fields_at(csv, event), ",");
		const json_t *object = test_parse_json(fields_at(json, event));
		const double value = (double)region_read(region, event).value /
				     (strcmp(fields_at(fields, 1), "msec") ? 1 : 1e6);

		assert_string_equal(fields_at(fields, 2), bpfstat_event_name(handle, event));
		assert_between(strtod(fields_at(fields, 0), NULL), value - 0.006, value + 0.006);
		assert_string_equal(member_string(object, "event"),
				    bpfstat_event_name(handle, event));
		assert_between(strtod(member_string(object, "counter-value"), NULL), value - 1e-6,
			       value + 1e-6);
	}
}

static void check_formats_for_people(const struct bpfstat_region *region)
{
	const char *table = region_text(region, NULL), *page = region_text(region, "html");
	const char *total = test_format("%lu", region_read(region, 0).value);

	assert_string_equal(table, region_text(region, "table"));
	assert_contains(table, "region parse of");
	assert_string_equal(table_cell(table, "total", "calls"), total);
	assert_string_equal(table_cell(table, test_format("%d", gettid()), "calls"), "421");
	assert_page_is_sound(page);
	assert_contains(page, "region parse of");
	assert_string_equal(page_cell(page, "total", "calls"), total);
}

static void every_format_agrees_with_the_values(void)
{
	struct bpfstat *handle =
		regions_open(.events = ORACLE "/name=calls/,page-faults,task-clock");

	for (enum bpfstat_scope scope = BPFSTAT_THREAD; scope <= BPFSTAT_ALL; scope++) {
		struct bpfstat_region *region = measure(handle, scope, "parser");

		assert_int_equal(bpfstat_region_set_name(region, "parse"), 0);
		check_jsonl(handle, region);
		check_csv(handle, region);
		check_perf_formats(handle, region);
		check_formats_for_people(region);
	}
}

static void assert_is_plain_text(const char *text)
{
	assert_true(test_is_utf8(text));
	assert_null(strpbrk(text, "\033\a"));
}

static void hostile_names_stay_text(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE);

	for (enum bpfstat_scope scope = BPFSTAT_THREAD; scope <= BPFSTAT_ALL; scope++) {
		struct bpfstat_region *region = measure(handle, scope, HOSTILE_THREAD);
		const size_t lines = (size_t)bpfstat_region_row_count(region) + 1;
		const struct report *report;

		assert_int_equal(bpfstat_region_set_name(region, HOSTILE_REGION), 0);
		for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
			assert_is_plain_text(region_text(region, formats[i]));
		report = report_parse(region_text(region, "jsonl"));
		assert_int_equal(json_array_size(report->lines), lines);
		assert_contains(member_string(report->run, "region"), "</script>%s%n");
		assert_int_equal(json_array_size(fields_parse_csv(region_text(region, "csv"))),
				 lines);
		assert_page_is_sound(region_text(region, "html"));
		assert_lacks(region_text(region, "html"), "<script>alert");
		assert_lacks(region_text(region, "table"), "\n{,");
		/* The caller gets the bytes. */
		assert_string_equal(region_row_of(region, gettid())->comm, HOSTILE_THREAD);
		assert_contains(member_string(report_row(report, .tid = gettid()), "comm"), "<b>");
	}
}

static void print_writes_the_text_to_a_stream(void)
{
	const struct bpfstat_region *region =
		measure(regions_open(.events = ORACLE), BPFSTAT_THREAD, "printer");

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const char *path = scratch_path("report");
		FILE *out = fopen(path, "we");
		const int result = bpfstat_region_print(region, out, formats[i]);
		/* Before the close, since it flushes. */
		const char *written = scratch_read(path);

		fclose(out);
		assert_int_equal(result, 0);
		assert_string_equal(written, region_text(region, formats[i]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_format_agrees_with_the_values),
		TEST(hostile_names_stay_text),
		TEST(print_writes_the_text_to_a_stream),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
