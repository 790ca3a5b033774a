/* SPDX-License-Identifier: MIT */
/* Whom one cgroup has waited for: a counter for each of the few that held its CPUs most of late. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_NEIGHBOURS_H
#define BPFSTAT_REPORT_PROMETHEUS_NEIGHBOURS_H

#include "model/rows/report.h"
#include "report/prometheus/values.h"

#define NEIGHBOUR_LIMIT 6

struct neighbour {
	char *name;    /* NULL if the place is free */
	uint64_t born; /* as of a row's values */
	series_total ns;
	double weight_ns;
};

/* NULL has none. */
struct neighbours {
	struct neighbour known[NEIGHBOUR_LIMIT];
	series_total unknown_ns; /* with those that had no place */
};

/* Adds an interval of the row's. One that held far more takes the place of the lightest. */
void neighbours_add(struct neighbours **list, const struct report *report,
		    const struct row *interval, uint64_t edition);
/* The last edition up to `born_by` in which one was born, or 0. */
uint64_t neighbours_last_birth(const struct neighbours *neighbours, uint64_t born_by);
void neighbours_free(struct neighbours *neighbours);

#endif
