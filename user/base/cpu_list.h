/* SPDX-License-Identifier: MIT */
/* Sets of CPUs, in the kernel's notation: "0-3,8". A zeroed struct is the empty set. */
#ifndef BPFSTAT_BASE_CPU_LIST_H
#define BPFSTAT_BASE_CPU_LIST_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu"

/* The largest NR_CPUS of any architecture. */
#define CPU_LIST_LIMIT 8192

struct cpu_list {
	uint64_t words[CPU_LIST_LIMIT / 64];
};

void cpu_list_add(struct cpu_list *list, int cpu);
void cpu_list_remove(struct cpu_list *list, int cpu);
bool cpu_list_has(const struct cpu_list *list, int cpu);
int cpu_list_count(const struct cpu_list *list);
/* The lowest member from `cpu` on, or -1. */
int cpu_list_next(const struct cpu_list *list, int cpu);

/* False if `text` is malformed or names a CPU past the limit. An empty text is the empty set. */
bool cpu_list_parse(struct cpu_list *list, const char *text);
/* For the caller to free. */
char *cpu_list_format(const struct cpu_list *list);
/* Reads one of the kernel's lists: "online", "possible", "isolated", "nohz_full". */
int cpu_list_read(struct cpu_list *list, const char *name, struct error *error);

/* NOLINTBEGIN(bugprone-macro-parentheses): `cpu` is being declared */
#define cpu_list_for_each(cpu, list) \
	for (int cpu = cpu_list_next(list, 0); (cpu) >= 0; (cpu) = cpu_list_next(list, (cpu) + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
