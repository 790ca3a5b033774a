// SPDX-License-Identifier: MIT
/* Whatever a test calls speaks as it does in bpfstat: on standard error, and of options. */
#include "commands/policy.h"

__attribute__((constructor)) static void speak_as_bpfstat(void)
{
	policy_install();
}
