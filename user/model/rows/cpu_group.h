/* SPDX-License-Identifier: MIT */
/* Rows of several CPUs: a core, a socket, a node. One table says what tells them apart. */
#ifndef BPFSTAT_MODEL_ROWS_CPU_GROUP_H
#define BPFSTAT_MODEL_ROWS_CPU_GROUP_H

#include "model/rows/row.h"

#define CPU_GROUP_NAME_SIZE 64

/* A member of struct cpu_place. */
struct place_part {
	const char *key;    /* in JSON Lines and CSV */
	const char *prefix; /* of its number in perf's name for the group */
	size_t offset;
};

enum place_part_id {
	PLACE_SOCKET,
	PLACE_DIE,
	PLACE_CORE,
	PLACE_NODE,
	PLACE_CLUSTER,
	PLACE_CACHE_LEVEL,
	PLACE_CACHE,
	PLACE_PART_COUNT,
};

extern const struct place_part place_parts[PLACE_PART_COUNT];

/* Negative if it is unknown. */
int place_part_of(const struct cpu_place *place, enum place_part_id part);

bool is_cpu_group(enum row_kind kind);
/* False for every part if it is another kind of row. */
bool cpu_group_has(enum row_kind kind, enum place_part_id part);
/* What a source must gather for such rows: a set of enum source_need. */
unsigned int cpu_group_needs(enum row_kind kind);

/* The parts that the CPU shares with its group, and zeros. A `cache_level` of 0 is the last. */
struct cpu_place cpu_group_of(enum row_kind kind, const struct cpu_place *cpu, int cache_level);
/* As perf has it: "S0-D0-C3", "N1". */
void cpu_group_name(char *name, size_t size, const struct row *row);
/* perf's order, as for qsort(). */
int cpu_group_compare(const struct cpu_place *left, const struct cpu_place *right);

#endif
