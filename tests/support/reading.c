// SPDX-License-Identifier: MIT
#include "support/reading.h"

#include <string.h>

void check_reading(const json_t *row, const char *event, const char *status, const char *reason,
		   const char *file, int line)
{
	const char *given = json_string_value(json_object_get(row_reading(row, event), "reason"));

	if (!strcmp(row_status(row, event), status) &&
	    !strcmp(given ? given : "", reason ? reason : ""))
		return;
	if (rows_marked(row, event))
		test_repeat("%s:%d: %s is marked missed-switch", file, line, event);
	test_fail("%s:%d: %s should be %s (%s) in %s", file, line, event, status,
		  reason ? reason : "no reason", test_show_json(row));
}

bool row_margin_holds(const json_t *row, const char *event, uint64_t truth, uint64_t slack)
{
	const json_t *margin = json_object_get(row_reading(row, event), "margin");
	const uint64_t value = rows_sum(row, event, "value");

	return !json_is_null(margin) && (value > truth ? value - truth : truth - value) <=
						(uint64_t)json_integer_value(margin) + slack;
}

void check_margin(const json_t *row, const char *event, uint64_t truth, const char *file, int line)
{
	if (!row_margin_holds(row, event, truth, 0))
		test_fail("%s:%d: %s is truly %ju, in %s", file, line, event, (uintmax_t)truth,
			  test_show_json(row));
}

bool row_value_is_null(const json_t *row, const char *event)
{
	return json_is_null(json_object_get(row_reading(row, event), "value"));
}

double row_coverage(const json_t *row, const char *event)
{
	return (double)rows_sum(row, event, "running_ns") /
	       (double)rows_sum(row, event, "enabled_ns");
}

double row_margin_percent(const json_t *row, const char *event)
{
	return 100.0 * (double)rows_sum(row, event, "margin") /
	       (double)rows_sum(row, event, "value");
}

const json_t *row_metric(const json_t *row, const char *name)
{
	return json_object_get(json_object_get(row, "metrics"), name);
}

void check_metric(const json_t *row, const char *name, double value, const char *file, int line)
{
	const json_t *metric = row_metric(row, name);

	if (!metric || strcmp(member_string(metric, "status"), "exact") != 0 ||
	    member_boolean(metric, "estimate") || json_object_get(metric, "margin") ||
	    json_number_value(json_object_get(metric, "value")) != value)
		test_fail("%s:%d: %s is not exactly %.15g in %s", file, line, name, value,
			  test_show_json(row));
}
