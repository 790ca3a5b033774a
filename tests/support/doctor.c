// SPDX-License-Identifier: MIT
#include "support/doctor.h"

#include <string.h>

/* Returns the line that follows them. */
static json_t *read_findings(struct process *doctor, int status, json_t *findings)
{
	json_t *line;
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
	assert_int_equal(has_failure, status != 0);
	return line;
}

json_t *doctor_read(struct process *doctor, int status)
{
	json_t *findings = test_parse_json("[]");
	const json_t *verdict = read_findings(doctor, status, findings);

	assert_string_equal(member_string(verdict, "type"), "verdict");
	assert_int_equal(member_boolean(verdict, "can_count"), status == 0);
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

struct verified doctor_run_verify(const char *wrapper, int status)
{
	struct process *doctor = process_run("%s bpfstat doctor --verify --format jsonl", wrapper);
	struct verified verified = { .findings = test_parse_json("[]") };

	verified.machine = read_findings(doctor, status, verified.findings);
	verified.verdict = test_parse_json(process_read_line(doctor, &doctor->out));
	assert_string_equal(member_string(verified.machine, "type"), "machine");
	assert_true(member_boolean(verified.verdict, "can_count"));
	assert_int_equal(member_integer(verified.verdict, "failed") > 0, status != 0);
	if (status)
		assert_false(member_boolean(verified.verdict, "pmu_verified"));
	return verified;
}

json_t *assert_verified(const struct verified *verified, const char *check, const char *event,
			const char *status)
{
	for (size_t i = 0; i < json_array_size(verified->findings); i++) {
		json_t *finding = json_array_get(verified->findings, i);
		const char *about = json_string_value(json_object_get(finding, "event"));

		if (strcmp(member_string(finding, "check"), check) || !about ||
		    strcmp(about, event))
			continue;
		if (strcmp(member_string(finding, "status"), status))
			test_fail("not %s: %s", status, test_show_json(finding));
		return finding;
	}
	test_fail("no finding '%s' on %s in %s", check, event, test_show_json(verified->findings));
}
