// SPDX-License-Identifier: MIT
/* The collector inside another program, which it must leave as it found it. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

#include "base/owner.h"
#include "collect/collector.h"
#include "support/machine.h"
#include "support/test.h"

#define NO_SUCH_CPU 8191
#define NO_SUCH_PID (4 * 1024 * 1024)

struct surroundings {
	struct owner owner;
	struct rlimit open_files;
};

static void restore(void *subject)
{
	const struct surroundings *before = subject;

	owner = before->owner;
	setrlimit(RLIMIT_NOFILE, &before->open_files);
}

static void limit_open_files(rlim_t soft)
{
	static struct surroundings before;

	require_root();
	before.owner = owner;
	assert_ok(getrlimit(RLIMIT_NOFILE, &before.open_files));
	test_defer(restore, &before);
	assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ soft, before.open_files.rlim_max }));
}

static rlim_t soft_limit(void)
{
	struct rlimit limit;

	assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
	return limit.rlim_cur;
}

/* With the default events, for which the PMU is tried. Returns the errno of a failure, or 0. */
static int count_once(struct target target, struct error *error)
{
	struct event_list events;
	struct source *source = NULL;
	bool failed;

	if (!event_list_parse(&events, &(struct event_request){ 0 }, error))
		source = collector_open(&(struct collector_options){ .target = target }, &events,
					error);
	failed = !source || source->ops->start(source, false, 0, error) ||
		 !source->ops->snapshot(source, true, error);
	if (source)
		source->ops->close(source);
	event_list_free(&events);
	return failed ? error->errnum : 0;
}

static int own_logger(UNUSED enum libbpf_print_level level, UNUSED const char *format,
		      UNUSED va_list values)
{
	return 0;
}

static void counting_keeps_the_hosts_limit_affinity_and_logger(void)
{
	const rlim_t limit = 100 + 10 * (rlim_t)machine_online_cpus();
	cpu_set_t before, after;
	struct error error;

	limit_open_files(limit);
	libbpf_set_print(own_logger);
	assert_ok(sched_getaffinity(0, sizeof(before), &before));
	assert_int_equal(count_once((struct target){ .kind = TARGET_HOST }, &error), 0);
	assert_ok(sched_getaffinity(0, sizeof(after), &after));
	assert_true(CPU_EQUAL(&before, &after));
	assert_true(libbpf_set_print(own_logger) == own_logger);
	assert_int_equal(soft_limit(), limit);
}

static void low_limit_is_an_error_and_is_not_raised(void)
{
	struct error error;

	limit_open_files(16);
	assert_int_equal(count_once((struct target){ .kind = TARGET_HOST }, &error), EMFILE);
	assert_int_equal(soft_limit(), 16);
}

static void errors_carry_an_errno_and_the_owners_names(void)
{
	struct target on_cpu = { .kind = TARGET_HOST, .has_cpus = true };
	const struct target process = { .kind = TARGET_TASKS,
					.pids = (pid_t[]){ NO_SUCH_PID },
					.pid_count = 1 };
	struct error error;

	limit_open_files(soft_limit());
	assert_int_equal(count_once(process, &error), ESRCH);
	cpu_list_add(&on_cpu.cpus, NO_SUCH_CPU);
	owner.names.cpus = "my.cpus";
	assert_int_equal(count_once(on_cpu, &error), EINVAL);
	assert_string_equal(error.cause, "my.cpus: CPU 8191 does not exist");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(counting_keeps_the_hosts_limit_affinity_and_logger),
		TEST(low_limit_is_an_error_and_is_not_raised),
		TEST(errors_carry_an_errno_and_the_owners_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
