// SPDX-License-Identifier: MIT
/* What a region says of modes and dates, and what it does when its thread is gone or confined. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "report/number.h"
#include "support/regions.h"

#define NOBODY 65534

static const enum bpfstat_scope scopes[] = { BPFSTAT_THREAD, BPFSTAT_ALL };

static void user_and_system_time_are_never_exact_and_their_margins_hold_either_mode(void)
{
	struct bpfstat *handle = regions_open(.events = "task-clock,user_time,system_time");

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct bpfstat_region *region = region_make(handle, scopes[i]);
		uint64_t ran_ns;

		region_measure_calls(region, 1000);
		ran_ns = region_read(region, 0).count;
		for (size_t event = 1; event <= 2; event++) {
			const struct bpfstat_reading reading = region_read(region, event);

			assert_int_equal(reading.status, BPFSTAT_APPROXIMATE);
			assert_true(region_reading_allows(reading, 0, 0));
			assert_true(region_reading_allows(reading, ran_ns, ran_ns));
		}
		assert_non_null(strstr(region_text(region, "table"), "Approximate"));
	}
}

static void *begin_and_exit(void *region)
{
	return bpfstat_region_begin(region) ? NULL : region;
}

static void reset_frees_a_region_of_a_thread_that_has_gone(void)
{
	struct bpfstat_region *region = region_make(regions_open(.events = ORACLE), BPFSTAT_THREAD);
	void *begun;

	pthread_join(region_work_start(begin_and_exit, region), &begun);
	assert_non_null(begun);
	assert_int_equal(bpfstat_region_begin(region), -EALREADY);
	assert_int_equal(bpfstat_region_reset(region), 0);
	region_measure_calls(region, 7);
	assert_counted(region_read(region, 0), 7);
}

static void assert_dated(const char *text, const char *key, uint64_t from_ns, uint64_t until_ns)
{
	const char *date = strstr(text, test_format("\"%s\":\"", key));
	const struct timestamp from = number_timestamp(from_ns - NS_PER_MS);

	assert_non_null(date);
	date += strlen(key) + strlen("\"\":\"");
	assert_true(strncmp(date, from.text, strlen(from.text)) >= 0);
	assert_true(strncmp(date, number_timestamp(until_ns + NS_PER_MS).text, strlen(from.text)) <=
		    0);
}

static void report_is_dated_by_the_first_begin_and_the_last_end(void)
{
	struct bpfstat *handle = regions_open(.events = COUNTERLESS);

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct bpfstat_region *region = region_make(handle, scopes[i]);
		uint64_t before_ns[2], after_ns[2];

		for (int pair = 0; pair < 2; pair++) {
			before_ns[pair] = clock_ns(CLOCK_REALTIME);
			region_measure_calls(region, 1);
			after_ns[pair] = clock_ns(CLOCK_REALTIME);
			usleep(20000);
		}
		assert_dated(region_text(region, "jsonl"), "started", before_ns[0], after_ns[0]);
		assert_dated(region_text(region, "jsonl"), "timestamp", before_ns[1], after_ns[1]);
	}
}

static void *print_without_bpf(void *region)
{
	const struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_bpf, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		  &(struct sock_fprog){ ARRAY_SIZE(rules), (struct sock_filter *)rules }) ||
	    bpfstat_region_begin(region) || bpfstat_region_end(region))
		return NULL;
	return bpfstat_region_text(region, "table");
}

static void confined_thread_prints_its_region_and_harms_no_other(void)
{
	struct bpfstat *handle = regions_open(.events = COUNTERLESS);
	struct bpfstat_region *all = region_begun(handle, BPFSTAT_ALL);
	void *text;

	pthread_join(region_work_start(print_without_bpf, region_make(handle, BPFSTAT_THREAD)),
		     &text);
	assert_non_null(test_own(text));
	region_end(all);
}

static void *open_and_give_up_capabilities(void *barrier)
{
	struct bpfstat *handle = bpfstat_open(REGIONS_OPTIONS(.events = COUNTERLESS));
	struct __user_cap_header_struct me = { .version = _LINUX_CAPABILITY_VERSION_3 };

	capset(&me, (struct __user_cap_data_struct[_LINUX_CAPABILITY_U32S_3]){ 0 });
	pthread_barrier_wait(barrier);
	pthread_barrier_wait(barrier);
	return handle;
}

static bool reader_lacks_cap_bpf(UNUSED void *context)
{
	struct __user_cap_header_struct reader = { _LINUX_CAPABILITY_VERSION_3, regions_reader() };
	struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3];

	assert_ok(capget(&reader, held));
	return !(held[CAP_TO_INDEX(CAP_BPF)].permitted & CAP_TO_MASK(CAP_BPF));
}

static void change_user_after_the_opener(UNUSED void *context)
{
	pthread_barrier_t barrier;
	pthread_t opener;
	void *handle;

	pthread_barrier_init(&barrier, NULL, 2);
	opener = region_work_start(open_and_give_up_capabilities, &barrier);
	pthread_barrier_wait(&barrier);
	process_await_condition(reader_lacks_cap_bpf, NULL, "the library's thread to follow");
	pthread_barrier_wait(&barrier);
	pthread_join(opener, &handle);
	assert_ok(setuid(NOBODY));
	bpfstat_close(handle);
}

static void setuid_works_after_the_opening_thread_gave_up_its_capabilities(void)
{
	require_root();
	regions_in_child(change_user_after_the_opener, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(user_and_system_time_are_never_exact_and_their_margins_hold_either_mode),
		TEST(reset_frees_a_region_of_a_thread_that_has_gone),
		TEST(report_is_dated_by_the_first_begin_and_the_last_end),
		TEST(confined_thread_prints_its_region_and_harms_no_other),
		TEST(setuid_works_after_the_opening_thread_gave_up_its_capabilities),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
