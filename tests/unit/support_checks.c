// SPDX-License-Identifier: MIT
/* The system tests lean on these checks, so each must be able to fail, and slow to repeat. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/reading.h"
#include "support/report.h"

#define EXACT "\"status\":\"exact\""
#define MISSED "\"status\":\"approximate\",\"reason\":\"missed-switch\",\"margin\":null"
#define SCALED "\"status\":\"scaled\",\"reason\":\"multiplexed\""

#define MAIN "\"pid\":10,\"tid\":10,\"ppid\":9"
#define THREAD(tid) "\"pid\":10,\"tid\":" #tid ",\"ppid\":9"
#define CHILD "\"pid\":20,\"tid\":20,\"ppid\":10"
#define INIT(tid) "\"pid\":1,\"tid\":" #tid ",\"ppid\":0"

enum outcome {
	PASSES,
	FAILS,
	REPEATS
};

static struct {
	const char *text;
	void (*check)(const struct report *report);
	int attempts;
} trial;

static const char *row(const char *type, const char *status, int count, int enabled, int running)
{
	return test_format("{\"type\":\"%s\",\"events\":{\"e\":{%s,\"value\":%d,\"count\":%d,"
			   "\"enabled_ns\":%d,\"running_ns\":%d}}}\n",
			   type, status, count, count, enabled, running);
}

static void attempt(void)
{
	if (trial.attempts++)
		_exit(REPEATS);
	trial.check(report_parse(trial.text));
	_exit(PASSES);
}

/* What becomes of a test that makes this check of a report with these lines. */
static enum outcome try_lines(void (*check)(const struct report *report), const char *lines,
			      int missed_switches)
{
	pid_t child;
	int status;

	trial.check = check;
	trial.text = test_format("%s{\"type\":\"run\",\"losses\":{\"missed_switches\":%d}}\n",
				 lines, missed_switches);
	child = fork();
	if (!child) {
		void *test = &(struct test){ attempt };

		/* So that a failure ends the child, and does not go on to the next test. */
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		close(STDOUT_FILENO);
		close(STDERR_FILENO);
		test_run(&test);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	if (WIFEXITED(status) && WEXITSTATUS(status) != FAILS)
		return WEXITSTATUS(status);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
	return FAILS;
}

static void each_thread_counted_5(const struct report *report)
{
	assert_each_exact(report, report_rows(report, .type = "thread"), "e", 5);
}

static bool passes(const char *thread, const char *total, int missed_switches)
{
	return try_lines(each_thread_counted_5, test_format("%s%s", thread, total),
			 missed_switches) == PASSES;
}

static void right_report_passes(void)
{
	assert_true(passes(row("thread", EXACT, 5, 9, 9), row("total", EXACT, 5, 9, 9), 0));
}

static void wrong_count_fails(void)
{
	assert_false(passes(row("thread", EXACT, 6, 9, 9), row("total", EXACT, 6, 9, 9), 0));
	assert_false(passes(row("thread", EXACT, 4, 9, 9), row("total", EXACT, 4, 9, 9), 1));
}

static void imbalance_in_any_field_fails(void)
{
	const char *thread = row("thread", EXACT, 5, 9, 9);

	assert_false(passes(thread, row("total", EXACT, 6, 9, 9), 0));
	assert_false(passes(thread, row("total", SCALED, 5, 10, 9), 0));
	assert_false(passes(thread, row("total", SCALED, 5, 9, 8), 0));
	assert_false(passes(thread, "", 0));
}

static void status_other_than_exact_fails(void)
{
	assert_false(passes(row("thread", SCALED, 5, 9, 8), row("total", SCALED, 5, 9, 8), 0));
	assert_false(passes(row("thread", EXACT, 5, 9, 8), row("total", EXACT, 5, 9, 8), 0));
}

static void mark_excuses_a_row_only_if_a_loss_is_reported(void)
{
	const char *threads =
		test_format("%s%s", row("thread", EXACT, 5, 9, 9), row("thread", MISSED, 2, 1, 1));

	assert_true(passes(threads, row("total", MISSED, 7, 10, 10), 1));
	assert_false(passes(threads, row("total", MISSED, 7, 10, 10), 0));
}

struct sketch {
	const char *ids; /* NULL for the idle row */
	const char *comm;
	const char *status;
	int count;
};

/* The same for a balanced report of these rows, from a host that has missed many switches. */
#define try_rows(check, ...) try_sketches(check, (const struct sketch[]){ __VA_ARGS__, { 0 } })

static enum outcome try_sketches(void (*check)(const struct report *report),
				 const struct sketch *rows)
{
	const char *lines = "", *status = EXACT;
	int sum = 0;

	for (const struct sketch *at = rows; at->status; at++) {
		const char *line = row(at->ids ? "thread" : "idle", at->status, at->count, 0, 0);

		if (at->ids)
			line = test_format("{%s,\"comm\":\"%s\",\"exited\":false,%s", at->ids,
					   at->comm, line + 1);
		lines = test_format("%s%s", lines, line);
		sum += at->count;
		if (strcmp(at->status, EXACT) != 0)
			status = at->status;
	}
	return try_lines(check, test_format("%s%s", lines, row("total", status, sum, 0, 0)), 100);
}

#define assert_outcome(outcome, check, ...) assert_int_equal(try_rows(check, __VA_ARGS__), outcome)

static const struct sketch sound_main = { MAIN, "actor", EXACT, 0 };
static const struct sketch marked_main = { MAIN, "actor", MISSED, 0 };
static const struct sketch sound_worker = { THREAD(11), "worker", EXACT, 5 };
static const struct sketch spoiled_worker = { THREAD(12), "worker", MISSED, 0 };
static const struct sketch misnamed_worker = { THREAD(13), "actor", MISSED, 0 };

static void worker_counted_5(const struct report *report)
{
	assert_exact(report_row(report, .comm = "worker"), "e", 5);
}

static void wrong_count_repeats_only_if_it_is_marked(void)
{
	assert_outcome(REPEATS, worker_counted_5, sound_main, spoiled_worker);
	assert_outcome(FAILS, worker_counted_5, marked_main, { THREAD(11), "worker", EXACT, 4 });
}

static void right_count_is_not_repeated_for_its_mark(void)
{
	assert_outcome(PASSES, worker_counted_5, sound_main, { THREAD(11), "worker", MISSED, 5 });
	assert_outcome(PASSES, each_thread_counted_5, { THREAD(11), "worker", MISSED, 5 });
	assert_outcome(REPEATS, each_thread_counted_5, spoiled_worker);
}

static void total_counted_5(const struct report *report)
{
	assert_exact(report_total(report), "e", 5);
}

static void total_is_scaled(const struct report *report)
{
	assert_reading(report_total(report), "e", "scaled", "multiplexed");
}

static void mark_of_another_event_explains_nothing(void)
{
	const char *zero = "\"value\":0,\"count\":0,\"enabled_ns\":0,\"running_ns\":0";
	const char *total = test_format("{\"type\":\"total\",\"events\":{\"e\":{" EXACT
					",%s},\"f\":{" MISSED ",%s}}}\n",
					zero, zero);

	assert_int_equal(try_lines(total_counted_5, total, 1), FAILS);
	assert_int_equal(try_lines(total_is_scaled, total, 1), FAILS);
	assert_outcome(REPEATS, total_is_scaled, spoiled_worker);
}

static void missing_row_repeats_if_a_marked_one_has_an_inherited_name(void)
{
	assert_outcome(REPEATS, worker_counted_5, sound_main, misnamed_worker);
	assert_outcome(REPEATS, worker_counted_5, sound_main, { CHILD, "actor", MISSED, 0 });
	assert_outcome(FAILS, worker_counted_5, sound_main, { THREAD(11), "actor", EXACT, 5 });
}

static void missing_row_is_not_explained_by_losses_or_unrelated_marks(void)
{
	assert_outcome(FAILS, worker_counted_5, sound_main);
	assert_outcome(FAILS, worker_counted_5, marked_main);
	assert_outcome(FAILS, worker_counted_5, sound_main, { THREAD(11), "sibling", MISSED, 0 });
	assert_outcome(FAILS, worker_counted_5, { NULL, NULL, MISSED, 0 },
		       { INIT(1), "init", MISSED, 0 }, { INIT(2), "init", MISSED, 0 });
}

static void thread_11_is_a_worker(const struct report *report)
{
	report_row(report, .tid = 11, .comm = "worker");
}

static void missing_row_with_a_known_tid_is_explained_by_that_thread_alone(void)
{
	assert_outcome(REPEATS, thread_11_is_a_worker, { THREAD(11), "earlier", MISSED, 0 });
	assert_outcome(FAILS, thread_11_is_a_worker, marked_main, misnamed_worker);
}

static void there_are_two_workers(const struct report *report)
{
	assert_row_count(report, report_rows(report, .comm = "worker"), 2);
}

static void there_are_three_threads(const struct report *report)
{
	assert_row_count(report, report_rows(report, .type = "thread"), 3);
}

static void each_row_too_few_needs_a_misnamed_one(void)
{
	assert_outcome(REPEATS, there_are_two_workers, sound_main, sound_worker, misnamed_worker);
	assert_outcome(FAILS, there_are_two_workers, marked_main, sound_worker);
	assert_outcome(FAILS, there_are_two_workers, sound_main, spoiled_worker);
	assert_outcome(FAILS, there_are_two_workers, sound_main, misnamed_worker);
	assert_outcome(FAILS, there_are_three_threads, marked_main, misnamed_worker);
}

static void row_too_many_is_never_explained(void)
{
	assert_outcome(FAILS, worker_counted_5, sound_worker, spoiled_worker);
	assert_outcome(FAILS, there_are_three_threads, marked_main, sound_worker, spoiled_worker,
		       misnamed_worker);
}

static void thread_12_has_exited(const struct report *report)
{
	assert_exited(report_row(report, .tid = 12));
}

static void thread_12_is_renamed(const struct report *report)
{
	assert_named(report_row(report, .tid = 12), "renamed");
}

static void name_and_exit_repeat_only_if_that_row_is_marked(void)
{
	const struct sketch unmarked = { THREAD(12), "worker", EXACT, 0 };

	assert_outcome(REPEATS, thread_12_has_exited, spoiled_worker);
	assert_outcome(FAILS, thread_12_has_exited, marked_main, unmarked);
	assert_outcome(REPEATS, thread_12_is_renamed, spoiled_worker);
	assert_outcome(FAILS, thread_12_is_renamed, marked_main, unmarked);
}

static void total_is_10_but_for_marked_workers(const struct report *report)
{
	assert_exact_but_for_misses(report_total(report), "e", 10,
				    5 * rows_marked(report_rows(report, .comm = "worker"), "e"));
}

static void tolerance_covers_the_marked_rows_and_no_more(void)
{
	assert_outcome(PASSES, total_is_10_but_for_marked_workers, sound_worker, spoiled_worker);
	assert_outcome(FAILS, total_is_10_but_for_marked_workers, marked_main, sound_worker);
	assert_outcome(FAILS, total_is_10_but_for_marked_workers, spoiled_worker);
}

static void worker_counted_5_in_a_guest(const struct report *report)
{
	setenv("BPFSTAT_GUEST", "1", 1);
	worker_counted_5(report);
}

static void guest_repeats_nothing(void)
{
	assert_outcome(PASSES, worker_counted_5_in_a_guest, sound_main, sound_worker);
	assert_outcome(FAILS, worker_counted_5_in_a_guest, sound_main, spoiled_worker);
	assert_outcome(FAILS, worker_counted_5_in_a_guest, sound_main, misnamed_worker);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(right_report_passes),
		TEST(wrong_count_fails),
		TEST(imbalance_in_any_field_fails),
		TEST(status_other_than_exact_fails),
		TEST(mark_excuses_a_row_only_if_a_loss_is_reported),
		TEST(wrong_count_repeats_only_if_it_is_marked),
		TEST(right_count_is_not_repeated_for_its_mark),
		TEST(mark_of_another_event_explains_nothing),
		TEST(missing_row_repeats_if_a_marked_one_has_an_inherited_name),
		TEST(missing_row_is_not_explained_by_losses_or_unrelated_marks),
		TEST(missing_row_with_a_known_tid_is_explained_by_that_thread_alone),
		TEST(each_row_too_few_needs_a_misnamed_one),
		TEST(row_too_many_is_never_explained),
		TEST(name_and_exit_repeat_only_if_that_row_is_marked),
		TEST(tolerance_covers_the_marked_rows_and_no_more),
		TEST(guest_repeats_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
