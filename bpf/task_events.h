/* SPDX-License-Identifier: MIT */
/* Charges what the kernel's own totals for a task advanced in a slice. */
#ifndef BPFSTAT_BPF_TASK_EVENTS_H
#define BPFSTAT_BPF_TASK_EVENTS_H

#include "task.h"

/* How much of a thread's recent time decides its split between user and system. */
#define SPLIT_MEMORY_NS 4000000000ULL
/* Times are multiplied in units of about a microsecond, so that they cannot overflow. */
#define SPLIT_SHIFT 10

static __always_inline void forget_task_totals(__u32 account)
{
	struct carry_over *carry = array_at(&carry_overs, account);

	if (carry)
		*carry = (struct carry_over){};
}

/* Unrolled, so that the verifier sees each event as a constant and drops the unwanted ones. */
#define for_each_input(event) \
	_Pragma("unroll") for (enum event_input event = 0; (event) < INPUT_FIRST_WAIT; (event)++)

static __always_inline bool is_cpu_time(enum event_input event)
{
	return event == INPUT_USER_TIME || event == INPUT_SYSTEM_TIME;
}

/* Either needs the samples of both. */
static __always_inline bool wants_cpu_times(void)
{
	return settings.total_number[INPUT_USER_TIME] || settings.total_number[INPUT_SYSTEM_TIME];
}

static __always_inline bool wants_total(enum event_input event)
{
	return is_cpu_time(event) ? wants_cpu_times() : settings.total_number[event];
}

static __always_inline void begin_task_totals(struct cpu_state *cpu, const struct task_struct *task)
{
	for_each_input(event)
		if (wants_total(event))
			task_total(task, event, &cpu->totals_at_start[event]);
	cpu->has_totals = true;
}

/* For a slice that began unseen. False unless the account was charged up to `switches`. */
static __always_inline bool resume_task_totals(struct cpu_state *cpu, __u32 account, __u32 switches)
{
	const struct carry_over *carry = array_at(&carry_overs, account);

	if (!carry || !carry->next_slice || (__u32)carry->next_slice != switches + 1)
		return false;
	for_each_input(event)
		if (wants_total(event))
			cpu->totals_at_start[event] = carry->totals[event];
	return true;
}

static __always_inline __u64 total_advance(const struct cpu_state *cpu,
					   const struct task_struct *task, enum event_input event)
{
	__u64 total;

	return task_total(task, event, &total) && cpu->has_totals ?
		       total - cpu->totals_at_start[event] :
		       0;
}

/*
 * The kernel only samples the mode at each tick, and a thread can catch more ticks than its share.
 * As for rusage, the samples give a ratio, by which the time that was measured is divided.
 */
static __always_inline __u64 system_part(struct carry_over *carry, __u64 sampled_user_ns,
					 __u64 sampled_system_ns, __u64 slice_ns)
{
	__u64 due, part;

	carry->sampled_ns += sampled_user_ns + sampled_system_ns;
	carry->sampled_system_ns += sampled_system_ns;
	carry->ran_ns += slice_ns;
	due = (carry->ran_ns >> SPLIT_SHIFT) * (carry->sampled_system_ns >> SPLIT_SHIFT) /
		      ((carry->sampled_ns >> SPLIT_SHIFT) + 1)
	      << SPLIT_SHIFT;
	part = due > carry->system_ns ? due - carry->system_ns : 0;
	if (part > slice_ns)
		part = slice_ns;
	carry->system_ns += part;

	if (carry->ran_ns > SPLIT_MEMORY_NS) {
		carry->sampled_ns /= 2;
		carry->sampled_system_ns /= 2;
		carry->ran_ns /= 2;
		carry->system_ns /= 2;
	}
	return part;
}

static __noinline void charge_task_totals(const struct cpu_state *cpu,
					  const struct task_struct *task, struct tally *own,
					  struct tally *total, __u64 slice_ns)
{
	struct carry_over *carry = array_at(&carry_overs, cpu->payer);
	struct odometer *odometer = payers_odometer(cpu);
	__u64 system_ns = slice_ns;

	/* The idle task is not preempted, and its time is neither user nor system time. */
	if (!carry || !task->pid)
		return;
	carry->next_slice = task_slice_number(task);
	if (wants_cpu_times() && !task_is_in_kernel(task))
		system_ns = system_part(carry, total_advance(cpu, task, INPUT_USER_TIME),
					total_advance(cpu, task, INPUT_SYSTEM_TIME), slice_ns);
	for_each_input(event) {
		const __u32 number = settings.total_number[event];
		__u64 amount = event == INPUT_USER_TIME ? slice_ns - system_ns : system_ns;

		if (wants_total(event))
			task_total(task, event, &carry->totals[event]);
		if (!number)
			continue;
		if (!is_cpu_time(event))
			amount = total_advance(cpu, task, event);
		*tally_total(own, settings.counter_count, number) += amount;
		*tally_total(total, settings.counter_count, number) += amount;
		if (odometer)
			*tally_total(sums_of(odometer), settings.counter_count, number) += amount;
	}
}

#endif
