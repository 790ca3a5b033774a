/* SPDX-License-Identifier: MIT */
/* Giving up, for good, the capabilities that a running exporter does not need. */
#ifndef BPFSTAT_COMMANDS_SERVE_PRIVILEGES_H
#define BPFSTAT_COMMANDS_SERVE_PRIVILEGES_H

#include <stdbool.h>

#include "base/error.h"

/*
 * Keeps CAP_BPF and CAP_PERFMON, with which a CPU that comes online gets its counters, and any
 * other only where a trial shows the need. Capabilities are a thread's own: call it before any
 * other thread has some. `folder` is one in which files will be made, or NULL.
 */
int privileges_drop(const char *folder, bool names_containers, struct error *error);

#endif
