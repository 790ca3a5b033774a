/* SPDX-License-Identifier: MIT */
/* One set of labels at one level of the exporter. It stands for several series. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_SERIES_ROW_H
#define BPFSTAT_REPORT_PROMETHEUS_SERIES_ROW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "report/prometheus/levels.h"
#include "report/prometheus/neighbours.h"
#include "report/prometheus/scrapers.h"
#include "report/prometheus/values.h"

#define SERIES_OTHER "[other]"
/* So little CPU time that no rate is the worse for counting it twice. */
#define SERIES_TRIVIAL_NS (NS_PER_MS * 10)

enum series_row_kind {
	SERIES_ROW_NAMED, /* only these take room, and come and go */
	SERIES_ROW_OTHER, /* all its labels are SERIES_OTHER */
	SERIES_ROW_THREADS,
	SERIES_ROW_IDLE,
	SERIES_ROW_UNATTRIBUTED,
};

/* What the budget last decided. */
enum series_row_fate {
	FATE_NONE,
	FATE_ADMITTED,
	FATE_WAITING, /* for frozen rows to leave; it stays a newcomer, running or not */
	FATE_EVICTED,
	FATE_FROZEN, /* [other] gets what it earns, so that the scrapers can have its last value */
};

/* How a row can leave the page without losing a count. */
enum departure {
	DEPARTURE_MERGE, /* its total is trivial, or nobody has seen it: [other] takes it over */
	DEPARTURE_DROP,  /* the scrapers have its last value */
	DEPARTURE_LATER,
};

/* It exists while it has live threads, is on the page, or waits for the budget's decision. */
struct series_row {
	enum series_row_kind kind;
	enum level level;
	enum series_row_fate fate;
	bool was_frozen;
	bool is_newcomer;
	/* A newcomer has no `interval` until it is admitted. Since the last decision, it has: */
	bool has_earned; /* any count or wait */
	bool has_run;
	int64_t alive;
	uint64_t weight_ns; /* as of `weighed_ns` */
	uint64_t weighed_ns;
	struct row *interval;          /* under way; NULL until something has run in it */
	struct series_values *values;  /* NULL while it is not on the page */
	struct neighbours *neighbours; /* likewise */
	struct labels labels;
	char cgroup[]; /* which the labels point to */
};

/* A zeroed struct is an empty list. Free `rows`. */
struct series_rows {
	struct series_row **rows;
	size_t count;
	size_t capacity;
};

struct series_row *series_row_new(enum series_row_kind kind, enum level level,
				  const struct labels *labels);
void series_row_free(struct series_row *row);
void series_rows_add(struct series_rows *list, struct series_row *row);

/* For the row of a cgroup: keeps the set that has the most names, whichever comes first. */
void series_row_learn_owners(struct series_row *row, struct label_set *set);
/* Adds to the interval under way. */
void series_row_charge(struct series_row *row, const struct row *earned, size_t event_count);
void series_row_add_weight(struct series_row *row, uint64_t on_cpu_ns, uint64_t now_ns);
/* Its recent use of the CPUs: its time on them, halved every 30 s. */
uint64_t series_row_weight(const struct series_row *row, uint64_t now_ns);

/* These two are for a row on the page. Has everyone had its last value? */
bool series_row_is_delivered(const struct series_row *row, const struct audience *audience);
enum departure series_row_departure(const struct series_row *row, const struct event_set *events,
				    const struct audience *audience);

#endif
