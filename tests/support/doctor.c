// SPDX-License-Identifier: MIT
#include "support/doctor.h"

#include <string.h>

json_t *doctor_read(struct process *doctor, int status)
{
	json_t *findings = test_parse_json("[]"), *line;
	bool has_failure = false;

	assert_status(doctor, status);
	for (;;) {
		line = test_parse_json(process_read_line(doctor, &doctor->out));
		if (strcmp(member_string(line, "type"), "finding"))
			break;
		if (strcmp(member_string(line, "status"), "ok"))
			assert_true(member_string(line, "cure")[0]);
		has_failure |= !strcmp(member_string(line, "status"), "failed");
		json_array_append(findings, line);
	}
	assert_string_equal(member_string(line, "type"), "verdict");
	assert_int_equal(json_is_true(json_object_get(line, "can_count")), status == 0);
	assert_int_equal(has_failure, status != 0);
	return findings;
}

json_t *doctor_run(const char *wrapper, int status)
{
	return doctor_read(process_run("%s bpfstat doctor --format jsonl", wrapper), status);
}

json_t *doctor_finding(const json_t *findings, const char *check)
{
	for (size_t i = 0; i < json_array_size(findings); i++)
		if (!strcmp(member_string(json_array_get(findings, i), "check"), check))
			return json_array_get(findings, i);
	test_fail("no finding '%s' in %s", check, test_show_json(findings));
}
