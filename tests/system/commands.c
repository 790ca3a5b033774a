// SPDX-License-Identifier: MIT
/* The command lines of real processes: at exec, after a fork, retitled, and out of reach. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/fields.h"
#include "support/scratch.h"

#define BY_PROCESS "-e " ORACLE " --by process --show command,app "
#define LONGEST_LABEL 4096
#define KTHREADD 2

static char *repeated(char letter, size_t count)
{
	return memset(test_own(calloc(count + 1, 1)), letter, count);
}

static void each_brief_process_has_its_own_command_and_count(void)
{
	const int count = machine_scale(2000, 40);
	const struct report *report = bpfstat_report(
		BY_PROCESS "-- actor repeat=%d [ fork [ exec=text actor calls=# ] join ]", count);
	size_t marked = 0;

	for (int i = 0; i < count; i++) {
		const json_t *row =
			report_row(report, .label = test_format("command=actor calls=%d", i));

		assert_string_equal(row_label(row, "app"), "actor");
		if (rows_missed_switch(row))
			marked++;
		else
			assert_exact(row, ORACLE, (uint64_t)i);
	}
	assert_between(marked, 0, 2 * report_missed_switches(report));
	assert_int_equal(member_integer(json_object_get(report->run, "losses"), "unknown_commands"),
			 0);
}

static void fork_has_its_parents_command(void)
{
	const struct report *report = bpfstat_report(BY_PROCESS "-- actor fork=3 [ calls=5 ] join");
	const json_t *rows = report_rows(report, .label = "command=actor fork=3 ? calls=5 ? join");

	assert_int_equal(json_array_size(rows), 4);
	assert_exact(rows, ORACLE, 15);
}

static void command_of_a_megabyte_is_cut(void)
{
	const char *word = repeated('x', 125000), *command;
	const struct report *report =
		bpfstat_report(BY_PROCESS "-- actor calls=3 exit=0 %s %s %s %s %s %s %s %s", word,
			       word, word, word, word, word, word, word);
	const json_t *row = report_row(report, .label = "app=actor");

	command = row_label(row, "command");
	assert_int_equal(strlen(command), LONGEST_LABEL);
	assert_string_equal(command + LONGEST_LABEL - 4, "x...");
	assert_exact(row, ORACLE, 3);
}

static void exec_without_arguments(void *folder)
{
	const int fd = open(folder, O_WRONLY);

	if (write(fd, "0", 1) == 1)
		execvp("actor", (char *const[]){ (char *)"", NULL });
	_exit(1);
}

static void empty_command_is_absent_and_has_its_app(void)
{
	const struct cgroup cgroup = scratch_cgroup();
	struct counting *counting = counting_start(BY_PROCESS "-G %s", cgroup.path);
	const json_t *row;

	assert_status(process_start_argv(process_split("actor"), exec_without_arguments,
					 test_format("%s/cgroup.procs", cgroup.folder)),
		      0);
	row = report_row(counting_stop(counting), .label = "app=actor");
	assert_null(row_label(row, "command"));
}

#define HOSTILE "-- actor exec=text actor exit=0 %1b[2J%ff%c2%9b\"=1,%0d%0a%e6%97%a5"
#define ESCAPED "actor exit=0 \\x1b[2J\\xff\\xc2\\x9b\"=1,\\x0d\\x0a"

static void hostile_command_stays_text(void)
{
	const char *path = scratch_path("csv");
	const json_t *lines, *line;
	size_t found = 0, i;

	report_row(bpfstat_report(BY_PROCESS "%s", HOSTILE),
		   .label = "command=actor exit=0 \x1b\\[2J\\\\xff\xc2\x9b\"=1,\r\n*");
	process_output("bpfstat " BY_PROCESS "--format csv -o %s %s", path, HOSTILE);
	lines = fields_parse_csv(scratch_read(path));
	json_array_foreach(lines, i, line)
		found += !strcmp(member_string(line, "label_command"), ESCAPED "\u65e5");
	assert_int_equal(found, 1);
}

static void new_title_replaces_the_command_and_not_the_app(void)
{
	struct process *actor = actor_start(
		"say=ready wait fork [ title=db:%%20writer calls=4 say=child hold ] wait release join");
	struct counting *counting = counting_start(BY_PROCESS "-p %d", actor->pid);
	const struct report *report;
	const json_t *child;

	actor_step(actor);
	report = counting_stop(counting);
	child = report_row(report, .ppid = actor->pid);
	assert_string_equal(row_label(child, "command"), "db: writer");
	assert_string_equal(row_label(child, "app"), "actor");
	assert_exact(child, ORACLE, 4);
	assert_contains(row_label(report_row(report, .pid = actor->pid), "command"),
			"actor say=ready");
}

static void older_process_that_exits_at_once_has_its_command(void)
{
	struct process *actor = actor_start("say=ready wait calls=6");
	struct counting *counting = counting_start(BY_PROCESS "-C 0-%d", machine_online_cpus() - 1);

	process_send(actor, "\n");
	process_finish(actor);
	process_release(actor);
	assert_string_equal(
		row_label(report_row(counting_stop(counting), .pid = actor->pid), "command"),
		"actor say=ready wait calls=6");
}

static void older_process_that_execs_at_once_keeps_its_command(void)
{
	struct process *actor =
		actor_start("say=ready wait calls=6 exec actor calls=2 say=new wait");
	struct counting *counting = counting_start("-e " ORACLE " --by command -p %d", actor->pid);
	const struct report *report;

	actor_step(actor);
	report = counting_stop(counting);
	assert_exact(report_row(report, .label = "command=actor say=ready *"), ORACLE, 6);
	assert_exact(report_row(report, .label = "command=actor calls=2 *"), ORACLE, 2);
}

static void program_in_a_deep_folder_is_named_by_its_file(void)
{
	const char *name = repeated('f', 200);
	const char *folder = test_format("%s/%s/%s/%s", scratch_folder(), name, name, name);

	process_output("sh -c 'mkdir -p %s; cp $(command -v actor) %s/deep'", folder, folder);
	assert_exact(report_row(bpfstat_report(BY_PROCESS "-- %s/deep calls=3", folder),
				.label = "app=deep"),
		     ORACLE, 3);
}

static void rule_for_a_title_passes_with_it(void)
{
	struct process *actor =
		actor_start("title=db:%%20vacuum say=ready wait calls=1 say=one wait "
			    "title=db:%%20idle calls=1 say=two wait");
	struct process *bpfstat =
		process_start("bpfstat -e " ORACLE
			      " --format jsonl -I 100 --by app --name 'cleaner=^db: vacuum' -p %d",
			      actor->pid);

	process_await(bpfstat, &bpfstat->out, "\"total\"");
	actor_step(actor);
	process_await(bpfstat, &bpfstat->out, "{\"app\":\"cleaner\"}");
	actor_step(actor);
	process_signal(bpfstat, SIGINT);
	assert_status(bpfstat, 0);
	assert_contains(bpfstat->out.text + bpfstat->out.consumed, "{\"app\":\"actor\"}");
}

static void kernel_threads_have_the_names_of_proc(void)
{
	struct counting *counting = counting_start(BY_PROCESS "-a");
	const json_t *rows, *row;
	size_t i;

	/* A cgroup is freed by a kernel worker, after a grace period. */
	scratch_cgroup_remove(scratch_cgroup());
	process_output("actor sleep=200");
	rows = report_rows(counting_stop(counting), .ppid = KTHREADD,
			   .label = "command=kworker/*:*[-+]*");
	assert_true(json_array_size(rows));
	json_array_foreach(rows, i, row) {
		assert_memory_equal(row_label(row, "command"), member_string(row, "comm"),
				    strlen(member_string(row, "comm")));
		assert_string_equal(row_label(row, "app"), "kworker");
	}
}

struct cover {
	const char *fifo;
	const char *file;
};

/* Opening a FIFO that nobody writes waits for ever, as a read does behind a memory lock. */
static void cover_file(void *context)
{
	const struct cover *cover = context;

	if (unshare(CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) ||
	    mount(cover->fifo, cover->file, "none", MS_BIND, NULL))
		_exit(99);
}

static void assert_in_doubt(const json_t *row, uint64_t by)
{
	const json_t *reading = row_reading(row, ORACLE);

	assert_string_equal(member_string(reading, "status"), "approximate");
	assert_string_equal(member_string(reading, "reason"), "unknown-label");
	if (json_integer_value(json_object_get(reading, "margin")) != (json_int_t)by)
		test_fail("not in doubt by %d: %s", (int)by, test_show_json(row));
}

static void stuck_title_holds_up_no_count_and_no_other_title(void)
{
	struct process *stuck = actor_start("say=ready wait calls=5 say=done wait");
	struct process *other = actor_start("say=ready wait calls=7 say=done wait");
	struct cover cover = { scratch_path("fifo"), test_format("/proc/%d/cmdline", stuck->pid) };
	struct counting counting = { .report_path = scratch_path("report") };
	const struct report *report;

	assert_ok(mkfifo(cover.fifo, 0600));
	counting.process = process_start_argv(
		process_split(test_format("bpfstat -e " ORACLE
					  " --format jsonl -o %s --by app -p %d,%d" ARMED_COMMAND,
					  counting.report_path, stuck->pid, other->pid)),
		cover_file, &cover);
	process_await(counting.process, &counting.process->out, "armed");
	actor_step(stuck);
	actor_step(other);
	report = counting_stop(&counting);
	assert_exact(report_total(report), ORACLE, 12);
	assert_int_equal(rows_count(report_row(report, .label = "app=actor"), ORACLE), 7);
	assert_in_doubt(report_row(report, .label = "app=actor"), 5);
	assert_int_equal(member_integer(json_object_get(report->run, "losses"), "unknown_commands"),
			 1);
}

/* The ring holds 32 of the longest for each eight CPUs, rounded up, and 256 at most. */
static void commands_that_were_lost_are_told_and_never_guessed(void)
{
	const int count = MIN(300, 40 * (get_nprocs_conf() / 4 + 1));
	const char *word = repeated('x', 32000);
	struct process *actor = actor_start(
		"say=ready wait repeat=%d [ fork [ exec actor calls=1 exit=0 %s ] join ] say=done wait",
		count, word);
	struct counting *counting = counting_start(BY_PROCESS "-p %d", actor->pid);
	const struct report *report;
	const json_t *known, *row;
	uint64_t calls_without_command = 0;
	size_t i;

	process_signal(counting->process, SIGSTOP);
	actor_step(actor);
	process_signal(counting->process, SIGCONT);
	report = counting_stop(counting);
	assert_exact(report_total(report), ORACLE, (uint64_t)count);
	json_array_foreach(report->lines, i, row)
		if (json_object_get(row, "labels") && !row_label(row, "command")) {
			assert_null(row_label(row, "app"));
			calls_without_command += rows_count(row, ORACLE);
		}
	known = report_rows(report, .label = "command=actor calls=1 *");
	assert_int_equal(rows_count(known, ORACLE) + calls_without_command, count);
	assert_between(calls_without_command, 1,
		       member_integer(json_object_get(report->run, "losses"), "unknown_commands"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_brief_process_has_its_own_command_and_count),
		TEST(fork_has_its_parents_command),
		TEST(command_of_a_megabyte_is_cut),
		TEST(empty_command_is_absent_and_has_its_app),
		TEST(hostile_command_stays_text),
		TEST(new_title_replaces_the_command_and_not_the_app),
		TEST(older_process_that_exits_at_once_has_its_command),
		TEST(older_process_that_execs_at_once_keeps_its_command),
		TEST(program_in_a_deep_folder_is_named_by_its_file),
		TEST(rule_for_a_title_passes_with_it),
		TEST(kernel_threads_have_the_names_of_proc),
		TEST(stuck_title_holds_up_no_count_and_no_other_title),
		TEST(commands_that_were_lost_are_told_and_never_guessed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
