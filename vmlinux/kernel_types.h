/* SPDX-License-Identifier: MIT */
/*
 * The kernel's types, as far as the programs look into them. libbpf finds each member in the
 * running kernel by name, so order and omissions do not matter. Each type that a read starts
 * from costs libbpf a pass over the kernel's BTF, a millisecond of start-up, so they are few.
 */
#ifndef BPFSTAT_KERNEL_TYPES_H
#define BPFSTAT_KERNEL_TYPES_H

#include <linux/types.h>

#define TASK_RUNNING 0x0
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_DEAD 0x80
#define TASK_WAKING 0x200
/* Stopped, traced, parked, dead, idle (TASK_NOLOAD), new or frozen. */
#define TASK_SET_ASIDE (0x4 | 0x8 | 0x40 | TASK_DEAD | 0x400 | 0x800 | 0x8000)
#define TS_COMPAT 0x2
#define X32_SYSCALL_BIT 0x40000000UL
#define ARM64_TIF_32BIT (1 << 22)
#define PF_IO_WORKER 0x00000010
#define PF_KTHREAD 0x00200000
#define MAX_RT_PRIO 100
#define SIGNAL_GROUP_EXIT 0x4
#define PERF_TYPE_SOFTWARE 1
#define PERF_COUNT_SW_TASK_CLOCK 1

/* These layouts do not change, and need no relocation. */
struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct bpf_event_entry {
	struct perf_event *event;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct kernfs_node {
	const char *name;
	__u64 id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	int level;
	struct kernfs_node *kn;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
};

struct rq {
	__u64 clock;
	__u64 clock_pelt;
	unsigned long lost_idle_time;
};

struct cfs_rq {
	struct rq *rq;
	__u64 throttled_clock_pelt;
	__u64 throttled_clock_pelt_time;
	__u64 throttled_clock_self;
	__u64 throttled_clock_self_time;
	int throttle_count;
};

struct sched_entity {
	__u64 sum_exec_runtime;
	__u64 prev_sum_exec_runtime;
	int depth;
	struct cfs_rq *cfs_rq;
};

struct sched_info {
	unsigned long pcount;
	unsigned long long run_delay;
	unsigned long long last_arrival;
	unsigned long long last_queued;
};

struct thread_info {
	unsigned long flags;
	__u32 status;
	__u32 cpu;
};

struct restart_block {
	struct {
		struct pollfd *ufds;
		int has_timeout;
	} poll;
};

struct pt_regs___x86 {
	unsigned long orig_ax;
};

struct pt_regs___arm64 {
	int syscallno;
};

struct task_io_accounting {
	__u64 read_bytes;
	__u64 write_bytes;
};

struct signal_struct {
	struct {
		int counter;
	} live;
	unsigned int flags;
};

struct cred {
	struct {
		unsigned int val;
	} uid;
};

struct mm_struct {
	unsigned long arg_start;
	unsigned long arg_end;
};

struct linux_binprm {
	const char *filename;
};

struct fdtable {
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct file {
	void *private_data;
};

struct trace_event_call {
	struct list_head {
		struct list_head *next;
	} list;
	struct trace_event {
		int type;
	} event;
	void *data;
};

struct syscall_metadata {
	int syscall_nr;
	struct trace_event_call *enter_event;
	struct trace_event_call *exit_event;
};

struct bpf_array {
	void *ptrs[0];
};

struct perf_event {
	struct {
		__u64 value;
	} count;
	struct {
		__u32 type;
		__u64 config;
	} attr;
	int cpu;
	struct trace_event_call *tp_event;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	unsigned int flags;
	__u8 on_cpu; /* the low byte, where it is an int */
	unsigned int cpu;
	int prio;
	struct sched_entity se;
	_Bool throttled;
	struct mm_struct *mm;
	int exit_state;
	unsigned int in_execve : 1;
	unsigned int in_iowait : 1;
	unsigned int frozen : 1;
	struct restart_block restart_block;
	int pid;
	int tgid;
	struct task_struct *real_parent;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct sched_info sched_info;
	__u64 utime;
	__u64 stime;
	unsigned long nvcsw;
	unsigned long nivcsw;
	__u64 start_time;
	const struct cred *real_cred;
	char comm[16];
	__u64 self_exec_id;
	struct files_struct *files;
	struct signal_struct *signal;
	struct css_set *cgroups;
	struct task_io_accounting ioac;
};

#pragma clang attribute pop

enum cgroup_subsys_id {
	perf_event_cgrp_id,
};

#endif
