// SPDX-License-Identifier: MIT
/* Recordings of each stored format open whole, and give what their runs printed. */
#include <glob.h>
#include <string.h>

#include "support/reel.h"
#include "support/scratch.h"

/* Later versions may add members, and nothing else. */
static void assert_covers(json_t *found, json_t *stored, const char *where)
{
	const char *key;
	json_t *member;

	if (json_is_object(stored)) {
		json_object_foreach(stored, key, member)
			assert_covers(json_object_get(found, key), member,
				      test_format("%s.%s", where, key));
	} else if (json_is_array(stored)) {
		assert_int_equal(json_array_size(found), json_array_size(stored));
		for (size_t i = 0; i < json_array_size(stored); i++)
			assert_covers(json_array_get(found, i), json_array_get(stored, i),
				      test_format("%s[%zu]", where, i));
	} else if (!json_equal(found, stored)) {
		test_fail("%s was %s, and is %s", where, test_show_json(stored),
			  found ? test_show_json(found) : "missing");
	}
}

static void check_recording(const char *path)
{
	const char *stem = test_format("%.*s", (int)(strlen(path) - strlen(".rec")), path);
	char *options = scratch_read(test_format("%s.options", stem));
	const struct report *live = report_parse(scratch_read(test_format("%s.jsonl", stem)));
	const struct script_result result = replay_run(path, strsep(&options, "\n"));
	const struct report *replayed = report_parse(result.out);

	assert_int_equal(result.status, 0);
	assert_lacks(result.err, path);
	/* That is the reader's. */
	json_object_del(live->run, "version");
	assert_covers(replayed->lines, live->lines, stem);
	assert_covers(replayed->run, live->run, stem);
}

static void every_stored_format_opens_whole(void)
{
	for (int version = 1; version <= FORMAT_VERSION; version++) {
		glob_t found;

		assert_int_equal(glob(test_format("tests/recordings/format-%d/*.rec", version), 0,
				      NULL, &found),
				 0);
		for (size_t i = 0; i < found.gl_pathc; i++)
			check_recording(found.gl_pathv[i]);
		globfree(&found);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(every_stored_format_opens_whole) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
