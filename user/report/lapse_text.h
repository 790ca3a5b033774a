/* SPDX-License-Identifier: MIT */
/* Holes and clock steps, in words. */
#ifndef BPFSTAT_REPORT_LAPSE_TEXT_H
#define BPFSTAT_REPORT_LAPSE_TEXT_H

#include "model/lapse.h"

/* "stopped", "not-written": a hole's reason in machine formats. */
const char *lapse_reason(const struct lapse *lapse);
/* One clause, with local times, for the caller to free. */
char *lapse_describe(const struct lapse *lapse);
/* Logs that clause after `lead`. */
void lapse_warn(const char *lead, const struct lapse *lapse);

#endif
