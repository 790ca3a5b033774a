// SPDX-License-Identifier: MIT
/* The HTML page of the built program, on real threads. */
#include <string.h>

#include "support/bpfstat.h"
#include "support/page.h"

static void a_command_gets_its_charts_and_its_counts(void)
{
	struct witness *witness;
	const char *page;

	require_root();
	witness = witness_of_commands();
	page = process_output("bpfstat --format html -o - -I 100 --states --by comm -e " ORACLE
			      " --sort " ORACLE
			      " actor name=boss calls=5 thread [ name=%%3cb%%3e calls=1200 ]");
	assert_page_is_sound(page);
	if (strcmp(page_cell(page, "&#60;b&#62;", ORACLE), "1,200") != 0)
		repeat_if_marked(witness, .comm = "*");
	assert_string_equal(page_cell(page, "&#60;b&#62;", ORACLE), "1,200");
	assert_string_equal(page_style_of(page_chart(page, "rows"), "&#60;b&#62;"), "t0");
	assert_contains(page_chart(page, "rows"), "<path class=\"t0\" d=\"M");
	assert_contains(page_chart(page, "phases"), "<path class=\"run\" d=\"M");
	assert_contains(page, "Own cost: ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_command_gets_its_charts_and_its_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
