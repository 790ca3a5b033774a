// SPDX-License-Identifier: MIT
/* When a title is read anew. The process is this program, and the clock is the test's. */
#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "collect/labels/processes.h"
#include "support/test.h"

struct watch {
	struct processes processes;
	struct thread_sample sample;
	uint64_t now_ns;
};

static void close_watch(void *subject)
{
	struct watch *watch = subject;

	errands_close(watch->processes.errands);
	processes_free(&watch->processes);
}

/* Changes the first letter of the command line. Returns the seconds until a snapshot shows it. */
static int seconds_to_see(struct watch *watch, char letter)
{
	struct process *process =
		processes_find(&watch->processes, &watch->sample.identity.process);
	int seconds = 0;

	program_invocation_name[0] = letter;
	do {
		assert_true(++seconds < 60);
		watch->now_ns += NS_PER_SECOND;
		processes_take_sample(&watch->processes, process, &watch->sample, watch->now_ns);
		while (process->is_being_read) {
			errands_await(watch->processes.errands);
			errands_deliver(watch->processes.errands);
		}
	} while (process->program->command[0] != letter);
	return seconds;
}

static struct watch *watch_among(size_t running)
{
	struct watch *watch = test_own(calloc(1, sizeof(*watch)));

	watch->processes = (struct processes){ .naming.keeps_commands = true,
					       .errands = errands_new(),
					       .can_read_proc = true };
	test_defer(close_watch, watch);
	watch->sample = (struct thread_sample){ .identity.pid = getpid(), .usage.slices = 1 };
	assert_ok(prctl(PR_GET_NAME, watch->sample.identity.process_comm));
	processes_pace_titles(&watch->processes, running);
	assert_int_equal(seconds_to_see(watch, 'a'), 1);
	return watch;
}

static void among_few_processes_each_change_shows_at_once(void)
{
	assert_int_equal(seconds_to_see(watch_among(150), 'b'), 1);
}

static void among_many_only_the_first_change_shows_late(void)
{
	struct watch *watch = watch_among(990);

	assert_int_equal(seconds_to_see(watch, 'b'), 10);
	assert_int_equal(seconds_to_see(watch, 'c'), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(among_few_processes_each_change_shows_at_once),
		TEST(among_many_only_the_first_change_shows_late),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
