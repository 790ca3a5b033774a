// SPDX-License-Identifier: MIT
/*
 * Runs a command on a machine whose PMUs no guest can offer:
 *
 *	fake_pmu SYSFS [FAULT...] -- COMMAND [ARG...]
 *
 * The folder SYSFS stands in for the kernel's list of PMUs; "-" keeps the real one. A seccomp
 * filter hands each perf_event_open(2) to this program, which refuses a hardware event as that PMU
 * would, or turns it into cpu-clock before the kernel sees it. A PMU that has the event `slots`
 * takes top-down events only in a group which that leads, and gives them no counter.
 *
 *	counters=N	a group holds no more hardware events than that (default 4; with real, any)
 *	period=N	smaller sampling periods are refused
 *	stuck=PMU	its events open and run, but count nothing
 *	lacks=N		the generic event with that number does not exist
 *	filters=N	it opens and runs, but counts nothing; may be repeated
 *	swaps=N:M	it counts what the generic event M counts
 *	ignores_modes	exclude_user and exclude_kernel are dropped
 *	missing=PMU:N	that PMU lacks the cache event with that config
 *	mutes=N		the cache or raw event with that config opens and runs, but counts nothing
 *	real		a hardware event that no fault touches goes to the machine's own PMU
 *	branches=ID	branches are that tracepoint, whose count a test can know; but not
 *			for a second thread, since bpfstat checks the PMU from one
 *	traces_all	so is every cache or raw event
 *	guest=0|1	exclude_guest must be that
 *	plain		generic events may not name their PMU, as on arm64 before Linux 6.6
 *	errno=N		every event fails with that
 */
#include <err.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSFS "/sys/bus/event_source/devices"
#define MOST_CORES 4
#define LINE_SIZE 64
#define SLOTS 0x400

struct core {
	char name[LINE_SIZE];
	unsigned long type;
	long first_cpu, last_cpu;
	bool has_slots;
};

struct machine {
	struct core cores[MOST_CORES];
	size_t core_count;
	char **faults;
	/* Of the group that was begun last. */
	long group_size;
	bool is_led_by_slots;
};

static const char *fault_text(const struct machine *machine, const char *prefix)
{
	for (char **fault = machine->faults; strcmp(*fault, "--"); fault++)
		if (!strncmp(*fault, prefix, strlen(prefix)))
			return *fault + strlen(prefix);
	return NULL;
}

static long fault_number(const struct machine *machine, const char *prefix, long fallback)
{
	const char *text = fault_text(machine, prefix);

	return text ? strtol(text, NULL, 0) : fallback;
}

static bool read_line(const char *folder, const char *name, char line[LINE_SIZE])
{
	char path[PATH_MAX];
	FILE *file;
	bool has_line;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	file = fopen(path, "re");
	if (!file)
		return false;
	has_line = fgets(line, LINE_SIZE, file);
	fclose(file);
	return has_line;
}

static void find_cores(struct machine *machine)
{
	char line[LINE_SIZE], *end;
	glob_t found;

	if (glob(SYSFS "/{cpu,armv}*", GLOB_BRACE, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc && i < MOST_CORES; i++) {
		struct core *core = &machine->cores[machine->core_count++];

		snprintf(core->name, sizeof(core->name), "%s", basename(found.gl_pathv[i]));
		if (!read_line(found.gl_pathv[i], "type", line))
			errx(EXIT_FAILURE, "%s has no type", core->name);
		core->type = strtoul(line, NULL, 10);
		core->has_slots = read_line(found.gl_pathv[i], "events/slots", line);
		core->last_cpu = LONG_MAX;
		if (!read_line(found.gl_pathv[i], "cpus", line))
			continue;
		core->first_cpu = strtol(line, &end, 10);
		core->last_cpu = *end == '-' ? strtol(end + 1, NULL, 10) : core->first_cpu;
	}
	globfree(&found);
}

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static const struct core *find_core(const struct machine *machine,
				    const struct perf_event_attr *attr, int cpu)
{
	unsigned long type = is_generic(attr) ? attr->config >> 32 : attr->type;

	if (is_generic(attr) && type && fault_text(machine, "plain"))
		return NULL;
	/* x86 gives a generic event that names no PMU to the big cores. */
	if (!type && !fault_text(machine, "plain"))
		type = PERF_TYPE_RAW;
	for (const struct core *core = machine->cores; core < machine->cores + machine->core_count;
	     core++)
		if ((!type || type == core->type) &&
		    (cpu < 0 || (cpu >= core->first_cpu && cpu <= core->last_cpu)))
			return core;
	return NULL;
}

static bool is_hardware_event(const struct perf_event_attr *attr, long number)
{
	return attr->type == PERF_TYPE_HARDWARE && (long)(attr->config & UINT_MAX) == number;
}

/* Whether any of the faults with that prefix names the generic event. Gives what follows. */
static const char *fault_of_event(const struct machine *machine, const char *prefix,
				  const struct perf_event_attr *attr)
{
	char *rest;

	for (char **fault = machine->faults; strcmp(*fault, "--"); fault++)
		if (!strncmp(*fault, prefix, strlen(prefix)) &&
		    is_hardware_event(attr, strtol(*fault + strlen(prefix), &rest, 0)))
			return rest;
	return NULL;
}

static bool is_missing(const struct machine *machine, const struct core *core,
		       const struct perf_event_attr *attr)
{
	char prefix[2 * LINE_SIZE];

	if (!core || attr->type != PERF_TYPE_HW_CACHE)
		return false;
	snprintf(prefix, sizeof(prefix), "missing=%s:", core->name);
	return fault_number(machine, prefix, -1) == (long)(attr->config & UINT_MAX);
}

static bool is_muted(const struct machine *machine, const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_HARDWARE &&
	       fault_number(machine, "mutes=", -1) == (long)(attr->config & UINT_MAX);
}

static int refusal(const struct machine *machine, const struct perf_event_attr *attr)
{
	const long counters = fault_text(machine, "real") ? LONG_MAX : 4;

	if (fault_of_event(machine, "lacks=", attr))
		return ENOENT;
	if (attr->sample_period && (long)attr->sample_period < fault_number(machine, "period=", 1))
		return EINVAL;
	if (attr->exclude_guest != fault_number(machine, "guest=", attr->exclude_guest))
		return EOPNOTSUPP;
	return machine->group_size >= fault_number(machine, "counters=", counters) ? EINVAL : 0;
}

static bool is_topdown(const struct core *core, const struct perf_event_attr *attr)
{
	return core && core->has_slots && !is_generic(attr) &&
	       (attr->config == SLOTS || (attr->config & ~0x700ULL) == 0x8000);
}

/* Returns an errno, or 0. */
static int join_group(struct machine *machine, const struct core *core,
		      const struct perf_event_attr *attr)
{
	const int errnum = is_missing(machine, core, attr) ? ENOENT : refusal(machine, attr);

	if (is_topdown(core, attr) && attr->config != SLOTS)
		return machine->is_led_by_slots ? 0 : EINVAL;
	if (!errnum && !machine->group_size++)
		machine->is_led_by_slots = is_topdown(core, attr);
	return errnum;
}

static bool is_traced(const struct machine *machine, const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_HARDWARE)
		return is_hardware_event(attr, PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
	return fault_text(machine, "traces_all");
}

static void replace(struct perf_event_attr *attr, unsigned int type, unsigned long config)
{
	attr->type = type;
	attr->config = config;
	attr->sample_period = 0;
}

/* Returns an errno, or 0 with `attr` made into something that the kernel has. */
static int emulate(struct machine *machine, struct perf_event_attr *attr, int cpu, pid_t caller)
{
	const struct core *core = find_core(machine, attr, cpu);
	const char *stuck = fault_text(machine, "stuck=");
	const char *swap = fault_of_event(machine, "swaps=", attr);
	const bool is_first_thread = !syscall(SYS_tgkill, caller, caller, 0);
	const long tracepoint = is_first_thread ? fault_number(machine, "branches=", 0) : 0;
	const bool is_real = fault_text(machine, "real");
	const bool counts_nothing = fault_of_event(machine, "filters=", attr) ||
				    is_muted(machine, attr) ||
				    (stuck && core && !strcmp(stuck, core->name));
	const int errnum = core || is_real ? join_group(machine, core, attr) : ENOENT;

	if (errnum)
		return errnum;

	if (swap && *swap)
		attr->config = (attr->config >> 32 << 32) | strtoul(swap + 1, NULL, 0);
	if (counts_nothing)
		replace(attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	else if (tracepoint && is_traced(machine, attr))
		replace(attr, PERF_TYPE_TRACEPOINT, (unsigned long)tracepoint);
	else if (!is_real)
		replace(attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	return 0;
}

static int judge(struct machine *machine, const struct seccomp_notif *call)
{
	struct perf_event_attr attr = { 0 };
	const struct iovec local = { &attr, PERF_ATTR_SIZE_VER1 };
	const struct iovec remote = { (void *)call->data.args[0], PERF_ATTR_SIZE_VER1 };
	int errnum = (int)fault_number(machine, "errno=", 0);

	if (errnum)
		return errnum;
	if (process_vm_readv((pid_t)call->pid, &local, 1, &remote, 1, 0) < 0)
		return errno;
	if ((int)call->data.args[3] < 0) {
		machine->group_size = 0;
		machine->is_led_by_slots = false;
	}
	if (fault_text(machine, "ignores_modes"))
		attr.exclude_user = attr.exclude_kernel = 0;
	if (attr.type != PERF_TYPE_SOFTWARE && attr.type != PERF_TYPE_TRACEPOINT)
		errnum = emulate(machine, &attr, (int)call->data.args[2], (pid_t)call->pid);
	if (!errnum && process_vm_writev((pid_t)call->pid, &local, 1, &remote, 1, 0) < 0)
		return errno;
	return errnum;
}

static void answer(struct machine *machine, int listener)
{
	struct seccomp_notif call = { 0 };
	struct seccomp_notif_resp response = { 0 };

	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
		return;
	response.id = call.id;
	response.error = -judge(machine, &call);
	response.flags = response.error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static int listen_to_perf_event_open(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { sizeof(filter) / sizeof(filter[0]), filter };
	const long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				      SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);

	if (listener < 0)
		err(EXIT_FAILURE, "seccomp");
	return (int)listener;
}

static int supervise(struct machine *machine, int listener, pid_t child)
{
	struct pollfd fds[] = {
		{ .fd = listener, .events = POLLIN },
		{ .fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN },
	};
	int status;

	if (fds[1].fd < 0)
		err(EXIT_FAILURE, "pidfd_open");
	while (poll(fds, 2, -1) > 0 && !fds[1].revents)
		answer(machine, listener);
	if (waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	struct machine machine = { .faults = argv + 2 };
	int command = 2, listener;
	pid_t child;

	while (command < argc && strcmp(argv[command], "--"))
		command++;
	if (++command >= argc)
		errx(EXIT_FAILURE, "usage: fake_pmu SYSFS [FAULT...] -- COMMAND [ARG...]");
	if (strcmp(argv[1], "-") &&
	    (unshare(CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) ||
	     mount(argv[1], SYSFS, "none", MS_BIND, NULL)))
		err(EXIT_FAILURE, "cannot mount %s", argv[1]);
	find_cores(&machine);

	listener = listen_to_perf_event_open();
	child = fork();
	if (child > 0)
		return supervise(&machine, listener, child);
	if (!child)
		execvp(argv[command], argv + command);
	err(EXIT_FAILURE, "cannot run %s", argv[command]);
}
