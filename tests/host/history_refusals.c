// SPDX-License-Identifier: MIT
/* What --record, --replay and --baseline refuse. Each refusal has a cure, and harms no file. */

#include "support/machine.h"
#include "support/pty.h"
#include "support/replays.h"
#include "support/scratch.h"

struct refusal {
	const char *arguments;
	int status;
	const char *cause;
};

/* The cases run in it. `rec` is of a COMMAND, and `host` has no command lines. */
static const char *make_files(void)
{
	const char *folder = scratch_folder();

	require_root();
	process_output("sh -ec 'cd %s; bpfstat -e page-faults --record rec once;"
		       " bpfstat -a --no-commands --record host once; ln rec link;"
		       " head -c 70 rec >stump; echo precious >notes; mkdir empty mixed twice;"
		       " bpfstat -a --record mixed once; for folder in mixed twice twice;"
		       " do bpfstat -e page-faults --record $folder once; done'",
		       folder);
	return folder;
}

static const char *sums_of_files(const char *folder)
{
	return process_output("sh -c 'find %s -type f | sort | xargs cksum'", folder);
}

static void check_refusals(const char *folder, const struct refusal *refusals, size_t count)
{
	const char *sums = sums_of_files(folder);

	for (const struct refusal *refusal = refusals; refusal < refusals + count; refusal++) {
		struct process *bpfstat =
			process_run("sh -c 'cd %s; exec bpfstat %s'", folder, refusal->arguments);

		print_message("%s\n", refusal->arguments);
		assert_status(bpfstat, refusal->status);
		assert_contains(bpfstat->err.text, refusal->cause);
		assert_contains(bpfstat->err.text, "\nhint: ");
		assert_string_equal(bpfstat->out.text, "");
		assert_string_equal(sums_of_files(folder), sums);
	}
}

static void refuse_options_that_do_not_go_together(const char *folder)
{
	static const struct refusal refusals[] = {
		{ "--replay rec -o notes once", 2, "takes the place of a COMMAND" },
		{ "--replay rec -r 2", 2, "excludes -r and --warmup" },
		{ "--replay rec --warmup 1", 2, "excludes -r and --warmup" },
		{ "--replay rec -D 5", 2, "excludes -D and --control" },
		{ "--replay rec --control fd:0", 2, "excludes -D and --control" },
		{ "--replay rec --record host", 2, "exclude each other" },
		{ "--replay host -C 0", 2, "excludes -C" },
		{ "--replay host -p 1 --tree", 2, "excludes --tree" },
		{ "--replay rec -i", 2, "excludes -i" },
		{ "--replay rec -d", 2, "excludes -d" },
		{ "--replay rec --all-user", 2, "--all-user" },
		{ "--replay rec --reference cycles", 2, "--reference" },
		{ "--replay rec --max-threads 100", 2, "excludes --max-threads" },
		{ "--replay rec --name a=b", 2, "excludes --name" },
		{ "--replay - --baseline -", 2, "cannot both read standard input" },
		{ "--record - -o - once", 2, "cannot both go to standard output" },
		{ "--record - --log-fd 1 once", 2, "cannot both go to standard output" },
		{ "--fail-above page-faults=1 once", 2, "needs --baseline" },
		{ "--warmup 1 -a", 2, "needs a COMMAND" },
		{ "--from 03:00 -a", 2, "--from needs --replay" },
		{ "--to 03:00 -a", 2, "--to needs --replay" },
		{ "--record rec --keep 1h -o notes once", 2, "needs --record with a folder" },
		{ "--keep-bytes 1M once", 2, "needs --record with a folder" },
		{ "--baseline rec -x , -o notes once", 2, "no place for --baseline" },
		{ "--baseline rec --by process once", 2, "rows that last from run to run" },
		{ "--baseline host -a --blame once", 2, "no place for --blame" },
		{ "stat record true", 127, "use --record FILE" },
	};

	check_refusals(folder, refusals, ARRAY_SIZE(refusals));
}

static void refuse_questions_that_a_recording_cannot_answer(const char *folder)
{
	static const struct refusal refusals[] = {
		{ "--replay rec -a", 2, "asks for the whole host" },
		{ "--replay rec -o notes -e cycles", 2, "'cycles' was not recorded" },
		{ "--replay rec --states", 2, "record with --states" },
		{ "--replay host -o notes --blame", 2, "recorded without --blame" },
		{ "--replay host --by command", 2, "recorded with --no-commands" },
		{ "--replay host -p 1 --by cpu", 2, "no rows for CPUs" },
		{ "--replay rec --from noon", 2, "a time" },
		{ "--replay rec --from -1h --to -2h", 2, "is not after --from" },
		{ "--replay rec -o notes --to 2001-01-01T00:00:00Z", 1,
		  "has nothing from its start" },
		{ "--replay - --from 2200-01-01T00:00:00Z <rec", 1, "has nothing from" },
		{ "--baseline rec --fail-above task-clock=1 --record host -o notes once", 2,
		  "the baseline did not count" },
		{ "--replay rec --from 03:05 --to 03:00", 2, "is not after --from" },
		{ "--replay rec --from 03:00 --to 03:00", 2, "is not after --from" },
		{ "--replay twice --baseline rec", 2, "adds up several runs" },
		{ "--replay mixed -a", 2, "the recording is of several targets" },
		{ "--baseline twice once", 2, "several recordings of a COMMAND" },
	};

	check_refusals(folder, refusals, ARRAY_SIZE(refusals));
}

static void refuse_files_that_are_wrong_or_would_be_lost(const char *folder)
{
	static const struct refusal refusals[] = {
		{ "-o host once", 2, "-o names a recording" },
		{ "--baseline rec --record link --fail-above page-faults=1 once", 2,
		  "would replace the baseline" },
		{ "--replay rec -o link", 2, "-o names a recording" },
		{ "--baseline rec -o ./rec once", 2, "-o names a recording" },
		{ "--record rec -o link once", 2, "-o names a recording" },
		{ "--record new -o new once", 2, "-o names a recording" },
		{ "--record new -o empty/../new once", 2, "-o names a recording" },
		{ "--replay - -o rec <rec", 2, "-o names a recording" },
		{ "--record /dev/stdout -o - once", 2, "cannot both go to standard output" },
		{ "--record notes -a", 1, "is no recording" },
		{ "--record notes once", 125, "is no recording" },
		{ "serve --listen 127.0.0.1:0 --record notes", 1, "is no recording" },
		{ "serve --textfile rec --record link", 2, "--textfile names the recording" },
		{ "--record no/folder/ -a", 1, "make the folder first" },
		{ "--replay missing", 1, "No such file" },
		{ "--replay notes", 1, "recording" },
		{ "--replay empty", 1, "empty" },
		{ "--replay stump", 1, "has no whole interval" },
		{ "--baseline notes --record rec once", 125, "recording" },
	};

	check_refusals(folder, refusals, ARRAY_SIZE(refusals));
}

static void each_refusal_has_its_words_and_status_and_harms_no_file(void)
{
	const char *folder = make_files();

	refuse_options_that_do_not_go_together(folder);
	refuse_questions_that_a_recording_cannot_answer(folder);
	refuse_files_that_are_wrong_or_would_be_lost(folder);
}

static void a_terminal_neither_gets_nor_gives_a_recording(void)
{
	static const char *const commands[] = { "--replay -", "--record - once >&2" };

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct pty *pty = pty_new();
		struct process *bpfstat = pty_start(pty, true, "sh -c 'bpfstat %s'", commands[i]);

		assert_contains(pty_read_until(pty, "hint:"), "terminal");
		assert_status(bpfstat, 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_refusal_has_its_words_and_status_and_harms_no_file),
		TEST(a_terminal_neither_gets_nor_gives_a_recording),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
