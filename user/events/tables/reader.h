/* SPDX-License-Identifier: MIT */
/* From the text of one file to a table's entries. */
#ifndef BPFSTAT_EVENTS_TABLES_READER_H
#define BPFSTAT_EVENTS_TABLES_READER_H

#include <jansson.h>

#include "base/error.h"
#include "events/pmu/pmu.h"
#include "events/tables/table.h"

/* Of all texts that go into one table. */
#define TABLE_TOTAL_LIMIT_MB 64
#define TABLE_EVENT_LIMIT 65536
#define TABLE_METRIC_LIMIT 4096

struct table_reader {
	struct table *table;
	const struct pmus *pmus;
	const char *origin;    /* of the text, for messages */
	const char *core_type; /* the PMU of entries that name none; or NULL */
	json_t *standard;      /* what an ArchStdEvent may name, by its lower case; or NULL */
	struct error *error;
};

/* JSON as perf's source, Intel or `perf list` have it; or the details that perf 6.1 lists. */
int table_read_text(const struct table_reader *reader, const char *text);
/* Adds the entries of an architecture's own file to `reader->standard`. */
int table_read_standard(const struct table_reader *reader, const char *text);

#endif
