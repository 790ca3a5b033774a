// SPDX-License-Identifier: MIT
/* The checks of `doctor --verify` on software events, with a collector that is made to err. */
#include "commands/doctor/verify/counts.h"
#include "support/machine.h"

#define CHECKS 3

/* Changes the readings of the snapshot's workers, of which there are at least two. */
typedef void distortion(struct reading **workers, size_t count);

static struct {
	distortion *distort;
	const struct source_ops *real;
	struct source_ops ops;
	enum finding_status statuses[CHECKS];
	size_t count;
} bench;

static const struct snapshot *distorted_snapshot(struct source *source, bool last,
						 struct error *error)
{
	const struct snapshot *snapshot = bench.real->snapshot(source, last, error);
	struct reading *workers[WORKER_LIMIT];
	size_t count = 0;

	for (size_t i = 0; snapshot && i < snapshot->thread_count && count < WORKER_LIMIT; i++) {
		const struct thread_sample *thread = &snapshot->threads[i];

		if (!identity_is_leader(&thread->identity) && thread->usage.slices)
			workers[count++] = thread->usage.readings;
	}
	if (count >= 2)
		bench.distort(workers, count);
	return snapshot;
}

static struct source *open_distorted(const struct collector_options *options,
				     struct event_list *events, struct error *error)
{
	struct source *source = collector_open(options, events, error);

	if (!source)
		return NULL;
	bench.real = source->ops;
	bench.ops = *source->ops;
	bench.ops.snapshot = distorted_snapshot;
	source->ops = &bench.ops;
	return source;
}

static void keep_status(UNUSED struct doctor *doctor, const struct finding *finding)
{
	if (bench.count < CHECKS)
		bench.statuses[bench.count] = finding->status;
	bench.count++;
}

static void assert_each_check_is(enum finding_status status, distortion *distort)
{
	struct site site = { .open_source = open_distorted };
	struct pmus *pmus;

	require_root();
	site.pmus = pmus = pmus_discover(NULL);
	cpu_list_add(&site.cpus, machine_cpu(0));
	bench.distort = distort;
	bench.count = 0;
	verify_software_counts(&(struct doctor){ .report = keep_status }, &site);
	pmus_free(pmus);
	assert_int_equal(bench.count, CHECKS);
	for (size_t i = 0; i < CHECKS; i++)
		assert_int_equal(bench.statuses[i], status);
}

/* The marks go too, or a switch that the kernel really missed would excuse the thread. */
static void charge_the_wrong_thread(struct reading **workers, UNUSED size_t count)
{
	const uint64_t moved = workers[0]->count / 4;

	workers[0]->count -= moved;
	workers[1]->count += moved;
	workers[0]->reasons = workers[1]->reasons = 0;
}

static void count_nothing(struct reading **workers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		workers[i]->count = workers[i]->reasons = 0;
}

static void err_and_say_so(struct reading **workers, UNUSED size_t count)
{
	charge_the_wrong_thread(workers, count);
	workers[0]->reasons = workers[1]->reasons = REASON_MISSED_SWITCH;
}

static void counts_in_the_wrong_row_fail_though_the_sum_is_right(void)
{
	assert_each_check_is(FINDING_FAILED, charge_the_wrong_thread);
}

static void lost_counts_fail(void)
{
	assert_each_check_is(FINDING_FAILED, count_nothing);
}

static void marked_threads_are_left_out(void)
{
	assert_each_check_is(FINDING_OK, err_and_say_so);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(counts_in_the_wrong_row_fail_though_the_sum_is_right),
		TEST(lost_counts_fail),
		TEST(marked_threads_are_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
