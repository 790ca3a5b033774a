/* SPDX-License-Identifier: MIT */
/* What this kernel lets this process do with BPF, found by trying. */
#ifndef BPFSTAT_COLLECT_LOADING_PROBE_H
#define BPFSTAT_COLLECT_LOADING_PROBE_H

#include "base/error.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

/* Each returns 0, or -1 with the true cause and its cure. */
int probe_privileges(struct error *error);
int probe_btf(struct error *error);
int probe_lockdown(struct error *error);

/* A failure of this one is no obstacle: the collector falls back to bpf_perf_event_read(). */
int probe_read_value(struct error *error);

/* An errno from libbpf says little, so this looks for the usual causes first. Returns -1. */
int probe_explain(int errnum, const char *step, struct error *error);

#endif
