/* SPDX-License-Identifier: MIT */
/* Changing the kernel under a test. All of these end the program unless it runs in a guest. */
#ifndef BPFSTAT_SUPPORT_GUEST_H
#define BPFSTAT_SUPPORT_GUEST_H

#include "support/test.h"

void guest_require(void);

/* Writes a file of /proc or /sys, and puts the old value back when the test ends. */
void guest_set(const char *path, const char *value);
void guest_set_cpu_online(int cpu, bool online);

/* Mounts a file system until the test ends, making the folder if need be. */
void guest_mount(const char *type, const char *folder, const char *options);

#endif
