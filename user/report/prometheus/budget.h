/* SPDX-License-Identifier: MIT */
/*
 * Which rows get the room on the page. The heaviest newcomers come first. When the page is full,
 * one that really uses the CPU takes the place of rows that are dead or far lighter.
 */
#ifndef BPFSTAT_REPORT_PROMETHEUS_BUDGET_H
#define BPFSTAT_REPORT_PROMETHEUS_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#include "report/prometheus/series_row.h"

/* A lighter newcomer evicts nobody. */
#define BUDGET_HEAVY_NS (NS_PER_MS * 50)

struct budget_request {
	const struct series_options *options;
	const struct event_set *events;
	const struct series_rows *shown; /* one list for each level */
	const struct series_rows *newcomers;
	const struct audience *audience;
	uint64_t now_ns;
	bool is_early; /* the interval goes on, and these are only the threads that have exited */
};

/* Sets the fate of every row in the request. True if the page was too full for one that ran. */
bool budget_decide(const struct budget_request *request);

#endif
