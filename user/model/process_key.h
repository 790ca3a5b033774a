/* SPDX-License-Identifier: MIT */
/* The hooks include this too, so it has the kernel's types. */
#ifndef BPFSTAT_MODEL_PROCESS_KEY_H
#define BPFSTAT_MODEL_PROCESS_KEY_H

#include <linux/types.h>

/* Tells processes apart when a pid is reused, and the programs that one process runs. */
struct process_key {
	__u64 start_ns; /* by the kernel's monotonic clock */
	__u32 global_pid;
	__u32 program;
};

#endif
