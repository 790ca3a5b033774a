// SPDX-License-Identifier: MIT
/*
 * The probes: they count a tracepoint on the CPU where it fires, and list it for the next hook.
 * They are raw tracepoints. The other kind of program is skipped while any map is in use on its
 * CPU, on some kernels without a trace, and then hides the event from perf too.
 */
#include <stdbool.h>

#include "firing_abi.h"
#include "kernel_types.h"

#include <bpf/bpf_helpers.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_tracing.h>

/* Only an interrupt that lists another tracepoint makes one fail. */
#define LIST_ATTEMPTS 8

char LICENSE[] SEC("license") = "Dual MIT/GPL";

const volatile __u32 tracepoint_count;

struct call_table ids_of_calls;         /* as tracefs has them; the search finds these */
struct call_table tracepoints_of_calls; /* plus one; the loader sets these */
__u64 first_event, next_event;

/* The hooks' own. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
} firings SEC(".maps");

static __always_inline void count_firing(__u64 tracepoint)
{
	const __u32 number = bpf_get_smp_processor_id();
	struct cpu_firings *here = bpf_map_lookup_elem(&firings, &number);
	struct firings *fired;

	barrier_var(tracepoint);
	if (!here || tracepoint >= tracepoint_count)
		return;
	fired = &here->tracepoints[tracepoint];
	fired->count++;
	barrier();
	if (fired->is_listed)
		return;
	fired->is_listed = true;
#pragma nounroll
	for (int attempt = 0; attempt < LIST_ATTEMPTS; attempt++) {
		const __u32 first = *(volatile __u32 *)&here->first;

		fired->next = first;
		if (__sync_bool_compare_and_swap(&here->first, first, tracepoint + 1))
			return;
	}
	fired->count--;
	fired->is_listed = false;
	__sync_fetch_and_add(&here->lost, 1);
}

/* Copied for each tracepoint, since a raw tracepoint has had a cookie only since Linux 6.10. */
SEC("raw_tp")
int bpfstat_probe(void *context)
{
	__u64 tracepoint = TRACEPOINT_PLACEHOLDER;

	barrier_var(tracepoint);
	count_firing(tracepoint);
	return 0;
}

/* Like the kernel's events of system calls, this leaves out those of 32-bit code. */
static __always_inline void count_call(enum call_edge edge, const void *registers)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	__u64 number;

	if (bpf_core_field_exists(struct pt_regs___x86, orig_ax)) {
		if (task->thread_info.status & TS_COMPAT)
			return;
		number = (__u32)((const struct pt_regs___x86 *)registers)->orig_ax;
	} else {
		if (task->thread_info.flags & ARM64_TIF_32BIT)
			return;
		number = (__u32)((const struct pt_regs___arm64 *)registers)->syscallno;
	}
	barrier_var(number);
	if (number < CALL_NUMBER_LIMIT && tracepoints_of_calls.at[edge][number])
		count_firing(tracepoints_of_calls.at[edge][number] - 1);
}

SEC("tp_btf/sys_enter")
int BPF_PROG(bpfstat_call, const void *registers)
{
	count_call(CALL_ENTRY, registers);
	return 0;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(bpfstat_return, const void *registers)
{
	count_call(CALL_EXIT, registers);
	return 0;
}

static __always_inline __u64 event_of_descriptor(__u32 fd)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct file **files = BPF_CORE_READ(task, files, fdt, fd);
	const struct perf_event *event;
	const struct file *file = NULL;

	bpf_probe_read_kernel(&file, sizeof(__u64), &files[fd]);
	event = BPF_CORE_READ(file, private_data);
	return (__u64)BPF_CORE_READ(event, tp_event);
}

/* Only the data of a system call's event points back to it. */
static __always_inline void note_call(const struct trace_event_call *event)
{
	const struct syscall_metadata *call = BPF_CORE_READ(event, data);
	const __u16 id = BPF_CORE_READ(event, event.type);
	__u64 number = (__u32)BPF_CORE_READ(call, syscall_nr);

	barrier_var(number);
	if (number >= CALL_NUMBER_LIMIT)
		return;
	if (BPF_CORE_READ(call, enter_event) == event)
		ids_of_calls.at[CALL_ENTRY][number] = id;
	else if (BPF_CORE_READ(call, exit_event) == event)
		ids_of_calls.at[CALL_EXIT][number] = id;
}

/*
 * No file tells which system call an event stands for, so this goes round the kernel's list of
 * events, from that of a perf descriptor. The loader runs it until it returns true.
 */
SEC("raw_tp")
int bpfstat_find_calls(const __u64 *fd)
{
	const __u32 link = bpf_core_field_offset(struct trace_event_call, list);

	if (!first_event)
		first_event = next_event = event_of_descriptor(*fd);
#pragma nounroll
	for (int i = 0; i < EVENTS_PER_SEARCH; i++) {
		const struct trace_event_call *event = (const void *)next_event;

		note_call(event);
		next_event = (__u64)BPF_CORE_READ(event, list.next) - link;
		if (next_event == first_event)
			return true;
	}
	return false;
}
