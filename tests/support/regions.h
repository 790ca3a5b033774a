/* SPDX-License-Identifier: MIT */
/*
 * libbpfstat inside a test: handles and regions that go when it ends, known work, and checks.
 *
 *	struct bpfstat_region *region = region_begun(regions_open(.events = ORACLE), BPFSTAT_ALL);
 *
 *	region_work_calls(7);
 *	region_end(region);
 *	assert_counted(region_read(region, 0), 7);
 */
#ifndef BPFSTAT_SUPPORT_REGIONS_H
#define BPFSTAT_SUPPORT_REGIONS_H

#include <pthread.h>

#include "lib/bpfstat.h"
#include "support/bpfstat.h"

/* With the time on a CPU, these make up all of a thread's time. */
#define EVERY_WAIT "runqueue-wait,disk-wait,futex-wait,fd-wait,timer-wait,kernel-wait,other-wait"
#define COUNTERLESS "task-clock,cs,migrations"

/* Each of these fails the test with the library's message. */
#define REGIONS_OPTIONS(...) \
	(&(struct bpfstat_options){ .size = sizeof(struct bpfstat_options), __VA_ARGS__ })
#define regions_open(...) regions_open_with(REGIONS_OPTIONS(__VA_ARGS__))
struct bpfstat *regions_open_with(const struct bpfstat_options *options);
size_t regions_event(const struct bpfstat *handle, const char *name);
struct bpfstat_region *region_make(struct bpfstat *handle, enum bpfstat_scope scope);
struct bpfstat_region *region_begun(struct bpfstat *handle, enum bpfstat_scope scope);
void region_begin(struct bpfstat_region *region);
void region_end(struct bpfstat_region *region);
/* One pair, with so many calls of ORACLE in it. */
void region_measure_calls(struct bpfstat_region *region, long calls);
const char *region_text(const struct bpfstat_region *region, const char *format);
/* These also fail unless the status, the value, the margin and the reason agree. */
struct bpfstat_reading region_read(const struct bpfstat_region *region, size_t event);
struct bpfstat_reading region_read_row(const struct bpfstat_row *row, size_t event);
/* The thread's first row, or NULL. */
const struct bpfstat_row *region_find_row(const struct bpfstat_region *region, pid_t tid);
/* There must be one. */
const struct bpfstat_row *region_row_of(const struct bpfstat_region *region, pid_t tid);

/* Whether the value, give or take its margin, can lie in the range. An unknown one can. */
bool region_reading_allows(struct bpfstat_reading reading, uint64_t low, uint64_t high);
/* On a host that misses switches, it may be marked for that. Returns whether it is exact. */
#define assert_honest(reading, low, high) \
	check_honest(#reading, reading, low, high, __FILE__, __LINE__)
/* The same, but a marked one repeats the test. */
#define assert_counted_between(reading, low, high) \
	(assert_honest(reading, low, high) ? (void)0 : regions_repeat(__FILE__, __LINE__))
#define assert_counted(reading, truth) assert_counted_between(reading, truth, truth)
bool check_honest(const char *name, struct bpfstat_reading reading, uint64_t low, uint64_t high,
		  const char *file, int line);
/* test_repeat() for a marked reading, also from within regions_in_child(). */
void regions_repeat(const char *file, int line) NORETURN;

/* For each event, the rows' counts and times add up to the total's. */
void assert_rows_add_up(const struct bpfstat *handle, const struct bpfstat_region *region);
/* The clock and EVERY_WAIT, of the row or else of the total. It has the worst of their statuses. */
struct bpfstat_reading region_states(const struct bpfstat *handle,
				     const struct bpfstat_region *region,
				     const struct bpfstat_row *row);

/* For what changes a process for good. `body` may assert and repeat, but not skip. */
void regions_in_child(void (*body)(void *context), void *context);
/* The id of the library's thread, when one handle is open. */
pid_t regions_reader(void);

/* Known work. Any thread may do it, so a failure aborts. */
void region_work_calls(long count); /* of ORACLE */
void region_work_faults(long count);
void region_work_spin(uint64_t cpu_ns);
void region_work_on(int cpu);
pthread_t region_work_start(void *(*work)(void *context), void *context);
/* A new thread makes the calls, and has gone when this returns its id. */
pid_t region_work_in_thread(long calls);

#endif
