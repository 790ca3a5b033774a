// SPDX-License-Identifier: MIT
/* A replay against the live report of the same run, in every view and machine format. */
#include "support/machine.h"
#include "support/remote.h"
#include "support/replays.h"
#include "support/scratch.h"

#define JSONL "--format jsonl "
#define CSV "--format csv "
#define EVENTS "-e task-clock,page-faults,context-switches," ORACLE
/* Threads and processes that come, go, exec and are renamed. */
#define WORK \
	"-- actor name=main thread=3 [ name=worker-# repeat=3 [ calls=50 faults=9 sleep=6 ] ]" \
	" fork [ name=child spin=2 exec once ] fork [ uid=1 calls=5 sleep=12 name=late ] join"
#define ENDLESS_WORK \
	"thread [ name=sleeper hold ] say=ready repeat [ thread [ name=brief calls=3 ] join sleep=3 ]"

static void check_views(const char *counting, const char *const *views, const char *command)
{
	for (; *views; views++)
		check_replay(counting, *views, command);
}

#define CHECK_VIEWS(counting, command, ...) \
	check_views(counting, (const char *const[]){ __VA_ARGS__, NULL }, command)

static void views_of_a_command(void)
{
	CHECK_VIEWS(EVENTS, WORK, JSONL, CSV "--by process --show command,app,user,cgroup",
		    JSONL "--by process --states --limit 2", JSONL "--by comm --fold", "-x ,", "-j",
		    CSV "--by cpu", JSONL "--by user,command", CSV "--comm worker-* --states",
		    JSONL "--where user=root --by app --sort page-faults", "-x ; --per-thread");
}

static void views_of_the_host(void)
{
	CHECK_VIEWS("-a " EVENTS, WORK, JSONL "--states", CSV "--by cgroup", JSONL "--by cpu",
		    "-x , -A", "-j --per-core", JSONL "--per-socket", JSONL "--per-cache",
		    JSONL "--blame --by process --limit 5",
		    CSV "--by service,container,pod,namespace --states",
		    JSONL "--by comm --blame --states --where comm=worker-*");
	check_replay(test_format("-C %d", machine_cpu(0)), JSONL "--states", WORK);
}

static void views_of_running_processes(void)
{
	const struct process *actor = actor_start(ENDLESS_WORK);

	CHECK_VIEWS(test_format("-p %d --duration 30ms", actor->pid), "", JSONL "--states",
		    "-x , --per-thread", CSV "--by process -I 10");
	/* A replay may be given the very target that was recorded. */
	check_replay("--duration 30ms", test_format(JSONL "-t %d", actor->pid), "");
}

static void views_of_cgroups(void)
{
	const struct cgroup parent = scratch_cgroup(), child = scratch_cgroup_below(parent, "a");
	const char *work = test_format("-- actor cgroup=%s calls=7 fork [ cgroup=%s calls=9 ] join",
				       parent.folder, child.folder);

	CHECK_VIEWS(test_format(EVENTS " -G %s", parent.path), work, JSONL, "-x ,",
		    CSV "--by cgroup --states");
	CHECK_VIEWS(EVENTS, work,
		    test_format(JSONL "--for-each-cgroup %s,%s", parent.path, child.path),
		    test_format("-j --for-each-cgroup %s/.*", parent.path + 1));
}

static void intervals_and_their_summary(void)
{
	CHECK_VIEWS(EVENTS, WORK, JSONL "-I 5 --summary --states", "-x , -I 1",
		    CSV "-I 7 --by process --summary");
	check_replay("-a", JSONL "-I 10 --interval-count 3 --by app", "");
	check_replay("-a -D 10", JSONL "-I 5 --states --summary --by comm", WORK);
}

static void delays_and_repeats(void)
{
	check_replay(EVENTS " -D 8", JSONL "--states", WORK);
	CHECK_VIEWS(EVENTS " -r 3", WORK, JSONL "--by comm", "-x ,", CSV "--states");
	check_replay(EVENTS " -r 2 --warmup 1", JSONL "--by app", WORK);
}

/* More accounts close than the table holds, and some threads find no room. */
static void a_full_table_keeps_its_marks(void)
{
	CHECK_VIEWS("-e " ORACLE " --max-threads 64",
		    "-- actor repeat=3 [ thread=90 [ calls=2 hold ] gather=90 release join ]",
		    JSONL, JSONL "--by comm --states");
}

static void pauses_stay_out_of_the_counted_time(void)
{
	const char *path = scratch_path("recording");
	const struct remote *remote = remote_new();
	struct process *actor = actor_start("say=ready repeat [ wait calls=10 say=done ]");
	struct counting *counting = counting_start("-e " ORACLE " --states -p %d %s --record %s",
						   actor->pid, remote->option, path);

	for (int round = 0; round < 4; round++) {
		remote_command(remote, round % 2 ? "enable\n" : "disable\n");
		actor_step(actor);
	}
	assert_exact(report_total(counting_stop(counting)), ORACLE, 20);
	assert_same_report(scratch_read(counting->report_path),
			   process_output("bpfstat " JSONL "--states --replay %s", path));
}

/* The view is chosen afterwards, so the truth is what the actors did. */
static void a_recording_of_the_host_answers_other_questions(void)
{
	const char *path = scratch_path("recording");
	const struct cgroup cgroup = scratch_cgroup();
	struct process *inside = actor_start(
		"cgroup=%s say=ready wait calls=11 thread [ name=helper calls=200 tid ] join wait",
		cgroup.folder);
	struct process *outside = actor_start("say=ready wait calls=3000 say=done wait");
	struct counting *counting = counting_start("-a -A " EVENTS " --record %s", path);
	const struct report *report;
	const char *helper = actor_step(inside);

	actor_step(outside);
	counting_stop(counting);
	report = bpfstat_replay("%s -p %d", path, inside->pid).report;
	assert_exact(report_total(report), ORACLE, 211);
	assert_exact(report_row(report, .comm = "helper"), ORACLE, 200);
	assert_exact(report_total(bpfstat_replay("%s -t %s", path, helper).report), ORACLE, 200);
	report = bpfstat_replay("%s -G %s -e " ORACLE, path, cgroup.path).report;
	assert_exact(report_total(report), ORACLE, 211);
	assert_int_equal(json_object_size(json_object_get(report_total(report), "events")), 1);
	report = bpfstat_replay("%s --by command", path).report;
	assert_exact(report_row(report, .label = "command=*calls=3000 say=done wait"), ORACLE,
		     3000);
	report = bpfstat_replay("%s --by cgroup", path).report;
	assert_exact(report_row(report, .cgroup = cgroup.path), ORACLE, 211);
	assert_contains(bpfstat_replay("%s -G /no/such", path).warnings, "nothing of");
}

static void a_folder_of_several_targets_says_so_and_balances(void)
{
	const char *folder = scratch_folder();
	struct replayed both;

	bpfstat_report("-a --record %s -- actor sleep=10", folder);
	bpfstat_report("--record %s -- once", folder);
	both = bpfstat_replay("%s", folder);
	assert_contains(both.warnings, "have different targets");
	assert_int_equal(json_array_size(report_rows(both.report, .type = "idle")), 1);
}

static void a_pipe_carries_only_the_recording(void)
{
	const char *live = scratch_path("live");
	struct process *both;

	require_root();
	both = process_run("sh -c 'bpfstat --record - -I 5 -o %s " JSONL WORK " say=spoken |"
			   " bpfstat --replay - -I 5 " JSONL "'",
			   live);
	assert_status(both, 0);
	assert_contains(both->err.text, "spoken");
	assert_same_report(scratch_read(live), both->out.text);
	both = process_run(
		"sh -c 'bpfstat --record /dev/stdout -a echo spoken | bpfstat --replay -'");
	assert_contains(both->err.text, "Counted");
	assert_contains(both->out.text, "Recorded on");
}

static void a_stranger_replays_a_failed_command_with_status_0(void)
{
	const char *path = test_format("%s/recording", shared_folder());
	struct counting *counting =
		counting_spawn("", "-e " ORACLE " --record %s -- actor calls=5 exit=7", path);
	const struct report *report;

	assert_status(counting->process, 7);
	report = bpfstat_replay_by(stranger_bpfstat(), path).report;
	assert_exact(report_total(report), ORACLE, 5);
	assert_int_equal(member_integer(report->run, "exit_status"), 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(views_of_a_command),
		TEST(views_of_the_host),
		TEST(views_of_running_processes),
		TEST(views_of_cgroups),
		TEST(intervals_and_their_summary),
		TEST(delays_and_repeats),
		TEST(a_full_table_keeps_its_marks),
		TEST(pauses_stay_out_of_the_counted_time),
		TEST(a_recording_of_the_host_answers_other_questions),
		TEST(a_folder_of_several_targets_says_so_and_balances),
		TEST(a_pipe_carries_only_the_recording),
		TEST(a_stranger_replays_a_failed_command_with_status_0),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
