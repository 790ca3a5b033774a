/* SPDX-License-Identifier: MIT */
/* The facts that explain a denial. They decide nothing: whether a thing is allowed, is tried. */
#ifndef BPFSTAT_BASE_PRIVILEGE_H
#define BPFSTAT_BASE_PRIVILEGE_H

#include <stdbool.h>
#include <sys/capability.h>

bool has_capability(cap_value_t capability);
/* There, capabilities count for nothing with BPF and perf events. */
bool is_in_user_namespace(void);
/* In confidentiality mode, as far as securityfs tells. */
bool is_locked_down(void);

#endif
