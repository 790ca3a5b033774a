// SPDX-License-Identifier: MIT
#include "report/perf/split.h"

#include <stdio.h>

#include "base/macros.h"
#include "model/rows/cpu_group.h"

#define CPU_GROUP(kind_, field_, heading_, number_width_, metrics_indent_) \
	{ \
		.kind = (kind_), .identify = cpu_group_name, .field = (field_), \
		.heading = (heading_), .number_width = (number_width_), .counts_width = 19, \
		.metrics_indent = (metrics_indent_), .has_cpus = true \
	}

static void identify_thread(char *id, size_t size, const struct row *row)
{
	snprintf(id, size, "%s-%d", row->identity.comm, row->identity.tid);
}

static void identify_cpu(char *id, size_t size, const struct row *row)
{
	snprintf(id, size, "%d", row->place.cpu);
}

static const struct perf_split splits[] = {
	{
		.kind = ROW_THREAD,
		.identify = identify_thread,
		.heading = "             comm-pid",
		.field = "comm-pid",
		.stem_width = 17,
		.number_width = 8,
		.counts_width = 24,
		.metrics_indent = 24,
	},
	{
		.kind = ROW_CPU,
		.identify = identify_cpu,
		.prefix = "CPU",
		.heading = " CPU    ",
		.field = "cpu",
		.number_width = 7,
		.counts_width = 22,
		.metrics_indent = 6,
	},
	CPU_GROUP(ROW_CORE, "core", " core            cpus", 8, 24),
	CPU_GROUP(ROW_DIE, "die", " die          cpus", 8, 18),
	CPU_GROUP(ROW_SOCKET, "socket", " socket cpus", 5, 12),
	CPU_GROUP(ROW_NODE, "node", " node   cpus", 5, 6),
	/* These are not in perf 6.1, and have the widths of 6.12. */
	CPU_GROUP(ROW_CLUSTER, "cluster", " cluster              cpus", 11, 26),
	CPU_GROUP(ROW_CACHE, "cache", " cache                  cpus", 11, 28),
};

static const struct perf_split no_split = { .kind = ROW_TOTAL, .heading = "", .counts_width = 19 };

const struct perf_split *perf_split_of(enum row_kind kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(splits); i++)
		if (splits[i].kind == kind)
			return &splits[i];
	return &no_split;
}
