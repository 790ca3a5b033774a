// SPDX-License-Identifier: MIT
/* Every public call from many threads at once, for the sanitizers to watch. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "lib/bpfstat.h"
#include "support/machine.h"
#include "support/test.h"

#define ROUNDS 60
#define SMALL_TABLE 48
#define ALL_LABELS (2 * BPFSTAT_LABEL_NAMESPACE - 1)
#define OPTIONS(...) (&(struct bpfstat_options){ sizeof(struct bpfstat_options), __VA_ARGS__ })
#define EXPECT(condition) expect(condition, #condition)

typedef void job(struct bpfstat *handle, int round);

struct worker {
	job *work;
	struct bpfstat *handle;
	pthread_t thread;
};

static int failures;

/* cmocka's assertions are for its own thread. */
static void expect(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "untrue: %s (%s)\n", what, bpfstat_error());
	__atomic_fetch_add(&failures, 1, __ATOMIC_RELAXED);
}

static void read_everything(const struct bpfstat_region *region, int round)
{
	static const char *const formats[] = { "table", "jsonl",    "csv",
					       "html",  "perf-csv", "perf-json" };
	const ssize_t count = bpfstat_region_row_count(region);
	char *text = bpfstat_region_text(region, formats[(size_t)round % ARRAY_SIZE(formats)]);
	struct bpfstat_reading reading;

	EXPECT(text && *text && count >= 0);
	free(text);
	EXPECT(!bpfstat_region_reading(region, 0, &reading));
	EXPECT(*bpfstat_status_name(bpfstat_region_value(region, 1, NULL)));
	EXPECT(bpfstat_region_elapsed_ns(region) > 0);
	for (ssize_t i = 0; i < count; i++) {
		const struct bpfstat_row *row = bpfstat_region_row(region, (size_t)i);
		const char *user = bpfstat_row_label(row, BPFSTAT_LABEL_USER);

		EXPECT(!bpfstat_row_reading(row, 0, &reading));
		EXPECT(!user || !strcmp(user, "root"));
	}
}

static void measure(struct bpfstat *handle, enum bpfstat_scope scope, int round)
{
	struct bpfstat_region *region = bpfstat_region_new(handle, scope);

	EXPECT(!bpfstat_region_set_name(region, "stress"));
	for (int pair = 0; pair < 3; pair++) {
		EXPECT(!bpfstat_region_begin(region));
		sched_yield();
		EXPECT(!bpfstat_region_end(region));
	}
	read_everything(region, round);
	EXPECT(!bpfstat_region_reset(region));
	/* It is freed while it listens. */
	EXPECT(!bpfstat_region_begin(region));
	bpfstat_region_free(region);
}

static void measure_own_thread(struct bpfstat *handle, int round)
{
	measure(handle, BPFSTAT_THREAD, round);
}

static void measure_all_threads(struct bpfstat *handle, int round)
{
	measure(handle, BPFSTAT_ALL, round);
}

static void take_lap(struct bpfstat *handle, int round)
{
	struct bpfstat_region *region = bpfstat_region_new(handle, BPFSTAT_ALL);
	FILE *out = tmpfile();

	EXPECT(!bpfstat_region_begin(region));
	/* Another thread's lap may take this interval, but one more will come. */
	EXPECT(poll(&(struct pollfd){ .fd = bpfstat_fd(handle), .events = POLLIN }, 1, -1) == 1);
	EXPECT(!bpfstat_region_lap(region));
	read_everything(region, round);
	EXPECT(!bpfstat_region_print(region, out, NULL));
	fclose(out);
	bpfstat_region_free(region);
}

static void *live_briefly(void *handle)
{
	struct bpfstat_region *region = bpfstat_region_new(handle, BPFSTAT_THREAD);

	EXPECT(!bpfstat_region_begin(region) && !bpfstat_region_end(region));
	bpfstat_region_value(region, 0, NULL);
	bpfstat_region_free(region);
	return NULL;
}

static void churn(struct bpfstat *handle, UNUSED int round)
{
	for (int i = 0; i < SMALL_TABLE / 4; i++) {
		pthread_t thread;

		EXPECT(!pthread_create(&thread, NULL, live_briefly, handle) &&
		       !pthread_join(thread, NULL));
	}
}

static void ask_about_events(struct bpfstat *handle, int round)
{
	char *list = bpfstat_list_events(round % 2 ? "software" : "pmu");
	double scale;

	EXPECT(list);
	free(list);
	EXPECT(bpfstat_event_count(handle) == 2 && *bpfstat_version());
	EXPECT(bpfstat_event_find(handle, bpfstat_event_name(handle, 1)) == 1);
	EXPECT(!strcmp(bpfstat_event_unit(handle, 0, &scale), "ns"));
	/* libpfm4 is asked for this one. */
	EXPECT(bpfstat_event_find(handle, "no_such.event") == -ENOENT);
	EXPECT(strstr(bpfstat_error(), "no_such.event"));
}

static void *read_and_free(void *region)
{
	read_everything(region, 0);
	bpfstat_region_free(region);
	return NULL;
}

/* Its region is read while it is being closed. */
static void open_another(UNUSED struct bpfstat *other, int round)
{
	struct bpfstat_region *region;
	struct bpfstat *handle;
	pthread_t reader;

	if (round % 10)
		return;
	handle = bpfstat_open(OPTIONS(.labels = ALL_LABELS));
	region = bpfstat_region_new(handle, round % 20 ? BPFSTAT_ALL : BPFSTAT_THREAD);
	EXPECT(!bpfstat_region_begin(region) && !bpfstat_region_end(region));
	EXPECT(!pthread_create(&reader, NULL, read_and_free, region));
	bpfstat_close(handle);
	pthread_join(reader, NULL);
}

static void *run(void *context)
{
	const struct worker *worker = context;

	for (int round = 0; round < ROUNDS; round++)
		worker->work(worker->handle, round);
	return NULL;
}

static void every_call_on_two_handles_at_once(void)
{
	static job *const jobs[] = {
		measure_own_thread, measure_own_thread, measure_all_threads, take_lap, churn,
		ask_about_events,   open_another
	};
	struct worker workers[2 * ARRAY_SIZE(jobs)];
	struct bpfstat *handles[2];

	require_root();
	handles[0] = bpfstat_open(OPTIONS(.events = "task-clock,runqueue-wait",
					  .max_threads = SMALL_TABLE, .interval_ns = 1000000));
	handles[1] = bpfstat_open(OPTIONS(.events = "task-clock,page-faults", .labels = ALL_LABELS,
					  .max_threads = SMALL_TABLE, .interval_ns = 1000000));
	assert_true(handles[0] && handles[1]);
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++) {
		workers[i] = (struct worker){ .work = jobs[i / 2], .handle = handles[i % 2] };
		assert_int_equal(pthread_create(&workers[i].thread, NULL, run, &workers[i]), 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
	bpfstat_close(handles[0]);
	bpfstat_close(handles[1]);
	assert_int_equal(failures, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_call_on_two_handles_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
