/* SPDX-License-Identifier: MIT */
/* Loading, attaching and running the BPF programs. Closing leaves nothing in the kernel. */
#ifndef BPFSTAT_COLLECT_LOADING_PROGRAMS_H
#define BPFSTAT_COLLECT_LOADING_PROGRAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "collect/maps.h"

struct bpf_link;
struct bpf_map;
struct collector_bpf;

struct programs {
	struct collector_bpf *skeleton;
	struct bpf_link *exec_link;
	struct bpf_link *cgroup_link;
	int turn_link; /* negative unless that hook is attached */
	uint64_t map_bytes;
	uint64_t uptime_offset_ns; /* from CLOCK_MONOTONIC to the hooks' clock; it may wrap */
	uint32_t kept_totals;      /* a bit for each event_input that this kernel can tell */
};

struct programs_options {
	bool lists_tasks;
	bool locates_counts;
	bool announces_sleepers;
	uint32_t target_cgroups; /* how many will be added */
};

/* Creates the planned maps, and loads for them. Close the programs whatever the result. */
int programs_load(struct programs *programs, struct maps *maps,
		  const struct programs_options *options, struct error *error);
int programs_attach(struct programs *programs, const struct settings *settings,
		    struct error *error);
/* False, with errno, if it cannot. */
bool programs_attach_turn(struct programs *programs);
void programs_detach_turn(struct programs *programs);
void programs_close(struct programs *programs);

/* Returns the program's result, or a negative errno: -ENXIO for a CPU that is offline. */
int programs_flush(const struct programs *programs, int cpu,
		   const struct flush_arguments *arguments);

/* The same for the calling thread's slice, wherever that is. Any thread may call this at any time.
 */
int programs_cut(const struct programs *programs);
/* Before the start: the calling thread is no target. Returns likewise. */
int programs_spare(const struct programs *programs);

/* Looks among the first `slots` for threads that ran unseen, and adds them to that epoch's spans.
 */
int programs_audit(const struct programs *programs, uint32_t slots, uint64_t epoch,
		   struct error *error);

/* These two are only for waits. The hooks' clock differs from ours in a time namespace. */
int programs_read_clock(const struct programs *programs, uint64_t *now_ns, struct error *error);
/* Has the waits of the first `slots` handed over. */
int programs_scan(const struct programs *programs, const struct scan_arguments *scan,
		  uint32_t slots, struct error *error);

/* The index is as in the map of counters. A descriptor of -1 empties it, which cannot fail. */
int programs_set_counter(const struct programs *programs, uint32_t index, int fd,
			 struct error *error);
/* For a software counter that has been set: gives its baseline the count's address, if it can. */
void programs_locate_count(const struct programs *programs, int cpu, uint32_t counter);
/* Returns 0 or a negative errno, once no hook uses the table before. */
int programs_set_piece_table(const struct programs *programs, int fd);
void programs_remove_piece_table(const struct programs *programs);
/* Targets are numbered from 1. */
int programs_add_target_cgroup(const struct programs *programs, uint64_t path_hash, uint32_t number,
			       struct error *error);
int programs_firings_fd(const struct programs *programs);
int programs_ringbuf_fd(const struct programs *programs);
const struct bpf_map *programs_process_ring(const struct programs *programs);

/* Every task of the caller's PID namespace, in order of tid, for the caller to free. */
int programs_list_tasks(const struct programs *programs, struct task_record **records,
			size_t *count, struct error *error);
/* Gives targets an account, and returns how many, or -1. Calls `pause` between batches. */
int programs_announce_sleepers(const struct programs *programs, void (*pause)(void *context),
			       void *context, struct error *error);

/* Runs that the kernel skipped: of all hooks that decide counts, and of the one that flushes. */
uint64_t programs_recursion_misses(const struct programs *programs);
uint64_t programs_cut_misses(const struct programs *programs);
/* Of any program, by its descriptor. */
uint64_t program_misses(int fd);

#endif
