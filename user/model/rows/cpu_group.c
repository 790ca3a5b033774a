// SPDX-License-Identifier: MIT
#include "model/rows/cpu_group.h"

#include <stdio.h>

#define PART(member, prefix) \
	{ \
#member, prefix, offsetof(struct cpu_place, member) \
	}
#define HAS(part) (1U << PLACE_##part)
/* The kernel numbers dies within their socket, and what is smaller within its die. */
#define IN_A_DIE (HAS(SOCKET) | HAS(DIE))

const struct place_part place_parts[PLACE_PART_COUNT] = {
	[PLACE_SOCKET] = PART(socket, "S"),     [PLACE_DIE] = PART(die, "D"),
	[PLACE_CORE] = PART(core, "C"),         [PLACE_NODE] = PART(node, "N"),
	[PLACE_CLUSTER] = PART(cluster, "CLS"), [PLACE_CACHE_LEVEL] = PART(cache_level, "L"),
	[PLACE_CACHE] = PART(cache, "ID"),
};

static const struct {
	unsigned int parts;
	unsigned int needs;
} groups[ROW_TOTAL + 1] = {
	[ROW_CORE] = { IN_A_DIE | HAS(CORE), NEED_PLACES },
	[ROW_SOCKET] = { HAS(SOCKET), NEED_PLACES },
	[ROW_DIE] = { IN_A_DIE, NEED_PLACES },
	[ROW_NODE] = { HAS(NODE), NEED_PLACES | NEED_DOMAINS },
	[ROW_CLUSTER] = { IN_A_DIE | HAS(CLUSTER), NEED_PLACES | NEED_DOMAINS },
	[ROW_CACHE] = { IN_A_DIE | HAS(CACHE_LEVEL) | HAS(CACHE), NEED_PLACES | NEED_DOMAINS },
};

int place_part_of(const struct cpu_place *place, enum place_part_id part)
{
	return *(const int *)((const char *)place + place_parts[part].offset);
}

bool is_cpu_group(enum row_kind kind)
{
	return groups[kind].parts;
}

bool cpu_group_has(enum row_kind kind, enum place_part_id part)
{
	return groups[kind].parts & 1U << part;
}

unsigned int cpu_group_needs(enum row_kind kind)
{
	return groups[kind].needs;
}

static void choose_cache(struct cpu_place *place, int level)
{
	for (int last = CACHE_LEVEL_LIMIT; !level && last; last--)
		if (place->caches[last - 1] >= 0)
			level = last;
	place->cache_level = level ? level : -1;
	place->cache = level ? place->caches[level - 1] : -1;
}

struct cpu_place cpu_group_of(enum row_kind kind, const struct cpu_place *cpu, int cache_level)
{
	struct cpu_place whole = *cpu, group = { 0 };

	choose_cache(&whole, cache_level);
	for (enum place_part_id part = 0; part < PLACE_PART_COUNT; part++)
		if (cpu_group_has(kind, part))
			*(int *)((char *)&group + place_parts[part].offset) =
				place_part_of(&whole, part);
	return group;
}

void cpu_group_name(char *name, size_t size, const struct row *row)
{
	size_t length = 0;

	for (enum place_part_id part = 0; part < PLACE_PART_COUNT && length < size; part++)
		if (cpu_group_has(row->kind, part))
			length += (size_t)snprintf(name + length, size - length, "%s%s%d",
						   length ? "-" : "", place_parts[part].prefix,
						   place_part_of(&row->place, part));
}

int cpu_group_compare(const struct cpu_place *left, const struct cpu_place *right)
{
	for (enum place_part_id part = 0; part < PLACE_PART_COUNT; part++)
		if (place_part_of(left, part) != place_part_of(right, part))
			return place_part_of(left, part) < place_part_of(right, part) ? -1 : 1;
	return 0;
}
