// SPDX-License-Identifier: MIT
/* No report, and so no warnings about its numbers: for a run that only records, or only judges. */
#include "base/macros.h"
#include "report/format.h"

static void quiet_report(UNUSED void *state, UNUSED const struct format_context *context,
			 UNUSED const struct report *report)
{
}

static void quiet_compare(UNUSED void *state, UNUSED const struct format_context *context,
			  UNUSED const struct comparison *comparison)
{
}

const struct format format_quiet = {
	.name = "quiet",
	.tells = TELLS_LOSSES | TELLS_FULL_TABLE | TELLS_NULLS | TELLS_NOTES,
	.report = quiet_report,
	.compare = quiet_compare,
};
