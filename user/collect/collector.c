// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>

#include <bpf/libbpf.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "collect/collector.h"
#include "collect/collector_state.h"

/* A search of all tasks is worth it when such a part of the table is free. */
#define ROOM_FOR_SLEEPERS 8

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
	cgroup_names_look_up_pending(&collector->cgroup_names);
}

int collector_listen(struct collector *collector, struct error *error)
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
	probes_detach(&collector->probes);
	probes_free(&collector->probes);
	if (collector->counters)
		counters_close(collector->counters);
	waits_free(&collector->waits);
	drain_free(&collector->drain);
	cgroup_targets_free(&collector->cgroup_targets);
	cgroup_names_free(&collector->cgroup_names);
	cgroup_mount_free(&collector->cgroup_mount);
	free(collector->read_cost.event_ns);
	free(collector->target);
	free(collector->places);
	free(collector);
}

void collector_abandon(struct source *source, bool is_inherited)
{
	struct collector *collector = collector_of(source);

	turns_abandon(&collector->turns);
	labeller_abandon(collector->labeller, is_inherited);
	exit_watch_abandon(&collector->task_targets.watch);
	descriptor_close(&source->fd);
	ring_buffer__free(collector->ringbuf);
	/* A child has not got these mappings, and may have others in their place. */
	if (!is_inherited) {
		piece_table_close(&collector->turns.table);
		maps_close(&collector->maps);
	}
	programs_close(&collector->programs);
	probes_detach(&collector->probes);
	counters_abandon(collector->counters);
}

/* By the hooks' clock. */
static int read_clock(const struct collector *collector, uint64_t *now_ns, struct error *error)
{
	if (collector->drain.waits)
		return programs_read_clock(&collector->programs, now_ns, error);
	*now_ns = clock_ns(CLOCK_MONOTONIC) + collector->programs.uptime_offset_ns;
	return 0;
}

/* After an epoch with a missed switch: who else has run unseen? */
static bool needs_audit(const struct collector *collector, uint64_t ended_epoch)
{
	return ended_epoch != collector->cpus.state.epoch &&
	       maps_span_count(&collector->maps, ended_epoch);
}

/*
 * Counted time takes in the flushes at both ends, so that no slice lies outside it. Where a
 * thread's times must add up, it leaves them out instead, so that all of it is in some slice or
 * wait.
 */
static int flush(struct collector *collector, uint64_t epoch, bool counting, struct error *error)
{
	const struct flush_arguments before = collector->cpus.state;
	struct waits *waits = collector->drain.waits;
	uint64_t before_ns = 0, after_ns = 0, now_ns;

	if (read_clock(collector, &before_ns, error))
		return -1;
	collector->maps.shared->edge_ns = before_ns;
	if (cpus_flush(&collector->cpus, epoch, counting, error) ||
	    read_clock(collector, &after_ns, error))
		return -1;
	now_ns = before.counting == collector->maps.settings.wants_sleeps ? before_ns : after_ns;
	now_ns -= collector->programs.uptime_offset_ns;
	if (before.counting)
		collector->counted_ns += now_ns - collector->flushed_ns;
	collector->flushed_ns = now_ns;

	if (waits && before.counting)
		return waits_end_window(waits, before.epoch, before_ns, after_ns,
					needs_audit(collector, before.epoch), error);
	if (waits && counting)
		waits_resume(waits, before_ns, after_ns);
	if (!needs_audit(collector, before.epoch))
		return 0;
	return programs_audit(&collector->programs, maps_slots_touched(&collector->maps),
			      before.epoch, error);
}

static uint32_t free_slots(const struct maps *maps)
{
	return maps->settings.slot_count - maps_slots_used(maps);
}

static int announce(struct collector *collector, enum slots_for what, struct error *error)
{
	collector->maps.shared->slots_for = (uint8_t)what;
	return programs_announce_sleepers(&collector->programs, consume_ringbuf, collector, error);
}

/* Sleepers never give a slot back. If not all of them fit, it is kept for threads that run. */
static int announce_sleepers(struct collector *collector, struct error *error)
{
	const int wanted =
		collector->drain.waits ? announce(collector, SLOTS_FOR_NOBODY, error) : 0;
	const enum slots_for what = (uint32_t)wanted <= free_slots(&collector->maps) ?
					    SLOTS_FOR_ALL :
					    SLOTS_FOR_RUNNABLE;

	if (wanted < 0)
		return -1;
	collector->maps.shared->lacks_slots = false;
	return announce(collector, what, error) < 0 ? -1 : 0;
}

/* A thread that found the table full may sleep for ever, and nothing else would give it a slot. */
static int make_up_for_slots(struct collector *collector, struct error *error)
{
	const struct maps *maps = &collector->maps;

	collector->lacked_slots = maps->shared->lacks_slots;
	if (!collector->lacked_slots ||
	    free_slots(maps) <= maps->settings.slot_count / ROOM_FOR_SLEEPERS)
		return 0;
	return announce_sleepers(collector, error);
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
	probes_before_flush(&collector->probes);
	if (flush(collector, request.epoch + 1, collector->cpus.state.counting && !last, error) ||
	    cpus_reopen_counters(&collector->cpus, &request.unverified, error))
		return NULL;
	probes_after_flush(&collector->probes);
	request.lacks_slots = collector->lacked_slots || collector->maps.shared->lacks_slots;
	consume_ringbuf(collector);
	if (collector->drain.cgroups)
		cgroup_names_sweep(&collector->cgroup_names, &collector->maps);
	cgroup_targets_refresh(&collector->cgroup_targets);
	activity_report(&collector->cpus, &collector->at_start, snapshot);
	/* A child whose birth was skipped stays no target, and so do its descendants. */
	request.hooks_skipped =
		snapshot->losses.recursion_misses >
		(collector->maps.settings.scope == SCOPE_TASKS ? 0 : collector->hook_misses);
	collector->hook_misses = snapshot->losses.recursion_misses;
	snapshot->losses.recursion_misses += collector->probes.misses;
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
	return !last && make_up_for_slots(collector, error) ? NULL : snapshot;
}

static int collector_set_paused(struct source *source, bool paused, struct error *error)
{
	struct collector *collector = collector_of(source);

	/* The hooks would go on writing the bank that the end of a window needs. */
	if (!paused && collector->cpus.state.counting)
		return 0;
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
	collector->lacked_slots = false;
	if (collector->announces_sleepers && announce_sleepers(collector, error))
		return -1;
	if (!source->run.started_ns)
		start_meter(collector);
	collector->snapshot.time_ns = 0;
	collector->snapshot.losses = (struct losses){ 0 };
	collector->hook_misses = 0;
	probes_start(&collector->probes);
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

const struct source_ops collector_ops = {
	.start = collector_start,
	.set_paused = collector_set_paused,
	.now = collector_now,
	.wants_snapshot = collector_wants_snapshot,
	.attend = collector_attend,
	.snapshot = collector_snapshot,
	.close = collector_close,
};
