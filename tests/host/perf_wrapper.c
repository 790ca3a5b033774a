// SPDX-License-Identifier: MIT
/* bpfstat under the name perf: who answers, and what the real perf finds when it is its turn. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/replays.h"
#include "support/scratch.h"
#include "support/sysfs.h"

#define ANSWER "real perf:"
#define SAYS_ITS_ARGUMENTS "printf '" ANSWER "'; printf ' <%s>' \"$@\"; exit 42"
/* No such PMU exists. */
#define REFUSED "-e nowhere/nothing/"

/* A folder with a link, as `make install` leaves it; or with a copy. */
static const char *wrapper_by(const char *command)
{
	const char *folder = shared_folder();

	process_output("sh -c '%s \"$(command -v bpfstat)\" %s/perf'", command, folder);
	return folder;
}

static const char *wrapper(void)
{
	return wrapper_by("ln -s");
}

/* A folder with a script in the real perf's place. */
static const char *perf_that(const char *script)
{
	const char *folder = shared_folder(), *path = test_format("%s/perf", folder);

	scratch_write(path, test_format("#!/bin/sh\n%s\n", script));
	assert_ok(chmod(path, 0755));
	return folder;
}

/* The words that put these folders first on PATH. */
static const char *with_path(const char *folders)
{
	return test_format("env LC_ALL=C 'PATH=%s:%s'", folders, getenv("PATH"));
}

static const char *before_perf_that(const char *script)
{
	return with_path(test_format("%s:%s", wrapper(), perf_that(script)));
}

static void assert_handed_over(struct process *run)
{
	assert_status(run, 42);
	assert_contains(run->out.text, ANSWER);
	assert_string_equal(run->err.text, "");
}

static void stat_is_answered_by_bpfstat_in_perfs_text(void)
{
	struct process *run;

	require_root();
	run = process_run("%s perf stat -e " ORACLE " actor calls=1234 exit=7",
			  before_perf_that(SAYS_ITS_ARGUMENTS));
	assert_status(run, 7);
	assert_string_equal(run->out.text, "");
	assert_contains(run->err.text, "Performance counter stats for 'actor calls=1234 exit=7':");
	assert_contains(run->err.text, "      " ORACLE);
	assert_contains(run->err.text, " seconds time elapsed\n");
}

static void programs_named_like_bpfstats_commands_are_counted(void)
{
	static const char *const names[] = { "top", "list", "stat", "re" };
	const char *folder = scratch_folder();
	const char *path = with_path(test_format("%s:%s", wrapper(), folder));

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_ok(symlink("/bin/true", test_format("%s/%s", folder, names[i])));
		assert_contains(process_run("%s perf stat %s", path, names[i])->err.text,
				test_format("stats for '%s':", names[i]));
	}
}

static void all_else_goes_to_the_real_perf_as_it_was_typed(void)
{
	static const char *const cases[][2] = {
		{ "", " <>" },
		{ "--version", " <--version>" },
		{ "top -a", " <top> <-a>" },
		{ "list", " <list>" },
		{ "stat -h", " <stat> <-h>" },
		{ "stat -a --help", " <stat> <-a> <--help>" },
		{ "stat record -o x true", " <stat> <record> <-o> <x> <true>" },
		{ "stat -x , rep", " <stat> <-x> <,> <rep>" },
		{ "stat -a -e cs -G / -e faults", " <stat> <-a> <-e> <cs> <-G> </> <-e> <faults>" },
		{ "stat -a -e cs,faults -G /,", " <stat> <-a> <-e> <cs,faults> <-G> </,>" },
		{ "stat -a -e cs,cs,cs -G /,/", " <stat> <-a> <-e> <cs,cs,cs> <-G> </,/>" },
		{ "stat -a -e cs,cs -G a,b", " <stat> <-a> <-e> <cs,cs> <-G> <a,b>" },
		{ "stat --smi-cost -- echo 'a b'", " <stat> <--smi-cost> <--> <echo> <a b>" },
		{ "stat " REFUSED " echo x", " <stat> <-e> <nowhere/nothing/> <echo> <x>" },
	};
	const char *path = before_perf_that(SAYS_ITS_ARGUMENTS);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct process *run = process_run("%s perf %s", path, cases[i][0]);

		assert_handed_over(run);
		assert_string_equal(run->out.text + strlen(ANSWER), cases[i][1]);
	}
}

static void uncore_events_go_to_the_real_perf(void)
{
	require_root();
	assert_handed_over(process_run("fake_pmu %s -- %s perf stat -a -e power/energy-pkg/ true",
				       sysfs_with_core(), before_perf_that(SAYS_ITS_ARGUMENTS)));
}

/* The words that call the wrapper without privilege, which bpfstat finds out last of all. */
static const char *as_stranger(const char *script)
{
	require_root();
	return test_format("%s actor uid=65534 exec perf",
			   with_path(test_format("%s:%s", wrapper_by("cp"), perf_that(script))));
}

static const char *open_to_all(const char *path)
{
	assert_ok(chmod(path, 0777));
	return path;
}

static void nothing_has_run_or_been_written_when_privilege_turns_out_to_lack(void)
{
	const char *perf = as_stranger(SAYS_ITS_ARGUMENTS), *folder = open_to_all(scratch_folder());
	const char *kept = test_format("%s/kept", folder);

	scratch_write(kept, "earlier\n");
	assert_handed_over(process_run("%s stat -o %s --pre 'touch %s/pre' touch %s/ran", perf,
				       open_to_all(kept), folder, folder));
	assert_handed_over(process_run("%s stat -o %s/new true", perf, folder));
	assert_string_equal(process_output("ls %s", folder), "kept\n");
	assert_string_equal(scratch_read(kept), "earlier\n");
}

static void failure_after_the_start_is_not_handed_over(void)
{
	struct process *run;

	require_root();
	run = process_run("%s perf stat -o /dev/full --pre 'echo pre' echo ran",
			  before_perf_that(SAYS_ITS_ARGUMENTS));
	assert_string_equal(run->out.text, "pre\nran\n");
	assert_contains(run->err.text, "cannot write the report");
}

static void real_perf_finds_the_process_as_the_caller_left_it(void)
{
	/* The shell changes its own mask as soon as it starts a program. */
	static const char state[] = "while read -r l; do case $l in Sig[BI]*) echo $l; esac; "
				    "done </proc/self/status; ulimit -n; ls /proc/self/fd; cat";
	const char *real = perf_that(test_format("echo $(($$ - CALLER)); %s", state));
	const char *caller = scratch_path("caller"), *direct;

	require_root();
	scratch_write(caller,
		      "ulimit -Sn 500; trap '' PIPE HUP; export CALLER=$$\n"
		      "exec perf stat --log-fd 7 --control fd:8 -p 2147483647 7>&1 8<&0 2>&- <<E\n"
		      "input\nE\n");
	direct = process_output("%s sh %s", with_path(real), caller);
	assert_contains(direct, "0\nSigBlk:");
	assert_contains(direct, "\n500\n");
	assert_contains(direct, "input\n");
	assert_string_equal(process_output("%s sh %s",
					   with_path(test_format("%s:%s", wrapper(), real)),
					   caller),
			    direct);
}

static const char *make_fifo(const char *folder, const char *name)
{
	const char *path = test_format("%s/%s", folder, name);

	assert_ok(mkfifo(path, 0));
	return open_to_all(path);
}

/* This perf opens them only when told to, so each peer has long met bpfstat's descriptors. */
static void peers_on_fifos_notice_nothing_of_the_hand_over(void)
{
	const char *folder = open_to_all(scratch_folder());
	const char *out = make_fifo(folder, "out"), *ctl = make_fifo(folder, "ctl");
	struct process *reader = process_start("cat %s", out);
	struct process *writer = process_start("sh -c 'echo enable >%s'", ctl);
	struct process *perf = process_start(
		"%s stat -o %s --control fifo:%s true",
		as_stranger(test_format("echo ready; read go; head -n 1 <>%s >%s", ctl, out)), out,
		ctl);

	process_await(perf, &perf->out, "ready");
	process_finish(writer);
	process_finish(perf);
	process_finish(reader);
	assert_string_equal(reader->out.text, "enable\n");
}

static void wrappers_never_hand_over_to_each_other(void)
{
	const char *link = wrapper();
	const char *all = test_format("%s:%s:%s:%s:%s", link, wrapper_by("cp"), link, wrapper(),
				      wrapper_by("cp"));
	const char *real = perf_that(SAYS_ITS_ARGUMENTS);
	struct process *alone = process_run("env PATH=%s perf stat --smi-cost true", all);

	assert_handed_over(process_run("env PATH=%s:%s perf list", all, real));
	assert_handed_over(process_run("env PATH=%s %s/perf list", real, link));
	assert_status(alone, 127);
	assert_contains(alone->err.text, "--smi-cost is not supported");
	assert_contains(alone->err.text, "this needs the real perf");
}

static void installed_perf_records_and_reports_through_the_wrapper(void)
{
	require_root();
	require_program("perf");
	assert_contains(process_output("contain %s sh -c 'perf stat record -e cs -o - true | "
				       "perf stat report -i - 2>&1'",
				       with_path(wrapper())),
			"Performance counter stats for 'pipe':");
}

/* Each is how public scripts read perf. */
static void scripts_find_what_they_look_for(void)
{
	static const char *const scripts[][2] = {
		{ "perf stat true 2>&1 | grep -c \"seconds time elapsed\"", "1\n" },
		{ "perf stat -e cs,faults true 2>&1 | awk \"\\$2 ~ /^faults/ { print (\\$1 > 0) }\"",
		  "1\n" },
		{ "perf stat -x, -I 10 -e cs,cycles sleep 0.03 2>&1 | awk -F, \"{ print NF }\" | uniq",
		  "8\n" },
	};
	const char *path = before_perf_that(SAYS_ITS_ARGUMENTS);

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		assert_string_equal(process_output("%s sh -c '%s'", path, scripts[i][0]),
				    scripts[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(stat_is_answered_by_bpfstat_in_perfs_text),
		TEST(programs_named_like_bpfstats_commands_are_counted),
		TEST(all_else_goes_to_the_real_perf_as_it_was_typed),
		TEST(uncore_events_go_to_the_real_perf),
		TEST(nothing_has_run_or_been_written_when_privilege_turns_out_to_lack),
		TEST(failure_after_the_start_is_not_handed_over),
		TEST(real_perf_finds_the_process_as_the_caller_left_it),
		TEST(peers_on_fifos_notice_nothing_of_the_hand_over),
		TEST(wrappers_never_hand_over_to_each_other),
		TEST(installed_perf_records_and_reports_through_the_wrapper),
		TEST(scripts_find_what_they_look_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
