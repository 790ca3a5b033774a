// SPDX-License-Identifier: MIT
#include "events/pmu/topdown.h"

#include "events/syntax/builtin.h"

/* Event 0 with a unit mask from 0x80, which numbers the share. */
#define FIRST_SHARE_CONFIG 0x8000
#define SHARE_NUMBER_BITS UINT64_C(0x0f00)

enum topdown_part topdown_part(const struct pmu *pmu, const struct event_code *code)
{
	const bool is_slots = code->config[0] == TOPDOWN_SLOTS_CONFIG;
	const bool is_share = (code->config[0] & ~SHARE_NUMBER_BITS) == FIRST_SHARE_CONFIG;

	if (!pmu || !pmu->is_core || code_is_generic(code) || !(is_slots || is_share) ||
	    !pmu_has_event(pmu, TOPDOWN_LEADER))
		return TOPDOWN_NONE;
	return is_slots ? TOPDOWN_SLOTS : TOPDOWN_SHARE;
}

struct event_code topdown_stand_in(const struct pmu *pmu, struct event_code code)
{
	if (topdown_part(pmu, &code) == TOPDOWN_SHARE)
		code.config[0] = TOPDOWN_SLOTS_CONFIG;
	return code;
}
