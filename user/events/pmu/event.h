/* SPDX-License-Identifier: MIT */
/* Encoding pmu/term,term=value/ with the PMU's formats and named events. */
#ifndef BPFSTAT_EVENTS_PMU_EVENT_H
#define BPFSTAT_EVENTS_PMU_EVENT_H

#include "base/error.h"
#include "events/pmu/pmu.h"
#include "events/syntax/builtin.h"
#include "events/syntax/syntax.h"

#define UNIT_SIZE 32

struct pmu_event {
	struct event_code code;
	char *canonical; /* for the caller to free, after success */
	char unit[UNIT_SIZE];
	double scale;
	enum event_role role;
};

/* Refuses a PMU whose counts belong to no thread. */
int pmu_event_encode(struct pmu_event *event, const struct pmu *pmu, const struct terms *terms,
		     struct error *error);
int pmu_refuse_shared(const struct pmu *pmu, struct error *error);

/* Terms that any event takes and that leave its code alone: its name, and how perf would sample. */
bool term_is_common(const struct term *term);

#endif
