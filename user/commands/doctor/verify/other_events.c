// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/other_events.h"

#include "commands/doctor/verify/conclusion.h"
#include "report/table/quantity.h"

void verify_other_events(struct doctor *doctor, const struct site *site)
{
	struct pmu_check check = { .pmus = site->pmus, .pmu = site->pmu };

	for (size_t probe = DEFAULT_PROBE_COUNT; probe < PROBE_COUNT; probe++) {
		const struct loop_result result = pmu_check_probe(&check, probe);
		struct finding finding = site_finding(site, "not-zero", probes[probe].event);

		if (result.verdict == VERDICT_ABSENT)
			continue;
		finding_describe(&finding, "counted %s in a loop that causes it",
				 quantity_exact(result.count).text);
		if (result.verdict == VERDICT_COUNTS)
			conclude_right(&finding);
		else if (result.verdict == VERDICT_STUCK)
			conclude_wrong(&finding);
		else
			conclude_hindered(&finding, "it got no counter", REASON_NONE);
		doctor_report(doctor, &finding);
	}
}
