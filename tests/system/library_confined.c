// SPDX-License-Identifier: MIT
/* What the library needs of the kernel after the open: which system calls, and no privilege. */
#include <glob.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/capability.h>

#include "base/clock.h"
#include "support/events.h"
#include "support/regions.h"

#define PREEMPTIONS 3
#define SHORT_PAIRS 1000
#define NOBODY 65534

/* From now on, any call of this thread but exit(2) and that one kills the process. */
static void forbid_calls_but(unsigned int allowed)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, allowed, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		  &(struct sock_fprog){ ARRAY_SIZE(filter), filter }))
		abort();
}

static bool filter_kills_for_reading(clockid_t clock)
{
	const pid_t child = fork();
	int status;

	assert_ok(child);
	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		forbid_calls_but(SYS_exit);
		clock_ns(clock);
		syscall(SYS_exit, 0);
	}
	assert_ok(waitpid(child, &status, 0));
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
}

struct cell {
	const char *events;
	unsigned int allowed_call;
	struct bpfstat *handle;
	struct bpfstat_region *own, *foreign; /* by who has made it */
	atomic_ulong beats;                   /* of the other thread on this CPU */
	atomic_bool is_done;
	int failures;
	uint64_t least_ns, most_ns;
	struct bpfstat_reading switches;
};

static void *measure_in_cell(void *context)
{
	struct cell *cell = context;

	cell->own = bpfstat_region_new(cell->handle, BPFSTAT_THREAD);
	forbid_calls_but(cell->allowed_call);
	cell->most_ns = -clock_ns(CLOCK_MONOTONIC);
	cell->failures += !!bpfstat_region_begin(cell->foreign);
	cell->least_ns = -clock_ns(CLOCK_MONOTONIC);
	for (int i = 0; i < SHORT_PAIRS + PREEMPTIONS; i++) {
		cell->failures += !!bpfstat_region_begin(cell->own);
		for (const unsigned long seen = cell->beats;
		     i < PREEMPTIONS && cell->beats == seen;)
			continue;
		cell->failures += !!bpfstat_region_end(cell->own);
	}
	cell->least_ns += clock_ns(CLOCK_MONOTONIC);
	cell->failures += !!bpfstat_region_end(cell->foreign);
	cell->most_ns += clock_ns(CLOCK_MONOTONIC);
	cell->failures += !!bpfstat_region_reading(cell->own, 1, &cell->switches);
	cell->is_done = true;
	syscall(SYS_exit, 0);
	return NULL;
}

static uint64_t switches_of_process(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
}

static void guard_cell(void *context)
{
	struct cell *cell = context;
	uint64_t switches;
	pthread_t thread;

	cell->handle = regions_open(.events = cell->events);
	cell->foreign = region_make(cell->handle, BPFSTAT_THREAD);
	region_work_on(machine_cpu(0));
	switches = -switches_of_process();
	thread = region_work_start(measure_in_cell, cell);
	while (!cell->is_done)
		cell->beats++;
	switches += switches_of_process();
	pthread_join(thread, NULL);

	assert_int_equal(cell->failures, 0);
	assert_in_range(bpfstat_region_elapsed_ns(cell->foreign), cell->least_ns, cell->most_ns);
	assert_counted_between(cell->switches, PREEMPTIONS, switches);
	assert_counted_between(region_read(cell->foreign, 1), cell->switches.value, switches);
	assert_counted_between(region_read(cell->foreign, 0), region_read(cell->own, 0).value,
			       cell->most_ns);
	assert_counted(region_read(cell->foreign, 2), 0);
	if (!strstr(cell->events, EVERY_WAIT))
		return;
	assert_counted(region_states(cell->handle, cell->own, NULL),
		       bpfstat_region_elapsed_ns(cell->own));
	assert_counted(region_states(cell->handle, cell->foreign, NULL),
		       bpfstat_region_elapsed_ns(cell->foreign));
}

static void check_in_cell(const char *events)
{
	struct cell cell = { .events = events, .allowed_call = SYS_exit };

	require_root();
	/* No vDSO has this clock. */
	assert_true(filter_kills_for_reading(CLOCK_THREAD_CPUTIME_ID));
	if (filter_kills_for_reading(CLOCK_MONOTONIC)) {
		print_message("this clock source has no vDSO, so clock_gettime is allowed\n");
		cell.allowed_call = SYS_clock_gettime;
	}
	regions_in_child(guard_cell, &cell);
}

static void counterless_region_works_where_any_system_call_kills(void)
{
	check_in_cell(COUNTERLESS);
}

static void region_of_waits_works_where_any_system_call_kills(void)
{
	check_in_cell(COUNTERLESS "," EVERY_WAIT);
}

static void close_fd(void *fd)
{
	close((int)(long)fd);
}

static int open_own_system_calls(void)
{
	struct perf_event_attr attributes =
		events_attr(events_parse(NULL, "raw_syscalls:sys_enter"), 0, 0);
	long fd;

	attributes.disabled = attributes.read_format = 0;
	fd = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	assert_ok(fd);
	test_defer(close_fd, (void *)fd);
	return (int)fd;
}

static uint64_t system_calls_of(int (*call)(struct bpfstat_region *), struct bpfstat_region *region,
				int fd)
{
	uint64_t before, after;

	assert_ok(read(fd, &before, sizeof(before)));
	assert_int_equal(call(region), 0);
	assert_ok(read(fd, &after, sizeof(after)));
	/* The second read is one. */
	return after - before - 1;
}

static void with_counters_each_end_is_one_system_call(void)
{
	static const char *const lists[] = {
		"page-faults",
		ORACLE ",page-faults,minor-faults,major-faults,alignment-faults,emulation-faults,"
		       "user_time,voluntary-switches," COUNTERLESS "," EVERY_WAIT,
	};
	int fd;

	require_root();
	fd = open_own_system_calls();
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		struct bpfstat_region *region =
			region_make(regions_open(.events = lists[i]), BPFSTAT_THREAD);
		int others = 0;

		for (int pair = 0; pair < 100; pair++) {
			others += system_calls_of(bpfstat_region_begin, region, fd) != 1;
			others += system_calls_of(bpfstat_region_end, region, fd) != 1;
		}
		/* A call is made again if it meets the preempted hook of a stranger's exec. */
		assert_in_range(others, 0, machine_scale(1, 0));
	}
}

static void check_both_scopes(struct bpfstat *handle)
{
	struct bpfstat_region *all = region_begun(handle, BPFSTAT_ALL);
	struct bpfstat_region *own = region_begun(handle, BPFSTAT_THREAD);
	const pid_t tid = region_work_in_thread(300);

	region_work_calls(21);
	region_end(own);
	region_end(all);
	assert_counted(region_read(own, 0), 21);
	assert_counted(region_read(all, 0), 321);
	assert_counted(region_read_row(region_row_of(all, tid), 0), 300);
	assert_rows_add_up(handle, all);
	report_parse(region_text(all, "jsonl"));
}

static bool no_thread_has_capabilities(UNUSED void *context)
{
	bool has_any = false;
	glob_t found;

	assert_int_equal(glob("/proc/self/task/*/status", 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char status[8192] = "";
		FILE *file = fopen(found.gl_pathv[i], "re");

		/* The thread may have gone. */
		if (!file)
			continue;
		if (fread(status, 1, sizeof(status) - 1, file))
			has_any |= !strstr(status, "CapPrm:\t0000000000000000");
		fclose(file);
	}
	globfree(&found);
	return !has_any;
}

/* For the labels, the library has further threads. */
static void drop_privilege(void *by_setuid)
{
	struct bpfstat *handle = regions_open(.events = ORACLE "," COUNTERLESS "," EVERY_WAIT,
					      .labels = BPFSTAT_LABEL_CGROUP | BPFSTAT_LABEL_USER);
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	check_both_scopes(handle);
	assert_false(no_thread_has_capabilities(NULL));
	if (*(bool *)by_setuid)
		assert_false(setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY));
	else
		assert_ok(syscall(SYS_capset, &header, none));
	process_await_condition(no_thread_has_capabilities, NULL,
				"the library's threads to follow");
	check_both_scopes(handle);
	assert_null(bpfstat_open(REGIONS_OPTIONS(.events = "task-clock")));
	assert_contains(bpfstat_error(), "CAP_");
}

static void regions_work_after_setuid(void)
{
	regions_in_child(drop_privilege, &(bool){ true });
}

static void regions_work_after_capset_and_the_librarys_threads_follow(void)
{
	regions_in_child(drop_privilege, &(bool){ false });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(counterless_region_works_where_any_system_call_kills),
		TEST(region_of_waits_works_where_any_system_call_kills),
		TEST(with_counters_each_end_is_one_system_call),
		TEST(regions_work_after_setuid),
		TEST(regions_work_after_capset_and_the_librarys_threads_follow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
