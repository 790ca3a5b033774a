// SPDX-License-Identifier: MIT
/* Real threads and cgroups with hostile names, in every machine format. */
#include <string.h>

#include "support/bpfstat.h"
#include "support/fields.h"
#include "support/scratch.h"

static const struct name {
	const char *script; /* as an actor takes it */
	const char *json;   /* after parsing */
	const char *csv;    /* after parsing */
	const char *separated;
} names[] = {
	{ "a,%22b", "a,\"b", "a,\"b", "a\\x2c\\x22b" },
	{ "two%0d%0alines", "two\r\nlines", "two\\x0d\\x0alines", "two\\x0d\\x0alines" },
	{ "%1b[2Jwipe%07", "\x1b[2Jwipe\a", "\\x1b[2Jwipe\\x07", "\\x1b[2Jwipe\\x07" },
	{ "c1%c2%9b", "c1\xc2\x9b", "c1\\xc2\\x9b", "c1\\xc2\\x9b" },
	{ "=1+1", "=1+1", "'=1+1", "\\x3d1+1" },
	{ "@SUM(A1)", "@SUM(A1)", "'@SUM(A1)", "\\x40SUM(A1)" },
	{ "%23comment", "#comment", "#comment", "\\x23comment" },
	{ "back%5c", "back\\", "back\\", "back\\" },
	{ "half%e6%97", "half\\xe6\\x97", "half\\xe6\\x97", "half\\xe6\\x97" },
	{ "%e6%97%a5%e6%9c%ac", "\u65e5\u672c", "\u65e5\u672c", "\u65e5\u672c" },
	{ "", "", "", "" },
};

/* Of the last run. */
static struct witness *witness;

static const char *output_of(const char *arguments)
{
	const char *path = scratch_path("output");

	witness = witness_of_commands();
	assert_status(process_run("bpfstat -e " ORACLE " -o %s %s", path, arguments), 0);
	return scratch_read(path);
}

/* The thread with name N makes N + 1 calls. Names are told apart by that count. */
static const char *output_for_threads(const char *options)
{
	const char *script = "";

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		script = test_format("%s thread [ name=%s calls=%zu ]", script, names[i].script,
				     i + 1);
	return output_of(test_format("%s -- actor %s join", options, script));
}

static void assert_drives_no_terminal(const char *text)
{
	for (const char *at = text; *at; at++) {
		if ((unsigned char)*at < ' ' && *at != '\n' && strncmp(at, "\r\n", 2) != 0)
			test_fail("a raw control character at: %s", at);
	}
	assert_lacks(text, "\xc2\x9b");
}

static const char *glob_for(const char *name)
{
	const char *glob = "";

	for (; *name; name++)
		glob = test_format("%s\\%c", glob, *name);
	return glob;
}

/* `thread`, as JSON Lines name it, is the one that made the calls. */
static void assert_has_record(const json_t *records, const char *name_key, const char *name,
			      const char *count_key, const char *count, const char *thread)
{
	for (size_t i = 0; i < json_array_size(records); i++) {
		const json_t *record = json_array_get(records, i);

		if (strcmp(member_string(record, name_key), name) == 0 &&
		    strcmp(member_string(record, count_key), count) == 0)
			return;
	}
	repeat_if_marked(witness, .comm = glob_for(thread));
	test_fail("no %s '%s' with %s in %s", name_key, name, count, test_show_json(records));
}

/* A wrong count moves the other rows too, so this comes before any of them is checked. */
static void repeat_if_a_marked_thread_is_wrong(const json_t *rows)
{
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		const uint64_t calls = rows_count(row, ORACLE);

		if (!rows_marked(row, ORACLE) ||
		    member_integer(row, "tid") == member_integer(row, "pid"))
			continue;
		if (!calls || calls > ARRAY_SIZE(names) ||
		    strcmp(member_string(row, "comm"), names[calls - 1].json) != 0)
			test_repeat("a thread's count is wrong, and marked missed-switch");
	}
}

static void jsonl_gives_each_name_back(void)
{
	const char *text = output_for_threads("--format jsonl");
	const json_t *rows = report_rows(report_parse(text), .type = "thread");

	assert_drives_no_terminal(text);
	repeat_if_a_marked_thread_is_wrong(rows);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const json_t *row = json_array_get(rows, ARRAY_SIZE(names) - 1 - i);

		assert_exact(row, ORACLE, i + 1);
		assert_string_equal(member_string(row, "comm"), names[i].json);
	}
}

static void csv_stays_rfc_4180_and_holds_no_formula(void)
{
	const char *text = output_for_threads("--format csv --by comm");
	const json_t *records = fields_parse_csv(text);

	assert_drives_no_terminal(text);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_has_record(records, "comm", names[i].csv, "value", test_format("%zu", i + 1),
				  names[i].json);
}

/* "comm-tid" without the tid. */
static const char *name_in_id(const char *id)
{
	assert_non_null(strrchr(id, '-'));
	return test_format("%.*s", (int)(strrchr(id, '-') - id), id);
}

static json_t *new_records(void)
{
	return test_parse_json("[]");
}

static void perf_csv_keeps_its_fields(void)
{
	const char *text = output_for_threads("-x, --per-thread");
	const json_t *lines = fields_lines(strstr(text, "\n\n") + 2);
	json_t *records = new_records();

	assert_drives_no_terminal(text);
	for (size_t i = 0; i < json_array_size(lines); i++) {
		const json_t *fields = fields_split(fields_at(lines, i), ",");
		const char *id = fields_at(fields, 0);

		assert_int_equal(json_array_size(fields), 8);
		assert_null(strchr("=+-@#", *id));
		/* Without a name, the id starts with its dash, as a formula would. */
		json_array_append_new(records,
				      json_pack("{ssss}", "name",
						strncmp(id, "\\x2d", 4) == 0 ? "" : name_in_id(id),
						"value", fields_at(fields, 1)));
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_has_record(records, "name", names[i].separated, "value",
				  test_format("%zu", i + 1), names[i].json);
}

static void perf_json_stays_json(void)
{
	const char *text = output_for_threads("-j --per-thread");
	const json_t *lines = fields_lines(text);
	json_t *records = new_records();

	assert_drives_no_terminal(text);
	for (size_t i = 0; i < json_array_size(lines); i++) {
		json_t *line = test_parse_json(fields_at(lines, i));

		json_object_set_new(line, "name",
				    json_string(name_in_id(member_string(line, "thread"))));
		json_array_append(records, line);
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_has_record(records, "name", names[i].json, "counter-value",
				  test_format("%zu.000000", i + 1), names[i].json);
}

/* The tests run in the C locale, where all but ASCII is escaped too. */
static void perf_text_keeps_its_lines_and_columns(void)
{
	const char *text = output_for_threads("--format perf --per-thread");
	const json_t *lines = fields_lines(text);
	size_t counts = 0;

	assert_drives_no_terminal(text);
	for (size_t i = 0; i < json_array_size(lines); i++)
		counts += strstr(fields_at(lines, i), ORACLE) != NULL;
	assert_witnessed(counts, ARRAY_SIZE(names) + 1, witness, .comm = "*");
	assert_contains(text, "\n \\x1b[2Jwipe\\x07-");
}

/* The kernel refuses only newlines and slashes in a cgroup's name. */
#define CGROUP_NAME "=a,\"b\x1b[2J\xff"
#define CGROUP_SCRIPT "=a,%22b%1b[2J%ff"

static const char *output_for_cgroup(struct cgroup parent, const char *options)
{
	const char *text =
		output_of(test_format("%s --by cgroup -G %s -- actor cgroup=%s/%s sleep=1 calls=5",
				      options, parent.path, parent.folder, CGROUP_SCRIPT));

	assert_drives_no_terminal(text);
	return text;
}

static void cgroup_names_stay_text_in_each_format(void)
{
	const struct cgroup parent = scratch_cgroup();
	const char *in_json = test_format("%s/=a,\"b\x1b[2J\\xff", parent.path);
	const json_t *fields;

	scratch_cgroup_below(parent, CGROUP_NAME);
	assert_exact(report_row(report_parse(output_for_cgroup(parent, "--format jsonl")),
				.cgroup = in_json),
		     ORACLE, 5);
	assert_has_record(fields_parse_csv(output_for_cgroup(parent, "--format csv")), "cgroup",
			  test_format("%s/=a,\"b\\x1b[2J\\xff", parent.path), "value", "5",
			  "actor");
	assert_string_equal(
		member_string(test_parse_json(output_for_cgroup(parent, "-j")), "cgroup"), in_json);

	assert_contains(output_for_cgroup(parent, "--format perf"),
			test_format(" %s/=a,\"b\\x1b[2J\\xff ", parent.path));

	fields = fields_split(fields_at(fields_lines(output_for_cgroup(parent, "-x,")), 2), ",");
	assert_int_equal(json_array_size(fields), 8);
	assert_string_equal(fields_at(fields, 3),
			    test_format("%s/=a\\x2c\\x22b\\x1b[2J\\xff", parent.path));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(jsonl_gives_each_name_back),
		TEST(csv_stays_rfc_4180_and_holds_no_formula),
		TEST(perf_csv_keeps_its_fields),
		TEST(perf_json_stays_json),
		TEST(perf_text_keeps_its_lines_and_columns),
		TEST(cgroup_names_stay_text_in_each_format),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
