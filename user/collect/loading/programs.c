// SPDX-License-Identifier: MIT
#include "collect/loading/programs.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/memory.h"
#include "base/undo.h"
#include "collect/loading/probe.h"
#include "collector.skel.h"

#define TASK_LIST_BATCH 1024
#define SLEEPER_BATCH 64

static bool attach_cut(const struct programs *programs, const char *tracepoint,
		       struct bpf_link **link)
{
	*link = bpf_program__attach_raw_tracepoint(programs->skeleton->progs.bpfstat_cut,
						   tracepoint);
	return *link;
}

/* The two clocks are one, except in a time namespace. The lean object has no use for this. */
static uint64_t find_uptime_offset(uint64_t before_ns, uint64_t setup_ns)
{
	const bool is_between = setup_ns >= before_ns && setup_ns <= clock_ns(CLOCK_MONOTONIC);

	return !setup_ns || is_between ? 0 : setup_ns - before_ns;
}

/* Returns the program's result, or -1 with errno set. */
static int run_scan(const struct programs *programs, const struct scan_arguments *arguments)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = sizeof(*arguments));

	if (bpf_prog_test_run_opts(bpf_program__fd(programs->skeleton->progs.bpfstat_scan), &run))
		return -1;
	return (int)run.retval;
}

static int attach_wakeup(const struct programs *programs, struct error *error)
{
	struct collector_bpf *skeleton = programs->skeleton;
	const int is_needed = run_scan(programs, &(struct scan_arguments){ 0 });

	if (is_needed > 0)
		skeleton->links.bpfstat_wakeup =
			bpf_program__attach(skeleton->progs.bpfstat_wakeup);
	if (is_needed && !skeleton->links.bpfstat_wakeup)
		return probe_explain(errno, "attach", error);
	return 0;
}

int programs_attach(struct programs *programs, const struct settings *settings, struct error *error)
{
	struct collector_bpf *skeleton = programs->skeleton;
	const bool tracks_cgroups = settings->hierarchy != HIERARCHY_NONE;
	const uint64_t before_ns = clock_ns(CLOCK_MONOTONIC);
	LIBBPF_OPTS(bpf_test_run_opts, setup);

	if (bpf_prog_test_run_opts(bpf_program__fd(skeleton->progs.bpfstat_setup), &setup))
		return probe_explain(errno, "run", error);
	programs->kept_totals = setup.retval;
	programs->uptime_offset_ns = find_uptime_offset(before_ns, skeleton->bss->shared.clock_ns);

	/* First, so that no account can be opened whose thread's death is missed. */
	skeleton->links.bpfstat_switch = bpf_program__attach(skeleton->progs.bpfstat_switch);
	if (!skeleton->links.bpfstat_switch || collector_bpf__attach(skeleton) ||
	    !attach_cut(programs, "sched_process_exec", &programs->exec_link) ||
	    (tracks_cgroups && !attach_cut(programs, "cgroup_attach_task", &programs->cgroup_link)))
		return probe_explain(errno, "attach", error);
	return settings->wants_waits ? attach_wakeup(programs, error) : 0;
}

/* Asking for this thread's time brings the clock of its run queue up to date. */
int programs_read_clock(const struct programs *programs, uint64_t *now_ns, struct error *error)
{
	clock_ns(CLOCK_THREAD_CPUTIME_ID);
	if (run_scan(programs, &(struct scan_arguments){ 0 }) < 0)
		return error_system(error, errno, "cannot read the clock of the BPF programs");
	*now_ns = programs->skeleton->bss->shared.clock_ns;
	return 0;
}

int programs_scan(const struct programs *programs, const struct scan_arguments *scan,
		  uint32_t slots, struct error *error)
{
	for (struct scan_arguments batch = *scan; batch.first_slot < slots;
	     batch.first_slot += SCAN_BATCH)
		if (run_scan(programs, &batch) < 0)
			return error_system(error, errno, "cannot look at the threads that wait");
	return 0;
}

/* By descriptor, since libbpf's links print their failures. */
bool programs_attach_turn(struct programs *programs)
{
	programs->turn_link = bpf_raw_tracepoint_open(
		"hrtimer_expire_entry", bpf_program__fd(programs->skeleton->progs.bpfstat_turn));
	return programs->turn_link >= 0;
}

void programs_detach_turn(struct programs *programs)
{
	descriptor_close(&programs->turn_link);
}

/* Of two programs on a tracepoint the later goes first, or the kernel waits a grace period. */
void programs_close(struct programs *programs)
{
	if (programs->skeleton) {
		programs_detach_turn(programs);
		bpf_link__destroy(programs->skeleton->links.bpfstat_birth);
		programs->skeleton->links.bpfstat_birth = NULL;
	}
	bpf_link__destroy(programs->exec_link);
	bpf_link__destroy(programs->cgroup_link);
	collector_bpf__destroy(programs->skeleton);
	*programs = (struct programs){ 0 };
}

int programs_flush(const struct programs *programs, int cpu,
		   const struct flush_arguments *arguments)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = sizeof(*arguments),
		    .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = (__u32)cpu);
	const int status = bpf_prog_test_run_opts(
		bpf_program__fd(programs->skeleton->progs.bpfstat_cut), &run);

	return status ? status : (int)run.retval;
}

static int run_here(const struct bpf_program *program)
{
	LIBBPF_OPTS(bpf_test_run_opts, run);
	const int status = bpf_prog_test_run_opts(bpf_program__fd(program), &run);

	return status ? status : (int)run.retval;
}

int programs_cut(const struct programs *programs)
{
	return run_here(programs->skeleton->progs.bpfstat_own_cut);
}

int programs_spare(const struct programs *programs)
{
	return run_here(programs->skeleton->progs.bpfstat_spare);
}

int programs_audit(const struct programs *programs, uint32_t slots, uint64_t epoch,
		   struct error *error)
{
	const int fd = bpf_program__fd(programs->skeleton->progs.bpfstat_cut);
	struct audit_arguments arguments = { .audit = AUDIT, .epoch = epoch };

	for (; arguments.first_slot < slots; arguments.first_slot += AUDIT_BATCH) {
		LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &arguments,
			    .ctx_size_in = sizeof(arguments));

		if (bpf_prog_test_run_opts(fd, &run))
			return error_system(error, errno,
					    "cannot look for threads that ran unseen");
	}
	return 0;
}

int programs_set_counter(const struct programs *programs, uint32_t index, int fd,
			 struct error *error)
{
	const int map_fd = bpf_map__fd(programs->skeleton->maps.counters);

	if (fd < 0)
		bpf_map_delete_elem(map_fd, &index);
	else if (bpf_map_update_elem(map_fd, &index, &fd, BPF_ANY))
		return error_system(error, errno, "cannot hand a counter to the BPF programs");
	return 0;
}

void programs_locate_count(const struct programs *programs, int cpu, uint32_t counter)
{
	const struct bpf_program *program = programs->skeleton->progs.bpfstat_locate;
	const struct locate_arguments arguments = { (__u64)cpu, counter };
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &arguments, .ctx_size_in = sizeof(arguments));

	if (bpf_program__autoload(program))
		bpf_prog_test_run_opts(bpf_program__fd(program), &run);
}

int programs_set_piece_table(const struct programs *programs, int fd)
{
	return bpf_map_update_elem(bpf_map__fd(programs->skeleton->maps.piece_tables),
				   &(uint32_t){ 0 }, &fd, BPF_ANY);
}

void programs_remove_piece_table(const struct programs *programs)
{
	bpf_map_delete_elem(bpf_map__fd(programs->skeleton->maps.piece_tables), &(uint32_t){ 0 });
}

int programs_add_target_cgroup(const struct programs *programs, uint64_t path_hash, uint32_t number,
			       struct error *error)
{
	const int map_fd = bpf_map__fd(programs->skeleton->maps.target_cgroups);

	if (bpf_map_update_elem(map_fd, &path_hash, &number, BPF_ANY))
		return error_system(error, errno, "cannot hand a cgroup to the BPF programs");
	return 0;
}

int programs_firings_fd(const struct programs *programs)
{
	return bpf_map__fd(programs->skeleton->maps.firings);
}

int programs_ringbuf_fd(const struct programs *programs)
{
	return bpf_map__fd(programs->skeleton->maps.ringbuf);
}

const struct bpf_map *programs_process_ring(const struct programs *programs)
{
	return programs->skeleton->maps.process_ring;
}

/* A descriptor from which to read the iterator's output, or -1 with errno set. */
static int open_iterator(const struct bpf_program *program)
{
	const int link = bpf_link_create(bpf_program__fd(program), 0, BPF_TRACE_ITER, NULL);
	const int fd = link < 0 ? link : bpf_iter_create(link);

	if (link >= 0)
		close(link);
	if (fd < 0)
		errno = -fd;
	return fd < 0 ? -1 : fd;
}

static ssize_t read_iterator(int fd, void *buffer, size_t size)
{
	ssize_t got;

	/* EAGAIN means that it visited many tasks without writing anything. */
	do
		got = read(fd, buffer, size);
	while (got < 0 && (errno == EINTR || errno == EAGAIN));
	return got;
}

static int close_iterator(int fd, ssize_t last_read, struct error *error)
{
	if (last_read < 0)
		error_system(error, errno, "cannot list the running threads");
	if (fd >= 0)
		close(fd);
	return last_read < 0 ? -1 : 0;
}

int programs_list_tasks(const struct programs *programs, struct task_record **records,
			size_t *count, struct error *error)
{
	const size_t batch = TASK_LIST_BATCH * sizeof(**records);
	const int fd = open_iterator(programs->skeleton->progs.bpfstat_list);
	size_t size = 0, capacity = 0;
	ssize_t got = fd < 0 ? -1 : 1;
	UNDO_WITHOUT_MEMORY(undo_open, &fd);

	*records = NULL;
	while (got > 0) {
		*records = xreserve(*records, &capacity, size + batch, 1);
		got = read_iterator(fd, (char *)*records + size, batch);
		size += got > 0 ? (size_t)got : 0;
	}
	*count = size / sizeof(**records);
	return close_iterator(fd, got, error);
}

int programs_announce_sleepers(const struct programs *programs, void (*pause)(void *context),
			       void *context, struct error *error)
{
	const int fd = open_iterator(programs->skeleton->progs.bpfstat_sleepers);
	uint32_t announced[SLEEPER_BATCH];
	ssize_t got = fd < 0 ? -1 : 1;
	size_t size = 0;
	UNDO_WITHOUT_MEMORY(undo_open, &fd);

	while (got > 0) {
		pause(context);
		got = read_iterator(fd, announced, sizeof(announced));
		size += (size_t)got;
	}
	return close_iterator(fd, got, error) ? -1 : (int)(size / sizeof(*announced));
}

/* A turn that ends unseen, a command line that is not taken, or a cut to be repeated loses no
 * count. */
static bool decides_counts(const struct collector_bpf *skeleton, const struct bpf_program *program)
{
	return bpf_program__autoload(program) && program != skeleton->progs.bpfstat_turn &&
	       program != skeleton->progs.bpfstat_own_cut &&
	       program != skeleton->progs.bpfstat_exec && program != skeleton->progs.bpfstat_fork;
}

uint64_t program_misses(int fd)
{
	struct bpf_prog_info info = { 0 };
	__u32 size = sizeof(info);

	bpf_obj_get_info_by_fd(fd, &info, &size);
	return info.recursion_misses;
}

uint64_t programs_cut_misses(const struct programs *programs)
{
	return program_misses(bpf_program__fd(programs->skeleton->progs.bpfstat_cut));
}

uint64_t programs_recursion_misses(const struct programs *programs)
{
	struct bpf_program *program;
	uint64_t misses = 0;

	bpf_object__for_each_program(program, programs->skeleton->obj)
		if (decides_counts(programs->skeleton, program))
			misses += program_misses(bpf_program__fd(program));
	return misses;
}
