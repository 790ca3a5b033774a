// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/conclusion.h"

#include "model/readings/measurement.h"

static int conclude(struct finding *finding, enum finding_status status, const char *cure)
{
	finding->status = status;
	return finding->text.hint[0] ? -1 : error_hint(&finding->text, "%s", cure);
}

void conclude_right(struct finding *finding)
{
	finding->status = FINDING_OK;
}

int conclude_wrong(struct finding *finding)
{
	return conclude(finding, FINDING_FAILED,
			"do not trust such counts here, and report this as a bug");
}

int conclude_unknown(struct finding *finding, const char *cure)
{
	finding->comparison.is_made = false;
	return conclude(finding, FINDING_UNKNOWN, cure);
}

void conclude_hindered(struct finding *finding, const char *obstacle, enum reason reason)
{
	finding_describe(finding, "nothing could be compared: %s%s%s", obstacle, reason ? ": " : "",
			 reason_name(reason));
	conclude_unknown(finding, reason == REASON_COVERAGE_UNKNOWN ?
					  "use a kernel on which the check `helpers` passes" :
					  CURE_QUIETER_MACHINE);
}
