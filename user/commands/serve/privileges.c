// SPDX-License-Identifier: MIT
#include "commands/serve/privileges.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdint.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "collect/labels/runtimes/runtimes.h"

#define CAPABILITY_LIMIT 64
#define BIT(capability) (UINT64_C(1) << (capability))
#define COUNTING (BIT(CAP_BPF) | BIT(CAP_PERFMON))

static uint64_t permitted_now(void)
{
	cap_t state = memory_check(cap_get_proc());
	uint64_t permitted = 0;

	for (cap_value_t capability = 0; capability < CAPABILITY_LIMIT; capability++) {
		cap_flag_value_t value = CAP_CLEAR;

		if (!cap_get_flag(state, capability, CAP_PERMITTED, &value) && value == CAP_SET)
			permitted |= BIT(capability);
	}
	cap_free(state);
	return permitted;
}

/* This also empties the inheritable set, and with it the ambient one. */
static int set_capabilities(uint64_t permitted, uint64_t effective, struct error *error)
{
	cap_t state = memory_check(cap_init());
	int result = 0;

	for (cap_value_t capability = 0; capability < CAPABILITY_LIMIT; capability++) {
		if (permitted & BIT(capability))
			cap_set_flag(state, CAP_PERMITTED, 1, &capability, CAP_SET);
		if (permitted & effective & BIT(capability))
			cap_set_flag(state, CAP_EFFECTIVE, 1, &capability, CAP_SET);
	}
	if (cap_set_proc(state)) {
		error_system(error, errno, "cannot drop capabilities");
		result = error_hint(error, "let bpfstat make the capset system call");
	}
	cap_free(state);
	return result;
}

/* Debian's perf_event_paranoid=3 refuses this to all but CAP_SYS_ADMIN. */
static bool may_open_counters(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY };
	const long fd =
		syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno != EACCES && errno != EPERM;
	close((int)fd);
	return true;
}

/* To be called with no more than COUNTING in effect. */
static uint64_t find_needed(const char *const *folders, size_t folder_count, bool names_containers,
			    uint64_t permitted)
{
	uint64_t needed = COUNTING;

	if ((permitted & COUNTING) != COUNTING || !may_open_counters())
		needed |= BIT(CAP_SYS_ADMIN);
	for (size_t i = 0; i < folder_count; i++)
		if (folders[i] && faccessat(AT_FDCWD, folders[i], W_OK | X_OK, AT_EACCESS) &&
		    errno == EACCES)
			needed |= BIT(CAP_DAC_OVERRIDE);
	/* Not for a runtime that may come later: most hosts would keep it for nothing. */
	if (names_containers && runtimes_need_privilege(""))
		needed |= BIT(CAP_DAC_READ_SEARCH);
	return needed & permitted;
}

static void log_kept(void)
{
	cap_t state = memory_check(cap_get_proc());
	char *text = memory_check(cap_to_text(state, NULL));

	log_verbose("capabilities kept: %s", text);
	cap_free(text);
	cap_free(state);
}

int privileges_drop(const char *const *folders, size_t folder_count, bool names_containers,
		    struct error *error)
{
	const uint64_t permitted = permitted_now();
	uint64_t needed;

	if (set_capabilities(permitted, COUNTING, error))
		return -1;
	needed = find_needed(folders, folder_count, names_containers, permitted);
	if (set_capabilities(needed, needed, error))
		return -1;
	/* Or else root would get them all back with an exec. */
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return error_system(error, errno, "cannot give up gaining privileges");
	log_kept();
	return 0;
}
