// SPDX-License-Identifier: MIT
#include "commands/doctor/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/cpu_list.h"
#include "base/file.h"
#include "base/letters.h"
#include "base/memory.h"
#include "events/pmu/pmu.h"

/* x86 has these for each CPU. The first one's stand for all. */
static const struct {
	const char *name;
	const char *key;
} cpuinfo_facts[] = {
	{ "cpu", "model name" },        { "cpu_family", "cpu family" }, { "cpu_model", "model" },
	{ "cpu_stepping", "stepping" }, { "microcode", "microcode" },
};

static const struct {
	const char *name;
	const char *path;
} file_facts[] = {
	{ "online_cpus", CPU_DIRECTORY "/online" },
	{ "smt", CPU_DIRECTORY "/smt/control" },
	{ "vendor", "/sys/class/dmi/id/sys_vendor" },
	{ "product", "/sys/class/dmi/id/product_name" },
	{ "clocksource", "/sys/devices/system/clocksource/clocksource0/current_clocksource" },
	{ "perf_event_paranoid", "/proc/sys/kernel/perf_event_paranoid" },
	{ "nmi_watchdog", "/proc/sys/kernel/nmi_watchdog" },
};

static void visit_and_free(fact_visitor *visit, const char *name, char *value)
{
	if (value && value[0])
		visit(name, value);
	free(value);
}

/* In a line such as "model name\t: AMD EPYC". NULL if it has another key. */
static const char *value_of(const char *line, const char *key)
{
	if (!starts_with(line, key))
		return NULL;
	line += strlen(key);
	line += strspn(line, "\t ");
	return starts_with(line, ": ") ? line + strlen(": ") : NULL;
}

static void visit_cpuinfo(fact_visitor *visit)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 1) {
		const char *value;

		line[strcspn(line, "\n")] = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(cpuinfo_facts); i++) {
			value = value_of(line, cpuinfo_facts[i].key);
			if (value)
				visit(cpuinfo_facts[i].name, value);
		}
		value = value_of(line, "flags");
		if (value)
			visit("hypervisor", strstr(value, " hypervisor") ? "yes" : "no");
	}
	free(line);
	fclose(file);
}

static void write_and_free(FILE *out, const char *name, char *value)
{
	if (value)
		fprintf(out, " %s=%s", name, value);
	free(value);
}

static void write_core_type(FILE *out, const struct pmu *pmu)
{
	const int cpu = pmu->cpus ? cpu_list_next(pmu->cpus, 0) : 0;

	fputs(pmu->name, out);
	write_and_free(out, "cpus", file_read("%s/cpus", pmu->path));
	write_and_free(out, "name", file_read("%s/caps/pmu_name", pmu->path));
	write_and_free(out, "midr",
		       file_read(CPU_DIRECTORY "/cpu%d/regs/identification/midr_el1", cpu));
	write_and_free(out, "mux_ms", file_read("%s/perf_event_mux_interval_ms", pmu->path));
}

static char *describe_core_types(void)
{
	struct pmus *pmus = pmus_discover(NULL);
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	for (const struct pmu *pmu = pmus->items; pmu < pmus->items + pmus->count; pmu++) {
		if (!pmu->is_core)
			continue;
		if (ftell(out))
			fputs("; ", out);
		write_core_type(out, pmu);
	}
	fclose(out);
	pmus_free(pmus);
	return text;
}

void machine_visit_facts(fact_visitor *visit)
{
	struct utsname system;

	visit("bpfstat", BPFSTAT_VERSION);
	if (!uname(&system)) {
		visit_and_free(visit, "kernel", xasprintf("%s %s", system.release, system.version));
		visit("architecture", system.machine);
	}
	visit_cpuinfo(visit);
	for (size_t i = 0; i < ARRAY_SIZE(file_facts); i++)
		visit_and_free(visit, file_facts[i].name, file_read("%s", file_facts[i].path));
	visit_and_free(visit, "pmus", describe_core_types());
}
