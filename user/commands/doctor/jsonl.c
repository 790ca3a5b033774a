// SPDX-License-Identifier: MIT
/* Doctor's findings as JSON Lines. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "commands/doctor/machine.h"
#include "commands/doctor/output.h"

static void print_text(const char *key, const char *text)
{
	printf(",\"%s\":", key);
	if (text && text[0])
		text_write_json(stdout, text);
	else
		fputs("null", stdout);
}

static void print_finding(const struct finding *finding)
{
	const struct pmu_capacity *capacity = &finding->capacity;

	fputs("{\"type\":\"finding\"", stdout);
	print_text("check", finding->check);
	if (finding->pmu)
		print_text("pmu", finding->pmu);
	if (finding->event)
		print_text("event", finding->event);
	print_text("status", finding_status_name(finding->status));
	print_text("detail", finding->text.cause);
	print_text("cure", finding->text.hint);
	if (capacity->counters)
		printf(",\"counters\":%d,\"free_counters\":%d", capacity->counters,
		       capacity->free_counters);
	if (capacity->smallest_period)
		printf(",\"smallest_period\":%" PRIu64, capacity->smallest_period);
	if (finding->read_ns)
		printf(",\"read_ns\":%" PRIu64, finding->read_ns);
	if (finding->comparison.is_made)
		printf(",\"counted\":%" PRIu64 ",\"expected\":%" PRIu64,
		       finding->comparison.counted, finding->comparison.expected);
	puts("}");
}

static const char *boolean(bool value)
{
	return value ? "true" : "false";
}

static void print_verdict(const struct diagnosis *diagnosis)
{
	const struct verification *verification = diagnosis->verification;

	if (verification) {
		fputs("{\"type\":\"machine\"", stdout);
		machine_visit_facts(print_text);
		puts("}");
	}
	printf("{\"type\":\"verdict\",\"can_count\":%s", boolean(diagnosis->can_count));
	if (verification)
		printf(",\"passed\":%u,\"failed\":%u,\"unknown\":%u,\"pmu_verified\":%s",
		       verification->passed, verification->failed, verification->untried,
		       boolean(verification->is_pmu_verified));
	puts("}");
}

const struct doctor_format doctor_jsonl = { print_finding, print_verdict };
