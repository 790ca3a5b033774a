/* SPDX-License-Identifier: MIT */
/* A metric as it is written down: by the user, in a vendor's table, or in bpfstat. */
#ifndef BPFSTAT_MODEL_METRICS_DEFINITION_H
#define BPFSTAT_MODEL_METRICS_DEFINITION_H

#include <stdbool.h>

/* The texts are untrusted. All but the first two may be NULL. */
struct metric_definition {
	const char *name;
	const char *expression; /* in perf's syntax */
	const char *groups;     /* with semicolons: "TopdownL1;tma_L1_group" */
	const char *description;
	const char *unit;  /* of the expression's value times `scale` */
	double scale;      /* perf's ScaleUnit "100%" is 100 and "%". 0 stands for 1 */
	const char *pmu;   /* the core type of a hybrid CPU whose events it means */
	bool is_ungrouped; /* its events cannot count together */
};

#endif
