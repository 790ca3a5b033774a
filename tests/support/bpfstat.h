/* SPDX-License-Identifier: MIT */
/*
 * Counting with the built bpfstat, and the workload that gives it something to count. The steps
 * of an actor's script are listed in tests/workloads/actor.c.
 *
 *	struct process *actor = actor_start("say=ready wait calls=7 say=done wait");
 *	struct counting *counting = counting_start("-e " ORACLE " -p %d", actor->pid);
 *
 *	actor_step(actor);
 *	assert_exact(report_total(counting_stop(counting)), ORACLE, 7);
 *
 * Other tests may run actors at the same time: under -a, look only at your own rows.
 */
#ifndef BPFSTAT_SUPPORT_BPFSTAT_H
#define BPFSTAT_SUPPORT_BPFSTAT_H

#include "support/machine.h"
#include "support/process.h"
#include "support/report.h"

/* Fires once for each of an actor's `calls`. Hardly any other program makes this system call. */
#define ORACLE "syscalls:sys_enter_getitimer"

struct counting {
	struct process *process;
	const char *report_path;
};

/* Runs `bpfstat --format jsonl -o FILE ARGUMENTS` to its end. It must exit 0. */
struct report *bpfstat_report(const char *arguments_format, ...) PRINTF_LIKE(1, 2);
/* Those read so far, without the one on its own cost: any busy neighbour can bring that on. */
size_t bpfstat_count_warnings(const struct process *bpfstat);

/* Starts the same, and returns at once. `wrapper`, such as "contain" or "", goes before it. */
struct counting *counting_spawn(const char *wrapper, const char *arguments_format, ...)
	PRINTF_LIKE(2, 3);
/* Starts it on a target, with a COMMAND that only waits. Returns once bpfstat is armed. */
struct counting *counting_start(const char *arguments_format, ...) PRINTF_LIKE(1, 2);
/* Closes bpfstat's input, which ends that COMMAND, and waits. It must exit 0. */
struct report *counting_stop(struct counting *counting);

/* For command lines of your own: append this, and await the line "armed" on standard output. */
#define ARMED_COMMAND " -- actor say=armed wait"

/*
 * Pages, tables and perf's formats do not say which counts a missed switch has touched. A witness
 * does: a second bpfstat, from which the kernel keeps the same switches. `target` is its option,
 * such as "-p 7". In a guest there is none, and it has seen nothing.
 */
struct witness *witness_start(const char *target_format, ...) PRINTF_LIKE(1, 2);
/* A witness of the COMMAND of each bpfstat that the test starts from now on. */
struct witness *witness_of_commands(void);
/* Stops it. How many threads that the filter selects has it marked? */
#define witness_marks(witness, ...) \
	witness_count_marked(witness, &(struct row_filter){ .type = "thread", __VA_ARGS__ })
/* For a check that is about to fail: repeats the test if any of those threads is marked. */
#define repeat_if_marked(witness, ...) \
	witness_repeat(witness_marks(witness, __VA_ARGS__), __FILE__, __LINE__)
/* `found`, which the threads that the filter selects have counted, is `expected`. */
#define assert_witnessed(found, expected, witness, ...) \
	do { \
		if ((found) != (expected)) \
			repeat_if_marked(witness, __VA_ARGS__); \
		assert_int_equal(found, expected); \
	} while (0)

size_t witness_count_marked(struct witness *witness, const struct row_filter *filter);
void witness_repeat(size_t marks, const char *file, int line);

/* Starts `actor SCRIPT`, and returns once it has written its first line. */
struct process *actor_start(const char *script_format, ...) PRINTF_LIKE(1, 2);
/* Lets it past one `wait`, and returns the next line that it writes. */
const char *actor_step(struct process *actor);
/* The next line that it writes, which is a number, as from `tid`. */
pid_t actor_read_id(struct process *actor);

/* Runs the tests as they are, then as on a kernel that refuses bpf_perf_event_read_value. */
#define run_tests_with_and_without_helper(tests) \
	(cmocka_run_group_tests(tests, NULL, NULL) + \
	 cmocka_run_group_tests(tests, bpfstat_forgo_helper, NULL))
/* The same, but a guest makes only the first pass. */
#define run_slow_tests_with_and_without_helper(tests) \
	(machine_is_guest() ? cmocka_run_group_tests(tests, NULL, NULL) : \
			      run_tests_with_and_without_helper(tests))
int bpfstat_forgo_helper(void **state);

#endif
