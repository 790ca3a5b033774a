// SPDX-License-Identifier: MIT
#include "lib/request.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* More than any release will need, so that a size which was never set is not followed. */
#define LARGEST_OPTIONS 4096
#define SHORTEST_INTERVAL_NS NS_PER_MS

/* In the order of the bits of enum bpfstat_label. */
static const enum dimension_id labelled[] = {
	DIMENSION_CGROUP,  DIMENSION_COMMAND,   DIMENSION_APP, DIMENSION_USER,
	DIMENSION_SERVICE, DIMENSION_CONTAINER, DIMENSION_POD, DIMENSION_NAMESPACE,
};

enum dimension_id dimension_of_label(unsigned int label)
{
	for (size_t bit = 0; bit < ARRAY_SIZE(labelled); bit++)
		if (label == 1U << bit)
			return labelled[bit];
	return DIMENSION_COUNT;
}

/* The caller may have been built with an older header, or with a newer one. */
static int copy_options(struct bpfstat_options *copy, const struct bpfstat_options *options,
			struct error *error)
{
	if (options->size < offsetof(struct bpfstat_options, pids) ||
	    options->size > LARGEST_OPTIONS) {
		error_usage(error, "size is %zu, which no struct bpfstat_options has",
			    options->size);
		return error_hint(error, "set it to sizeof(struct bpfstat_options)");
	}
	for (size_t i = sizeof(*copy); i < options->size; i++) {
		if (!((const char *)options)[i])
			continue;
		error_set(error, E2BIG, "an option is set that libbpfstat %s does not know",
			  BPFSTAT_VERSION);
		return error_hint(error, "use a later libbpfstat, or leave it zero");
	}
	memcpy(copy, options, MIN(options->size, sizeof(*copy)));
	return 0;
}

static int check_pids(const struct bpfstat_options *options, struct error *error)
{
	if (!options->pids != !options->pid_count || options->pid_count > TARGET_ID_LIMIT) {
		error_usage(error, "pids is %s, and pid_count is %zu",
			    options->pids ? "set" : "NULL", options->pid_count);
		return error_hint(error, "set both, for up to %d processes, or neither",
				  TARGET_ID_LIMIT);
	}
	for (size_t i = 0; i < options->pid_count; i++) {
		if (options->pids[i] > 0)
			continue;
		error_usage(error, "pids: %d is no process id", options->pids[i]);
		return error_hint(error, "for this process, leave pids NULL");
	}
	return 0;
}

static int check_target(const struct bpfstat_options *options, struct error *error)
{
	if (!!options->pid_count + !!options->cgroup + !!options->whole_host > 1) {
		error_usage(error, "pids, cgroup and whole_host name different targets");
		return error_hint(error, "choose one; several handles can be open at once");
	}
	if (options->with_descendants && (options->cgroup || options->whole_host)) {
		error_usage(error, "with_descendants needs a target of processes");
		return error_hint(error, "a cgroup and the host have them without it");
	}
	if (options->cgroup && (!*options->cgroup || strlen(options->cgroup) >= PATH_MAX)) {
		error_usage(error, "cgroup must have from 1 to %d bytes", PATH_MAX - 1);
		return error_hint(error, "give its path, or NULL for another target");
	}
	return check_pids(options, error);
}

static int check_limits(const struct bpfstat_options *options, struct error *error)
{
	if (options->events && strlen(options->events) > EVENT_LIST_TEXT_LIMIT) {
		error_usage(error, "events has more than %d bytes", EVENT_LIST_TEXT_LIMIT);
		return error_hint(error, "name fewer");
	}
	if (options->labels >> ARRAY_SIZE(labelled)) {
		error_usage(error, "labels has a bit that is no label: %#x", options->labels);
		return error_hint(error, "join members of enum bpfstat_label with |");
	}
	if (options->max_threads > COLLECTOR_MAX_THREADS) {
		error_usage(error, "max_threads is more than %d", COLLECTOR_MAX_THREADS);
		return error_hint(error, "0 sizes the table for this host");
	}
	if (options->interval_ns &&
	    (options->interval_ns < SHORTEST_INTERVAL_NS || options->interval_ns > TIME_LIMIT_NS)) {
		error_usage(error, "interval_ns must be from a millisecond to a year");
		return error_hint(error, "give it in nanoseconds; 0 is a second");
	}
	return 0;
}

static void take_target(struct request *request, const struct bpfstat_options *options)
{
	struct target *target = &request->collector.target;

	if (options->whole_host) {
		target->kind = TARGET_HOST;
	} else if (options->cgroup) {
		request->cgroup = xstrdup(options->cgroup);
		target->kind = TARGET_CGROUPS;
		target->cgroups = (const char *const *)&request->cgroup;
		target->cgroup_count = 1;
	} else {
		target->kind = TARGET_TASKS;
		target->pid_count = MAX(options->pid_count, 1);
		target->pids = request->pids = xcalloc(target->pid_count, sizeof(pid_t));
		for (size_t i = 0; i < target->pid_count; i++)
			request->pids[i] = options->pids ? options->pids[i] : getpid();
		target->is_self = target->pid_count == 1 && *target->pids == getpid();
		target->with_descendants = options->with_descendants;
	}
}

int request_take(struct request *request, struct event_list *events,
		 const struct bpfstat_options *options, struct error *error)
{
	struct bpfstat_options copy = { 0 };
	struct event_request wanted = { .texts = &copy.events, .needs_counters = true };

	if ((options && copy_options(&copy, options, error)) || check_target(&copy, error) ||
	    check_limits(&copy, error))
		return -1;
	take_target(request, &copy);
	for (size_t bit = 0; bit < ARRAY_SIZE(labelled); bit++)
		if (copy.labels >> bit & 1)
			dimension_list_add(&request->view.shown, labelled[bit]);
	request->view.is_of_region = true;
	request->collector.needs = view_needs(&request->view) | NEED_NO_RESTS;
	request->collector.max_threads = copy.max_threads;
	request->collector.without_read_value = collector_is_told_to_fall_back();
	request->interval_ns = copy.interval_ns ? copy.interval_ns : NS_PER_SECOND;

	wanted.text_count = !!copy.events;
	wanted.reference = copy.reference;
	return event_list_parse(events, &wanted, error);
}
