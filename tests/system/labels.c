// SPDX-License-Identifier: MIT
/* Rows by app, user and service, and the options that choose among them, on real processes. */
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/fields.h"
#include "support/scratch.h"

#define COUNT "-e " ORACLE " "
/* No host has such a user. */
#define NAMELESS "1999999999"

static const char *script_named(const char *name)
{
	const char *path = scratch_path(name);

	scratch_write(path, ":\n");
	return path;
}

static void scripts_of_one_interpreter_are_told_apart(void)
{
	const char *first = script_named("billing.sh"), *second = script_named("search.sh");
	const struct report *report = bpfstat_report(
		COUNT "--by app -- actor fork=2 [ exec sh -e %s ] fork [ exec sh %s 8080 ] join",
		first, second);

	assert_int_equal(member_integer(report_row(report, .label = "app=billing.sh"), "threads"),
			 2);
	assert_int_equal(member_integer(report_row(report, .label = "app=search.sh"), "threads"),
			 1);
	assert_int_equal(json_array_size(report_rows(report, .type = "group")), 3);
}

static void first_rule_that_matches_names_the_app(void)
{
	const struct report *report = bpfstat_report(
		COUNT
		"--by app --no-commands --name 'small=^actor calls=[0-9]$' --name 'any = ^actor calls' -- "
		"actor fork [ exec actor calls=3 ] fork [ exec actor calls=40 ] calls=500 join");

	assert_exact(report_row(report, .label = "app=small"), ORACLE, 3);
	assert_exact(report_row(report, .label = "app=any"), ORACLE, 40);
	assert_exact(report_row(report, .label = "app=actor"), ORACLE, 500);
}

static void user_is_the_real_one_by_name_or_number(void)
{
	const struct passwd *root = getpwuid(0);
	const struct report *report = bpfstat_report(COUNT "--by user -- actor fork [ uid=" NAMELESS
							   " calls=3 ] calls=40 join");

	assert_exact(report_row(report, .label = "user=" NAMELESS), ORACLE, 3);
	assert_exact(
		report_row(report, .label = test_format("user=%s", root ? root->pw_name : "0")),
		ORACLE, 40);
}

/* One process works in two services in turn, and another beside it in a container. */
static const struct report *report_of_services(const char *options)
{
	const struct cgroup slice = scratch_cgroup();
	const struct cgroup db = scratch_cgroup_below(slice, "db.service");
	const struct cgroup web = scratch_cgroup_below(slice, "web.service");
	const struct cgroup box = scratch_cgroup_below(
		slice,
		"docker-0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef.scope");

	return bpfstat_report(COUNT "%s -- actor fork [ cgroup=%s name=boxed calls=500 ] "
				    "cgroup=%s calls=3 cgroup=%s calls=40 join",
			      options, box.folder, db.folder, web.folder);
}

static void counts_stay_with_the_service_that_earned_them(void)
{
	const struct report *report = report_of_services("--by service,container,comm");
	const json_t *box = report_row(report, .label = "container=0123456789ab");

	assert_exact(report_row(report, .label = "service=db.service"), ORACLE, 3);
	assert_exact(report_row(report, .label = "service=web.service"), ORACLE, 40);
	assert_exact(box, ORACLE, 500);
	assert_string_equal(member_string(box, "type"), "group");
	assert_string_equal(row_label(box, "comm"), "boxed");
}

static void where_keeps_only_what_was_earned_there(void)
{
	const struct report *report =
		report_of_services("--where service=db.* --where app=actor --show service");

	assert_exact(report_row(report, .type = "thread"), ORACLE, 3);
	assert_string_equal(row_label(report_row(report, .type = "thread"), "service"),
			    "db.service");
	assert_exact(report_row(report, .type = "other"), ORACLE, 540);
}

static uint64_t timestamp_ns(const char *text)
{
	struct tm time = { 0 };
	const char *fraction = strptime(text, "%Y-%m-%dT%H:%M:%S.", &time);

	assert_non_null(fraction);
	return (uint64_t)timegm(&time) * NS_PER_SECOND + strtoull(fraction, NULL, 10) * NS_PER_US;
}

static void process_has_its_start_and_lifetime(void)
{
	struct process *actor = actor_start(
		"say=ready wait fork [ say=born hold ] wait release join say=gone wait");
	struct counting *counting = counting_start(COUNT "--by process -p %d", actor->pid);
	uint64_t before_birth_ns, born_ns, before_death_ns, dead_ns, started_ns;
	const struct report *report;
	const json_t *child;

	before_birth_ns = clock_ns(CLOCK_REALTIME);
	actor_step(actor);
	born_ns = clock_ns(CLOCK_REALTIME);
	process_output("actor sleep=50");
	before_death_ns = clock_ns(CLOCK_REALTIME);
	actor_step(actor);
	process_output("actor sleep=50");
	dead_ns = clock_ns(CLOCK_REALTIME);
	process_output("actor sleep=100");
	report = counting_stop(counting);

	child = report_row(report, .ppid = actor->pid);
	assert_exited(child);
	started_ns = timestamp_ns(member_string(child, "started"));
	assert_in_range(started_ns, before_birth_ns - NS_PER_MS, born_ns + NS_PER_MS);
	assert_in_range(started_ns + member_integer(child, "lifetime_ns"), before_death_ns,
			dead_ns);
	assert_true(member_integer(report_row(report, .pid = actor->pid), "lifetime_ns") >
		    member_integer(report->run, "elapsed_ns"));
}

static void csv_adds_only_to_a_file_with_the_same_labels(void)
{
	const char *path = scratch_path("csv");
	const char *start = test_format("bpfstat " COUNT "--format csv -o %s --append", path);
	const char *before;
	struct process *refused;

	process_output("%s --by app,user -- actor", start);
	process_output("%s --by app,user -- actor", start);
	before = scratch_read(path);
	assert_string_equal(member_string(json_array_get(fields_parse_csv(before), 2), "label_app"),
			    "actor");
	refused = process_run("%s --by user -- actor say=ran", start);
	assert_status(refused, 2);
	assert_contains(refused->err.text, "other columns of labels");
	assert_lacks(refused->out.text, "ran");
	assert_string_equal(scratch_read(path), before);
}

static void wrong_labels_are_refused_with_the_cure(void)
{
	static const char *const cases[][2] = {
		{ "--by ap", "did you mean app?" },
		{ "--by process,app", "use --show" },
		{ "--by app --show user", "add it to --by" },
		{ "--show pid",
		  "cgroup, command, app, user, service, container, pod or namespace" },
		{ "--where app", "takes KEY=GLOB" },
		{ "--where usr=x", "did you mean user?" },
		{ "--where app=x --by cpu", "not kept per CPU" },
		{ "--by app --name x=(", "the pattern for the app 'x' is wrong" },
		{ "--by app --name 'x=(a)\\1'", "back references" },
		{ "--by app --name 'x=a)|(b'", "Unmatched" },
		{ "--by app --name x=", "takes NAME=REGEX" },
		{ "--name x=y", "add app to --by" },
		{ "--no-commands --show command", "the key app works" },
		{ "--by app -x,", "use --format csv or jsonl" },
		{ "--by comm --fold=first", "all or last" },
		{ "--by app --fold=last", "--fold needs --by comm" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct process *bpfstat = process_run("bpfstat %s -- actor", cases[i][0]);

		assert_status(bpfstat, 2);
		assert_contains(bpfstat->err.text, cases[i][1]);
	}
}

static void value_of_fold_after_a_space_is_warned_of(void)
{
	assert_contains(process_run("bpfstat -e nothing --by comm --fold last")->err.text,
			"it would be --fold=last");
}

static void keys_may_be_typed_loosely(void)
{
	const struct report *report = bpfstat_report(
		COUNT
		"--by App, comm --fold=LAST --where 'app = act*' -- actor name=p1-t22 calls=3");

	assert_exact(report_row(report, .label = "comm=p1-t[*]"), ORACLE, 3);
}

static void no_commands_keeps_arguments_out_of_the_table(void)
{
	const char *with = process_run("bpfstat --by process -- actor exit=0 secret")->err.text;
	const char *without =
		process_run("bpfstat --by process --no-commands -- actor exit=0 secret")->err.text;

	assert_contains(with, "secret");
	assert_contains(without, "actor");
	assert_lacks(without, "secret");
}

static long links_of(const struct counting *counting)
{
	return strtol(process_output("sh -c 'cat /proc/%d/fdinfo/* | grep -c link_id'",
				     counting->process->pid),
		      NULL, 10);
}

static void run_without_labels_has_neither_their_hooks_nor_their_thread(void)
{
	const struct counting *plain = counting_start(COUNT "-a --by process");
	const struct counting *labelled = counting_start(COUNT "-a --by process --show app");

	assert_string_equal(process_output("ls /proc/%d/task", plain->process->pid),
			    test_format("%d\n", plain->process->pid));
	assert_int_equal(links_of(labelled), links_of(plain) + 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(scripts_of_one_interpreter_are_told_apart),
		TEST(first_rule_that_matches_names_the_app),
		TEST(user_is_the_real_one_by_name_or_number),
		TEST(counts_stay_with_the_service_that_earned_them),
		TEST(where_keeps_only_what_was_earned_there),
		TEST(process_has_its_start_and_lifetime),
		TEST(csv_adds_only_to_a_file_with_the_same_labels),
		TEST(wrong_labels_are_refused_with_the_cure),
		TEST(value_of_fold_after_a_space_is_warned_of),
		TEST(keys_may_be_typed_loosely),
		TEST(no_commands_keeps_arguments_out_of_the_table),
		TEST(run_without_labels_has_neither_their_hooks_nor_their_thread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
