/* SPDX-License-Identifier: MIT */
/* What the machine under a test has. Each require_*() skips the test, with the reason. */
#ifndef BPFSTAT_SUPPORT_MACHINE_H
#define BPFSTAT_SUPPORT_MACHINE_H

#include "support/test.h"

void require_root(void);
void require_program(const char *name);
void require_cpus(int count);

int machine_online_cpus(void);
/* The number of the first (0), second (1), ... CPU that the test may run on. */
int machine_cpu(int index);
/* True in the guests of tests/vm/run, which set BPFSTAT_GUEST. They are emulated, and slow. */
bool machine_is_guest(void);
/* The size of a heavy case. */
int machine_scale(int on_host, int in_guest);

#endif
