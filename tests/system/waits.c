// SPDX-License-Identifier: MIT
/* Which wait a thread's time goes to. */
#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "support/controllers.h"
#include "support/procfs.h"
#include "support/states.h"

#define INTERVALS "--states -I 100 --interval-count 4 "
#define FOR_EVER "sleep=999000"

/* Each is named after its event, and writes its id before its one long sleep. */
#define SLEEPERS \
	"thread [ name=futex-wait tid hold ] thread [ name=fd-wait tid wait ] " \
	"thread [ name=timer-wait tid " FOR_EVER " ] thread [ name=kernel-wait tid vfork ] " \
	"thread [ name=other-wait tid pause ] thread [ name=disk-wait tid direct=%s ] "
#define SLEEPER_COUNT 6

static void assert_spent_in(const json_t *row, const char *event, uint64_t counted_ns)
{
	assert_count_between(row, event, 0.95 * (double)counted_ns, counted_ns);
	assert_int_equal(states_sum(row), counted_ns);
}

static void assert_always_in(const struct report *report, pid_t tid, const char *event)
{
	assert_true(report->intervals >= 4);
	for (size_t i = 1; i <= report->intervals; i++)
		assert_spent_in(report_row(report, .tid = tid, .interval = i), event,
				report_counted_ns(report, i));
}

static bool is_in_last_call(void *tid)
{
	const char *call = scratch_read(test_format("/proc/%d/syscall", *(const pid_t *)tid));
	const long number = strtol(call, NULL, 10);

	return *call != 'r' && number >= 0 && number != SYS_write && number != SYS_openat;
}

static void read_sleepers(struct process *actor, pid_t tids[SLEEPER_COUNT])
{
	for (int i = 0; i < SLEEPER_COUNT; i++)
		tids[i] = actor_read_id(actor);
	for (int i = 0; i < SLEEPER_COUNT; i++)
		process_await_condition(is_in_last_call, &tids[i], "a thread's long sleep");
}

static void threads_that_slept_before_the_attach_are_in_their_classes(void)
{
	struct slow_disk *disk = slow_disk_new();
	struct process *actor = actor_start("cgroup=%s say=ready " SLEEPERS "repeat [ spin=100 ]",
					    disk->folder, disk->device);
	const struct report *report;
	pid_t tids[SLEEPER_COUNT];

	slow_disk_lift_at_the_end(disk);
	read_sleepers(actor, tids);
	report = bpfstat_report(INTERVALS "-p %d", actor->pid);
	for (int i = 0; i < SLEEPER_COUNT; i++) {
		const json_t *first = report_row(report, .tid = tids[i], .interval = 1);

		assert_always_in(report, tids[i], member_string(first, "comm"));
	}
	/* How much of a CPU it gets is up to the machine. */
	assert_adds_up(report, actor->pid);
	assert_sleeps_only_in(report_rows(report, .tid = actor->pid), NULL);
}

struct progress {
	const struct counting *counting;
	size_t totals;
};

static size_t count_totals(const struct counting *counting)
{
	size_t count = 0;

	for (const char *at = scratch_read(counting->report_path); (at = strstr(at, "\"total\""));
	     at++)
		count++;
	return count;
}

static bool has_progressed(void *context)
{
	const struct progress *progress = context;

	return count_totals(progress->counting) >= progress->totals;
}

/* Returns the number of an interval that began after the call, and has ended. */
static size_t await_whole_interval(const struct counting *counting)
{
	struct progress progress = { counting, count_totals(counting) + 3 };

	process_await_condition(has_progressed, &progress, "three intervals");
	return progress.totals;
}

static void threads_that_fall_asleep_under_watch_are_in_their_classes(void)
{
	struct slow_disk *disk = slow_disk_new();
	struct process *actor = actor_start("cgroup=%s say=ready wait " SLEEPERS "join",
					    disk->folder, disk->device);
	struct counting *counting;
	const struct report *report;
	pid_t tids[SLEEPER_COUNT];
	size_t first;

	slow_disk_lift_at_the_end(disk);
	counting = counting_start("--states -I 100 -p %d", actor->pid);
	process_send(actor, "\n");
	read_sleepers(actor, tids);
	first = await_whole_interval(counting);
	report = counting_stop(counting);
	for (size_t interval = first; interval <= report->intervals; interval++) {
		for (int i = 0; i < SLEEPER_COUNT; i++) {
			const json_t *row =
				report_row(report, .tid = tids[i], .interval = interval);

			assert_spent_in(row, member_string(row, "comm"),
					report_counted_ns(report, interval));
		}
	}
}

static void short_sleeps_are_as_long_as_they_were_asked_to_be(void)
{
	struct process *actor =
		actor_start("sleep=1 say=ready wait repeat=100 [ sleep=2 ] say=done wait");
	struct counting *counting = counting_start("--states -I 15 -p %d", actor->pid);
	const struct report *report;
	const json_t *rows;

	actor_step(actor);
	report = counting_stop(counting);
	rows = report_rows(report, .tid = actor->pid);
	assert_adds_up(report, actor->pid);
	/* A timer is set a moment before the thread has left its CPU. */
	assert_true(rows_count(rows, "timer-wait") + rows_count(rows, "task-clock") +
			    rows_count(rows, "runqueue-wait") >=
		    200 * UINT64_C(1000000));
	assert_true(rows_count(rows, "timer-wait") > rows_count(rows, "task-clock"));
	assert_exact(rows, "futex-wait", 0);
	assert_exact(rows, "other-wait", 0);
}

#define LOAD_ADDRESS 0x100000

/* A program that makes one system call, with four arguments. */
struct tiny_program {
	Elf32_Ehdr file;
	Elf32_Phdr segment;
	uint32_t code[8];
	uint32_t call[5];
	uint32_t words[2]; /* a time of 1,000 s, and so a futex that holds 1,000 */
};

#define ADDRESS_OF(member) (LOAD_ADDRESS + offsetof(struct tiny_program, member))

static struct tiny_program tiny_program(void)
{
	struct tiny_program program = {
		.file = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
				       EV_CURRENT },
			  .e_type = ET_EXEC,
			  .e_version = EV_CURRENT,
			  .e_entry = ADDRESS_OF(code),
			  .e_phoff = sizeof(Elf32_Ehdr),
			  .e_phentsize = sizeof(Elf32_Phdr),
			  .e_phnum = 1 },
		.segment = { PT_LOAD, 0, LOAD_ADDRESS, LOAD_ADDRESS, sizeof(program),
			     sizeof(program), PF_R | PF_W | PF_X, LOAD_ADDRESS },
		.words = { 1000, 0 },
	};
#ifdef __aarch64__
	/* add r4, pc, #24; ldr r7, [r4], #4; ldm r4, {r0-r3}; svc 0; b start */
	const uint32_t code[] = { 0xe28f4018, 0xe4947004, 0xe894000f, 0xef000000, 0xeafffffa };

	program.file.e_machine = EM_ARM;
	program.file.e_flags = EF_ARM_EABI_VER5;
#else
	/* mov $call, %esp; pop %eax, %ebx, %ecx, %edx, %esi; int $0x80; jmp start */
	const uint8_t code[] = { 0xbc, ADDRESS_OF(call) & 0xff,
				 0,    LOAD_ADDRESS >> 16,
				 0,    0x58,
				 0x5b, 0x59,
				 0x5a, 0x5e,
				 0xcd, 0x80,
				 0xeb, 0xf2 };

	program.file.e_machine = EM_386;
#endif
	memcpy(program.code, code, sizeof(code));
	return program;
}

static pid_t start_tiny_program(const uint32_t call[5])
{
	const char *path = scratch_path("tiny");
	struct tiny_program program = tiny_program();
	FILE *file = fopen(path, "we");
	struct process *process;

	memcpy(program.call, call, sizeof(program.call));
	assert_non_null(file);
	assert_int_equal(fwrite(&program, sizeof(program), 1, file), 1);
	assert_ok(fclose(file));
	assert_ok(chmod(path, 0755));
	process = process_start("%s", path);
	procfs_await_syscall(process->pid, (int)call[0]);
	return process->pid;
}

/* i386 and arm agree on these numbers. To a 64-bit task, 162 is sync or setdomainname. */
static void tasks_of_32_bits_have_their_own_numbers(void)
{
	static const struct {
		const char *event;
		uint32_t call[5];
	} cases[] = {
		{ "timer-wait", { 162, ADDRESS_OF(words) } },
		{ "futex-wait", { 240, ADDRESS_OF(words), 0, 1000 } },
		{ "fd-wait", { 3, 0, ADDRESS_OF(words), 1 } },
		{ "other-wait", { 29 } },
	};
	pid_t pids[ARRAY_SIZE(cases)];
	const struct report *report;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		pids[i] = start_tiny_program(cases[i].call);
	report = bpfstat_report(INTERVALS "-p %d,%d,%d,%d", pids[0], pids[1], pids[2], pids[3]);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_always_in(report, pids[i], cases[i].event);
}

#define INTERRUPTIBLE \
	"say=ready thread [ name=timer-wait tid " FOR_EVER \
	" ] thread [ name=futex-wait tid hold=999 ] " \
	"name=fd-wait tid poll=999"
#define INTERRUPTIBLE_COUNT 3

/* `set_aside` stops the actor or lets it go on. Each sleep then goes on as restart_syscall. */
static void check_setting_aside(struct process *actor, void (*set_aside)(const void *, bool),
				const void *subject)
{
	pid_t tids[INTERRUPTIBLE_COUNT];
	const struct report *report;
	struct counting *counting;
	size_t aside, back;

	for (int i = 0; i < INTERRUPTIBLE_COUNT; i++)
		tids[i] = actor_read_id(actor);
	for (int i = 0; i < INTERRUPTIBLE_COUNT; i++)
		procfs_sleeping_thread(tids[i]);
	counting = counting_start("--states -I 100 -p %d", actor->pid);
	set_aside(subject, true);
	await_whole_interval(counting);
	aside = await_whole_interval(counting);
	set_aside(subject, false);
	await_whole_interval(counting);
	back = await_whole_interval(counting);
	report = counting_stop(counting);
	for (int i = 0; i < INTERRUPTIBLE_COUNT; i++) {
		const json_t *row = report_row(report, .tid = tids[i], .interval = back);

		assert_adds_up(report, tids[i]);
		assert_spent_in(report_row(report, .tid = tids[i], .interval = aside), "other-wait",
				report_counted_ns(report, aside));
		assert_spent_in(row, member_string(row, "comm"), report_counted_ns(report, back));
	}
}

static void stop(const void *actor, bool stops)
{
	assert_ok(kill(((const struct process *)actor)->pid, stops ? SIGSTOP : SIGCONT));
}

static void a_stop_is_another_wait_and_the_sleep_goes_on_after_it(void)
{
	struct process *actor = actor_start(INTERRUPTIBLE);

	check_setting_aside(actor, stop, actor);
}

static void freeze(const void *folder, bool freezes)
{
	scratch_write(test_format("%s/cgroup.freeze", (const char *)folder), freezes ? "1" : "0");
}

static void so_is_a_frozen_cgroup(void)
{
	const struct cgroup cgroup = scratch_cgroup();

	check_setting_aside(actor_start("cgroup=%s " INTERRUPTIBLE, cgroup.folder), freeze,
			    cgroup.folder);
}

static void freeze_in_v1(const void *folder, bool freezes)
{
	scratch_write(test_format("%s/freezer.state", (const char *)folder),
		      freezes ? "FROZEN" : "THAWED");
}

/* That one does not wake a sleeper, so there is no switch to see. */
static void also_under_the_freezer_of_v1(void)
{
	const struct cgroup cgroup = controlled_v1_freezer();
	struct process *actor = actor_start("cgroup=%s " INTERRUPTIBLE, cgroup.folder);

	scratch_write_at_the_end(test_format("%s/freezer.state", cgroup.folder), "THAWED");
	check_setting_aside(actor, freeze_in_v1, cgroup.folder);
}

static void any_wait_gives_a_row_to_a_thread_that_never_ran(void)
{
	struct process *actor = actor_start("thread [ name=sleeper tid hold ] wait");
	static const char *const views[] = { "thread", "process", "comm", "cgroup" };

	procfs_sleeping_thread(actor->pid);
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		const struct report *report = bpfstat_report(
			"-e runqueue-wait --by %s --duration 10ms -p %d", views[i], actor->pid);

		assert_true(json_array_size(report_rows(report, .type = views[i])));
		assert_int_equal(member_integer(report_total(report), "threads_lived"), 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(threads_that_slept_before_the_attach_are_in_their_classes),
		TEST(threads_that_fall_asleep_under_watch_are_in_their_classes),
		TEST(short_sleeps_are_as_long_as_they_were_asked_to_be),
		TEST(tasks_of_32_bits_have_their_own_numbers),
		TEST(a_stop_is_another_wait_and_the_sleep_goes_on_after_it),
		TEST(so_is_a_frozen_cgroup),
		TEST(also_under_the_freezer_of_v1),
		TEST(any_wait_gives_a_row_to_a_thread_that_never_ran),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
