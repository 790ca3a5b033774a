// SPDX-License-Identifier: MIT
/* The bounded lists of who had the CPU: a row's, and the exporter's. */
#include <string.h>

#include "model/readings/blame.h"
#include "report/prometheus/neighbours.h"
#include "support/test.h"

static void hold(struct blame **blame, const char *name, uint64_t id, uint64_t ns)
{
	blame_add_holder(blame,
			 &(struct holder){ .name = test_format("%s", name), .id = id, .ns = ns });
}

/* As "name=ns name=ns". Frees the list. */
static const char *spell(struct blame *blame, uint64_t waited_ns)
{
	struct holder list[HOLDER_LIMIT + 1];
	const size_t count = blame_list(blame, waited_ns, list);
	const char *text = "";

	for (size_t i = 0; i < count; i++)
		text = test_format("%s%s%s=%ju", text, i ? " " : "", list[i].name,
				   (uintmax_t)list[i].ns);
	blame_free(blame);
	return text;
}

static void holders_add_up_by_name_and_the_rest_is_unknown(void)
{
	struct blame *blame = NULL;

	hold(&blame, "web", 0, 30);
	hold(&blame, "db", 0, 40);
	hold(&blame, "web", 0, 20);
	hold(&blame, HOLDER_UNKNOWN, HOLDER_UNKNOWN_ID, 5);
	assert_string_equal(spell(blame, 135), "web=50 [unknown]=45 db=40");
	assert_string_equal(spell(NULL, 7), "[unknown]=7");
	assert_string_equal(spell(NULL, 0), "");
}

static void threads_go_by_their_ids_and_their_latest_names(void)
{
	struct blame *blame = NULL;

	hold(&blame, "worker", 1, 30);
	hold(&blame, "worker", 2, 20);
	hold(&blame, "renamed", 1, 1);
	hold(&blame, HOLDER_UNKNOWN, 3, 9);
	assert_string_equal(spell(blame, 60), "renamed=31 worker=20 [unknown]=9");
}

static void the_smallest_drop_out_of_a_full_list(void)
{
	struct blame *blame = NULL;
	const char *text;

	for (uint64_t i = 0; i < HOLDER_LIMIT; i++)
		hold(&blame, i ? "many" : "least", i + 1, i ? 100 : 10);
	hold(&blame, "less", 1000, 5);
	hold(&blame, "most", 1001, 500);
	text = spell(blame, 100 * (HOLDER_LIMIT - 1) + 515);
	assert_contains(text, "most=500 many=100");
	assert_contains(text, "many=100 [unknown]=15");
	assert_lacks(text, "least");
	assert_lacks(text, "less");
}

/* One second, in which a cgroup waited for one holder, and for 1 ns more. */
static void wait_for(struct neighbours **neighbours, const char *name, uint64_t ns,
		     uint64_t edition)
{
	static const struct event_info queued = { .wait = WAIT_RUNQUEUE,
						  .support = SUPPORT_COUNTS };
	const struct report report = { .events = { &queued, 1, NULL }, .period_ns = NS_PER_SECOND };
	struct row *row = row_new(ROW_TOTAL, 1);

	row->measurements[0].raw.count = ns + 1;
	hold(&row->blame, name, 0, ns);
	neighbours_add(neighbours, &report, row, edition);
	row_free(row);
}

static uint64_t total_of(const struct neighbours *neighbours, const char *name)
{
	for (size_t i = 0; i < NEIGHBOUR_LIMIT; i++)
		if (neighbours->known[i].name && !strcmp(neighbours->known[i].name, name))
			return (uint64_t)neighbours->known[i].ns;
	return 0;
}

static void a_new_neighbour_displaces_only_one_that_has_been_lighter_of_late(void)
{
	struct neighbours *neighbours = NULL;

	for (uint64_t i = 0; i < NEIGHBOUR_LIMIT; i++)
		wait_for(&neighbours, test_format("old-%d", (int)i), 1000 + i, 1);
	wait_for(&neighbours, "new", 300, 2);
	assert_int_equal(total_of(neighbours, "new"), 0);
	assert_int_equal(neighbours->unknown_ns, 300 + NEIGHBOUR_LIMIT + 1);
	assert_int_equal(neighbours_last_birth(neighbours, 9), 1);

	/* Two half-lives. */
	for (int second = 0; second < 120; second++)
		wait_for(&neighbours, "old-5", 1000, 3);
	wait_for(&neighbours, "new", 300, 4);
	assert_int_equal(total_of(neighbours, "new"), 300);
	assert_int_equal(total_of(neighbours, "old-0"), 0);
	assert_int_equal(total_of(neighbours, "old-1"), 1001);
	assert_int_equal(total_of(neighbours, "old-5"), 121005);
	assert_int_equal(neighbours_last_birth(neighbours, 9), 4);
	assert_int_equal(neighbours_last_birth(neighbours, 3), 1);
	neighbours_free(neighbours);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(holders_add_up_by_name_and_the_rest_is_unknown),
		TEST(threads_go_by_their_ids_and_their_latest_names),
		TEST(the_smallest_drop_out_of_a_full_list),
		TEST(a_new_neighbour_displaces_only_one_that_has_been_lighter_of_late),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
