// SPDX-License-Identifier: MIT
#include "events/tables/literals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/cpu_list.h"
#include "base/file.h"

/* Each reader returns NAN for what it cannot learn. */

static double count_cpus(const char *list)
{
	struct cpu_list cpus;
	struct error ignored;

	return cpu_list_read(&cpus, list, &ignored) ? NAN : (double)cpu_list_count(&cpus);
}

/* Of cores, dies or packages: each is counted at the first of its CPUs. */
static double count_places(const char *place)
{
	struct cpu_list online;
	struct error ignored;
	int count = 0;

	if (cpu_list_read(&online, "online", &ignored))
		return NAN;
	cpu_list_for_each(cpu, &online) {
		char *siblings =
			file_read(CPU_DIRECTORY "/cpu%d/topology/%s_cpus_list", cpu, place);

		if (!siblings)
			return NAN;
		count += strtol(siblings, NULL, 10) == cpu;
		free(siblings);
	}
	return count;
}

static double smt_on(UNUSED const struct pmu *core)
{
	const double siblings = count_cpus("online") - count_places("core");

	return isnan(siblings) ? NAN : (double)(siblings > 0);
}

/* It asks whether a count covers all threads of a core, and a thread's row never does. */
static double core_wide(UNUSED const struct pmu *core)
{
	return 0;
}

static double num_cpus(UNUSED const struct pmu *core)
{
	return count_cpus("present");
}

static double num_cpus_online(UNUSED const struct pmu *core)
{
	return count_cpus("online");
}

static double num_cores(UNUSED const struct pmu *core)
{
	return count_places("core");
}

static double num_dies(UNUSED const struct pmu *core)
{
	return count_places("die");
}

static double num_packages(UNUSED const struct pmu *core)
{
	return count_places("package");
}

static double slots(const struct pmu *core)
{
	char *text = core ? file_read("%s/caps/slots", core->path) : NULL;
	const unsigned long count = text ? strtoul(text, NULL, 0) : 0;

	free(text);
	return count ? (double)count : NAN;
}

static double has_pmem(UNUSED const struct pmu *core)
{
	return !access("/sys/firmware/acpi/tables/NFIT", F_OK);
}

/* In Hz. Intel gives it as a ratio to the crystal's, or at the end of the model's name. */
static double system_tsc_freq(UNUSED const struct pmu *core)
{
#ifdef __x86_64__
	unsigned int denominator, numerator, crystal, unused, name[13] = { 0 };
	const char *at;

	if (__get_cpuid(0x15, &denominator, &numerator, &crystal, &unused) && denominator &&
	    numerator && crystal)
		return (double)crystal * numerator / denominator;
	for (unsigned int leaf = 0x80000002, *part = name; leaf <= 0x80000004; leaf++, part += 4)
		__get_cpuid(leaf, part, part + 1, part + 2, part + 3);
	at = strstr((const char *)name, " @ ");
	if (at && strstr(at, "GHz"))
		return strtod(at + strlen(" @ "), NULL) * 1e9;
#endif
	return NAN;
}

bool literal_read(const char *name, const struct pmu *core, double *value)
{
	static const struct {
		const char *name;
		double (*read)(const struct pmu *core);
	} literals[] = {
		{ "smt_on", smt_on },
		{ "core_wide", core_wide },
		{ "num_cpus", num_cpus },
		{ "num_cpus_online", num_cpus_online },
		{ "num_cores", num_cores },
		{ "num_dies", num_dies },
		{ "num_packages", num_packages },
		{ "slots", slots },
		{ "has_pmem", has_pmem },
		{ "system_tsc_freq", system_tsc_freq },
	};

	for (size_t i = 0; i < ARRAY_SIZE(literals); i++) {
		if (strcasecmp(name + (*name == '#'), literals[i].name))
			continue;
		*value = literals[i].read(core);
		return !isnan(*value);
	}
	return false;
}
