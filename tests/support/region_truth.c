// SPDX-License-Identifier: MIT
#include "support/region_truth.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

static void or_abort(bool has_worked, const char *what)
{
	if (has_worked)
		return;
	fprintf(stderr, "%s has failed: %m; the library says: %s\n", what, bpfstat_error());
	abort();
}

void bracket_open(struct bracket *bracket, struct bpfstat *handle)
{
	static const uint64_t configs[] = {
		[TRUTH_CLOCK] = PERF_COUNT_SW_TASK_CLOCK,
		[TRUTH_MIGRATIONS] = PERF_COUNT_SW_CPU_MIGRATIONS,
		[TRUTH_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
	};

	*bracket = (struct bracket){ .region = bpfstat_region_new(handle, BPFSTAT_THREAD) };
	or_abort(bracket->region, "bpfstat_region_new");
	for (size_t i = 0; i < ARRAY_SIZE(configs); i++) {
		struct perf_event_attr attributes = { .size = sizeof(attributes),
						      .type = PERF_TYPE_SOFTWARE,
						      .config = configs[i] };

		bracket->fds[i] = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1,
					       PERF_FLAG_FD_CLOEXEC);
		or_abort(bracket->fds[i] >= 0, "perf_event_open");
	}
	bracket->fds[TRUTH_QUEUED] = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
	or_abort(bracket->fds[TRUTH_QUEUED] >= 0, "opening schedstat");
}

void bracket_close(struct bracket *bracket)
{
	for (size_t i = 0; i < ARRAY_SIZE(bracket->fds); i++)
		close(bracket->fds[i]);
}

static void add_truths(const struct bracket *bracket, uint64_t *sums, uint64_t sign)
{
	uint64_t now[TRUTH_COUNT];
	struct rusage usage;
	char text[80] = "";

	for (size_t i = 0; i < TRUTH_QUEUED; i++)
		or_abort(read(bracket->fds[i], &now[i], sizeof(*now)) > 0, "reading a perf event");
	or_abort(pread(bracket->fds[TRUTH_QUEUED], text, sizeof(text) - 1, 0) > 0,
		 "reading schedstat");
	now[TRUTH_QUEUED] = strtoull(text + strcspn(text, " "), NULL, 10);
	getrusage(RUSAGE_THREAD, &usage);
	now[TRUTH_VOLUNTARY] = (uint64_t)usage.ru_nvcsw;
	now[TRUTH_INVOLUNTARY] = (uint64_t)usage.ru_nivcsw;
	now[TRUTH_SWITCHES] = now[TRUTH_VOLUNTARY] + now[TRUTH_INVOLUNTARY];
	now[TRUTH_ELAPSED] = clock_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < TRUTH_COUNT; i++)
		sums[i] += sign * now[i];
}

void bracket_begin(struct bracket *bracket)
{
	add_truths(bracket, bracket->most, -1);
	or_abort(!bpfstat_region_begin(bracket->region), "bpfstat_region_begin");
	add_truths(bracket, bracket->least, -1);
}

void bracket_end(struct bracket *bracket)
{
	add_truths(bracket, bracket->least, 1);
	or_abort(!bpfstat_region_end(bracket->region), "bpfstat_region_end");
	add_truths(bracket, bracket->most, 1);
}

bool assert_bracket_holds(const struct bpfstat *handle, const struct bracket *bracket)
{
	static const char *const events[TRUTH_COUNT] = {
		[TRUTH_MIGRATIONS] = "migrations",
		[TRUTH_FAULTS] = "page-faults",
		[TRUTH_VOLUNTARY] = "voluntary-switches",
		[TRUTH_INVOLUNTARY] = "involuntary-switches",
		[TRUTH_SWITCHES] = "cs",
	};
	const uint64_t elapsed_ns = bpfstat_region_elapsed_ns(bracket->region);
	bool is_exact = true;

	assert_in_range(elapsed_ns, bracket->least[TRUTH_ELAPSED], bracket->most[TRUTH_ELAPSED]);
	for (size_t i = 0; i < TRUTH_COUNT; i++) {
		const int event = events[i] ? bpfstat_event_find(handle, events[i]) : -1;

		if (event >= 0)
			is_exact &= check_honest(
				events[i], region_read(bracket->region, (size_t)event),
				bracket->least[i], bracket->most[i], __FILE__, __LINE__);
	}
	if (bpfstat_event_find(handle, "other-wait") >= 0)
		is_exact &= assert_honest(region_states(handle, bracket->region, NULL), elapsed_ns,
					  elapsed_ns);
	return is_exact;
}
