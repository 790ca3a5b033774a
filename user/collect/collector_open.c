// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/undo.h"
#include "collect/collector.h"
#include "collect/collector_state.h"
#include "collect/loading/probe.h"
#include "collect/topology.h"

#define DEFAULT_SLOT_COUNT 16384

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

bool collector_is_told_to_fall_back(void)
{
	const char *setting = getenv("BPFSTAT_NO_READ_VALUE");

	return setting && !strcmp(setting, "1");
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
	const bool has_patterns = collector->cgroup_targets.pattern_count;
	struct settings settings = {
		.mount_id = collector->cgroup_mount.id,
		.has_patterns = has_patterns,
		.slot_count = options->max_threads ? options->max_threads : default_slot_count(),
		.counter_count = (uint32_t)counters_count(collector->counters),
		.tracepoint_count = collector->probes.tracepoint_count,
		.scope = scope_of(&options->target),
		/* A pattern is tried on each thread's cgroup, and takes it off the total. */
		.grain = has_patterns ? MIN(options->grain, GRAIN_CGROUP) : options->grain,
		.hierarchy = collector->cgroup_mount.hierarchy,
		.inherit = !options->target.no_inherit,
		.has_lone_threads = options->target.tid_count > 0,
		.counts_itself = options->target.is_self,
		.has_read_value = collector->has_read_value,
		.reference = NO_COUNTER,
		.leaves_cpus_out = collector->cpus.leaves_some_out,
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
		settings.wants_waits |= task_events[input].wait != WAIT_NONE;
		settings.wants_throttling |= task_events[input].wait == WAIT_THROTTLED;
		settings.wants_sleeps |= wait_is_sleep(task_events[input].wait);
		settings.wants_migrations |= input == INPUT_MIGRATIONS;
		if (task_events[input].needs_total && !settings.total_number[input])
			settings.total_number[input] = ++settings.total_count;
	}
	settings.wants_blame = settings.wants_waits && options->needs & NEED_BLAME;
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
	if (!collector->counters)
		return -1;
	probes_plan(&collector->probes, collector->events);
	return 0;
}

static bool has_software_counter(const struct counters *counters)
{
	for (size_t counter = 0; counter < counters_count(counters); counter++)
		if (counters_is_plain_software(counters, counter))
			return true;
	return false;
}

static int load_programs(struct collector *collector, const struct collector_options *options,
			 struct error *error)
{
	const struct cgroup_targets *targets = &collector->cgroup_targets;
	const struct settings settings = choose_settings(collector, options);
	const struct programs_options choice = {
		.lists_tasks = options->target.kind == TARGET_TASKS ||
			       (settings.wants_commands && !collector->follows_command),
		/* That takes two passes over the kernel's BTF, and a COMMAND may be brief. */
		.locates_counts =
			!collector->follows_command && has_software_counter(collector->counters),
		.announces_sleepers = settings.wants_waits || options->needs & NEED_SLEEPERS,
		.target_cgroups = (uint32_t)targets->named_count,
	};

	collector->announces_sleepers = choice.announces_sleepers;
	if (settings.wants_waits)
		collector->drain.waits = &collector->waits;
	maps_plan(&collector->maps, &settings, cpus_limit(&collector->cpus));
	tally_layout_init(&collector->drain.layout, &collector->maps.settings, collector->events,
			  collector->counters);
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

static int attach_hooks(struct collector *collector, const struct target *target,
			struct error *error)
{
	struct event_list *events = collector->events;

	if (probes_attach(&collector->probes, events, &collector->programs, error) ||
	    programs_attach(&collector->programs, &collector->maps.settings, error))
		return -1;
	for (size_t i = 0; i < events->count; i++)
		if ((task_events[events->inputs[i]].needs_total || events->infos[i].wait) &&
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

static void describe_run(struct collector *collector, const struct collector_options *options)
{
	struct run_info *run = &collector->source.run;

	run->events = event_list_set(collector->events);
	run->event_note = collector->events->note[0] ? collector->events->note : NULL;
	run->read_ns = collector->read_cost.event_ns;
	run->target = collector->target = target_describe(&options->target);
	if (options->needs & NEED_PLACES)
		run->places = collector->places =
			topology_read(&collector->cpus.online, options->needs, &run->place_count);
}

/* libbpf raises this limit if it cannot tell that the kernel no longer heeds it. */
static void restore_locked_memory(void *before)
{
	struct rlimit now;

	if (!getrlimit(RLIMIT_MEMLOCK, &now) && now.rlim_cur == RLIM_INFINITY)
		setrlimit(RLIMIT_MEMLOCK, before);
}

static int set_up(struct collector *collector, const struct collector_options *options,
		  struct error *error)
{
	struct rlimit locked_memory;
	bool failed;
	UNDO_WITHOUT_MEMORY(restore_locked_memory, &locked_memory);

	getrlimit(RLIMIT_MEMLOCK, &locked_memory);
	failed = find_cgroups(collector, options, error) ||
		 open_counters(collector, options, error) ||
		 load_programs(collector, options, error) || collector_listen(collector, error) ||
		 attach_hooks(collector, &options->target, error) ||
		 open_labeller(collector, options, error);
	restore_locked_memory(&locked_memory);
	return failed ? -1 : 0;
}

static void undo_collector(void *source)
{
	collector_abandon(source, false);
}

struct source *collector_open(const struct collector_options *options, struct event_list *events,
			      struct error *error)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));
	UNDO_WITHOUT_MEMORY(undo_collector, &collector->source);

	collector->events = events;
	collector->source = (struct source){ .ops = &collector_ops, .fd = -1 };
	collector->follows_command = options->target.kind == TARGET_COMMAND;
	collector->turns.timer = -1;
	collector->waits.cpus = &collector->cpus;
	collector->waits.has_no_rests = options->needs & NEED_NO_RESTS;
	collector->cpus =
		(struct cpus){ .programs = &collector->programs, .maps = &collector->maps };
	collector->drain = (struct drain){ .maps = &collector->maps,
					   .events = events,
					   .firings = { .maps = &collector->maps,
							.probes = &collector->probes },
					   .pieces = &collector->turns.table,
					   .targets = &collector->cgroup_targets };
	collector->snapshot.has_idle = options->target.kind == TARGET_HOST;

	if (set_up(collector, options, error)) {
		collector_ops.close(&collector->source);
		return NULL;
	}
	collector->turns = (struct turns){ .programs = &collector->programs,
					   .cpus = &collector->cpus,
					   .epoll_fd = collector->source.fd };
	turns_open(&collector->turns, events);
	describe_run(collector, options);
	return &collector->source;
}
