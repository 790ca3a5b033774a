// SPDX-License-Identifier: MIT
/* Where the kernel forbids counting, bpfstat names the true cause, and its cure works. */
#include <sys/capability.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/guest.h"
#include "support/scratch.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define LOCKDOWN "/sys/kernel/security/lockdown"
#define NOBODY 65534
#define COUNT "bpfstat -e page-faults -- actor say=ran"

/* Capabilities for `nobody`, in the form of cap_iab_from_text(3). */
#define ROOT NULL
#define NO_CAPABILITIES ""
#define BPF_ONLY "^cap_bpf"
#define BPF_AND_PERFMON "^cap_bpf,^cap_perfmon"

static void become_nobody(void *capabilities)
{
	if (cap_setgroups(NOBODY, 0, NULL) || cap_setuid(NOBODY) ||
	    cap_iab_set_proc(cap_iab_from_text(capabilities)))
		_exit(1);
}

static struct process *run_as(const char *capabilities, const char *command)
{
	struct process *process =
		process_start_argv(process_split(command), capabilities ? become_nobody : NULL,
				   capabilities ? test_format("%s", capabilities) : NULL);

	process_wait(process);
	return process;
}

/* Both a run and `doctor` say so. Returns what the run said. */
static const char *assert_refused(const char *capabilities, const char *cause, const char *cure)
{
	struct process *bpfstat = run_as(capabilities, COUNT);
	struct process *doctor = run_as(capabilities, "bpfstat doctor");

	assert_status(bpfstat, 125);
	assert_contains(bpfstat->err.text, cause);
	assert_contains(bpfstat->err.text, cure);
	assert_lacks(bpfstat->err.text, "libbpf:");
	assert_lacks(bpfstat->out.text, "ran");
	assert_status(doctor, 1);
	assert_contains(doctor->out.text, cause);
	return bpfstat->err.text;
}

static void assert_allowed(const char *capabilities)
{
	struct process *bpfstat = run_as(capabilities, COUNT);

	assert_status(bpfstat, 0);
	assert_contains(bpfstat->out.text, "ran");
	assert_contains(bpfstat->err.text, "total");
	assert_status(run_as(capabilities, "bpfstat doctor"), 0);
}

static void unprivileged_user_is_told_to_use_sudo(void)
{
	guest_set(PARANOID, "2");
	assert_lacks(assert_refused(NO_CAPABILITIES, "CAP_PERFMON", "sudo"), "paranoid");
}

static void the_one_missing_capability_is_named(void)
{
	guest_set(PARANOID, "2");
	assert_lacks(assert_refused(BPF_ONLY, "CAP_PERFMON", "sudo"), "lacks CAP_BPF");
}

static void paranoid_3_is_named_when_the_capabilities_would_do(void)
{
	guest_set(PARANOID, "3");
	assert_refused(BPF_AND_PERFMON, "perf_event_paranoid is 3", "set it to 2");
	assert_allowed(ROOT);
	guest_set(PARANOID, "2");
	assert_allowed(BPF_AND_PERFMON);
}

static void kernel_without_btf_is_named(void)
{
	guest_mount("tmpfs", "/sys/kernel/btf", NULL);
	assert_refused(ROOT, "BTF", "CONFIG_DEBUG_INFO_BTF");
}

static void integrity_lockdown_allows_counting(void)
{
	scratch_write(LOCKDOWN, "integrity");
	assert_allowed(ROOT);
	assert_exact(report_total(bpfstat_report("-e " ORACLE " -- actor calls=7")), ORACLE, 7);
}

static void confidentiality_lockdown_is_named_also_without_securityfs(void)
{
	scratch_write(LOCKDOWN, "confidentiality");
	assert_lacks(assert_refused(ROOT, "lockdown", "lockdown=integrity"), "sudo");
	guest_mount("tmpfs", "/sys/kernel/security", NULL);
	assert_refused(ROOT, "lockdown", "lockdown=integrity");
}

int main(void)
{
	/* Lockdown comes last: it cannot be lifted. */
	const struct CMUnitTest tests[] = {
		TEST(unprivileged_user_is_told_to_use_sudo),
		TEST(the_one_missing_capability_is_named),
		TEST(paranoid_3_is_named_when_the_capabilities_would_do),
		TEST(kernel_without_btf_is_named),
		TEST(integrity_lockdown_allows_counting),
		TEST(confidentiality_lockdown_is_named_also_without_securityfs),
	};

	guest_require();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
