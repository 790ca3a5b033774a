// SPDX-License-Identifier: MIT
/* The COMMAND: what it inherits, how it ends, and the exit status that follows. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"

#define QUIET "bpfstat -o /dev/null -e " ORACLE ",page-faults "

/* An unusual caller, in each respect that bpfstat changes for itself. */
static void be_unusual(void *context)
{
	struct rlimit files;
	sigset_t blocked;

	(void)context;
	signal(SIGCHLD, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	sigaddset(&blocked, SIGWINCH);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	dup2(STDERR_FILENO, 7);
	close(STDIN_FILENO);
	umask(027);
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = 8;
	setrlimit(RLIMIT_NOFILE, &files);
}

static const char *output_of(const char *command, void (*prepare)(void *context))
{
	struct process *process = process_start_argv(process_split(command), prepare, NULL);

	assert_status(process, 0);
	return process->out.text;
}

/* With two runs, since the second is forked after everything has been changed. */
static void assert_same_as_without_bpfstat(const char *command)
{
	void (*const callers[])(void *context) = { be_unusual, NULL };

	require_root();
	for (size_t i = 0; i < (machine_is_guest() ? 1 : ARRAY_SIZE(callers)); i++) {
		const char *alone = output_of(command, callers[i]);

		assert_true(*alone);
		assert_string_equal(output_of(test_format(QUIET "-r 2 %s", command), callers[i]),
				    test_format("%s%s", alone, alone));
	}
}

static void command_keeps_credentials_and_signal_state(void)
{
	assert_same_as_without_bpfstat(
		"grep -E '^(Umask|[UG]id|Groups|Sig(Blk|Ign)|Cap|NoNew|Cpus_allowed)' /proc/self/status");
}

static void command_keeps_limits(void)
{
	assert_same_as_without_bpfstat("cat /proc/self/limits");
}

static void command_has_the_callers_descriptors_and_no_others(void)
{
	assert_same_as_without_bpfstat("ls /proc/self/fd");
}

static void command_keeps_environment_and_mounts(void)
{
	assert_same_as_without_bpfstat("env");
	assert_same_as_without_bpfstat("readlink /proc/self/ns/mnt");
}

static void options_after_the_command_are_its_own(void)
{
	require_root();
	assert_string_equal(process_output(QUIET "echo x -I 0 --help -- ''"),
			    "x -I 0 --help -- \n");
}

static void exit_status_is_the_commands(void)
{
	struct counting *counting = counting_spawn("", "actor exit=42");

	assert_status(counting->process, 42);
	assert_int_equal(member_integer(report_parse(scratch_read(counting->report_path))->run,
					"exit_status"),
			 42);
	assert_status(process_run(QUIET "sh -c 'kill -USR1 $$'"), 128 + SIGUSR1);
	assert_status(process_run(QUIET "-a actor exit=127"), 127);
	assert_status(process_start_argv(process_split(QUIET "actor exit=5"), be_unusual, NULL), 5);
}

static void command_that_cannot_run_gives_126_or_127(void)
{
	const char *plain_file = scratch_path("plain");
	struct process *bpfstat;

	require_root();
	bpfstat = process_run("bpfstat no-such-program-anywhere");
	assert_status(bpfstat, 127);
	assert_contains(bpfstat->err.text, "cannot run 'no-such-program-anywhere': No such file");
	assert_lacks(bpfstat->err.text, "task-clock");

	scratch_write(plain_file, "");
	bpfstat = process_run("bpfstat %s", plain_file);
	assert_status(bpfstat, 126);
	assert_contains(bpfstat->err.text, "Permission denied");

	assert_contains(process_run("bpfstat 4242")->err.text, "use -p 4242");
}

static void only_the_first_argument_can_be_a_subcommand(void)
{
	const char *folder = scratch_folder();
	const char *program = test_format("%s/list", folder);
	const char *with_path = test_format("env 'PATH=%s:%s' bpfstat", folder, getenv("PATH"));

	require_root();
	scratch_write(program, "#!/bin/sh\necho the program\n");
	assert_ok(chmod(program, 0700));
	assert_string_equal(process_output("%s stat list", with_path), "the program\n");
	assert_string_equal(process_output("%s -- list", with_path), "the program\n");
	assert_string_equal(process_output("%s -e task-clock list", with_path), "the program\n");
}

static struct report *report_after(struct counting *counting, int status)
{
	assert_status(counting->process, status);
	return report_parse(scratch_read(counting->report_path));
}

static struct counting *start_command(const char *wrapper, const char *arguments)
{
	struct counting *counting = counting_spawn(wrapper, "-e " ORACLE " %s", arguments);

	process_await(counting->process, &counting->process->out, "ready");
	return counting;
}

static void signal_is_passed_on_and_the_report_is_written(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

	for (size_t i = 0; i < (machine_is_guest() ? 1 : ARRAY_SIZE(signals)); i++) {
		struct counting *counting = start_command("", "actor calls=3 say=ready wait");

		process_signal(counting->process, signals[i]);
		assert_exact(report_total(report_after(counting, 128 + signals[i])), ORACLE, 3);
	}
}

/* As in a script: bpfstat -a sleep 1000 & kill -INT $! */
static void sigint_ends_a_background_job_that_ignores_it(void)
{
	struct counting *counting =
		start_command("sh -c 'trap \"\" INT; exec \"$@\"' sh", "actor say=ready wait");

	process_signal(counting->process, SIGINT);
	report_total(report_after(counting, 128 + SIGTERM));
}

static void hangup_is_ignored_under_nohup(void)
{
	struct counting *counting = start_command("sh -c 'trap \"\" HUP; exec \"$@\"' sh",
						  "actor say=ready wait calls=4");

	process_signal(counting->process, SIGHUP);
	process_send(counting->process, "\n");
	assert_exact(report_total(report_after(counting, 0)), ORACLE, 4);
}

static void command_that_will_not_end_is_left_running(void)
{
	struct counting *counting =
		start_command("", "sh -c 'trap \"\" TERM; exec actor say=ready wait say=alive'");

	process_signal(counting->process, SIGTERM);
	assert_true(json_is_null(
		json_object_get(report_after(counting, 128 + SIGTERM)->run, "exit_status")));
	assert_contains(counting->process->err.text, "is left running");
	assert_string_equal(actor_step(counting->process), "alive");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(command_keeps_credentials_and_signal_state),
		TEST(command_keeps_limits),
		TEST(command_has_the_callers_descriptors_and_no_others),
		TEST(command_keeps_environment_and_mounts),
		TEST(options_after_the_command_are_its_own),
		TEST(exit_status_is_the_commands),
		TEST(command_that_cannot_run_gives_126_or_127),
		TEST(only_the_first_argument_can_be_a_subcommand),
		TEST(signal_is_passed_on_and_the_report_is_written),
		TEST(sigint_ends_a_background_job_that_ignores_it),
		TEST(hangup_is_ignored_under_nohup),
		TEST(command_that_will_not_end_is_left_running),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
