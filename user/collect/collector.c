// SPDX-License-Identifier: MIT
#include "collect/collector.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/libbpf.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "collect/activity.h"
#include "collect/cpus.h"
#include "collect/drain.h"
#include "collect/labels/cgroup_names.h"
#include "collect/labels/labeller.h"
#include "collect/loading/probe.h"
#include "collect/read_cost.h"
#include "collect/targets/cgroups.h"
#include "collect/targets/tasks.h"
#include "collect/turns/turns.h"

#define DEFAULT_SLOT_COUNT 16384

struct collector {
	struct source source; /* its descriptor is an epoll set: rings, targets and turns */
	char *target;
	struct cpu_place *places;
	bool has_read_value;
	struct event_list *events;
	struct counters *counters;
	struct programs programs;
	struct maps maps;
	struct cpus cpus;
	struct drain drain;
	struct turns turns;

	struct cgroup_mount cgroup_mount;
	struct cgroup_names cgroup_names;
	struct cgroup_targets cgroup_targets;
	struct task_targets task_targets;
	struct labeller *labeller; /* NULL unless labels are wanted */
	bool follows_command;
	bool announces_sleepers;

	struct ring_buffer *ringbuf;
	bool wants_snapshot;

	struct snapshot snapshot;
	struct activity at_start;
	struct read_cost read_cost;
	struct hook_meter meter;
	uint64_t slices; /* of targets, in all snapshots so far */
	uint64_t start_ns;
	uint64_t flushed_ns;
	uint64_t counted_ns; /* since the last snapshot */
};

/* Half as much again as the host's threads, since those that come and go need room too. */
static uint32_t default_slot_count(void)
{
	char *load = file_read("/proc/loadavg");
	const char *threads = load ? strchr(load, '/') : NULL;
	const unsigned long wanted = threads ? strtoul(threads + 1, NULL, 10) * 3 / 2 : 0;

	free(load);
	if (wanted > COLLECTOR_MAX_THREADS)
		return COLLECTOR_MAX_THREADS;
	return wanted > DEFAULT_SLOT_COUNT ? (uint32_t)wanted : DEFAULT_SLOT_COUNT;
}

static enum scope scope_of(const struct target *target)
{
	if (target->kind == TARGET_HOST)
		return SCOPE_HOST;
	return target->kind == TARGET_CGROUPS ? SCOPE_CGROUPS : SCOPE_TASKS;
}

static unsigned int wanted_labels(const struct collector_options *options)
{
	return options->needs >> NEED_LABELS_SHIFT;
}

static struct settings choose_settings(const struct collector *collector,
				       const struct collector_options *options)
{
	const struct event_list *events = collector->events;
	struct settings settings = {
		.mount_id = collector->cgroup_mount.id,
		.has_patterns = collector->cgroup_targets.pattern_count > 0,
		.slot_count = options->max_threads ? options->max_threads : default_slot_count(),
		.counter_count = (uint32_t)counters_count(collector->counters),
		.scope = scope_of(&options->target),
		.hierarchy = collector->cgroup_mount.hierarchy,
		.inherit = !options->target.no_inherit,
		.has_read_value = collector->has_read_value,
		.reference = NO_COUNTER,
		.wants_process_ends = !!(options->needs & NEED_PROCESS_ENDS),
		.wants_uids = !!(options->needs & NEED_LABEL(LABEL_USER)),
		.wants_commands = labels_need_commands(wanted_labels(options)),
	};
	struct timespec tick = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	settings.tick_ns = (uint32_t)tick.tv_nsec;
	if (getrandom(&settings.path_seed, sizeof(settings.path_seed), GRND_INSECURE) < 0 ||
	    !settings.path_seed)
		settings.path_seed = GOLDEN_RATIO;
	for (size_t i = 0; i < events->count; i++) {
		const enum event_input input = events->inputs[i];

		settings.can_rotate |= events->infos[i].can_rotate && collector->has_read_value;
		if (events->infos[i].is_reference && events->infos[i].support == SUPPORT_COUNTS)
			settings.reference = (uint8_t)counters_index(collector->counters, i);
		settings.wants_migrations |= input == INPUT_MIGRATIONS;
		if (task_events[input].needs_total && !settings.total_number[input])
			settings.total_number[input] = ++settings.total_count;
	}
	return settings;
}

static int find_cgroups(struct collector *collector, const struct collector_options *options,
			struct error *error)
{
	const bool are_targets = options->target.kind == TARGET_CGROUPS;
	struct cgroup_targets *targets = &collector->cgroup_targets;

	if (!(options->needs & NEED_CGROUPS) && !are_targets)
		return 0;
	if (cgroup_mount_find(&collector->cgroup_mount, error) &&
	    (are_targets || !options->cgroups_are_optional))
		return -1;
	collector->cgroup_names.mount = &collector->cgroup_mount;
	if (wanted_labels(options) & LABELS_OF_RUNTIME)
		collector->cgroup_names.runtimes = runtimes_new("");
	collector->drain.cgroups = &collector->cgroup_names;
	if (are_targets &&
	    cgroup_targets_resolve(targets, &options->target, &collector->cgroup_mount, error))
		return -1;
	collector->source.run.cgroups = targets->at_start.items;
	collector->source.run.cgroup_count = targets->at_start.count;
	return 0;
}

static int open_counters(struct collector *collector, const struct collector_options *options,
			 struct error *error)
{
	const struct target *target = &options->target;

	if (cpus_choose(&collector->cpus, target->has_cpus ? &target->cpus : NULL,
			options->spare_isolated_cpus, error))
		return -1;
	/* Before perf is asked, so that a plain user hears of all that is missing at once. */
	collector->has_read_value = !options->without_read_value && !probe_read_value(error);
	if (!collector->has_read_value && probe_privileges(error))
		return -1;
	collector->counters = counters_open(collector->events, &collector->cpus.online, error);
	collector->cpus.counters = collector->counters;
	collector->drain.counters = collector->counters;
	return collector->counters ? 0 : -1;
}

static int load_programs(struct collector *collector, const struct collector_options *options,
			 struct error *error)
{
	const struct cgroup_targets *targets = &collector->cgroup_targets;
	const struct settings settings = choose_settings(collector, options);
	const struct programs_options choice = {
		.lists_tasks = options->target.kind == TARGET_TASKS ||
			       (settings.wants_commands && !collector->follows_command),
		.announces_sleepers = collector->announces_sleepers,
		.target_cgroups = (uint32_t)targets->named_count,
	};

	maps_plan(&collector->maps, &settings, cpus_limit(&collector->cpus));
	if (programs_load(&collector->programs, &collector->maps, &choice, error))
		return -1;
	for (uint32_t i = 0; i < targets->named_count; i++)
		if (programs_add_target_cgroup(
			    &collector->programs,
			    cgroup_target_hash(&targets->named[i], settings.path_seed), i + 1,
			    error))
			return -1;
	collector->maps.shared->paused = true;
	maps_arm_wakeup(&collector->maps);
	if (cpus_prepare(&collector->cpus, error))
		return -1;
	read_cost_measure(&collector->read_cost, &collector->cpus, collector->events);
	return 0;
}

static int on_ringbuf_record(void *context, void *record, size_t size)
{
	struct collector *collector = context;

	if (size > offsetof(struct cgroup_record, name))
		cgroup_names_learn(&collector->cgroup_names, record, size);
	else
		collector->wants_snapshot = true;
	return 0;
}

static void consume_ringbuf(void *context)
{
	struct collector *collector = context;

	ring_buffer__consume(collector->ringbuf);
	cgroup_names_look_up_news(&collector->cgroup_names);
}

static int listen_to_hooks(struct collector *collector, struct error *error)
{
	const int fd = programs_ringbuf_fd(&collector->programs);
	struct epoll_event readable = { .events = EPOLLIN };

	collector->ringbuf = ring_buffer__new(fd, on_ringbuf_record, collector, NULL);
	if (collector->ringbuf)
		collector->source.fd = epoll_create1(EPOLL_CLOEXEC);
	if (collector->source.fd < 0 ||
	    epoll_ctl(collector->source.fd, EPOLL_CTL_ADD, fd, &readable))
		return error_system(error, errno, "cannot open the ring buffer");
	return 0;
}

static int attach_hooks(struct collector *collector, const struct target *target,
			struct error *error)
{
	struct event_list *events = collector->events;

	if (programs_attach(&collector->programs, &collector->maps.settings, error))
		return -1;
	for (size_t i = 0; i < events->count; i++)
		if (task_events[events->inputs[i]].needs_total &&
		    !(collector->programs.kept_totals >> events->inputs[i] & 1))
			events->infos[i].support = SUPPORT_NONE;
	if (target->kind != TARGET_TASKS)
		return 0;
	collector->task_targets.maps = &collector->maps;
	collector->task_targets.epoll_fd = collector->source.fd;
	if (task_targets_resolve(&collector->task_targets, target, &collector->programs, error))
		return -1;
	collector->source.run.uncounted_descendants = collector->task_targets.uncounted_descendants;
	return 0;
}

static int open_labeller(struct collector *collector, const struct collector_options *options,
			 struct error *error)
{
	if (!wanted_labels(options))
		return 0;
	collector->labeller = collector->drain.labeller =
		labeller_open(wanted_labels(options), options->name_rules, &collector->programs,
			      &collector->maps, collector->source.fd, error);
	if (!collector->labeller)
		return -1;
	if (!collector->maps.settings.wants_commands || collector->follows_command)
		return 0;
	return labeller_meet_running(collector->labeller, error);
}

static struct collector *collector_of(const struct source *source)
{
	return (struct collector *)source;
}

static void collector_close(struct source *source)
{
	struct collector *collector = collector_of(source);

	turns_close(&collector->turns);
	labeller_close(collector->labeller);
	task_targets_free(&collector->task_targets);
	if (collector->source.fd >= 0)
		close(collector->source.fd);
	ring_buffer__free(collector->ringbuf);
	maps_close(&collector->maps);
	programs_close(&collector->programs);
	if (collector->counters)
		counters_close(collector->counters);
	drain_free(&collector->drain);
	cgroup_targets_free(&collector->cgroup_targets);
	cgroup_names_free(&collector->cgroup_names);
	cgroup_mount_free(&collector->cgroup_mount);
	free(collector->target);
	free(collector->places);
	free(collector);
}

static int flush(struct collector *collector, uint64_t epoch, bool counting, struct error *error)
{
	const bool was_counting = collector->cpus.state.counting;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (cpus_flush(&collector->cpus, epoch, counting, error))
		return -1;
	/* Counted time takes in the flushes at both ends, so that no slice lies outside it. */
	if (was_counting) {
		now_ns = clock_ns(CLOCK_MONOTONIC);
		collector->counted_ns += now_ns - collector->flushed_ns;
	}
	collector->flushed_ns = now_ns;
	return 0;
}

static void start_meter(struct collector *collector)
{
	collector->meter = (struct hook_meter){
		.bare_ns = collector->read_cost.bare_ns,
		.read_ns = collector->read_cost.all_ns,
		.window_start = activity_of_counted(&collector->cpus, 0),
	};
}

static void report_load(struct collector *collector, struct snapshot *snapshot)
{
	struct hook_work work;

	for (size_t i = 0; i < snapshot->cpu_count; i++)
		collector->slices += snapshot->cpus[i].total.slices;
	work = activity_of_counted(&collector->cpus, collector->slices);
	hook_meter_update(&collector->meter, &work,
			  (unsigned int)cpu_list_count(&collector->cpus.online));
	snapshot->overhead.map_bytes += array_size(&collector->turns.table.array);
	snapshot->overhead.read_ns = collector->read_cost.all_ns;
	snapshot->overhead.peak = collector->meter.peak;
}

static void report_times(struct collector *collector, struct snapshot *snapshot)
{
	snapshot->period_ns = collector->flushed_ns - collector->start_ns - snapshot->time_ns;
	snapshot->time_ns += snapshot->period_ns;
	snapshot->uptime_ns = collector->flushed_ns + collector->programs.uptime_offset_ns;
	snapshot->realtime_ns =
		clock_ns(CLOCK_REALTIME) - (clock_ns(CLOCK_MONOTONIC) - collector->flushed_ns);
	snapshot->counted_ns = collector->counted_ns;
	collector->counted_ns = 0;
}

static const struct snapshot *collector_snapshot(struct source *source, bool last,
						 struct error *error)
{
	struct collector *collector = collector_of(source);
	struct snapshot *snapshot = &collector->snapshot;
	const uint64_t earlier_misses = snapshot->losses.recursion_misses;
	struct drain_request request = {
		.epoch = collector->cpus.state.epoch,
		.cpus = &collector->cpus.seen,
		.is_last = last,
	};

	/*
	 * This snapshot answers the wake-ups so far. One that comes from here on stands for the
	 * next, since the hooks do not send it twice.
	 */
	consume_ringbuf(collector);
	collector->wants_snapshot = false;
	maps_arm_wakeup(&collector->maps);
	if (flush(collector, request.epoch + 1, collector->cpus.state.counting && !last, error) ||
	    cpus_reopen_counters(&collector->cpus, &request.unverified, error))
		return NULL;
	if (maps_span_count(&collector->maps, request.epoch) &&
	    programs_audit(&collector->programs, maps_slots_touched(&collector->maps),
			   request.epoch, error))
		return NULL;
	consume_ringbuf(collector);
	if (collector->drain.cgroups)
		cgroup_names_sweep(&collector->cgroup_names, &collector->maps);
	cgroup_targets_refresh(&collector->cgroup_targets);
	activity_report(&collector->cpus, &collector->at_start, snapshot);
	/* A child whose birth was skipped stays no target, and so do its descendants. */
	request.hooks_skipped =
		snapshot->losses.recursion_misses >
		(collector->maps.settings.scope == SCOPE_TASKS ? 0 : earlier_misses);
	turns_note_flush(&collector->turns);
	report_times(collector, snapshot);
	snapshot->is_last = last;
	if (collector->labeller)
		labeller_prepare(collector->labeller);
	drain_epoch(&collector->drain, &request, snapshot);
	turns_note_snapshot(&collector->turns, snapshot);
	report_load(collector, snapshot);
	if (collector->labeller)
		labeller_label(collector->labeller, collector->drain.threads, snapshot);
	snapshot->losses.unnamed_cgroups = collector->cgroup_names.unnamed;
	return snapshot;
}

static int collector_set_paused(struct source *source, bool paused, struct error *error)
{
	struct collector *collector = collector_of(source);

	return flush(collector, collector->cpus.state.epoch, !paused, error);
}

/* What the threads of the previous run did after its last snapshot is no part of the next. */
static int discard_leftovers(struct collector *collector, struct error *error)
{
	if (collector->follows_command)
		maps_clear_tid_flags(&collector->maps);
	return collector_snapshot(&collector->source, true, error) ? 0 : -1;
}

static int collector_start(struct source *source, bool paused, pid_t command, struct error *error)
{
	struct collector *collector = collector_of(source);

	if (source->run.started_ns && discard_leftovers(collector, error))
		return -1;
	if (collector->announces_sleepers &&
	    programs_announce_sleepers(&collector->programs, consume_ringbuf, collector, error))
		return -1;
	if (!source->run.started_ns)
		start_meter(collector);
	collector->snapshot.time_ns = 0;
	collector->snapshot.losses = (struct losses){ 0 };
	collector->at_start = activity_read(&collector->cpus);
	if (collector_set_paused(source, paused, error))
		return -1;
	collector->start_ns = collector->flushed_ns;
	source->run.started_ns = clock_ns(CLOCK_REALTIME);
	if (!collector->snapshot.booted_ns)
		collector->snapshot.booted_ns = source->run.started_ns - clock_ns(CLOCK_MONOTONIC) -
						collector->programs.uptime_offset_ns;
	if (collector->follows_command)
		__atomic_store_n(&collector->maps.shared->awaited_pid, command, __ATOMIC_SEQ_CST);
	return 0;
}

static uint64_t collector_now(UNUSED const struct source *source)
{
	return clock_ns(CLOCK_MONOTONIC);
}

/* To free slots, to reopen counters, or to end a block. */
static bool collector_wants_snapshot(const struct source *source)
{
	const struct collector *collector = collector_of(source);

	return collector->wants_snapshot || collector->turns.state == TURNS_BLOCK_IS_OVER;
}

static bool collector_attend(struct source *source)
{
	struct collector *collector = collector_of(source);

	consume_ringbuf(collector);
	if (collector->labeller)
		labeller_attend(collector->labeller);
	turns_attend(&collector->turns);
	return !task_targets_gone(&collector->task_targets);
}

static const struct source_ops ops = {
	.start = collector_start,
	.set_paused = collector_set_paused,
	.now = collector_now,
	.wants_snapshot = collector_wants_snapshot,
	.attend = collector_attend,
	.snapshot = collector_snapshot,
	.close = collector_close,
};

static void describe_run(struct collector *collector, const struct collector_options *options)
{
	struct run_info *run = &collector->source.run;

	run->events = (struct event_set){ collector->events->infos, collector->events->count };
	run->event_note = collector->events->note[0] ? collector->events->note : NULL;
	run->read_ns = collector->read_cost.is_timed ? collector->read_cost.event_ns : NULL;
	run->target = collector->target = target_describe(&options->target);
	if (options->needs & NEED_PLACES)
		run->places = collector->places =
			cpus_read_places(&collector->cpus, &run->place_count);
}

struct source *collector_open(const struct collector_options *options, struct event_list *events,
			      struct error *error)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));
	struct rlimit locked_memory;
	bool failed;

	collector->events = events;
	collector->source = (struct source){ .ops = &ops, .fd = -1 };
	collector->follows_command = options->target.kind == TARGET_COMMAND;
	collector->announces_sleepers = options->needs & NEED_SLEEPERS;
	collector->cpus =
		(struct cpus){ .programs = &collector->programs, .maps = &collector->maps };
	collector->drain = (struct drain){ .maps = &collector->maps,
					   .events = events,
					   .pieces = &collector->turns.table,
					   .targets = &collector->cgroup_targets };
	collector->snapshot.has_idle = options->target.kind == TARGET_HOST;

	/* libbpf raises this limit if it cannot tell that the kernel no longer heeds it. */
	getrlimit(RLIMIT_MEMLOCK, &locked_memory);
	failed = find_cgroups(collector, options, error) ||
		 open_counters(collector, options, error) ||
		 load_programs(collector, options, error) || listen_to_hooks(collector, error) ||
		 attach_hooks(collector, &options->target, error) ||
		 open_labeller(collector, options, error);
	setrlimit(RLIMIT_MEMLOCK, &locked_memory);
	if (failed) {
		collector_close(&collector->source);
		return NULL;
	}
	collector->turns = (struct turns){ .programs = &collector->programs,
					   .cpus = &collector->cpus,
					   .epoll_fd = collector->source.fd };
	turns_open(&collector->turns, events);
	describe_run(collector, options);
	return &collector->source;
}
