/* SPDX-License-Identifier: MIT */
/* The facts that explain a denial. They decide nothing: whether a thing is allowed, is tried. */
#ifndef BPFSTAT_BASE_PRIVILEGE_H
#define BPFSTAT_BASE_PRIVILEGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/capability.h>

bool has_capability(cap_value_t capability);
/* There, capabilities count for nothing with BPF and perf events. */
bool is_in_user_namespace(void);
/* In confidentiality mode, as far as securityfs tells. */
bool is_locked_down(void);

/* libc has all threads repeat a setuid() or a setgid(), and aborts if only some of them can. */
#define CAPS_TO_CHANGE_IDS (UINT64_C(1) << CAP_SETUID | UINT64_C(1) << CAP_SETGID)

/* Those that a thread is permitted, a bit for each; all if it cannot be asked. It never allocates.
 */
uint64_t capabilities_of(pid_t tid);
/* The calling thread alone gives up all others. Returns whether it has any left. */
bool capabilities_keep(uint64_t kept);

#endif
