// SPDX-License-Identifier: MIT
/* Doctor's findings for people, and the block for a bug report. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "commands/doctor/machine.h"
#include "commands/doctor/output.h"

#define STATUS_COLUMNS 8
#define CHECK_COLUMNS 15
/* Markdown's, so that the block keeps its lines where it is pasted. */
#define FENCE "```"

static void print_subject(const struct finding *finding)
{
	if (finding->pmu) {
		text_write_terminal(stdout, finding->pmu);
		fputs(": ", stdout);
	}
	if (finding->event)
		printf("%s: ", finding->event);
}

static void print_finding(const struct finding *finding)
{
	printf("%-*s %-*s ", STATUS_COLUMNS, finding_status_name(finding->status), CHECK_COLUMNS,
	       finding->check);
	print_subject(finding);
	text_write_terminal(stdout, finding->text.cause);
	if (finding->text.hint[0]) {
		printf("\n%*s cure: ", STATUS_COLUMNS + 1 + CHECK_COLUMNS, "");
		text_write_terminal(stdout, finding->text.hint);
	}
	putchar('\n');
}

static void print_fact(const char *name, const char *value)
{
	printf("%s: ", name);
	text_write_terminal(stdout, value);
	putchar('\n');
}

/* Nothing for one that is as it should be, and has no figure. */
static void print_briefly(const struct finding *finding)
{
	const struct compared_count *comparison = &finding->comparison;
	const bool is_ok = finding->status == FINDING_OK;

	if (is_ok && !finding->event && !finding->read_ns && !finding->capacity.counters)
		return;
	printf("%s %s ", finding_status_name(finding->status), finding->check);
	print_subject(finding);
	if (is_ok && comparison->is_made)
		printf("%" PRIu64 ", expected %" PRIu64, comparison->counted, comparison->expected);
	else if (is_ok && finding->read_ns)
		printf("%" PRIu64 " ns", finding->read_ns);
	else
		text_write_terminal(stdout, finding->text.cause);
	putchar('\n');
}

static void print_block(const struct diagnosis *diagnosis)
{
	puts("\nFor a bug report:\n\n" FENCE);
	machine_visit_facts(print_fact);
	for (size_t i = 0; i < diagnosis->finding_count; i++)
		print_briefly(&diagnosis->findings[i]);
	puts(FENCE);
}

static const char *sum_up(const struct verification *verification)
{
	if (verification->failed)
		return "Some counts are wrong here";
	if (verification->is_pmu_verified)
		return "bpfstat counts right on this PMU";
	return verification->passed ? "No count was wrong, but the PMU is not verified" :
				      "Nothing could be verified";
}

static void print_verdict(const struct diagnosis *diagnosis)
{
	const struct verification *verification = diagnosis->verification;

	if (verification)
		print_block(diagnosis);
	if (!diagnosis->can_count)
		puts("\nbpfstat cannot count here until what failed is cured.");
	else if (!verification)
		puts("\nbpfstat can count here.");
	else
		printf("\n%s: %u passed, %u failed, %u unknown.\n", sum_up(verification),
		       verification->passed, verification->failed, verification->untried);
}

const struct doctor_format doctor_table = { print_finding, print_verdict };
