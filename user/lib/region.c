// SPDX-License-Identifier: MIT
#include "lib/region.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/failure.h"

static int check_region(const struct bpfstat_region *region, bool must_have_begun)
{
	if (!region)
		return fail_without("region");
	if (region->has_begun == must_have_begun || *region->handle->state != HANDLE_OPEN)
		return handle_check(region->handle);
	if (must_have_begun)
		return fail_because(EINVAL, "the region has not begun",
				    "call bpfstat_region_begin() first");
	return fail_because(
		EALREADY, "the region has begun already",
		"end it first, or reset it if its thread has gone; to nest, make another");
}

static void take_snapshot(struct listener *listener, const struct snapshot *snapshot)
{
	merger_add(((struct bpfstat_region *)listener)->pair, snapshot);
}

static void open_pair(struct bpfstat_region *region)
{
	struct bpfstat *handle = region->handle;

	region->pair = merger_new(&handle->run.events);
	region->losses_at_begin = handle->latest.losses;
	LIST_INSERT_HEAD(&handle->listeners, &region->listener, link);
	region->has_begun = true;
	if (handle->reader.sleeps_for_good)
		reader_wake(&handle->reader);
}

static void stop_listening(struct bpfstat_region *region)
{
	if (region->has_begun && !region->trip)
		LIST_REMOVE(&region->listener, link);
	region->has_begun = false;
}

/* A pair that cannot end is lost. Its merger goes with the region, since no other can begin. */
static void drop_pair(struct bpfstat_region *region)
{
	struct bpfstat *handle = region->handle;

	if (region->trip || *handle->state == HANDLE_INHERITED)
		return;
	pthread_mutex_lock(&handle->lock);
	stop_listening(region);
	pthread_mutex_unlock(&handle->lock);
}

/* A snapshot that has failed is the last, so a failure ends the pair too. */
static int run_in_pair(struct bpfstat_region *region, guarded_work *work)
{
	const int result = handle_run(region->handle, work, region);

	if (result < 0)
		drop_pair(region);
	return result;
}

static void add_losses(struct losses *sum, const struct losses *before, const struct losses *after)
{
	sum->missed_switches += after->missed_switches - before->missed_switches;
	sum->recursion_misses += after->recursion_misses - before->recursion_misses;
	sum->unattributed_slices += after->unattributed_slices - before->unattributed_slices;
	sum->failed_reads += after->failed_reads - before->failed_reads;
	sum->unnamed_cgroups += after->unnamed_cgroups - before->unnamed_cgroups;
	sum->unknown_commands += after->unknown_commands - before->unknown_commands;
}

static void close_pair(struct bpfstat_region *region)
{
	const struct snapshot *pair = merger_sum(region->pair);

	stop_listening(region);
	if (region->pairs)
		merger_add(region->pairs, pair);
	if (!region->has_pairs)
		region->started_ns = pair->realtime_ns - pair->period_ns;
	region->elapsed_ns += pair->period_ns;
	add_losses(&region->losses, &region->losses_at_begin, &pair->losses);
	if (region->pairs)
		merger_free(region->pair);
	else
		region->pairs = region->pair;
	region->pair = NULL;
	region->has_pairs = true;
	region->outcome.is_fresh = false;
}

static int forget_pairs(void *context, UNUSED struct error *error)
{
	struct bpfstat_region *region = context;

	merger_free(region->pairs);
	region->pairs = NULL;
	region->losses = (struct losses){ 0 };
	region->elapsed_ns = 0;
	region->has_pairs = false;
	region->outcome.is_fresh = false;
	return 0;
}

/* A snapshot is drained after its flush, and so within the pair. The second has little to drain. */
static int begin_for_all(void *context, struct error *error)
{
	struct bpfstat_region *region = context;

	for (int i = 0; i < 2; i++)
		if (handle_snapshot(region->handle, error))
			return -1;
	open_pair(region);
	return 0;
}

static int end_for_all(void *context, struct error *error)
{
	struct bpfstat_region *region = context;

	if (handle_snapshot(region->handle, error))
		return -1;
	close_pair(region);
	return 0;
}

static int lap(void *context, struct error *error)
{
	struct bpfstat_region *region = context;
	struct bpfstat *handle = region->handle;
	uint64_t intervals;

	if (handle_snapshot(handle, error))
		return -1;
	forget_pairs(region, error);
	close_pair(region);
	open_pair(region);
	/* It has nothing to read if the lap is early. */
	if (!handle->is_target_gone)
		TEMP_FAILURE_RETRY(read(handle->interval_fd, &intervals, sizeof(intervals)));
	return handle->is_target_gone;
}

static int check_scope(const struct bpfstat *handle, enum bpfstat_scope scope)
{
	if (scope != BPFSTAT_THREAD && scope != BPFSTAT_ALL)
		return fail_because(EINVAL, "there is no such scope",
				    "give BPFSTAT_THREAD or BPFSTAT_ALL");
	if (scope == BPFSTAT_THREAD && !handle->request.collector.target.is_self)
		return fail_because(EINVAL,
				    "a region of the calling thread needs the default target",
				    "open a second handle for it, or use BPFSTAT_ALL");
	return 0;
}

struct bpfstat_region *bpfstat_region_new(struct bpfstat *bpfstat, enum bpfstat_scope scope)
{
	struct bpfstat_region *region;

	if (!bpfstat)
		fail_without("handle");
	if (!bpfstat || handle_check(bpfstat) || check_scope(bpfstat, scope))
		return NULL;
	region = calloc(1, sizeof(*region));
	if (region && scope == BPFSTAT_THREAD)
		region->trip = trip_new(bpfstat->source);
	if (!region || (scope == BPFSTAT_THREAD && !region->trip)) {
		free(region);
		fail_without_memory();
		return NULL;
	}
	region->listener.take = take_snapshot;
	region->handle = bpfstat;
	handle_hold(bpfstat);
	return region;
}

static int free_contents(void *context, struct error *error)
{
	struct bpfstat_region *region = context;

	merger_free(region->pair);
	outcome_free(&region->outcome);
	return forget_pairs(region, error);
}

void bpfstat_region_free(struct bpfstat_region *region)
{
	if (!region)
		return;
	drop_pair(region);
	if (!region->trip || region->outcome.report)
		handle_tidy(region->handle, free_contents, region);
	handle_release(region->handle);
	free(region->trip);
	free(region);
}

int bpfstat_region_set_name(struct bpfstat_region *region, const char *name)
{
	if (!region || !name)
		return fail_without(region ? "name" : "region");
	if (strlen(name) >= sizeof(region->name))
		return fail_because(ENAMETOOLONG, "the name has more than 255 bytes", "shorten it");
	memcpy(region->name, name, strlen(name) + 1);
	return 0;
}

int bpfstat_region_begin(struct bpfstat_region *region)
{
	const int refusal = check_region(region, false);
	struct error error;

	if (refusal)
		return refusal;
	if (!region->trip)
		return handle_run(region->handle, begin_for_all, region);
	if (trip_begin(region->trip, &error))
		return fail(&error);
	region->has_begun = true;
	return 0;
}

int bpfstat_region_end(struct bpfstat_region *region)
{
	const int refusal = check_region(region, true);
	struct error error;

	if (refusal)
		return refusal;
	if (!region->trip)
		return run_in_pair(region, end_for_all);
	if (trip_end(region->trip, &error))
		return fail(&error);
	region->has_begun = false;
	region->has_pairs = true;
	region->outcome.is_fresh = false;
	return 0;
}

int bpfstat_region_reset(struct bpfstat_region *region)
{
	if (!region)
		return fail_without("region");
	if (!region->trip || *region->handle->state == HANDLE_INHERITED)
		return handle_run(region->handle, forget_pairs, region);
	region->has_pairs = false;
	region->outcome.is_fresh = false;
	region->has_begun &= trip_is_callers(region->trip);
	trip_clear(region->trip);
	return 0;
}

int bpfstat_region_lap(struct bpfstat_region *region)
{
	if (!region)
		return fail_without("region");
	if (region->trip)
		return fail_because(EINVAL, "only a region of BPFSTAT_ALL has laps",
				    "end it, read it, and then reset and begin it");
	return check_region(region, true) ?: run_in_pair(region, lap);
}

uint64_t bpfstat_region_elapsed_ns(const struct bpfstat_region *region)
{
	if (!region)
		return 0;
	return region->trip ? trip_elapsed_ns(region->trip) : region->elapsed_ns;
}
