// SPDX-License-Identifier: MIT
#include "collect/trip.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "collect/collector_state.h"
#include "model/readings/measurement.h"

/* A cut is refused only while another is preempted on that CPU. */
#define CUT_ATTEMPTS 20000
#define CUT_PAUSE_US 50
/* The kernel's id of a thread's CPU clock is its tid, inverted, above so many bits. */
#define CPU_CLOCK_BITS 3

/* An odometer at one moment. */
struct sight {
	struct odometer *odometer;
	uint64_t now_ns; /* by the hooks' clock */
};

struct trip {
	struct collector *collector;
	struct tally_layout layout;
	size_t size; /* of an odometer */
	bool needs_cut;

	const struct odometer *live; /* the last that was found */
	uint32_t slot;
	pid_t tid;
	bool has_start;
	struct sight start, end;

	struct odometer *sum;
	uint64_t elapsed_ns;
	uint64_t first_ns, last_ns; /* the first begin and the last end, by CLOCK_MONOTONIC */
	unsigned int lost_pairs;    /* the reasons of those that are not in the sum */
	bool lacks_books; /* a pair ended before a hook could tell how often the thread had left */
	struct thread_identity identity;
	uint32_t name_sequence; /* of its slot, then */
	bool has_several_threads;
	__u64 room[];
};

/* Unlike gettid(), this is no system call. */
static pid_t own_tid(void)
{
	clockid_t clock = 0;

	pthread_getcpuclockid(pthread_self(), &clock);
	return ~(clock >> CPU_CLOCK_BITS);
}

static int cut(const struct collector *collector, struct error *error)
{
	for (int attempt = 0; attempt < CUT_ATTEMPTS; attempt++) {
		const int result = programs_cut(&collector->programs);

		if (result == FLUSH_DONE)
			return 0;
		if (result < 0) {
			error_system(error, -result, "cannot read this thread's counters");
			return error_hint(
				error,
				"that takes bpf(2): let a seccomp filter allow it, and before Linux 5.19 keep CAP_BPF");
		}
		usleep(CUT_PAUSE_US);
	}
	error_set(error, EBUSY, "cannot read this thread's counters: a hook is kept from running");
	return error_hint(error, "a real-time thread hogs this CPU; measure on another");
}

int trip_spare_thread(struct source *collector, struct error *error)
{
	const int result = programs_spare(&collector_of(collector)->programs);

	return result < 0 ? error_system(error, -result, "cannot run the BPF programs") : 0;
}

static int32_t owner_of(const struct odometer *odometer)
{
	return __atomic_load_n(&odometer->tid, __ATOMIC_RELAXED);
}

static uint32_t sequence_of(const struct odometer *odometer)
{
	uint32_t sequence;

	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	sequence = __atomic_load_n(&odometer->sequence, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return sequence;
}

/* The hints spare a thread that makes many trips all but its first search. */
static bool find_odometer(struct trip *trip, pid_t tid)
{
	struct collector *collector = trip->collector;
	const struct maps *maps = &collector->maps;
	uint32_t *hint = &collector->slot_hints[(size_t)tid % ARRAY_SIZE(collector->slot_hints)];
	uint32_t slot = __atomic_load_n(hint, __ATOMIC_RELAXED);

	if (owner_of(maps_odometer(maps, slot)) != tid) {
		slot = maps_slots_touched(maps);
		while (slot && owner_of(maps_odometer(maps, slot - 1)) != tid)
			slot--;
		if (!slot--)
			return false;
		__atomic_store_n(hint, slot, __ATOMIC_RELAXED);
	}
	trip->slot = slot;
	trip->live = maps_odometer(maps, slot);
	/* The copy is another's, whatever its sequence. */
	trip->start.odometer->tid = 0;
	return true;
}

static uint64_t hooks_clock_ns(const struct trip *trip)
{
	return clock_ns(CLOCK_MONOTONIC) + trip->collector->programs.uptime_offset_ns;
}

/* False also if its thread has left or arrived unseen: then it may have done so any number of
 * times. */
static bool is_seen_to_run(const struct odometer *odometer)
{
	return odometer->is_running && odometer->lost_since_ns != odometer->since_ns;
}

/* Whether the thread has run, and no hook has, since the start was copied. */
static bool is_unchanged(const struct trip *trip, uint64_t *now_ns)
{
	if (trip->needs_cut || !trip->start.odometer->tid || !is_seen_to_run(trip->start.odometer))
		return false;
	*now_ns = hooks_clock_ns(trip);
	return sequence_of(trip->live) == trip->start.odometer->sequence;
}

/* After a cut, the moment is that of the hook, so that all events agree. */
static void look(const struct trip *trip, struct sight *sight)
{
	uint32_t sequence;

	do {
		sequence = sequence_of(trip->live);
		memcpy(sight->odometer, trip->live, trip->size);
		sight->now_ns = trip->needs_cut ? sight->odometer->since_ns : hooks_clock_ns(trip);
	} while (sequence_of(trip->live) != sequence);
}

static void identify(struct trip *trip)
{
	const struct slot *slot = maps_slot(&trip->collector->maps, trip->slot);
	const uint64_t serial = trip->identity.serial;

	if (serial == __atomic_load_n(&slot->serial, __ATOMIC_RELAXED) &&
	    trip->name_sequence == slot->name_sequence)
		return;
	trip->name_sequence = slot->name_sequence;
	slot_identify(slot, &trip->identity);
	trip->has_several_threads |= serial && serial != trip->identity.serial;
}

struct trip *trip_new(struct source *collector)
{
	const struct tally_layout *layout = &collector_of(collector)->drain.layout;
	const size_t words =
		offsetof(struct odometer, unseen) / sizeof(__u64) + layout->settings.odometer_words;
	struct trip *trip = calloc(1, sizeof(*trip) + 3 * words * sizeof(__u64));
	struct error ignored;

	if (!trip)
		return NULL;
	trip->collector = collector_of(collector);
	trip->layout = *layout;
	trip->size = words * sizeof(__u64);
	trip->needs_cut = layout->settings.counter_count || layout->settings.total_count;
	trip->start.odometer = (struct odometer *)trip->room;
	trip->end.odometer = (struct odometer *)(trip->room + words);
	trip->sum = (struct odometer *)(trip->room + 2 * words);
	/* If the thread's arrival was missed, this spares its first pairs the doubt. */
	if (!find_odometer(trip, own_tid()) || !is_seen_to_run(trip->live))
		cut(trip->collector, &ignored);
	return trip;
}

int trip_begin(struct trip *trip, struct error *error)
{
	const pid_t tid = own_tid();

	if (trip->needs_cut && cut(trip->collector, error))
		return -1;
	trip->tid = tid;
	trip->has_start = (trip->live && owner_of(trip->live) == tid) || find_odometer(trip, tid);
	if (!trip->has_start) {
		trip->start.now_ns = hooks_clock_ns(trip);
		return 0;
	}
	if (trip->start.odometer->tid == tid && trip->identity.serial &&
	    is_unchanged(trip, &trip->start.now_ns))
		return 0;
	identify(trip);
	look(trip, &trip->start);
	return 0;
}

/* The time since the last hook: on a CPU, unless the thread's arrival there was missed. */
static uint64_t running_since_hook(const struct sight *sight, struct unseen *unseen)
{
	const uint64_t ns = sight->now_ns - sight->odometer->since_ns;

	if (is_seen_to_run(sight->odometer))
		return ns;
	if (!ns)
		return 0;
	unseen->times++;
	unseen->ns += ns;
	unseen->run_margin_ns += ns;
	return 0;
}

/* What was unseen may reach back before the begin, but nothing in a pair outlasts the pair. */
static void limit_to_pair(const struct settings *settings, struct odometer *pair, uint64_t ns)
{
	struct tally *tally = odometer_tally(pair);

	tally->on_cpu_ns = MIN(tally->on_cpu_ns, ns);
	pair->unseen.ns = MIN(pair->unseen.ns, ns);
	pair->unseen.run_margin_ns = MIN(pair->unseen.run_margin_ns, ns);
	for (enum wait wait = WAIT_RUNQUEUE;
	     settings->wants_waits && wait < (settings->wants_sleeps ? WAIT_COUNT : FIRST_SLEEP);
	     wait++) {
		__u64 *sum = wait_sum(tally_waits(tally, settings), wait);

		*sum = MIN(*sum, ns - tally->on_cpu_ns);
	}
}

static void add_words(const struct trip *trip, struct odometer *sum, const struct odometer *part,
		      uint64_t sign)
{
	__u64 *to = (__u64 *)&sum->unseen;
	const __u64 *from = (const __u64 *)&part->unseen;

	for (uint32_t i = 0; i < trip->layout.settings.odometer_words; i++)
		to[i] += sign * from[i];
}

static void add_pair(struct trip *trip, uint64_t elapsed_ns)
{
	struct odometer *pair = trip->end.odometer;
	struct tally *tally = odometer_tally(pair);

	add_words(trip, pair, trip->start.odometer, -1);
	tally->on_cpu_ns += running_since_hook(&trip->end, &pair->unseen) -
			    running_since_hook(&trip->start, &pair->unseen);
	/* With no hook in it, the thread has most likely run throughout. */
	if (pair->since_ns == trip->start.odometer->since_ns)
		tally->on_cpu_ns = elapsed_ns;
	tally->slices += !trip->needs_cut;
	if (pair->unseen.times)
		limit_to_pair(&trip->layout.settings, pair, elapsed_ns);
	if (pair->failed_reads)
		trip->sum->fault |= pair->fault;
	add_words(trip, trip->sum, pair, 1);
}

static enum reason reason_for_no_account(const struct maps *maps)
{
	return maps_slots_touched(maps) == maps->settings.slot_count ? REASON_TABLE_FULL :
								       REASON_MISSED_SWITCH;
}

/* Returns when the pair ended. */
static uint64_t end_pair(struct trip *trip)
{
	uint64_t now_ns;

	if (!trip->has_start) {
		trip->lost_pairs |= reason_for_no_account(&trip->collector->maps);
		return hooks_clock_ns(trip);
	}
	if (trip->identity.serial && is_unchanged(trip, &now_ns)) {
		odometer_tally(trip->sum)->on_cpu_ns += now_ns - trip->start.now_ns;
		odometer_tally(trip->sum)->slices++;
		return now_ns;
	}
	look(trip, &trip->end);
	if (trip->start.odometer->tid != trip->tid || trip->end.odometer->tid != trip->tid ||
	    trip->end.odometer->account != trip->start.odometer->account) {
		trip->lost_pairs |= REASON_CGROUP_MOVE;
		return hooks_clock_ns(trip);
	}
	trip->lacks_books |= !trip->needs_cut && !is_seen_to_run(trip->end.odometer);
	identify(trip);
	add_pair(trip, trip->end.now_ns - trip->start.now_ns);
	return trip->end.now_ns;
}

bool trip_is_callers(const struct trip *trip)
{
	return own_tid() == trip->tid;
}

int trip_end(struct trip *trip, struct error *error)
{
	const uint64_t offset_ns = trip->collector->programs.uptime_offset_ns;
	uint64_t end_ns;

	if (!trip_is_callers(trip)) {
		error_usage(error, "another thread has begun this region");
		return error_hint(
			error,
			"give each thread a region of its own; if that one has gone, reset it");
	}
	if (trip->needs_cut && cut(trip->collector, error))
		return -1;
	end_ns = end_pair(trip);
	trip->elapsed_ns += subtract_saturating(end_ns, trip->start.now_ns);
	trip->last_ns = end_ns - offset_ns;
	if (!trip->first_ns)
		trip->first_ns = trip->start.now_ns - offset_ns;
	return 0;
}

void trip_clear(struct trip *trip)
{
	memset(trip->sum, 0, trip->size);
	trip->elapsed_ns = 0;
	trip->lost_pairs = 0;
	trip->lacks_books = false;
	trip->first_ns = 0;
	trip->has_several_threads = false;
	trip->identity.serial = 0;
}

static uint64_t margin_of(const struct trip *trip, enum event_input input)
{
	const struct unseen *unseen = &trip->sum->unseen;

	if (task_events[input].wait)
		return unseen->ns;
	if (input == INPUT_ON_CPU_TIME)
		return unseen->run_margin_ns;
	if (trip->lacks_books)
		return MARGIN_UNKNOWN;
	switch (input) {
	case INPUT_SWITCHES:
		return unseen->switches;
	case INPUT_MIGRATIONS:
	case INPUT_VOLUNTARY_SWITCHES:
	case INPUT_INVOLUNTARY_SWITCHES:
		return unseen->times + unseen->switches;
	case INPUT_USER_TIME:
	case INPUT_SYSTEM_TIME:
		return unseen->ns;
	default:
		return MARGIN_UNKNOWN;
	}
}

/* Only the reader can tell later whether a counter was multiplexed, where the hooks cannot. */
static uint64_t unverified_counters(const struct tally_layout *layout)
{
	uint64_t counters = 0;

	for (size_t i = 0; !layout->settings.has_read_value && i < layout->events->count; i++)
		if (layout->events->infos[i].can_rotate && layout->counters[i] >= 0)
			counters |= UINT64_C(1) << layout->counters[i];
	return counters;
}

static void doubt_reading(const struct trip *trip, size_t event, struct usage *usage)
{
	const struct event_list *events = trip->layout.events;
	struct reading *reading = &usage->readings[event];

	/* Where the TSC is unstable, perf's clock stands still between ticks, and hides a gap. */
	if (events->infos[event].can_rotate && !reading->count && !reading->enabled_ns)
		reading->enabled_ns = usage->on_cpu_ns;
	if (reading_has_gap(reading))
		reading->reasons |= trip->sum->fault;
	if (trip->sum->unseen.times) {
		reading->reasons |= REASON_MISSED_SWITCH;
		reading->margin =
			add_saturating(reading->margin, margin_of(trip, events->inputs[event]));
	}
	if (trip->lost_pairs) {
		reading->reasons |= trip->lost_pairs;
		reading->margin = MARGIN_UNKNOWN;
	}
}

void trip_read(struct trip *trip, struct thread_sample *sample)
{
	struct tally *tally = odometer_tally(trip->sum);
	struct usage *usage = &sample->usage;

	sample->identity = trip->identity;
	if (trip->has_several_threads || !trip->identity.serial) {
		sample->identity.tid = ID_HIDDEN;
		strcpy(sample->identity.comm, "*");
	}
	usage->on_cpu_ns = tally->on_cpu_ns;
	usage->slices = tally->slices;
	usage->on_cpu_margin_ns =
		trip->lost_pairs ? MARGIN_UNKNOWN : trip->sum->unseen.run_margin_ns;
	tally_read(&trip->layout, tally, unverified_counters(&trip->layout), usage->readings);
	for (size_t event = 0; event < trip->layout.events->count; event++)
		doubt_reading(trip, event, usage);
}

uint64_t trip_elapsed_ns(const struct trip *trip)
{
	return trip->elapsed_ns;
}

void trip_dates(const struct trip *trip, uint64_t *started_ns, uint64_t *ended_ns)
{
	const uint64_t offset_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);

	*started_ns = trip->first_ns + offset_ns;
	*ended_ns = trip->last_ns + offset_ns;
}

void trip_update_overhead(const struct trip *trip, struct overhead *overhead)
{
	activity_report_switches(&trip->collector->cpus, &trip->collector->at_start, overhead);
}

struct losses trip_losses(const struct trip *trip)
{
	return (struct losses){ .missed_switches = trip->sum->unseen.times,
				.failed_reads = trip->sum->failed_reads };
}
