/* SPDX-License-Identifier: MIT */
/*
 * libbpfstat: counts a region of a program, for one thread or for all. See libbpfstat(3).
 *
 * A call that fails returns a negative errno, or NULL, and sets errno and bpfstat_error(). Any
 * thread may use a handle at any time before it is closed; a region is for one thread at a time.
 */
#ifndef BPFSTAT_H
#define BPFSTAT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct bpfstat;
struct bpfstat_region;

/* Who a thread belongs to. */
enum bpfstat_label {
	BPFSTAT_LABEL_CGROUP = 1 << 0,
	BPFSTAT_LABEL_COMMAND = 1 << 1,
	BPFSTAT_LABEL_APP = 1 << 2,
	BPFSTAT_LABEL_USER = 1 << 3,
	BPFSTAT_LABEL_SERVICE = 1 << 4,
	BPFSTAT_LABEL_CONTAINER = 1 << 5,
	BPFSTAT_LABEL_POD = 1 << 6,
	BPFSTAT_LABEL_NAMESPACE = 1 << 7
};

/* Each member is zero by default. Nothing that they point to is needed after bpfstat_open(). */
struct bpfstat_options {
	size_t size;        /* of this struct, so that it can grow */
	const char *events; /* as for bpfstat -e; NULL for the defaults */

	/* At most one target. The default is this process, and what it starts from now on. */
	const pid_t *pids;
	size_t pid_count;
	const char *cgroup; /* with those below it */
	int whole_host;
	int with_descendants; /* also the processes that the target has started already */

	unsigned int labels;      /* that rows are to have: a set of enum bpfstat_label */
	unsigned int max_threads; /* the size of the thread table; by default, to suit the host */
	uint64_t interval_ns;     /* for bpfstat_fd(); by default a second */
	const char *reference;    /* an event that is pinned, to fill the gaps of the others */
};

/* The calling thread, or the whole target. */
enum bpfstat_scope {
	BPFSTAT_THREAD,
	BPFSTAT_ALL
};

/* Only the first three come with a value. */
enum bpfstat_status {
	BPFSTAT_EXACT,
	BPFSTAT_SCALED,
	BPFSTAT_APPROXIMATE,
	BPFSTAT_NOT_COUNTED,
	BPFSTAT_NOT_SUPPORTED,
	BPFSTAT_SUSPECT
};

/* In place of a value or a margin that was not measured. */
#define BPFSTAT_UNKNOWN UINT64_MAX

struct bpfstat_reading {
	uint64_t value;  /* scaled, if the event was multiplexed */
	uint64_t margin; /* how far that may be from the truth; 0 if it is exact */
	uint64_t count;  /* as it was read */
	uint64_t enabled_ns;
	uint64_t running_ns;
	const char *reason; /* why it is not exact, as "multiplexed"; or "". Never to be freed */
	enum bpfstat_status status;
};

enum bpfstat_row_kind {
	BPFSTAT_ROW_THREAD,
	BPFSTAT_ROW_IDLE,
	BPFSTAT_ROW_UNATTRIBUTED /* the threads that found the table full */
};

/* The library's, which may add members at its end. Names and labels are untrusted bytes. */
struct bpfstat_row {
	enum bpfstat_row_kind kind;
	int exited;
	pid_t pid; /* -1 if it is no thread, or is outside of this PID namespace */
	pid_t tid;
	uint64_t serial; /* of the thread; unlike its tid, it is never reused */
	const char *comm;
	const char *process_comm;
};

/* Starts counting. Only this call needs privilege. NULL stands for the default options. */
struct bpfstat *bpfstat_open(const struct bpfstat_options *options);
/* Stops counting. Regions that have not been freed can still be read. */
void bpfstat_close(struct bpfstat *bpfstat);
/* The cause and the cure of this thread's last failure, or "". */
const char *bpfstat_error(void);
const char *bpfstat_version(void);

/* Events are numbered from 0, in the order of the options. */
size_t bpfstat_event_count(const struct bpfstat *bpfstat);
const char *bpfstat_event_name(const struct bpfstat *bpfstat, size_t event);
/* A value times the scale is in the unit: "ns", "bytes", "Joules", or "". `scale` may be NULL. */
const char *bpfstat_event_unit(const struct bpfstat *bpfstat, size_t event, double *scale);
/* The number of the event, by any spelling of it. */
int bpfstat_event_find(const struct bpfstat *bpfstat, const char *name);
/* What this machine can count, as bpfstat list finds it: one name on each line, for free(). */
char *bpfstat_list_events(const char *pattern);

/* Only a handle with the default target has regions of BPFSTAT_THREAD. */
struct bpfstat_region *bpfstat_region_new(struct bpfstat *bpfstat, enum bpfstat_scope scope);
void bpfstat_region_free(struct bpfstat_region *region);
/* For what it prints. The name is copied, and has up to 255 bytes. */
int bpfstat_region_set_name(struct bpfstat_region *region, const char *name);

/* Each pair adds to the region. Different regions may nest and overlap in any way. */
int bpfstat_region_begin(struct bpfstat_region *region);
int bpfstat_region_end(struct bpfstat_region *region);
/*
 * Forgets the pairs that have ended, and one of BPFSTAT_THREAD that another thread has begun. Only
 * this, a lap or a free gives back the rows of threads that have gone.
 */
int bpfstat_region_reset(struct bpfstat_region *region);

/*
 * For agents. The descriptor is readable from the end of an interval to the next lap, and for good
 * once the target has gone. It is the library's: only poll it. A lap of a region of BPFSTAT_ALL is
 * a reset, an end and a begin at one instant. It returns 0, or 1 if the target has gone.
 */
int bpfstat_fd(const struct bpfstat *bpfstat);
int bpfstat_region_lap(struct bpfstat_region *region);

/* The total of the pairs that have ended. Without a value, `*value` is BPFSTAT_UNKNOWN. */
enum bpfstat_status bpfstat_region_value(const struct bpfstat_region *region, size_t event,
					 uint64_t *value);
int bpfstat_region_reading(const struct bpfstat_region *region, size_t event,
			   struct bpfstat_reading *reading);
uint64_t bpfstat_region_elapsed_ns(const struct bpfstat_region *region);

/*
 * The rows that make up that total: threads, by their first event with the largest first, and then
 * the other kinds. They last until the region's next end, lap, reset or free.
 */
ssize_t bpfstat_region_row_count(const struct bpfstat_region *region);
const struct bpfstat_row *bpfstat_region_row(const struct bpfstat_region *region, size_t index);
int bpfstat_row_reading(const struct bpfstat_row *row, size_t event,
			struct bpfstat_reading *reading);
/* NULL if the thread has no such label, the options did not ask for it, or the scope is not
 * BPFSTAT_ALL. */
const char *bpfstat_row_label(const struct bpfstat_row *row, enum bpfstat_label label);

/* `format` is "table" or NULL, "jsonl", "csv", "html", "perf", "perf-csv" or "perf-json". */
int bpfstat_region_print(const struct bpfstat_region *region, FILE *out, const char *format);
/* The same as a string, for free(). */
char *bpfstat_region_text(const struct bpfstat_region *region, const char *format);

/* "exact", "not-counted": the words of every format. */
const char *bpfstat_status_name(enum bpfstat_status status);

#ifdef __cplusplus
}
#endif

#endif
