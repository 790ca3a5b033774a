// SPDX-License-Identifier: MIT
/* The table of the built program, on real threads. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/table.h"

#define ODD_NAMES \
	"actor thread [ name=a%22b,c ] thread [ name=a%0ab ] thread [ name=%1b[2J ]" \
	" thread [ name=%e6%97%a5%e6%9c ] thread [ name=%e6%97%a5%e6%9c%ac ] thread [ name= ]"

/* Of the last table. */
static struct witness *witness;

static const char *table_of(const char *locale, const char *arguments)
{
	require_root();
	assert_non_null(setlocale(LC_CTYPE, locale));
	witness = witness_of_commands();
	return process_output("env LC_ALL=%s bpfstat -o - %s", locale, arguments);
}

/* `threads` is a glob for the names of those that the row stands for. */
static void assert_calls(const char *table, const char *row, const char *calls, const char *threads)
{
	if (strcmp(table_cell(table, row, ORACLE), calls) != 0)
		repeat_if_marked(witness, .comm = threads);
	assert_string_equal(table_cell(table, row, ORACLE), calls);
}

static void assert_shows(const char *table, const char *part, const char *thread)
{
	if (!strstr(table, part))
		repeat_if_marked(witness, .comm = thread);
	assert_contains(table, part);
}

static void each_thread_has_its_count_and_exited_ones_are_marked(void)
{
	const char *table = table_of(
		"C", "-e " ORACLE " actor name=boss calls=5 thread [ name=worker calls=1200 ]");

	assert_table_is_tidy(table, 100);
	assert_calls(table, "worker", "1,200", "worker");
	assert_calls(table, "total", "1,205", "[bw]o*"); /* boss and worker */
	assert_shows(table_words(table), "worker exited", "worker");
	assert_contains(table, "Own cost: ");
}

static void odd_names_keep_the_columns_aligned_in_any_locale(void)
{
	const char *table = table_of("C.UTF-8", ODD_NAMES);

	assert_table_is_tidy(table, 100);
	assert_shows(table, " a\"b,c ", "a\"b,c");
	assert_shows(table, " a\\x0ab ", "a\nb");
	assert_shows(table, " \\x1b[2J ", "*2J");
	assert_shows(table, " 日\\xe6\\x9c ", "*x9c");
	assert_shows(table, " 日本 ", "日本");
	assert_shows(table, " (no name) ", "");
	assert_table_is_tidy(table_of("C", ODD_NAMES), 100);
}

static void every_view_is_tidy_and_has_the_same_total(void)
{
	static const char *const views[] = { "process", "comm", "cgroup", "cpu" };

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		const char *table = table_of(
			"C",
			test_format("--by %s -e " ORACLE " actor fork=3 [ calls=100 ]", views[i]));

		assert_table_is_tidy(table, 100);
		assert_calls(table, "total", "300", "actor");
	}
}

static void descendants_that_are_not_counted_are_pointed_out(void)
{
	struct process *actor = actor_start("fork=2 [ hold ] gather=2 say=ready wait");

	assert_contains(table_of("C", test_format("-p %d --duration 10ms", actor->pid)),
			"2 descendants that existed before. Add --tree");
	assert_lacks(table_of("C", test_format("-p %d --tree --duration 10ms", actor->pid)),
		     "--tree");
}

static void a_full_thread_table_is_explained(void)
{
	const char *table =
		table_of("C", "--max-threads 4 actor thread=12 [ hold ] gather=12 release");

	assert_contains(table, "(unattributed)");
	assert_contains(table_words(table), "Raise --max-threads.");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_thread_has_its_count_and_exited_ones_are_marked),
		TEST(odd_names_keep_the_columns_aligned_in_any_locale),
		TEST(every_view_is_tidy_and_has_the_same_total),
		TEST(descendants_that_are_not_counted_are_pointed_out),
		TEST(a_full_thread_table_is_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
