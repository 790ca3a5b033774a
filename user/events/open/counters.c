// SPDX-License-Identifier: MIT
#include "events/open/counters.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/undo.h"
#include "events/open/counters_state.h"
#include "events/open/defaults.h"
#include "events/open/denial.h"
#include "events/open/encoding.h"
#include "events/open/filter.h"
#include "events/open/support.h"
#include "events/open/witness.h"

/* For the maps, links, files and sockets that are opened after the counters. */
#define SPARE_DESCRIPTORS 64
/* Rescheduling the PMU, as each new event does, takes a smaller part than a missed turn. */
#define ENABLED_TO_MISSED 50
#define SUBJECT_SIZE 256

enum opening {
	OPENING_FAILED = -1,
	OPENED,
	OPENING_CPU_OFFLINE,
	OPENING_GROUP_TOO_LARGE,
};

static bool wants_counter(const struct event_list *events, size_t event)
{
	const enum event_support support = events->infos[event].support;

	return events->infos[event].has_counter &&
	       (support == SUPPORT_COUNTS || support == SUPPORT_PMU_STUCK);
}

static size_t count_wanted(const struct event_list *events)
{
	size_t count = 0;

	for (size_t i = 0; i < events->count; i++)
		count += wants_counter(events, i);
	return count;
}

static bool in_group(const struct event_list *events, size_t event, int group)
{
	return wants_counter(events, event) && events->infos[event].group == group;
}

static bool leads_group(const struct event_list *events, size_t event)
{
	if (!wants_counter(events, event))
		return false;
	for (size_t i = 0; i < event; i++)
		if (in_group(events, i, events->infos[event].group))
			return false;
	return true;
}

static int open_counter(const struct event_encoding *encoding, struct event_variant *variant,
			int cpu, int leader)
{
	return encoding_open(encoding, variant,
			     &(struct open_args){ .cpu = cpu, .leader = leader });
}

static enum opening explain(const struct counters *counters, size_t event, int cpu, int errnum,
			    struct error *error)
{
	const size_t per_cpu = count_wanted(counters->events) + WITNESS_DESCRIPTORS;
	char subject[SUBJECT_SIZE];
	struct rlimit limit;

	if (errnum == EMFILE && !getrlimit(RLIMIT_NOFILE, &limit)) {
		const bool is_hard = limit.rlim_cur == limit.rlim_max;

		error_set(
			error, EMFILE,
			"the counters need %zu descriptors (%zu on each of %zu CPUs), and the %slimit on open files is %llu",
			per_cpu * counters->cpu_count, per_cpu, counters->cpu_count,
			is_hard ? "hard " : "", (unsigned long long)limit.rlim_cur);
		error_hint(
			error,
			"raise it to %zu (ulimit -%sn, or LimitNOFILE= in a service), or count fewer events",
			per_cpu * counters->cpu_count + SPARE_DESCRIPTORS, is_hard ? "H" : "");
		return OPENING_FAILED;
	}
	snprintf(subject, sizeof(subject), "'%.200s' on CPU %d", counters->events->infos[event].key,
		 cpu);
	denial_explain(error, errnum, subject);
	return OPENING_FAILED;
}

/* Returns the errno of opening the event by itself, or 0. */
static int try_alone(const struct event_encoding *encoding, struct event_variant *variant, int cpu)
{
	const int fd = open_counter(encoding, variant, cpu, -1);

	return fd < 0 ? -fd : close(fd);
}

/* ENODEV means an offline CPU as well as a missing feature. */
static bool is_offline(int cpu, int errnum)
{
	struct witness witness;

	if (errnum != ENODEV)
		return false;
	errnum = witness_open(&witness, cpu);
	witness_close(&witness);
	return errnum == ENODEV;
}

static enum opening open_member(struct counters *counters, int cpu, size_t event, int *leader,
				struct error *error)
{
	struct event_encoding *encoding = counters->events->encodings[event];
	struct event_variant *variant = encoding_variant(encoding, cpu);
	int fd, errnum;

	if (!variant)
		return OPENED;
	fd = open_counter(encoding, variant, cpu, *leader);
	if (fd >= 0) {
		counters->cpus[cpu]->by_event[event] =
			(struct counter){ .fd = fd,
					  .holds_hardware = !variant_is_software(variant) };
		if (*leader < 0)
			*leader = fd;
		return filter_apply(fd, encoding, counters->events->infos[event].key, error) ?
			       OPENING_FAILED :
			       OPENED;
	}

	errnum = errno_is_refusal(-fd) && *leader >= 0 ? try_alone(encoding, variant, cpu) : -fd;
	if (!errnum)
		return OPENING_GROUP_TOO_LARGE;
	if (is_offline(cpu, errnum))
		return OPENING_CPU_OFFLINE;
	if (!errno_is_refusal(errnum) || variant->has_opened)
		return explain(counters, event, cpu, errnum, error);
	variant->is_refused = true;
	return OPENED;
}

/* The group that `first` leads. On this CPU, the first member that opens takes its place. */
static enum opening open_group(struct counters *counters, int cpu, size_t first,
			       struct error *error)
{
	const struct event_list *events = counters->events;
	int leader = -1;

	for (size_t i = first; i < events->count; i++) {
		const enum opening result = in_group(events, i, events->infos[first].group) ?
						    open_member(counters, cpu, i, &leader, error) :
						    OPENED;

		if (result != OPENED)
			return result;
	}
	if (leader >= 0 && !perf_enable(leader))
		return explain(counters, first, cpu, errno, error);
	return OPENED;
}

/* The witness comes first, so that it shares the fate of every counter. */
static enum opening begin_cpu(struct counters *counters, int cpu, struct error *error)
{
	const size_t count = counters->events->count;
	struct cpu_counters *state = xcalloc(1, sizeof(*state) + count * sizeof(struct counter));
	size_t first = 0;
	int errnum;

	state->witness = NO_WITNESS;
	state->count = count;
	for (size_t i = 0; i < count; i++)
		state->by_event[i].fd = -1;
	/* Only now, since to the child of a fork the zeros would be descriptors. */
	__atomic_store_n(&counters->cpus[cpu], state, __ATOMIC_RELEASE);
	if (!count_wanted(counters->events))
		return OPENED;

	errnum = witness_open(&state->witness, cpu);
	if (!errnum)
		return OPENED;
	while (!wants_counter(counters->events, first))
		first++;
	return errnum == ENODEV ? OPENING_CPU_OFFLINE :
				  explain(counters, first, cpu, errnum, error);
}

/* With OPENING_GROUP_TOO_LARGE, `*leader` says which. Anything but OPENED leaves the CPU closed. */
static enum opening open_cpu(struct counters *counters, int cpu, size_t *leader,
			     struct error *error)
{
	enum opening result = begin_cpu(counters, cpu, error);

	for (size_t i = 0; i < counters->events->count && result == OPENED; i++) {
		*leader = i;
		if (leads_group(counters->events, i))
			result = open_group(counters, cpu, i, error);
	}
	if (result != OPENED)
		counters_close_cpu(counters, cpu);
	return result;
}

static bool is_refused_everywhere(const struct event_encoding *encoding)
{
	for (size_t i = 0; i < encoding->variant_count; i++)
		if (!encoding->variants[i].is_refused)
			return false;
	return true;
}

/* Top-down events cannot count without their leader, so they stay even in a weak group. */
static bool is_bound(const struct event_list *events, size_t event, size_t leader)
{
	return event == leader || encoding_topdown_part(events->encodings[event]) == TOPDOWN_SHARE;
}

static bool loosen_group(struct event_list *events, size_t leader)
{
	const int group = events->infos[leader].group;
	bool is_smaller = false;

	for (size_t i = leader; i < events->count; i++) {
		if (!in_group(events, i, group) || is_bound(events, i, leader))
			continue;
		events->infos[i].group = (int)i;
		is_smaller = true;
	}
	return is_smaller;
}

static void give_up_group(struct event_list *events, size_t leader)
{
	const int group = events->infos[leader].group;

	if (events->encodings[leader]->may_leave_group && loosen_group(events, leader))
		return;
	for (size_t i = leader; i < events->count; i++)
		if (in_group(events, i, group))
			events->infos[i].support = is_refused_everywhere(events->encodings[i]) ?
							   SUPPORT_NONE :
							   SUPPORT_GROUP_TOO_LARGE;
}

/* Starts over after a group that does not fit, which shows on the first CPU of each type. */
static int open_cpus(struct counters *counters, const struct cpu_list *cpus, struct error *error)
{
	size_t leader = 0;

	for (int cpu = cpu_list_next(cpus, 0); cpu >= 0;) {
		const enum opening result = open_cpu(counters, cpu, &leader, error);

		if (result == OPENING_FAILED)
			return -1;
		if (result != OPENING_GROUP_TOO_LARGE) {
			cpu = cpu_list_next(cpus, cpu + 1);
			continue;
		}
		give_up_group(counters->events, leader);
		cpu_list_for_each(opened, cpus)
			counters_close_cpu(counters, opened);
		cpu = cpu_list_next(cpus, 0);
	}
	return 0;
}

static bool is_open_anywhere(const struct counters *counters, const struct cpu_list *cpus,
			     size_t event)
{
	cpu_list_for_each(cpu, cpus)
		if (counters->cpus[cpu] && counters->cpus[cpu]->by_event[event].fd >= 0)
			return true;
	return false;
}

static void drop_event(struct counters *counters, const struct cpu_list *cpus, size_t event)
{
	cpu_list_for_each(cpu, cpus) {
		struct counter *by_event;

		if (!counters->cpus[cpu])
			continue;
		by_event = counters->cpus[cpu]->by_event;
		counter_close(&by_event[event]);
		for (size_t i = event; i + 1 < counters->events->count; i++)
			by_event[i] = by_event[i + 1];
		by_event[counters->events->count - 1].fd = -1;
	}
	event_list_remove(counters->events, event);
}

/* Reading interrupts the CPU, so software events are spared unless they wait for hardware. */
static bool can_have_gaps(const struct event_list *events, size_t event)
{
	for (size_t i = 0; i < events->count; i++)
		if (in_group(events, i, events->infos[event].group) &&
		    !variant_is_software(&events->encodings[i]->variants[0]))
			return true;
	return false;
}

static bool can_rotate(const struct counters *counters, size_t counter)
{
	const struct event_list *events = counters->events;
	const size_t event = counters->event_of[counter];
	size_t leader = 0;

	while (!in_group(events, leader, events->infos[event].group))
		leader++;
	return can_have_gaps(events, event) && !events->encodings[leader]->is_pinned;
}

/* Takes stock of what opened: sets the support, drops defaults and numbers the counters. */
static void settle(struct counters *counters, const struct cpu_list *cpus)
{
	struct event_list *events = counters->events;

	for (size_t i = 0; i < events->count; i++)
		if (wants_counter(events, i) && !is_open_anywhere(counters, cpus, i))
			events->infos[i].support = SUPPORT_NONE;
	defaults_note_absent(events);
	for (size_t i = events->count; i-- > 0;)
		if (defaults_is_absent(events, i))
			drop_event(counters, cpus, i);
	support_settle_reach(events);
	for (size_t i = 0; i < events->count; i++)
		if (wants_counter(events, i))
			counters->event_of[counters->count++] = i;
	for (size_t i = 0; i < counters->count; i++)
		events->infos[counters->event_of[i]].can_rotate = can_rotate(counters, i);
}

static void undo_counters(void *counters)
{
	counters_close(counters);
}

struct counters *counters_open(struct event_list *events, const struct cpu_list *cpus,
			       struct error *error)
{
	struct counters *counters = xcalloc(1, sizeof(*counters));
	UNDO_WITHOUT_MEMORY(undo_counters, counters);

	counters->events = events;
	counters->cpu_count = (size_t)cpu_list_count(cpus);
	/* First, while the check has the PMU to itself. */
	support_mark_stuck(events);
	defaults_trim(events, cpus);
	if (open_cpus(counters, cpus, error)) {
		counters_close(counters);
		return NULL;
	}
	settle(counters, cpus);
	return counters;
}

size_t counters_count(const struct counters *counters)
{
	return counters->count;
}

int counters_index(const struct counters *counters, size_t event)
{
	for (size_t i = 0; i < counters->count; i++)
		if (counters->event_of[i] == event)
			return (int)i;
	return -1;
}

int counters_fd(const struct counters *counters, int cpu, size_t counter)
{
	const struct cpu_counters *state = counters->cpus[cpu];

	return state ? state->by_event[counters->event_of[counter]].fd : -1;
}

bool counters_joins_previous(const struct counters *counters, int cpu, size_t counter)
{
	const struct event_info *infos = counters->events->infos;

	return counter && counters_fd(counters, cpu, counter - 1) >= 0 &&
	       infos[counters->event_of[counter - 1]].group ==
		       infos[counters->event_of[counter]].group;
}

bool counters_is_plain_software(const struct counters *counters, size_t counter)
{
	const size_t event = counters->event_of[counter];

	return counters->events->encodings[event]->variants[0].code.type == PERF_TYPE_SOFTWARE &&
	       !can_have_gaps(counters->events, event);
}

static bool had_gap(struct counter *counter, bool *takes_turns)
{
	const uint64_t missed_before = counter->missed_ns;
	struct perf_reading reading;

	if (!perf_read(counter->fd, &reading)) {
		perf_enable(counter->fd);
		return true;
	}
	counter->missed_ns = reading.enabled_ns - reading.running_ns;
	*takes_turns |= counter->missed_ns > reading.enabled_ns / ENABLED_TO_MISSED;
	return counter->missed_ns != missed_before;
}

static uint64_t counters_of_group(const struct counters *counters, int group)
{
	uint64_t members = 0;

	for (size_t i = 0; i < counters->count; i++)
		if (counters->events->infos[counters->event_of[i]].group == group)
			members |= UINT64_C(1) << i;
	return members;
}

struct counters_health counters_check(struct counters *counters, int cpu)
{
	struct cpu_counters *state = counters->cpus[cpu];
	struct counters_health health = { .dead = !state || witness_saw_offline(&state->witness) };
	uint64_t checked = 0;

	for (size_t i = 0; i < counters->count && !health.dead; i++) {
		const size_t event = counters->event_of[i];
		const uint64_t group =
			counters_of_group(counters, counters->events->infos[event].group);

		/* The leader speaks for its group. */
		if (state->by_event[event].fd < 0 || (checked & group))
			continue;
		checked |= group;
		if (can_have_gaps(counters->events, event) &&
		    had_gap(&state->by_event[event], &health.takes_turns))
			health.with_gap |= group;
	}
	return health;
}

int counters_reopen(struct counters *counters, int cpu, struct error *error)
{
	size_t leader = 0;

	counters_close_cpu(counters, cpu);
	pmus_reread_cpus(counters->events->pmus);
	switch (open_cpu(counters, cpu, &leader, error)) {
	case OPENED:
		return 0;
	case OPENING_CPU_OFFLINE:
		return error_set(error, ENODEV, "cannot count on CPU %d: it is offline", cpu);
	case OPENING_GROUP_TOO_LARGE:
		error_set(error, ENOSPC, "the group of '%s' is too large for CPU %d",
			  counters->events->infos[leader].key, cpu);
		return error_hint(error, "split the group");
	default:
		return -1;
	}
}
