// SPDX-License-Identifier: MIT
#include "support/report.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SHOWN_BYTES 4000

static void release_json(void *value)
{
	json_decref(value);
}

static json_t *own_json(json_t *value)
{
	test_defer(release_json, value);
	return value;
}

static json_t *parse_bytes(const char *text, size_t length)
{
	json_error_t error;
	json_t *value = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);

	if (!value)
		test_fail("not JSON (%s): %.*s", error.text, (int)length, text);
	return value;
}

json_t *test_parse_json(const char *text)
{
	return own_json(parse_bytes(text, strlen(text)));
}

bool test_is_utf8(const char *text)
{
	json_t *string = json_string(text);
	const bool is_valid = string;

	json_decref(string);
	return is_valid;
}

const char *test_show_json(const json_t *value)
{
	if (!value)
		return "(nothing)";
	return test_format("%.*s", SHOWN_BYTES,
			   (char *)test_own(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY)));
}

uint64_t member_integer(const json_t *object, const char *key)
{
	const json_t *member = json_object_get(object, key);

	if (!json_is_integer(member) || json_integer_value(member) < 0)
		test_fail("\"%s\" is not a count in %s", key, test_show_json(object));
	return (uint64_t)json_integer_value(member);
}

const char *member_string(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	if (!text)
		test_fail("\"%s\" is not a string in %s", key, test_show_json(object));
	return text;
}

bool member_boolean(const json_t *object, const char *key)
{
	const json_t *member = json_object_get(object, key);

	if (!json_is_boolean(member))
		test_fail("\"%s\" is neither true nor false in %s", key, test_show_json(object));
	return json_is_true(member);
}

static bool member_is(const json_t *object, const char *key, const char *text)
{
	const char *actual = json_string_value(json_object_get(object, key));

	return actual && !strcmp(actual, text);
}

json_t *row_reading(const json_t *row, const char *event)
{
	json_t *reading = json_object_get(json_object_get(row, "events"), event);

	if (!reading)
		test_fail("no reading of %s in %s", event, test_show_json(row));
	return reading;
}

const char *row_status(const json_t *row, const char *event)
{
	return member_string(row_reading(row, event), "status");
}

static size_t rows_size(const json_t *rows)
{
	return json_is_array(rows) ? json_array_size(rows) : 1;
}

static const json_t *rows_at(const json_t *rows, size_t index)
{
	return json_is_array(rows) ? json_array_get(rows, index) : rows;
}

uint64_t rows_sum(const json_t *rows, const char *event, const char *field)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < rows_size(rows); i++)
		sum += member_integer(row_reading(rows_at(rows, i), event), field);
	return sum;
}

uint64_t rows_count(const json_t *rows, const char *event)
{
	return rows_sum(rows, event, "count");
}

size_t rows_marked(const json_t *rows, const char *event)
{
	size_t marked = 0;

	for (size_t i = 0; i < rows_size(rows); i++)
		marked +=
			member_is(row_reading(rows_at(rows, i), event), "reason", "missed-switch");
	return marked;
}

bool rows_missed_switch(const json_t *rows)
{
	for (size_t i = 0; i < rows_size(rows); i++) {
		json_t *events = json_object_get(rows_at(rows, i), "events");

		for (void *at = json_object_iter(events); at;
		     at = json_object_iter_next(events, at))
			if (member_is(json_object_iter_value(at), "reason", "missed-switch"))
				return true;
	}
	return false;
}

static bool reading_fits_status(const json_t *reading)
{
	const char *status = member_string(reading, "status");
	const json_t *value = json_object_get(reading, "value");
	const bool has_reason = json_is_string(json_object_get(reading, "reason"));

	if (!json_object_get(reading, "margin") == (has_reason && json_is_number(value)))
		return false;
	if (!strcmp(status, "exact"))
		return json_is_number(value) && !has_reason &&
		       member_integer(reading, "running_ns") ==
			       member_integer(reading, "enabled_ns");
	if (!has_reason)
		return false;
	if (!strcmp(status, "scaled"))
		return json_is_number(value) && member_integer(reading, "running_ns") <
							member_integer(reading, "enabled_ns");
	if (!strcmp(status, "approximate"))
		return json_is_number(value) || json_is_null(value);
	return json_is_null(value) &&
	       (!strcmp(status, "not-counted") || !strcmp(status, "not-supported") ||
		!strcmp(status, "suspect"));
}

static void check_readings(const json_t *row)
{
	json_t *events = json_object_get(row, "events");

	if (!json_is_object(events))
		test_fail("no events in %s", test_show_json(row));
	for (void *at = json_object_iter(events); at; at = json_object_iter_next(events, at))
		if (!reading_fits_status(json_object_iter_value(at)))
			test_fail("%s contradicts its status in %s", json_object_iter_key(at),
				  test_show_json(row));
}

static void check_balance(const json_t *rows, const json_t *total)
{
	static const char *const fields[] = { "count", "enabled_ns", "running_ns" };
	json_t *events = json_object_get(total, "events");

	for (void *at = json_object_iter(events); at; at = json_object_iter_next(events, at)) {
		const char *event = json_object_iter_key(at);

		if (strstr(event, "duration_time") ||
		    !strcmp(row_status(total, event), "not-supported"))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			if (rows_sum(rows, event, fields[i]) != rows_sum(total, event, fields[i]))
				test_fail("%s of %s adds up to %" PRIu64
					  " over %zu rows, but not in %s",
					  fields[i], event, rows_sum(rows, event, fields[i]),
					  json_array_size(rows), test_show_json(total));
	}
}

static bool is_summary(const json_t *row)
{
	return json_is_true(json_object_get(row, "summary"));
}

struct report *report_parse(const char *text)
{
	struct report *report = test_own(calloc(1, sizeof(*report)));
	json_t *rows = own_json(json_array());

	report->lines = own_json(json_array());
	for (const char *end; *text; text = end + 1) {
		json_t *line;

		end = strchr(text, '\n');
		if (!end || report->run)
			test_fail("an unfinished line, or one after `run`: %s", text);
		line = own_json(parse_bytes(text, (size_t)(end - text)));
		if (!strcmp(member_string(line, "type"), "run")) {
			report->run = line;
			continue;
		}
		check_readings(line);
		json_array_append(report->lines, line);
		if (!member_is(line, "type", "total")) {
			json_array_append(rows, line);
			continue;
		}
		check_balance(rows, line);
		json_array_clear(rows);
		report->intervals += !is_summary(line);
	}
	if (!report->run || json_array_size(rows))
		test_fail("the report does not end with `total` and `run`: %s",
			  test_show_json(report->lines));
	return report;
}

uint64_t report_missed_switches(const struct report *report)
{
	return member_integer(json_object_get(report->run, "losses"), "missed_switches");
}

/* 0 if the row has none. */
static pid_t row_id(const json_t *row, const char *key)
{
	return (pid_t)json_integer_value(json_object_get(row, key));
}

static bool id_matches(const json_t *row, const char *key, pid_t id)
{
	return !id || row_id(row, key) == id;
}

const char *row_label(const json_t *row, const char *key)
{
	const json_t *labels = json_object_get(row, "labels");

	return json_is_null(json_object_get(labels, key)) ? NULL : member_string(labels, key);
}

static bool label_matches(const json_t *row, const char *condition)
{
	const char *sign = strchr(condition, '=');
	const char *text = json_string_value(json_object_getn(
		json_object_get(row, "labels"), condition, (size_t)(sign - condition)));

	return text && !fnmatch(sign + 1, text, 0);
}

static bool row_matches(const json_t *row, const struct row_filter *filter)
{
	const char *comm = json_string_value(json_object_get(row, "comm"));

	return is_summary(row) == filter->summary && id_matches(row, "pid", filter->pid) &&
	       id_matches(row, "tid", filter->tid) && id_matches(row, "ppid", filter->ppid) &&
	       (!filter->except_tid || row_id(row, "tid") != filter->except_tid) &&
	       (!filter->type || member_is(row, "type", filter->type)) &&
	       (!filter->cgroup || member_is(row, "cgroup", filter->cgroup)) &&
	       (!filter->label || label_matches(row, filter->label)) &&
	       (!filter->comm || (comm && !fnmatch(filter->comm, comm, 0)));
}

json_t *report_select(const struct report *report, const struct row_filter *filter)
{
	json_t *rows = own_json(json_array());
	size_t interval = 1;

	for (size_t i = 0; i < json_array_size(report->lines); i++) {
		json_t *row = json_array_get(report->lines, i);

		if ((!filter->interval || filter->interval == interval) && row_matches(row, filter))
			json_array_append(rows, row);
		interval += member_is(row, "type", "total");
	}
	return rows;
}

static bool is_of_whole_host(const struct report *report)
{
	return json_array_size(report_rows(report, .type = "idle"));
}

/* A thread starts with the name of its process, and a process with that of its parent. */
static bool has_inherited_name(const struct report *report, const json_t *row)
{
	const pid_t tid = row_id(row, "tid"), pid = row_id(row, "pid");
	const pid_t elder = tid && tid != pid ? pid : row_id(row, "ppid");
	const json_t *elders;

	if (!elder)
		return false;
	elders = report_rows(report, .pid = elder, .tid = tid ? elder : 0,
			     .summary = is_summary(row));
	for (size_t i = 0; i < json_array_size(elders); i++)
		if (member_is(json_array_get(elders, i), "comm", member_string(row, "comm")))
			return true;
	return false;
}

static bool rows_include(const json_t *rows, const json_t *row)
{
	for (size_t i = 0; i < json_array_size(rows); i++)
		if (json_array_get(rows, i) == row)
			return true;
	return false;
}

/* The marked rows, other than those `found`, that have the filter's ids and maybe an old name. */
static size_t count_misnamed(const struct report *report, const struct row_filter *filter,
			     const json_t *found)
{
	struct row_filter nameless = *filter;
	const json_t *rows;
	size_t count = 0;

	/* Among all the host's threads, some stranger is usually marked. */
	if (!filter->tid && !filter->pid && !filter->ppid && is_of_whole_host(report))
		return 0;
	nameless.comm = NULL;
	rows = report_select(report, &nameless);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);

		count += rows_missed_switch(row) && !rows_include(found, row) &&
			 (filter->tid || has_inherited_name(report, row));
	}
	return count;
}

size_t report_count_marked(const struct report *report, const struct row_filter *filter)
{
	const json_t *rows = report_select(report, filter);
	size_t count = count_misnamed(report, filter, rows);

	for (size_t i = 0; i < json_array_size(rows); i++)
		count += rows_missed_switch(json_array_get(rows, i));
	return count;
}

json_t *report_select_one(const struct report *report, const struct row_filter *filter)
{
	const json_t *rows = report_select(report, filter);
	const char *problem;

	if (json_array_size(rows) == 1)
		return json_array_get(rows, 0);
	problem = test_format("%zu rows have type %s, comm %s, cgroup %s, pid %d, tid %d",
			      json_array_size(rows), filter->type ? filter->type : "*",
			      filter->comm ? filter->comm : "*",
			      filter->cgroup ? filter->cgroup : "*", filter->pid, filter->tid);
	if (!json_array_size(rows) && count_misnamed(report, filter, rows))
		test_repeat("%s, and a marked row may be that thread's", problem);
	test_fail("%s: %s", problem, test_show_json(json_array_size(rows) ? rows : report->lines));
}

static bool is_exact(const json_t *row, const char *event)
{
	const json_t *reading = row_reading(row, event);

	return member_is(reading, "status", "exact") &&
	       member_integer(reading, "value") == member_integer(reading, "count");
}

void check_count(const json_t *rows, const char *event, uint64_t low, uint64_t high,
		 const char *file, int line)
{
	const uint64_t count = rows_count(rows, event);
	const char *problem;

	for (size_t i = 0; i < rows_size(rows); i++)
		if (!is_exact(rows_at(rows, i), event) && !rows_marked(rows_at(rows, i), event))
			test_fail("%s:%d: %s is not exact in %s", file, line, event,
				  test_show_json(rows_at(rows, i)));
	if (count >= low && count <= high)
		return;
	problem = test_format("%s:%d: %s is %" PRIu64 ", not %" PRIu64 "%s", file, line, event,
			      count, low, low == high ? "" : test_format(" to %" PRIu64, high));
	if (rows_marked(rows, event))
		test_repeat("%s, and marked missed-switch", problem);
	test_fail("%s, in %s", problem, test_show_json(rows));
}

void check_exact(const json_t *rows, const char *event, uint64_t expected, const char *file,
		 int line)
{
	check_count(rows, event, expected, expected, file, line);
}

void check_exact_but_for_misses(const json_t *rows, const char *event, uint64_t expected,
				uint64_t most_lost, const char *file, int line)
{
	const uint64_t least =
		rows_marked(rows, event) ? expected - MIN(most_lost, expected) : expected;

	/* First, since check_count() would repeat: in so long a run, some row is often marked. */
	check_between(event, (double)rows_count(rows, event), (double)least, (double)expected, file,
		      line);
	check_count(rows, event, least, expected, file, line);
}

/* 0 unless all the rows have the same. */
static pid_t shared_id(const json_t *rows, const char *key)
{
	const pid_t id = row_id(json_array_get(rows, 0), key);

	for (size_t i = 1; i < json_array_size(rows); i++)
		if (row_id(json_array_get(rows, i), key) != id)
			return 0;
	return id;
}

size_t report_misnamed_peers(const struct report *report, const json_t *rows)
{
	const json_t *first = json_array_get(rows, 0);
	struct row_filter peers;

	if (!first)
		return 0;
	peers = (struct row_filter){ .type = member_string(first, "type"),
				     .pid = shared_id(rows, "pid"),
				     .ppid = shared_id(rows, "ppid"),
				     .summary = is_summary(first) };
	return count_misnamed(report, &peers, rows);
}

void check_row_count(const struct report *report, const json_t *rows, size_t expected,
		     const char *file, int line)
{
	const size_t count = json_array_size(rows);

	if (count == expected)
		return;
	if (count < expected && count + report_misnamed_peers(report, rows) >= expected)
		test_repeat("%s:%d: %zu rows, not %zu, and marked rows may be the others", file,
			    line, count, expected);
	test_fail("%s:%d: %zu rows, not %zu: %s", file, line, count, expected,
		  test_show_json(rows));
}

void check_named(const json_t *row, const char *name, const char *file, int line)
{
	if (member_is(row, "comm", name))
		return;
	if (rows_missed_switch(row))
		test_repeat("%s:%d: not named %s, and marked missed-switch", file, line, name);
	test_fail("%s:%d: not named %s: %s", file, line, name, test_show_json(row));
}

void check_exited(const json_t *row, const char *file, int line)
{
	if (member_boolean(row, "exited"))
		return;
	if (rows_missed_switch(row))
		test_repeat("%s:%d: not exited, and marked missed-switch", file, line);
	test_fail("%s:%d: not exited: %s", file, line, test_show_json(row));
}

void check_each_exact(const struct report *report, const json_t *rows, const char *event,
		      uint64_t expected, const char *file, int line)
{
	const size_t marked = rows_marked(rows, event);

	if (!rows_size(rows))
		test_fail("%s:%d: there are no rows", file, line);
	for (size_t i = 0; i < rows_size(rows); i++) {
		/* With no unmarked row to go by, the marked ones have to be right. */
		if (marked == rows_size(rows) || !rows_marked(rows_at(rows, i), event))
			check_exact(rows_at(rows, i), event, expected, file, line);
	}
	/* A miss marks the thread that was expected and the one that was found. */
	check_between("the number of marked rows", (double)marked, 0,
		      2 * (double)report_missed_switches(report), file, line);
}
