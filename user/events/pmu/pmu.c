// SPDX-License-Identifier: MIT
#include "events/pmu/pmu.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

static bool has_file(const struct pmu *pmu, const char *name)
{
	char *path = xasprintf("%s/%s", pmu->path, name);
	const bool exists = !access(path, F_OK);

	free(path);
	return exists;
}

static struct directory read_subdirectory(const struct pmu *pmu, const char *name)
{
	char *path = xasprintf("%s/%s", pmu->path, name);
	const struct directory directory = directory_read(AT_FDCWD, path);

	free(path);
	return directory;
}

struct pmus *pmus_discover(const char *directory)
{
	struct pmus *pmus = xcalloc(1, sizeof(*pmus));

	pmus->directory = xstrdup(directory ? directory : PMU_DIRECTORY);
	pmus->names = directory_read(AT_FDCWD, pmus->directory);
	pmus->count = pmus->names.count;
	pmus->items = xcalloc(pmus->count, sizeof(*pmus->items));
	for (size_t i = 0; i < pmus->count; i++) {
		struct pmu *pmu = &pmus->items[i];

		pmu->name = pmus->names.names[i];
		pmu->path = xasprintf("%s/%s", pmus->directory, pmu->name);
		/* x86 calls a lone core PMU "cpu". Any other lists its CPUs. */
		pmu->is_core = !strcmp(pmu->name, "cpu") || has_file(pmu, "cpus");
		pmus->core_count += pmu->is_core;
	}
	pmus_reread_cpus(pmus);
	return pmus;
}

void pmus_free(struct pmus *pmus)
{
	if (!pmus)
		return;
	for (size_t i = 0; i < pmus->count; i++) {
		free(pmus->items[i].path);
		free(pmus->items[i].cpus);
	}
	free(pmus->items);
	directory_free(&pmus->names);
	free(pmus->directory);
	free(pmus);
}

static void read_cpus(struct pmu *pmu)
{
	char *text = file_read("%s/cpus", pmu->path);
	struct cpu_list cpus;

	if (text && cpu_list_parse(&cpus, text)) {
		if (!pmu->cpus)
			pmu->cpus = xcalloc(1, sizeof(cpus));
		*pmu->cpus = cpus;
	}
	free(text);
}

void pmus_reread_cpus(struct pmus *pmus)
{
	for (size_t i = 0; i < pmus->count; i++)
		if (pmus->items[i].is_core && pmus->core_count > 1)
			read_cpus(&pmus->items[i]);
}

const struct pmu *pmus_find(const struct pmus *pmus, const char *name)
{
	const char *found = directory_find(&pmus->names, name);

	for (size_t i = 0; i < pmus->count; i++)
		if (pmus->items[i].name == found)
			return &pmus->items[i];
	return NULL;
}

const struct pmu *pmus_find_type(const struct pmus *pmus, uint32_t type)
{
	uint32_t found;

	for (size_t i = 0; i < pmus->count; i++)
		if (pmu_read_type(&pmus->items[i], &found) && found == type)
			return &pmus->items[i];
	return NULL;
}

const struct pmu *pmus_next_core(const struct pmus *pmus, const struct pmu *previous)
{
	for (size_t i = previous ? (size_t)(previous - pmus->items) + 1 : 0; i < pmus->count; i++)
		if (pmus->items[i].is_core)
			return &pmus->items[i];
	return NULL;
}

bool pmu_read_type(const struct pmu *pmu, uint32_t *type)
{
	long number;

	if (!file_read_long(&number, "%s/type", pmu->path) || number < 0 || number > INT_MAX)
		return false;
	*type = (uint32_t)number;
	return true;
}

bool pmu_is_shared(const struct pmu *pmu)
{
	return !pmu->is_core && has_file(pmu, "cpumask");
}

bool pmu_covers(const struct pmu *pmu, int cpu)
{
	return !pmu || !pmu->cpus || cpu_list_has(pmu->cpus, cpu);
}

int pmu_first_cpu(const struct pmu *pmu, const struct cpu_list *cpus)
{
	cpu_list_for_each(cpu, cpus)
		if (pmu_covers(pmu, cpu))
			return cpu;
	return -1;
}

static bool describes_another_file(const char *name)
{
	static const char *const suffixes[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	const char *suffix = strrchr(name, '.');

	for (size_t i = 0; suffix && i < ARRAY_SIZE(suffixes); i++)
		if (!strcmp(suffix, suffixes[i]))
			return true;
	return false;
}

struct directory pmu_events(const struct pmu *pmu)
{
	struct directory events = read_subdirectory(pmu, "events");
	size_t kept = 0;

	for (size_t i = 0; i < events.count; i++) {
		if (describes_another_file(events.names[i]))
			free(events.names[i]);
		else
			events.names[kept++] = events.names[i];
	}
	events.count = kept;
	return events;
}

bool pmu_has_event(const struct pmu *pmu, const char *name)
{
	struct directory events = pmu_events(pmu);
	const bool has = directory_find(&events, name);

	directory_free(&events);
	return has;
}

bool pmu_event_is_gauge(const struct pmu *pmu, const char *name)
{
	char *file = xasprintf("events/%s.snapshot", name);
	const bool is_gauge = has_file(pmu, file);

	free(file);
	return is_gauge;
}

struct directory pmu_formats(const struct pmu *pmu)
{
	return read_subdirectory(pmu, "format");
}
