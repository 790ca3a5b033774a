// SPDX-License-Identifier: MIT
/* The whole of top, on a source that is no kernel. */
#include "support/script.h"

static void screen_shows_the_interval_in_the_view_asked_for(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);
	struct script_result result;

	scene_slice(scene, .serial = 1, .cgroup = "/web", .ns = 9, .readings = { WHOLE(500, 9) });
	scene_slice(scene, .serial = 2, .cgroup = "/web", .ns = 9, .readings = { WHOLE(77, 9) });
	script_scene(script);
	script->at_terminal = true;
	result = script_run(script, command_top, "-e faults --by cgroup");
	assert_contains(script_succeed(result), "web");
	assert_contains(result.out, "577");
	assert_lacks(result.out, "500");
	assert_contains(result.err, "nothing is left of the script");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(screen_shows_the_interval_in_the_view_asked_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
