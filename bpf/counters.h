/* SPDX-License-Identifier: MIT */
/* Reading this CPU's perf counters, and what each advanced since its previous reading. */
#ifndef BPFSTAT_BPF_COUNTERS_H
#define BPFSTAT_BPF_COUNTERS_H

#include "task.h"
#include "turns.h"

/* The verifier follows every path through each round of the quick loop, so it has few rounds. */
#define QUICK_COUNTERS 8

#define ENOENT 2
#define LAST_ERRNO 4095

static __always_inline long read_count(__u32 index, struct bpf_perf_event_value *value)
{
	value->counter = bpf_perf_event_read(&counters, index);
	return value->counter >= -(__u64)LAST_ERRNO ? (long)value->counter : 0;
}

static __always_inline long load_count(__u64 address, struct bpf_perf_event_value *value)
{
	__u64 count;
	const long status = bpf_probe_read_kernel(&count, sizeof(count), (const void *)address);

	value->counter = count;
	return status;
}

/* The previous counter has just been read, so its baseline has the group's times. */
static __always_inline long read_member(__u32 index, const struct counter_baseline *baseline,
					struct bpf_perf_event_value *value)
{
	const long status = read_count(index, value);

	value->enabled = baseline[-1].value.enabled;
	value->running = baseline[-1].value.running;
	return status;
}

static __always_inline long read_with_slice(__u32 index, const struct counter_baseline *baseline,
					    __u64 slice_ns, struct bpf_perf_event_value *value)
{
	const long status = baseline->count_address ? load_count(baseline->count_address, value) :
						      read_count(index, value);

	value->enabled = baseline->value.enabled + slice_ns;
	value->running = baseline->value.running + slice_ns;
	return status;
}

static __always_inline __u32 read_mode_of(const struct counter_baseline *baseline)
{
	return baseline->read_mode & ~READ_THEN_NOTE_PIECES;
}

/* Returns the reason if the reading is of no use, else 0. */
static __always_inline __u32 read_counter(const struct cpu_state *cpu, __u32 index,
					  const struct counter_baseline *baseline, __u64 slice_ns,
					  struct bpf_perf_event_value *value)
{
	const __u32 mode = read_mode_of(baseline);
	long status;

	if (!settings.has_read_value || mode == READ_WITH_SLICE_TIMES) {
		status = read_with_slice(index, baseline, slice_ns, value);
	} else if (mode == READ_WITH_PREVIOUS_TIMES) {
		status = read_member(index, baseline, value);
		if (baseline[-1].fault)
			return baseline[-1].fault;
	} else {
		status = bpf_perf_event_read_value(&counters, index, value, sizeof(*value));
		if (!status && value->enabled < baseline->value.enabled)
			return REASON_READ_FAILED;
	}
	/*
	 * An event whose CPU has been offline reads without error. Its clock has stopped, but where
	 * the TSC is unstable, so does that of a live event between ticks.
	 */
	if (cpu->hotplugged)
		return REASON_CPU_OFFLINE;
	if (!status)
		return 0;
	/* The reader empties a CPU's entries while it has no working counters. */
	return status == -ENOENT ? REASON_CPU_OFFLINE : REASON_READ_FAILED;
}

static __always_inline struct delta delta_between(const struct bpf_perf_event_value *before,
						  const struct bpf_perf_event_value *after)
{
	return (struct delta){
		.count = after->counter - before->counter,
		.enabled_ns = after->enabled - before->enabled,
		.running_ns = after->running - before->running,
	};
}

static __always_inline void add_delta(struct delta *own, struct delta *total,
				      const struct delta *delta)
{
	own->count += delta->count;
	own->enabled_ns += delta->enabled_ns;
	own->running_ns += delta->running_ns;
	total->count += delta->count;
	total->enabled_ns += delta->enabled_ns;
	total->running_ns += delta->running_ns;
	if (delta->running_ns < delta->enabled_ns) {
		own->slices_with_gap++;
		total->slices_with_gap++;
	}
}

static __always_inline void add_to_odometer(struct odometer *odometer, __u32 counter,
					    const struct delta *delta)
{
	struct delta *sum = &sums_of(odometer)->deltas[counter];

	sum->count += delta->count;
	sum->enabled_ns += delta->enabled_ns;
	sum->running_ns += delta->running_ns;
	if (delta->running_ns < delta->enabled_ns)
		sum->slices_with_gap++;
}

/* Global, so that the verifier checks it once. */
int advance_counter(__u32 counter, __u64 slice_ns);

/* Moves a counter's baseline to now and charges the payer, whatever state the counter is in. */
__noinline int advance_counter(__u32 counter, __u64 slice_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct bpf_perf_event_value value;
	struct odometer *odometer;
	struct tally *own, *total;
	struct counter_baseline *baseline;
	struct delta delta = { .enabled_ns = slice_ns };
	__u32 fault, reasons;

	if (!cpu || !settings.counter_count || counter >= settings.counter_count)
		return 0;
	baseline = &cpu->baselines[counter];
	if (read_mode_of(baseline) == READ_NEVER)
		return 0;
	fault = read_counter(cpu, cpu->first_counter + counter, baseline, slice_ns, &value);
	if (fault && !baseline->fault)
		wake_reader();
	reasons = fault | baseline->fault;
	if (!reasons)
		delta = delta_between(&baseline->value, &value);
	baseline->value = value;
	baseline->fault = fault;

	own = tally_of(cpu, cpu->payer);
	total = total_of(cpu);
	if (!own || !total)
		return 0;
	add_delta(&own->deltas[counter], &total->deltas[counter], &delta);
	own->deltas[counter].reasons |= reasons;
	total->deltas[counter].reasons |= reasons;
	cpu->failed_reads += !!reasons;
	odometer = payers_odometer(cpu);
	if (!odometer)
		return 0;
	add_to_odometer(odometer, counter, &delta);
	if (reasons) {
		odometer->failed_reads++;
		odometer->fault = reasons;
	}
	return 0;
}

static __always_inline void advance_slowly(const struct cpu_state *cpu, __u32 counter,
					   __u64 slice_ns)
{
	advance_counter(counter, slice_ns);
	if (can_rotate() && cpu->baselines[counter].read_mode & READ_THEN_NOTE_PIECES)
		note_pieces(true);
}

/* The usual case, which needs no call. False leaves the counter to advance_slowly(). */
static __always_inline bool read_quickly(const struct cpu_state *cpu,
					 const struct counter_baseline *baseline, __u32 counter,
					 __u64 slice_ns, struct bpf_perf_event_value *value)
{
	const __u32 index = cpu->first_counter + counter;
	struct bpf_perf_event_value own;

	if (baseline->fault)
		return false;
	if (baseline->read_mode == READ_WITH_SLICE_TIMES)
		return !cpu->hotplugged && !read_with_slice(index, baseline, slice_ns, value);
	if (baseline->read_mode == READ_WITH_PREVIOUS_TIMES)
		return !read_member(index, baseline, value) &&
		       value->enabled > baseline->value.enabled;
	if (baseline->read_mode != READ_WITH_OWN_TIMES || !settings.has_read_value)
		return false;
	/* A failed read leaves zeros. Only this one needs memory; the others stay in registers. */
	bpf_perf_event_read_value(&counters, index, &own, sizeof(own));
	*value = own;
	return value->enabled > baseline->value.enabled;
}

/* If nobody pays, the counters only get new baselines. */
static __always_inline void advance_counters_quickly(struct cpu_state *cpu, struct tallies to)
{
	const __u32 count = settings.counter_count;
	struct odometer *odometer = payers_odometer(cpu);

	for (__u64 counter = 0; counter < count; counter++) {
		struct counter_baseline *baseline = &cpu->baselines[counter];
		struct bpf_perf_event_value value;
		struct delta delta;

		if (counter >= QUICK_COUNTERS ||
		    !read_quickly(cpu, baseline, counter, cpu->unread_ns, &value)) {
			advance_slowly(cpu, counter, cpu->unread_ns);
			continue;
		}
		delta = delta_between(&baseline->value, &value);
		baseline->value = value;
		if (cpu->payer != NO_ACCOUNT)
			add_delta(&to.own->deltas[counter], &to.total->deltas[counter], &delta);
		if (odometer)
			add_to_odometer(odometer, counter, &delta);
	}
	cpu->unread_ns = 0;
}

/* The same in less code, for hooks that run seldom. */
static __always_inline void advance_counters(struct cpu_state *cpu)
{
#pragma nounroll
	for (__u32 counter = 0; counter < settings.counter_count; counter++)
		advance_slowly(cpu, counter, cpu->unread_ns);
	cpu->unread_ns = 0;
}

/*
 * Run by the reader. The kernel adds to a software event's count where it happens, so copying that
 * is as good as the helper, and cheaper. Only the two clocks are brought up to date by a read.
 */
SEC("raw_tp")
int bpfstat_locate(const struct locate_arguments *arguments)
{
	struct cpu_state *cpu = array_at(&cpus, arguments->cpu);
	const __u64 counter = arguments->counter;
	const struct perf_event *event = NULL;
	const struct bpf_event_entry *entry;
	const struct bpf_array *array = (const void *)address_of(&counters);

	if (!cpu || counter >= settings.counter_count)
		return false;
	if (bpf_probe_read_kernel(&entry, sizeof(void *),
				  (void *const *)&array->ptrs + cpu->first_counter + counter))
		return false;
	bpf_probe_read_kernel(&event, sizeof(void *), &entry->event);
	if (BPF_CORE_READ(event, attr.type) != PERF_TYPE_SOFTWARE ||
	    BPF_CORE_READ(event, attr.config) <= PERF_COUNT_SW_TASK_CLOCK ||
	    BPF_CORE_READ(event, cpu) != (int)arguments->cpu)
		return false;
	cpu->baselines[counter].count_address = (__u64)&event->count;
	return true;
}

#endif
