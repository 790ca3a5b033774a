// SPDX-License-Identifier: MIT
#include "commands/doctor/read_cost.h"

#include <stdlib.h>

#include "base/clock.h"
#include "model/hook_load.h"
#include "report/cost_warning.h"
#include "report/table/quantity.h"

/* An exit to a hypervisor takes about this long, and a read that needs none a tenth of it. */
#define SLOW_READ_NS 1000

static bool has_slow_hardware(const struct run_info *run)
{
	for (size_t i = 0; i < run->events.count; i++) {
		const enum event_role role = run->events.infos[i].role;

		if ((role == ROLE_CYCLES || role == ROLE_INSTRUCTIONS) &&
		    run->read_ns[i] >= SLOW_READ_NS)
			return true;
	}
	return false;
}

void doctor_describe_read_cost(struct finding *finding, const struct run_info *run,
			       const struct overhead *overhead)
{
	const double read_ns = (double)overhead->read_ns;
	char *dearest;

	if (!run->read_ns) {
		finding->status = FINDING_UNKNOWN;
		finding_describe(finding, "the reads of the counters could not be timed");
		error_hint(&finding->text, "ask again while no CPU is going offline");
		return;
	}
	finding->status = FINDING_OK;
	finding->read_ns = overhead->read_ns;
	dearest = cost_name_dearest(run);
	if (dearest && overhead->read_ns)
		finding_describe(finding,
				 "%s for each switch (%s): %.0f%% of a CPU at %s switches a second",
				 quantity_time(read_ns).text, dearest, HOOK_LOAD_LIMIT * 100,
				 quantity_rounded(HOOK_LOAD_LIMIT * NS_PER_SECOND / read_ns).text);
	else
		finding_describe(finding, "reading the counters takes too little time to measure");
	free(dearest);
	if (!has_slow_hardware(run))
		return;
	finding->status = FINDING_WARNING;
	error_hint(
		&finding->text,
		"a hypervisor may trap each read; count few hardware events, on a narrow target");
}
