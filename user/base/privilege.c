// SPDX-License-Identifier: MIT
#include "base/privilege.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

/* Not cap_get_proc(), which allocates. */
bool has_capability(cap_value_t capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = { 0 };

	capget(&header, held);
	return held[CAP_TO_INDEX(capability)].effective >> capability % 32 & 1;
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

uint64_t capabilities_of(pid_t tid)
{
	struct __user_cap_header_struct thread = { _LINUX_CAPABILITY_VERSION_3, tid };
	struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3];

	if (capget(&thread, held))
		return UINT64_MAX;
	return (uint64_t)held[1].permitted << 32 | held[0].permitted;
}

bool capabilities_keep(uint64_t kept)
{
	struct __user_cap_header_struct me = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct own[_LINUX_CAPABILITY_U32S_3] = { 0 };
	bool has_more = capget(&me, own), has_any = false;

	for (size_t i = 0; i < _LINUX_CAPABILITY_U32S_3; i++, kept >>= 32) {
		has_more |= (own[i].permitted | own[i].inheritable) & ~kept;
		own[i].permitted &= kept;
		own[i].effective &= kept;
		own[i].inheritable &= kept;
		has_any |= own[i].permitted;
	}
	if (has_more)
		capset(&me, own);
	return has_any;
}
