/* SPDX-License-Identifier: MIT */
/* Where each CPU is in the machine, by sysfs. */
#ifndef BPFSTAT_COLLECT_TOPOLOGY_H
#define BPFSTAT_COLLECT_TOPOLOGY_H

#include "base/cpu_list.h"
#include "model/source.h"

/* One for each of `cpus`, for the caller to free. `needs` may have NEED_DOMAINS. */
struct cpu_place *topology_read(const struct cpu_list *cpus, unsigned int needs, size_t *count);

#endif
