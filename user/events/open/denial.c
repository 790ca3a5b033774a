// SPDX-License-Identifier: MIT
#include "events/open/denial.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/privilege.h"
#include "events/open/encoding.h"

/* Upstream ends at 2. Debian and Android add 3, where CAP_PERFMON is not enough. */
#define PARANOID_ADMIN_ONLY 3

static int hint_at_permission(struct error *error, int errnum)
{
	const bool is_admin = has_capability(CAP_SYS_ADMIN);
	long paranoid = 2;

	file_read_long(&paranoid, "/proc/sys/kernel/perf_event_paranoid");
	if (is_in_user_namespace())
		return error_hint(
			error,
			"capabilities held in a user namespace do not count; run as the host's root");
	if (!is_admin && paranoid >= PARANOID_ADMIN_ONLY)
		return error_hint(
			error,
			"kernel.perf_event_paranoid is %ld, which needs CAP_SYS_ADMIN; run with sudo, or set it to 2 so that CAP_PERFMON is enough",
			paranoid);
	if (!is_admin && !has_capability(CAP_PERFMON))
		return error_hint(error, "counting on a CPU needs CAP_PERFMON; run with sudo");
	if (errnum == EPERM && prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER)
		return error_hint(
			error,
			"the capabilities suffice, but a seccomp filter is in force; allow perf_event_open in it");
	return error_hint(
		error,
		"the capabilities suffice, so the event's driver or a security module (SELinux, AppArmor) refused; see dmesg and the audit log");
}

int denial_explain(struct error *error, int errnum, const char *subject)
{
	if (errno_is_denial(errnum)) {
		error_set(error, errnum, "cannot count %s: permission denied", subject);
		return hint_at_permission(error, errnum);
	}
	error_system(error, errnum, "cannot count %s", subject);
	if (errnum == ENOSYS)
		return error_hint(
			error,
			"the kernel lacks CONFIG_PERF_EVENTS, or a sandbox hides perf_event_open");
	if (errnum == EBUSY)
		return error_hint(
			error,
			"another program has the PMU to itself; try again once it has ended");
	return error->hint[0] ? -1 : error_hint(error, "`bpfstat doctor` checks this machine");
}
