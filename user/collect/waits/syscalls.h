/* SPDX-License-Identifier: MIT */
/* Which system calls mean which sleep. */
#ifndef BPFSTAT_COLLECT_WAITS_SYSCALLS_H
#define BPFSTAT_COLLECT_WAITS_SYSCALLS_H

#include "bpf/wait_abi.h"

/* For this architecture, and its 32-bit tasks. `waits` is zeroed. */
void syscall_waits_fill(struct syscall_waits *waits);

#endif
