// SPDX-License-Identifier: MIT
#include "collect/topology.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"

#define CPU_PATH CPU_DIRECTORY "/cpu%d/"
#define CACHE_PATH CPU_PATH "cache/index%d/"
#define NODES_PATH "/sys/devices/system/node/"

/* Where the machine has no such level, the file is missing or says -1. */
static int read_id(int cpu, const char *name, int fallback)
{
	long id;

	if (!file_read_long(&id, CPU_PATH "topology/%s", cpu, name))
		return fallback;
	return id < 0 ? fallback : (int)id;
}

/* Frees the text. One that is NULL or no list is the empty set. */
static struct cpu_list take_list(char *text)
{
	struct cpu_list list;

	if (!text || !cpu_list_parse(&list, text))
		list = (struct cpu_list){ 0 };
	free(text);
	return list;
}

/* As in perf, a cache goes by the first CPU that shares it: not every kernel gives it an id. */
static void read_caches(struct cpu_place *place)
{
	const int cpu = place->cpu;
	long level;

	for (int index = 0; file_read_long(&level, CACHE_PATH "level", cpu, index); index++) {
		const struct cpu_list sharers =
			take_list(file_read(CACHE_PATH "shared_cpu_list", cpu, index));
		const int first = cpu_list_next(&sharers, 0);

		if (level >= 1 && level <= CACHE_LEVEL_LIMIT)
			place->caches[level - 1] = (int16_t)(first < 0 ? cpu : first);
	}
}

/* A kernel without NUMA has no such folder, and all its CPUs are in node 0. */
static void read_nodes(struct cpu_place *places, size_t count)
{
	const struct cpu_list nodes = take_list(file_read(NODES_PATH "online"));

	cpu_list_for_each(node, &nodes) {
		const struct cpu_list cpus =
			take_list(file_read(NODES_PATH "node%d/cpulist", node));

		for (size_t i = 0; i < count; i++)
			if (cpu_list_has(&cpus, places[i].cpu))
				places[i].node = node;
	}
}

static void read_domains(struct cpu_place *places, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		places[i].node = 0;
		places[i].cluster = read_id(places[i].cpu, "cluster_id", 0);
		read_caches(&places[i]);
	}
	read_nodes(places, count);
}

struct cpu_place *topology_read(const struct cpu_list *cpus, unsigned int needs, size_t *count)
{
	struct cpu_place *places = xcalloc((size_t)cpu_list_count(cpus), sizeof(*places));

	*count = 0;
	cpu_list_for_each(cpu, cpus) {
		struct cpu_place *place = &places[(*count)++];

		*place = cpu_place_unknown(cpu);
		place->socket = read_id(cpu, "physical_package_id", 0);
		place->die = read_id(cpu, "die_id", 0);
		place->core = read_id(cpu, "core_id", cpu);
	}
	if (needs & NEED_DOMAINS)
		read_domains(places, *count);
	return places;
}
