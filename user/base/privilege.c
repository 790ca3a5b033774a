// SPDX-License-Identifier: MIT
#include "base/privilege.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

bool has_capability(cap_value_t capability)
{
	cap_t held = cap_get_proc();
	cap_flag_value_t value = CAP_CLEAR;

	if (held)
		cap_get_flag(held, capability, CAP_EFFECTIVE, &value);
	cap_free(held);
	return value == CAP_SET;
}

/* Only the host's own namespace maps every id. */
bool is_in_user_namespace(void)
{
	char *map = file_read("/proc/self/uid_map");
	const bool is_nested = map && !strstr(map, " 4294967295");

	free(map);
	return is_nested;
}

bool is_locked_down(void)
{
	char *modes = file_read("/sys/kernel/security/lockdown");
	const bool is_locked = modes && strstr(modes, "[confidentiality]");

	free(modes);
	return is_locked;
}
