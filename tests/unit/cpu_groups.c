// SPDX-License-Identifier: MIT
/* Rows of dies, nodes, clusters and caches on a made-up machine, in each format and in a replay. */
#include <string.h>

#include "support/scratch.h"
#include "support/script.h"

#define COUNT "-a -e faults -o - "
#define OLD_RECORDING "tests/recordings/format-1/host.rec"

/* Nodes cut across the sockets, numbers repeat from die to die, and CPU 5 has no third cache. */
static const struct cpu_place places[] = {
	{ .cpu = 0, .socket = 1, .die = 0, .node = 2, .cluster = 8, .caches = { 0, 0, 0, -1 } },
	{ .cpu = 1, .socket = 0, .die = 1, .node = 0, .cluster = 0, .caches = { 1, 1, 1, -1 } },
	{ .cpu = 2, .socket = 1, .die = 0, .node = 0, .cluster = 8, .caches = { 2, 0, 0, -1 } },
	{ .cpu = 3, .socket = 0, .die = 0, .node = 2, .cluster = 0, .caches = { 3, 3, 3, -1 } },
	{ .cpu = 4, .socket = 1, .die = 0, .node = 10, .cluster = 0, .caches = { 4, 4, 0, -1 } },
	{ .cpu = 5, .socket = 0, .die = 0, .node = 0, .cluster = 0, .caches = { 5, 5, -1, -1 } },
};

/* CPU N counts 2^N, so a sum says which CPUs are in it. */
static const struct {
	const char *option;
	const char *rows; /* NAME,CPUS,COUNT */
} views[] = {
	{ "--per-socket", "S0,3,42 S1,3,21 " },
	{ "--per-die", "S0-D0,2,40 S0-D1,1,2 S1-D0,3,21 " },
	{ "--per-node", "N0,3,38 N2,2,9 N10,1,16 " },
	{ "--per-cluster", "S0-D0-CLS0,2,40 S0-D1-CLS0,1,2 S1-D0-CLS0,1,16 S1-D0-CLS8,2,5 " },
	{ "--per-cache", "S0-D0-L2-ID5,1,32 S0-D0-L3-ID3,1,8 S0-D1-L3-ID1,1,2 S1-D0-L3-ID0,3,21 " },
	{ "--per-cache=l2", "S0-D0-L2-ID3,1,8 S0-D0-L2-ID5,1,32 S0-D1-L2-ID1,1,2 "
			    "S1-D0-L2-ID0,2,5 S1-D0-L2-ID4,1,16 " },
	{ "--per-cache=L4", "S0-D0-L4-ID-1,2,40 S0-D1-L4-ID-1,1,2 S1-D0-L4-ID-1,3,21 " },
};

static struct script *machine(size_t known_cpus)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);

	script->run.places = places;
	script->run.place_count = known_cpus;
	for (int cpu = 0; cpu < (int)ARRAY_SIZE(places); cpu++)
		scene_slice(scene, .serial = (uint64_t)cpu + 1, .cpu = cpu, .ns = NS_PER_MS,
			    .readings = { WHOLE(1U << cpu, NS_PER_MS) });
	return script;
}

static const char *output_of(const char *arguments)
{
	return script_output(machine(ARRAY_SIZE(places)), command_stat, COUNT "%s", arguments);
}

/* The first three fields of each line of -x. */
static const char *rows_of(const char *output)
{
	char *rest = test_format("%s", output);
	const char *rows = "";

	for (const char *line; *(line = strsep(&rest, "\n"));)
		rows = test_format("%s%.*s ", rows, (int)(strstr(line, ",,faults") - line), line);
	return rows;
}

static void each_group_has_its_cpus_in_perfs_order(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		assert_string_equal(rows_of(output_of(test_format("-x, %s", views[i].option))),
				    views[i].rows);
}

static void replay_has_every_group(void)
{
	const char *path = scratch_path("recording");

	output_of(test_format("--record %s", path));
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		assert_string_equal(
			rows_of(script_output(machine(0), command_stat, "--replay %s -o - -x, %s",
					      path, views[i].option)),
			views[i].rows);
}

static void old_recording_has_dies_and_refuses_what_it_did_not_store(void)
{
	static const char *const lacking[] = { "--per-node", "--per-cluster", "--per-cache" };

	assert_contains(script_output(machine(0), command_stat,
				      "--replay " OLD_RECORDING " -o - -x, --per-die"),
			"S0-D0,");
	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		const struct script_result result = script_run(
			machine(0), command_stat, "--replay " OLD_RECORDING " %s", lacking[i]);

		assert_int_equal(result.status, EXIT_USAGE);
		assert_contains(result.err, "stored no nodes, clusters or caches");
	}
}

static void each_format_names_a_group(void)
{
	static const char *const cases[][2] = {
		{ "--per-die", "DIE" },
		{ "--per-cluster", "S1-D0-CLS8" },
		{ "--per-cache --format html", "S1-D0-L3-ID0" },
		{ "--per-node -j", "{\"node\" : \"N2\", \"aggregate-number\" : 2, " },
		{ "--per-cache -j", "{\"cache\" : \"S1-D0-L3-ID0\", \"aggregate-number\" : 3, " },
		{ "--per-die --format jsonl", "\"socket\":0,\"die\":1,\"cpus\":1," },
		{ "--per-node --format jsonl", "\"node\":10,\"cpus\":1," },
		{ "--per-cluster --format jsonl",
		  "\"socket\":1,\"die\":0,\"cluster\":8,\"cpus\":2," },
		{ "--per-cache=L4 --format jsonl", "\"die\":1,\"cache_level\":4,\"cache\":null," },
		{ "--per-die --format csv",
		  ",lifetime_ns\r\ndie,1.000000000,false,,,,,,,,,0,0,,," },
		{ "--per-node --format csv",
		  ",lifetime_ns,node,cluster,cache_level,cache\r\nnode," },
		{ "--per-node --format csv", ",10,,,\r\ntotal," },
		{ "--per-cluster --format csv", ",,8,,\r\ntotal," },
		{ "--per-cache=L2 --format csv", ",,,2,4\r\ntotal," },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(output_of(cases[i][0]), cases[i][1]);
}

/* perf 6.1 lacks both options, so no test can run it beside them. The columns are those of 6.12. */
static void clusters_and_caches_have_the_columns_of_later_perfs(void)
{
	assert_contains(
		output_of("--format perf --per-cluster -I 1000"),
		"#           time cluster              cpus             counts unit events\n"
		"     1.000000000 S0-D0-CLS0              2                 40      faults ");
	assert_contains(
		output_of("--format perf --per-cache -I 1000"),
		"#           time cache                  cpus             counts unit events\n"
		"     1.000000000 S0-D0-L2-ID5              1                 32      faults ");
}

static void cpu_that_was_offline_at_the_start_joins_no_known_group(void)
{
	const struct script *script = machine(ARRAY_SIZE(places) - 1);

	assert_string_equal(rows_of(script_output(script, command_stat, COUNT "-x, --per-node")),
			    "N-1,1,32 N0,2,6 N2,2,9 N10,1,16 ");
	assert_contains(script_output(script, command_stat, COUNT "-x, --per-cache"),
			"S-1-D-1-L-1-ID-1,1,32,");
}

static int append_csv(const char *path, const char *view)
{
	return script_run(machine(ARRAY_SIZE(places)), command_stat,
			  "-a -e faults --format csv --append -o %s %s", path, view)
		.status;
}

static void csv_is_added_only_to_a_file_with_the_same_columns(void)
{
	const char *plain = scratch_path("plain"), *wide = scratch_path("wide");

	assert_int_equal(append_csv(plain, "--per-core"), 0);
	assert_int_equal(append_csv(plain, "--per-die"), 0);
	assert_int_equal(append_csv(plain, "--per-node"), EXIT_USAGE);
	assert_int_equal(append_csv(wide, "--per-node"), 0);
	assert_int_equal(append_csv(wide, "--per-cache"), 0);
	assert_int_equal(append_csv(wide, "--per-die"), EXIT_USAGE);
}

static void wrong_level_and_second_view_are_refused(void)
{
	static const char *const cases[][2] = {
		{ "--per-cache=L5", "takes a level from L1 to L4, not 'L5'" },
		{ "--per-cache=", "takes a level from L1 to L4" },
		{ "--per-cache --per-node", "--per-cache and --per-node exclude each other" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(script_run(machine(0), command_stat, "-a %s", cases[i][0]).err,
				cases[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_group_has_its_cpus_in_perfs_order),
		TEST(replay_has_every_group),
		TEST(old_recording_has_dies_and_refuses_what_it_did_not_store),
		TEST(each_format_names_a_group),
		TEST(clusters_and_caches_have_the_columns_of_later_perfs),
		TEST(cpu_that_was_offline_at_the_start_joins_no_known_group),
		TEST(csv_is_added_only_to_a_file_with_the_same_columns),
		TEST(wrong_level_and_second_view_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
