// SPDX-License-Identifier: MIT
/* top in a real terminal: keys go in through tmux, and the screen is read back. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"
#include "support/table.h"
#include "support/tmux.h"

/* An actor's command line names all of its threads, also those that must not be seen. */
#define TOP "bpfstat top -I 200 --no-commands"
/* Two threads that never stop: `busy` uses more CPU, and `caller` makes the only calls. */
#define STEADY_WORK \
	"name=parent thread [ name=busy repeat [ spin=4 sleep=10 ] ]" \
	" thread [ name=caller repeat [ calls=10 sleep=10 ] ] say=ready wait"

static const char *first_row(const char *screen)
{
	const char *row = strchr(strstr(screen, "CPU%"), '\n') + 1;

	return test_format("%.*s", (int)strcspn(row, "\n"), row);
}

static bool is_first(void *name)
{
	const char *screen = await_screen("CPU%");

	return strstr(first_row(screen), name);
}

static void await_first_row(const char *name)
{
	process_await_condition(is_first, test_format(" %s ", name), name);
}

/* Sends up another until one is caught on the screen, where each stays for one interval. */
static bool shows_a_mayfly(void *actor)
{
	const char *screen;

	actor_step(actor);
	screen = await_screen("CPU%");
	return strstr(table_words(screen), "mayfly exited") &&
	       !strcmp(table_cell(screen, "mayfly", ORACLE), "1,234");
}

static void a_thread_that_lived_and_died_within_the_interval_is_shown_once(void)
{
	struct process *actor = actor_start(
		"say=ready repeat [ wait thread [ name=mayfly calls=1234 ] join say=done ]");

	run_in_terminal(TOP " -e " ORACLE " -p %d", actor->pid);
	await_screen("0 threads ran");
	process_await_condition(shows_a_mayfly, actor, "an exited thread with its count");
	await_screen_without("0 threads ran", "mayfly");
}

static void rows_can_be_sorted_and_filtered(void)
{
	struct process *actor = actor_start(STEADY_WORK);

	run_in_terminal(TOP " -e task-clock," ORACLE " -p %d", actor->pid);
	await_first_row("busy");
	tmux("send-keys Right");
	await_screen("sorted by " ORACLE);
	await_first_row("caller");

	tmux("send-keys /BUSq BSpace");
	assert_contains(await_screen_without("1 thread matched", "caller"), "busy");
	tmux("send-keys Enter");
	await_screen("Filter: BUS (Esc clears it)");
	tmux("send-keys Escape");
	await_screen("caller");
}

static void keys_reach_a_metric_and_sort_by_it(void)
{
	struct process *actor = actor_start(STEADY_WORK);

	run_in_terminal(TOP " -e task-clock --metric pace=" ORACLE "/task-clock -p %d", actor->pid);
	await_first_row("busy");
	tmux("send-keys Left");
	await_screen("sorted by pace");
	await_first_row("caller");
}

static void a_key_switches_to_states_which_list_sleepers_too(void)
{
	struct process *actor = actor_start("thread [ name=stuck hold ] gather=1 " STEADY_WORK);

	run_in_terminal(TOP " -p %d", actor->pid);
	assert_contains(await_screen_without("2 threads ran", "stuck"), "runq");
	tmux("send-keys w");
	assert_string_equal(table_cell(await_screen("4 threads lived"), "stuck", "futex%"), "100");
	await_screen("sorted by time not asleep");
	tmux("send-keys w");
	await_screen_without("2 threads ran", "futex");
}

static void the_sums_have_the_sleep_from_before_that_key(void)
{
	struct process *actor = actor_start("thread [ name=stuck hold ] gather=1 " STEADY_WORK);
	const char *screen;

	run_in_terminal(TOP " -p %d", actor->pid);
	await_screen("2 threads ran");
	tmux("send-keys p S");
	await_screen("1 process ran");
	tmux("send-keys w");
	screen = await_screen("1 process lived");
	assert_string_equal(table_cell(screen, "parent", "futex%"), "25");
}

static void with_events_of_its_own_the_key_asks_for_states(void)
{
	run_in_terminal(TOP " -e task-clock -p %d", actor_start(STEADY_WORK)->pid);
	await_screen("2 threads ran");
	tmux("send-keys w");
	await_screen("with -e, add --states");
	tmux("send-keys w");
	await_screen("2 threads ran");
}

static void a_cgroup_opens_into_processes_and_those_into_threads(void)
{
	struct cgroup slice = scratch_cgroup_below(scratch_cgroup(), "system.slice");
	struct cgroup unit = scratch_cgroup_below(slice, "shop.service");
	struct process *actor = actor_start("cgroup=%s " STEADY_WORK, unit.folder);

	actor_start("cgroup=%s name=quiet say=ready repeat [ sleep=20 ]", unit.folder);
	run_in_terminal(TOP " -G %s", unit.path);
	await_screen("3 threads ran");
	tmux("send-keys n");
	await_screen("3 names ran");
	tmux("send-keys c");
	assert_lacks(first_row(await_screen("1 cgroup ran")), "system.slice");
	tmux("send-keys Enter");
	await_screen("shop.service: 2 processes ran");
	tmux("send-keys /parent Enter Enter");
	assert_contains(await_screen_without(
				test_format("process %d (parent): 2 threads", actor->pid), "quiet"),
			"caller");
	tmux("send-keys BSpace");
	await_screen("shop.service: 1 process matched");
	tmux("send-keys BSpace p");
	await_screen_without("2 processes ran", "busy");
}

static void pause_holds_the_screen_while_counting_goes_on(void)
{
	struct process *actor =
		actor_start("name=before thread [ repeat [ sleep=10 ] ] say=ready wait"
			    " thread [ name=after sleep=400 say=done repeat [ sleep=10 ] ] wait");
	const char *frozen;

	run_in_terminal(TOP " -p %d", actor->pid);
	await_screen("1 thread ran");
	tmux("send-keys Space");
	frozen = await_screen("PAUSED");
	actor_step(actor);
	assert_string_equal(await_screen("PAUSED"), frozen);
	tmux("send-keys Space");
	await_screen_without("after", "PAUSED");
}

static void help_lists_the_keys_and_its_own_cost(void)
{
	run_in_terminal(TOP);
	await_screen("(idle)");
	tmux("send-keys h");
	assert_contains(await_screen("filter by name"), "Own cost:");
	tmux("send-keys q");
	await_screen("CPU%");
	tmux("send-keys q");
	await_screen_without(PROMPT " " TOP " " PROMPT, "CPU%");
}

/* Its first letter tells it from the title, however little of either fits. */
static bool shows_help(void *is_expected)
{
	return (*tmux("capture-pane -p") == 't') == *(const bool *)is_expected;
}

static void it_follows_the_terminal_down_to_four_characters_and_back(void)
{
	static const int sizes[][2] = { { 2, 2 }, { 40, 1 }, { 200, 3 }, { 7, 50 } };
	struct process *actor = actor_start(STEADY_WORK);

	run_in_terminal(TOP " -p %d", actor->pid);
	await_screen("busy");
	tmux("resize-window -x 36 -y 9");
	assert_contains(await_screen("columns 1/"), "clock");
	await_first_row("busy");
	tmux("send-keys Left");
	await_screen_without("CPU%", "clock");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		tmux("resize-window -x %d -y %d", sizes[i][0], sizes[i][1]);
		tmux("send-keys h End x End Home");
		process_await_condition(shows_help, &(bool){ false }, "the listing");
		tmux("send-keys h");
		process_await_condition(shows_help, &(bool){ true }, "the help");
		tmux("send-keys x");
		process_await_condition(shows_help, &(bool){ false }, "the listing again");
	}
	tmux("resize-window -x 200 -y 30");
	assert_contains(await_screen("task-clock context-switches"), "q quit");
}

static void odd_names_stay_text_in_their_columns(void)
{
	static const char *const shown[] = { "\\x1b]2;owned\\x07", "a\\x0ab\\xff", "日本語",
					     "(no name)" };
	struct process *actor = actor_start(
		"thread [ name=%%1b]2;owned%%07 repeat [ sleep=9 ] ]"
		" thread [ name=a%%0ab%%ff repeat [ sleep=9 ] ] thread [ name= repeat [ sleep=9 ] ]"
		" thread [ name=日本語 repeat [ sleep=9 ] ] say=ready wait");
	const char *screen;

	run_in_terminal(TOP " -e task-clock -p %d", actor->pid);
	screen = await_screen("4 threads ran");
	for (size_t i = 0; i < ARRAY_SIZE(shown); i++) {
		assert_contains(screen, shown[i]);
		assert_contains(table_cell(screen, shown[i], "task-clock"), "s");
	}
	assert_lacks(tmux("display-message -p #T"), "owned");
}

static void commands_are_shown_and_searched_unless_none_is_kept(void)
{
	struct process *actor = actor_start("say=ready repeat [ sleep=17 ]");

	run_in_terminal("bpfstat top -I 200 -e task-clock --name nap=sleep=17 -p %d; " TOP " -p %d",
			actor->pid, actor->pid);
	assert_contains(await_screen("actor say=ready repeat [ sleep=17 ]"), " root ");
	tmux("send-keys /sleep=17 Enter");
	await_screen("1 thread matched");
	tmux("send-keys Escape");
	await_screen("1 thread ran");
	tmux("send-keys a S");
	await_screen("SUMS");
	await_screen(" nap ");
	tmux("send-keys q");
	assert_lacks(await_screen("1 thread ran"), "sleep=17");
}

static void the_first_screen_after_a_build_names_its_dearest_file(void)
{
	const char *folder = scratch_folder(), *objects = "dearest.o", *screen;

	require_program("cc");
	require_program("make");
	scratch_write(test_format("%s/src/dearest.c", folder),
		      "#define A(x) x x x x x x x x\n"
		      "volatile int v;\nvoid f(void) { A(A(A(A(v += v * 3;)))) }\n");
	for (int i = 0; i < 20; i++) {
		scratch_write(test_format("%s/src/cheap%d.c", folder, i), "int v;\n");
		objects = test_format("cheap%d.o %s", i, objects);
	}
	scratch_write(
		test_format("%s/Makefile", folder),
		test_format("all: %s\n%%.o: src/%%.c\n\tcc -O2 -g -Wall -MMD -MP -c -o $@ $<\n",
			    objects));
	run_in_terminal("cd %s", folder);
	tmux("resize-window -x 80 -y 24");
	tmux("send-keys 'bpfstat --by process -- make -j2' Enter");
	screen = await_screen("Own cost");
	assert_contains(first_row(screen), "dearest.c");
	assert_contains(screen, "cheap");
}

static void the_shell_is_usable_while_it_is_suspended(void)
{
	run_in_terminal(TOP);
	await_screen("CPU%");
	tmux("send-keys C-z");
	await_screen_without("Stopped", "CPU%");
	tmux("send-keys 'bg; echo $((6 * 7))' Enter");
	await_screen_without(" 42 ", "CPU%");
	tmux("send-keys fg Enter");
	await_screen_without("CPU%", PROMPT);
	tmux("send-keys Right");
	await_screen("sorted by context-switches");
}

static void it_ends_with_its_target_and_says_so(void)
{
	struct process *actor = actor_start(STEADY_WORK);

	run_in_terminal(TOP " -p %d; echo status=$?", actor->pid);
	await_screen("busy");
	process_finish(actor);
	assert_contains(await_screen("status=0"), "nothing is left of process");
}

static void removed_target_is_told_on_the_screen(void)
{
	const struct cgroup cgroup = scratch_cgroup();

	run_in_terminal(TOP " -G %s", cgroup.path);
	await_screen("CPU%");
	scratch_cgroup_remove(cgroup);
	assert_lacks(await_screen("has been removed"), "warning");
	tmux("send-keys Right");
	await_screen_without("q quit", "has been removed");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_thread_that_lived_and_died_within_the_interval_is_shown_once),
		TEST(rows_can_be_sorted_and_filtered),
		TEST(keys_reach_a_metric_and_sort_by_it),
		TEST(a_key_switches_to_states_which_list_sleepers_too),
		TEST(the_sums_have_the_sleep_from_before_that_key),
		TEST(with_events_of_its_own_the_key_asks_for_states),
		TEST(a_cgroup_opens_into_processes_and_those_into_threads),
		TEST(pause_holds_the_screen_while_counting_goes_on),
		TEST(help_lists_the_keys_and_its_own_cost),
		TEST(it_follows_the_terminal_down_to_four_characters_and_back),
		TEST(odd_names_stay_text_in_their_columns),
		TEST(commands_are_shown_and_searched_unless_none_is_kept),
		TEST(the_first_screen_after_a_build_names_its_dearest_file),
		TEST(the_shell_is_usable_while_it_is_suspended),
		TEST(it_ends_with_its_target_and_says_so),
		TEST(removed_target_is_told_on_the_screen),
	};

	if (setenv("LC_ALL", "C.UTF-8", 1) || !setlocale(LC_CTYPE, ""))
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
