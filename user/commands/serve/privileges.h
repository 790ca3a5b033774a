/* SPDX-License-Identifier: MIT */
/* Giving up, for good, the capabilities that a running exporter does not need. */
#ifndef BPFSTAT_COMMANDS_SERVE_PRIVILEGES_H
#define BPFSTAT_COMMANDS_SERVE_PRIVILEGES_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/*
 * Keeps CAP_BPF and CAP_PERFMON, with which a CPU that comes online gets its counters, and any
 * other only where a trial shows the need. Capabilities are a thread's own: call it before any
 * other thread has some. Files will be made in each of `folders` that is not NULL.
 */
int privileges_drop(const char *const *folders, size_t folder_count, bool names_containers,
		    struct error *error);

#endif
