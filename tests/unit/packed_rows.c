// SPDX-License-Identifier: MIT
/* A report whose finished rows were packed, or dropped past its limit, is the same report. */
#include <string.h>

#include "report/format.h"
#include "support/random.h"
#include "support/scene_report.h"

#define SNAPSHOTS 8
#define PROCESSES 250 /* that start in each */
#define ONE_IN(count) (random_below(random, count) == 0)

static void add_thread(struct scene *scene, struct random *random, uint64_t serial, int32_t pid,
		       enum account_state state)
{
	static const char *const cgroups[] = { "/", "/a", "/a/b" };
	static const char *const names[] = { "", "w-1", "fifteen-letters", "\xff\n" };
	const uint64_t ns = 1 + random_below(random, 1000);
	const uint64_t running_ns = ONE_IN(3) ? random_below(random, ns) : ns;
	const bool is_doubted = ONE_IN(10);

	scene_slice(
		scene, .serial = serial, .pid = pid, .tid = ONE_IN(20) ? ID_HIDDEN : 0,
		.comm = names[random_below(random, ARRAY_SIZE(names))], .process_comm = "p",
		.cgroup = cgroups[random_below(random, ARRAY_SIZE(cgroups))], .state = state,
		.ends_process = state == ACCOUNT_EXITED && serial % 2, .ns = ns,
		.margin_ns = is_doubted,
		.readings = { WHOLE(random_below(random, 50), ns),
			      PART(running_ns ? random_awkward(random) >> 16 : 0, ns, running_ns),
			      { .enabled_ns = ns,
				.running_ns = ns,
				.reasons = is_doubted ? REASON_MISSED_SWITCH : 0,
				.margin = is_doubted ? random_awkward(random) : 0 } });
}

/* A process has two threads. One exits at once, and the other a snapshot later, if ever. */
static const struct report *play(struct view view, bool packs_rows)
{
	struct random random = random_seeded();
	struct scene *scene = scene_new();
	struct accumulator *accumulator;

	scene_event(scene, "a", ROLE_OTHER);
	scene_event(scene, "b", ROLE_OTHER);
	scene_event(scene, "c", ROLE_OTHER);
	view.packs_rows = packs_rows;
	accumulator = scene_accumulator(scene, &view);
	for (int32_t pid = 1; pid <= SNAPSHOTS * PROCESSES; pid++) {
		const bool has_elder = pid > PROCESSES;

		add_thread(scene, &random, 2 * (uint64_t)pid, pid, ACCOUNT_EXITED);
		add_thread(scene, &random, 2 * (uint64_t)pid + 1, pid, ACCOUNT_ALIVE);
		if (has_elder && pid % 7)
			add_thread(scene, &random, 2 * (uint64_t)(pid - PROCESSES) + 1,
				   pid - PROCESSES, ACCOUNT_EXITED);
		if (pid % PROCESSES == 0)
			scene_flush(scene, accumulator);
	}
	return scene_take_report(accumulator);
}

static void check_view(struct view view)
{
	static const struct format *const formats[] = { &format_jsonl, &format_perf_json };
	const struct report *whole = play(view, false), *packed = play(view, true);

	assert_non_null(packed->packed);
	assert_int_equal(packed->rows_over_limit, whole->rows_over_limit);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		assert_true(!strcmp(scene_render(packed, formats[i], NULL),
				    scene_render(whole, formats[i], NULL)));
}

static void every_row_comes_back_as_it_was(void)
{
	check_view((struct view){ .kind = VIEW_THREAD, .sort_event = 1 });
	check_view((struct view){ .kind = VIEW_PROCESS });
	check_view((struct view){ .kind = VIEW_THREAD, .comm_glob = "[wf]*" });
}

static void rows_past_the_limit_are_the_same_ones(void)
{
	check_view((struct view){ .kind = VIEW_THREAD, .limit = 20 });
	check_view((struct view){ .kind = VIEW_PROCESS, .limit = 3, .sort_event = 1 });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_row_comes_back_as_it_was),
		TEST(rows_past_the_limit_are_the_same_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
