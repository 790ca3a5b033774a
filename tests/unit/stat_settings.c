// SPDX-License-Identifier: MIT
/* stat's command line, from the words to what they ask of the session and the report. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "commands/stat/settings.h"
#include "support/process.h"

struct refusal {
	const char *arguments;
	const char *complaint;
};

static void free_settings(void *settings)
{
	stat_settings_free(settings);
	free(settings);
}

/* NULL if they are refused. */
static struct stat_settings *try_arguments(const char *arguments, struct error *error)
{
	char **argv = (char **)process_split(test_format("bpfstat %s", arguments));
	struct stat_settings *settings = xcalloc(1, sizeof(*settings));
	int argc = 0;

	while (argv[argc])
		argc++;
	test_defer(free_settings, settings);
	if (stat_settings_parse(settings, argc, argv, error) ||
	    stat_settings_resolve(settings, error))
		return NULL;
	return settings;
}

static const struct stat_settings *accepted(const char *arguments)
{
	struct error error;
	const struct stat_settings *settings = try_arguments(arguments, &error);

	if (!settings)
		test_fail("'%s' is refused: %s", arguments, error.cause);
	return settings;
}

static const struct target *target_of(const char *arguments)
{
	return &accepted(arguments)->counting.collector.target;
}

static void assert_refused(const struct refusal *refusals, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct error error;

		if (try_arguments(refusals[i].arguments, &error))
			test_fail("'%.200s' is accepted", refusals[i].arguments);
		assert_contains(test_format("%s; %s", error.cause, error.hint),
				refusals[i].complaint);
		assert_true(error.is_usage);
		assert_true(error.hint[0]);
	}
}

/* "1,2,...,count" */
static const char *numbers_up_to(int count)
{
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	for (int number = 1; number <= count; number++)
		fprintf(out, "%d,", number);
	fclose(out);
	return test_own(text);
}

static void values_attach_or_follow(void)
{
	static const char *const forms[] = { "-a -I 250", "-aI250", "-a --interval-print=250",
					     "--all-cpus --interval-print 0.25s",
					     "-I 1 -a -I 250ms" };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		assert_int_equal(accepted(forms[i])->counting.session.interval_ns, 250 * NS_PER_MS);
	assert_string_equal(accepted("-ax,")->format.separator, ",");
	assert_string_equal(accepted("-a -x \\t")->format.separator, "\t");
	assert_true(accepted("-D -1 --control fifo:c x")->counting.session.start_paused);
}

static void each_form_names_its_target(void)
{
	assert_int_equal(target_of("make -a")->kind, TARGET_COMMAND);
	assert_int_equal(target_of("-a make")->kind, TARGET_HOST);
	assert_int_equal(target_of("-C 0 make")->kind, TARGET_HOST);
	assert_int_equal(target_of("-p 5 -t 6 -C 0")->kind, TARGET_TASKS);
	assert_int_equal(target_of("-a -G a")->kind, TARGET_CGROUPS);
	assert_true(target_of("-a --for-each-cgroup a,b")->cgroup_patterns);
	assert_int_equal(target_of("-G a,a")->cgroup_count, 1);
}

static void lists_survive_the_shell(void)
{
	const struct stat_settings *settings =
		accepted("-p 3 2, 1 -C 0, 2-3 -e cs, faults sleep 4");
	const struct target *target = &settings->counting.collector.target;

	assert_int_equal(target->pid_count, 3);
	assert_int_equal(cpu_list_count(&target->cpus), 3);
	assert_int_equal(settings->counting.events.count, 2);
	assert_string_equal(settings->counting.session.command[0], "sleep");
	assert_string_equal(settings->counting.session.command[1], "4");
	assert_null(settings->counting.session.command[2]);

	assert_string_equal(accepted("-p 3 -- 2048")->counting.session.command[0], "2048");
	assert_string_equal(accepted("-p 3 7z")->counting.session.command[0], "7z");
	assert_string_equal(target_of("--for-each-cgroup 'a b , c', d")->cgroups[0], "a b");
	assert_int_equal(target_of("--for-each-cgroup 'a b , c', d")->cgroup_count, 3);
}

static void rows_follow_the_format(void)
{
	assert_int_equal(accepted("-a")->view.limit, 20);
	assert_int_equal(accepted("-a --limit 0")->view.limit, 0);
	assert_int_equal(accepted("-a --format jsonl")->view.limit, 0);
	assert_int_equal(accepted("-a --format csv")->view.kind, VIEW_THREAD);
	assert_int_equal(accepted("-r 3 x")->view.kind, VIEW_COMM);
	assert_int_equal(accepted("-r 3 --by thread x")->view.kind, VIEW_THREAD);
	assert_int_equal(accepted("-r 3 --fold --format jsonl true")->view.kind, VIEW_COMM);
	assert_int_equal(accepted("-r 3 --format jsonl true")->view.kind, VIEW_THREAD);
	assert_int_equal(accepted("-a -j")->view.kind, VIEW_TOTAL);
	assert_int_equal(accepted("-a -j --by cpu")->view.kind, VIEW_WHOLE_CPU);
	assert_int_equal(accepted("-a --by thread --per-thread")->view.kind, VIEW_THREAD);
	assert_true(accepted("-p 1 -j --per-thread")->view.with_sleepers);
	assert_false(accepted("-a -j --per-thread")->view.with_sleepers);
	assert_int_equal(accepted("-a -e faults,cs --sort Context-Switches")->view.sort_event, 1);
}

static void values_at_their_limits_are_accepted(void)
{
	accepted("-a -I 1 --interval-count 1000000000 --duration 365d -D 0 --max-threads 1");
	accepted("-C 8191 -I 365d --timeout 1 -D 365d --max-threads 4194304 --limit 1000000000");
	accepted("-ddd -r 1000000 --min-coverage 100% -x 0123456789abcdef x");
	assert_int_equal(target_of(test_format("-p %s", numbers_up_to(65536)))->pid_count, 65536);
	accepted(test_format("--for-each-cgroup %s", numbers_up_to(4096)));
}

static void values_past_their_limits_are_refused_by_name(void)
{
	const struct refusal refusals[] = {
		{ "-a -I 0", "-I takes a time from 1ms to 365d, not '0'" },
		{ "-a --interval-print=0.5", "--interval-print takes" },
		{ "-a -I -5", "-I takes" },
		{ "-a --duration 366d", "--duration takes a time from 1ms to 365d" },
		{ "-a --duration 1fortnight", "a bare number is seconds" },
		{ "-a --timeout 0", "--timeout takes" },
		{ "-a -D -2", "-D takes a time from 0ms to 365d" },
		{ "-a -I 1 --interval-count 0", "--interval-count takes a number from 1 to" },
		{ "-a --max-threads 0", "--max-threads takes a number from 1 to 4194304" },
		{ "-a --max-threads 4294967297", "--max-threads takes" },
		{ "-a --limit -1", "--limit takes a number from 0 to 1000000000" },
		{ "-r 1000001 x", "-r takes a number from 0 to 1000000" },
		{ "-a --min-coverage 101", "--min-coverage takes a percentage from 0 to 100" },
		{ "-a --log-fd 2147483648", "--log-fd takes" },
		{ "-a -dddd", "-d can be given at most 3 times" },
		{ "-p 0", "-p takes ids from 1 to 4194304" },
		{ "-t 4294967297", "-t takes ids" },
		{ "-p ''", "pidof" },
		{ "-p sleep 1", "pidof" },
		{ "-C 8192", "-C takes a list like 0-3,8 of CPUs from 0 to 8191" },
		{ "-C 3-1", "-C takes" },
		{ "-C ''", "-C takes" },
		{ "-G ''", "-G takes" },
		{ "-G a,b", "-G takes at most 1 cgroup" },
		{ "-a -e ''", "-e takes" },
		{ "-a -o ''", "-o takes 1 to 4095 bytes" },
		{ "-a -x ''", "-x takes 1 to 16 bytes" },
		{ "-a --by owner", "container, pod or namespace, not 'owner'" },
		{ "-a --format xml", "--format takes one of table, jsonl, csv, html" },
		{ "-a --control ctl", "--control takes fifo:" },
		{ "-a --control fifo:a,a", "--control cannot answer" },
		{ test_format("-a --comm %01025d", 0), "--comm takes 1 to 1024 bytes" },
		{ test_format("-G %04096d", 0), "-G takes a cgroup's path of 1 to 4095 bytes" },
		{ test_format("-a -e %065537d", 0), "-e takes a list of events of 1 to 65536" },
		{ test_format("-p %s", numbers_up_to(65537)), "-p takes at most 65536 ids" },
		{ test_format("--for-each-cgroup %s", numbers_up_to(4097)), "at most 4096" },
	};

	assert_refused(refusals, ARRAY_SIZE(refusals));
}

static void conflicts_are_refused(void)
{
	const struct refusal refusals[] = {
		{ "-e cs", "nothing to count" },
		{ "-a -p 1", "-p and -a" },
		{ "-G a -t 1", "-t and a cgroup" },
		{ "-G a --for-each-cgroup b", "--for-each-cgroup is a target" },
		{ "--tree x", "--tree needs -p" },
		{ "-a --all-user --all-kernel", "--all-user and --all-kernel" },
		{ "-a --summary", "--summary needs -I" },
		{ "-a --interval-count 2", "--interval-count needs -I" },
		{ "-a --duration 1 --timeout 10", "--duration and --timeout" },
		{ "-a -D -1", "--control" },
		{ "-a -r 2", "-r needs a COMMAND" },
		{ "-r 2 -I 100 x", "-r and -I" },
		{ "-a -o f --log-fd 1", "-o and --log-fd" },
		{ "-a --append", "--append needs -o" },
		{ "-a -x, -B", "-B groups digits" },
		{ "-a --format jsonl -B", "-B groups digits" },
		{ "-a --no-big-num", "--format perf" },
		{ "--format perf --table true", "--table needs -r" },
		{ "-r 2 --table true", "--format perf" },
		{ "-a --no-csv-summary", "only to -x" },
		{ "-a --interval-clear", "needs -I" },
		{ "-a --format perf --by comm", "no rows by process" },
		{ "-a -x, -j", "-x and -j exclude" },
		{ "-a -j --format csv", "-j and --format exclude" },
		{ "-a -A --per-thread", "-A and --per-thread exclude" },
		{ "--for-each-cgroup a --by cpu", "--for-each-cgroup and --by exclude" },
		{ "--for-each-cgroup a --per-core", "--for-each-cgroup and --per-core exclude" },
		{ "-a --fold", "--fold needs --by comm" },
		{ "-a --comm x --by cpu", "--comm excludes" },
		{ "-a --comm x --per-socket", "--comm excludes" },
		{ "-a -j --by process", "no rows by process" },
		{ "-a -j --limit 3", "--per-thread" },
		{ "-a -e cs --sort faults", "--sort: 'faults' is not among" },
	};

	assert_refused(refusals, ARRAY_SIZE(refusals));
}

static void unknown_options_are_never_ignored(void)
{
	const struct refusal refusals[] = {
		{ "-a --durtion 5", "did you mean --duration?" },
		{ "-a --dura 5", "did you mean --duration?" },
		{ "-aZ", "unknown option '-Z'" },
		{ "-a --tree=yes", "--tree takes no value" },
		{ "-a -I", "-I needs a value" },
		{ "-aT", "perf stat's option -T is not supported" },
		{ "-a --pfm-events=x", "perf stat's option --pfm-events is not supported" },
		{ "-a --iostat", "perf stat's option --iostat" },
		{ test_format("-a --%05000d", 0), "unknown option" },
	};

	assert_refused(refusals, ARRAY_SIZE(refusals));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(values_attach_or_follow),
		TEST(each_form_names_its_target),
		TEST(lists_survive_the_shell),
		TEST(rows_follow_the_format),
		TEST(values_at_their_limits_are_accepted),
		TEST(values_past_their_limits_are_refused_by_name),
		TEST(conflicts_are_refused),
		TEST(unknown_options_are_never_ignored),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
