// SPDX-License-Identifier: MIT
#include "report/lapse_text.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"
#include "report/table/quantity.h"

static const struct {
	const char *reason;
	const char *cause;
} holes[] = {
	[LAPSE_STOPPED] = { "stopped", "nothing was recording" },
	[LAPSE_REBOOT] = { "reboot", "the machine was restarted" },
	[LAPSE_NOT_WRITTEN] = { "not-written", "the disk was full, failed or stalled" },
	[LAPSE_DAMAGED] = { "damaged", "that part of the recording is damaged or gone" },
};

const char *lapse_reason(const struct lapse *lapse)
{
	return holes[lapse->kind].reason;
}

char *lapse_describe(const struct lapse *lapse)
{
	const bool goes_back = lapse->to_ns < lapse->from_ns;
	const struct quantity from = quantity_local_time(lapse->from_ns);
	const struct quantity to = quantity_local_time(lapse->to_ns);
	const struct quantity length = quantity_time((
		double)(goes_back ? lapse->from_ns - lapse->to_ns : lapse->to_ns - lapse->from_ns));

	if (!lapse_is_hole(lapse))
		return xasprintf("the clock stepped %s by %s, from %s to %s",
				 goes_back ? "back" : "forward", length.text, from.text, to.text);
	if (goes_back)
		return xasprintf("a hole after %s, in which the clock stepped back to %s: %s",
				 from.text, to.text, holes[lapse->kind].cause);
	return xasprintf("a hole of %s, from %s to %s: %s", length.text, from.text, to.text,
			 holes[lapse->kind].cause);
}

void lapse_warn(const char *lead, const struct lapse *lapse)
{
	char *words = lapse_describe(lapse);

	log_warning("%s%s", lead, words);
	free(words);
}
