// SPDX-License-Identifier: MIT
#include "collect/tracepoints/probes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/descriptors.h"
#include "base/log.h"
#include "base/memory.h"
#include "collect/loading/probe.h"
#include "events/open/denial.h"
#include "events/open/encoding.h"
#include "events/tracepoints.h"
#include "probes.skel.h"

_Static_assert(TRACEPOINT_LIMIT == MOST_TRACEPOINTS, "the hooks' chains have room for them");

/* An event's id has 16 bits. */
#define SEARCH_LIMIT (UINT16_MAX / EVENTS_PER_SEARCH + 2)
/* For the object's programs and maps, the probes of system calls, and the hooks' links. */
#define SPARE_DESCRIPTORS 32

void probes_plan(struct probes *probes, const struct event_list *events)
{
	for (size_t event = 0; event < events->count; event++) {
		if (!event_is_hooked(&events->infos[event]))
			continue;
		if (!probes->tracepoints)
			probes->tracepoints = xcalloc(events->count, sizeof(*probes->tracepoints));
		probes->tracepoints[probes->tracepoint_count++].event = event;
	}
}

static const struct event_encoding *encoding_of(const struct probes *probes,
						const struct event_list *events, uint32_t number)
{
	return events->encodings[probes->tracepoints[number].event];
}

static int check_descriptors(size_t own_probes, struct error *error)
{
	const size_t needed = 2 * own_probes + SPARE_DESCRIPTORS;
	const size_t lacking = descriptors_lacking(needed);

	if (!lacking)
		return 0;
	error_set(error, errno, "the tracepoints need %zu descriptors, and %zu of them are lacking",
		  needed, lacking);
	return error_hint(
		error,
		"raise the limit on open files (ulimit -Hn, or LimitNOFILE= in a service), or count fewer tracepoints");
}

static int load(struct probes *probes, const struct programs *programs, bool has_calls,
		struct error *error)
{
	struct probes_bpf *skeleton = probes->skeleton = probes_bpf__open();
	int status;

	if (!skeleton)
		return probe_explain(errno, "open", error);
	skeleton->rodata->tracepoint_count = probes->tracepoint_count;
	bpf_program__set_autoload(skeleton->progs.bpfstat_call, has_calls);
	bpf_program__set_autoload(skeleton->progs.bpfstat_return, has_calls);
	bpf_program__set_autoload(skeleton->progs.bpfstat_find_calls, has_calls);
	status = bpf_map__reuse_fd(skeleton->maps.firings, programs_firings_fd(programs));
	if (!status)
		status = probes_bpf__load(skeleton);
	return status ? probe_explain(-status, "load", error) : 0;
}

/* Takes over `program`, which may be -1 with errno. NULL with errno if it cannot be attached. */
static const struct tracepoint_probe *attach(struct probes *probes, int program, const char *name)
{
	const int link = program < 0 ? program : bpf_raw_tracepoint_open(name, program);
	const int errnum = errno;

	if (link < 0) {
		descriptor_close(&program);
		errno = errnum;
		return NULL;
	}
	probes->items[probes->count] =
		(struct tracepoint_probe){ .program = program, .link = link };
	return &probes->items[probes->count++];
}

/* The instructions are as libbpf has relocated them. Returns a descriptor, or -1 with errno. */
static int load_copy(const struct bpf_program *original, uint32_t number)
{
	const size_t count = bpf_program__insn_cnt(original);
	struct bpf_insn *copy = xcalloc(count, sizeof(*copy));
	int fd;

	memcpy(copy, bpf_program__insns(original), count * sizeof(*copy));
	for (size_t i = 0; i < count; i++)
		if (copy[i].imm == TRACEPOINT_PLACEHOLDER)
			copy[i].imm = (int32_t)number;
	fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, bpf_program__name(original),
			   "Dual MIT/GPL", copy, count, NULL);
	free(copy);
	if (fd < 0)
		errno = -fd;
	return fd < 0 ? -1 : fd;
}

static int attach_own(struct probes *probes, uint32_t number, const char *name, struct error *error)
{
	const int program = load_copy(probes->skeleton->progs.bpfstat_probe, number);

	probes->tracepoints[number].probe = attach(probes, program, strchr(name, ':') + 1);
	if (probes->tracepoints[number].probe)
		return 0;
	if (program < 0 || errno != ENOENT)
		return error_system(error, errno, "cannot attach a BPF program to '%s'", name);
	log_verbose("%s is no raw tracepoint", name);
	return 0;
}

/* Any tracepoint will do as the start of the search. */
static int find_calls(const struct probes *probes, const struct event_encoding *start,
		      struct error *error)
{
	const int program = bpf_program__fd(probes->skeleton->progs.bpfstat_find_calls);
	struct perf_event_attr attr =
		encoding_attr(start, &start->variants[0], &(struct open_args){ -1, -1, 0 });
	int fd = perf_open(&attr, -1, -1), status = 0;
	const __u64 argument = (__u64)fd;
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &argument, .ctx_size_in = sizeof(argument));

	if (fd < 0) {
		denial_explain(error, -fd, "system calls");
		return -1;
	}
	for (int i = 0; i < SEARCH_LIMIT && !status && !run.retval; i++)
		status = bpf_prog_test_run_opts(program, &run);
	perf_close(&fd);
	if (status)
		return error_system(error, -status, "cannot find the numbers of the system calls");
	if (run.retval)
		return 0;
	error_set(error, EAGAIN, "the kernel's list of events changed while it was being read");
	return error_hint(error, "try again");
}

/* Has the probe of that edge count the call, and returns the edge; or -1. */
static int choose_call(const struct probes *probes, uint32_t number, uint64_t id)
{
	for (enum call_edge edge = 0; edge < CALL_EDGE_COUNT; edge++) {
		for (size_t call = 0; call < CALL_NUMBER_LIMIT; call++) {
			if (probes->skeleton->bss->ids_of_calls.at[edge][call] != id)
				continue;
			probes->skeleton->bss->tracepoints_of_calls.at[edge][call] =
				(uint16_t)(number + 1);
			return (int)edge;
		}
	}
	return -1;
}

static int attach_calls(struct probes *probes, const struct event_list *events, struct error *error)
{
	const struct bpf_program *const programs[CALL_EDGE_COUNT] = {
		[CALL_ENTRY] = probes->skeleton->progs.bpfstat_call,
		[CALL_EXIT] = probes->skeleton->progs.bpfstat_return,
	};
	const struct tracepoint_probe *attached[CALL_EDGE_COUNT] = { 0 };
	bool has_numbers = false;

	for (uint32_t number = 0; number < probes->tracepoint_count; number++) {
		const struct event_encoding *encoding = encoding_of(probes, events, number);
		int edge;

		if (!tracepoint_is_of_call(encoding->tracepoint))
			continue;
		if (!has_numbers && find_calls(probes, encoding, error))
			return -1;
		has_numbers = true;
		edge = choose_call(probes, number, encoding->variants[0].code.config[0]);
		if (edge < 0)
			continue;
		if (!attached[edge])
			attached[edge] = attach(
				probes, fcntl(bpf_program__fd(programs[edge]), F_DUPFD_CLOEXEC, 0),
				NULL);
		if (!attached[edge])
			return probe_explain(errno, "attach", error);
		probes->tracepoints[number].probe = attached[edge];
	}
	return 0;
}

int probes_attach(struct probes *probes, struct event_list *events, const struct programs *programs,
		  struct error *error)
{
	size_t calls = 0;

	if (!probes->tracepoint_count)
		return 0;
	for (uint32_t number = 0; number < probes->tracepoint_count; number++)
		calls += tracepoint_is_of_call(encoding_of(probes, events, number)->tracepoint);
	probes->items = xcalloc(probes->tracepoint_count, sizeof(*probes->items));
	if (check_descriptors(probes->tracepoint_count - calls, error) ||
	    load(probes, programs, calls, error) || attach_calls(probes, events, error))
		return -1;
	for (uint32_t number = 0; number < probes->tracepoint_count; number++) {
		const char *name = encoding_of(probes, events, number)->tracepoint;

		if (!tracepoint_is_of_call(name) && attach_own(probes, number, name, error))
			return -1;
		if (!probes->tracepoints[number].probe)
			events->infos[probes->tracepoints[number].event].support = SUPPORT_NONE;
	}
	probes_bpf__destroy(probes->skeleton);
	probes->skeleton = NULL;
	return 0;
}

void probes_detach(struct probes *probes)
{
	while (probes->count) {
		close(probes->items[--probes->count].link);
		close(probes->items[probes->count].program);
	}
	probes_bpf__destroy(probes->skeleton);
	probes->skeleton = NULL;
}

void probes_free(struct probes *probes)
{
	free(probes->items);
	free(probes->tracepoints);
}

void probes_before_flush(struct probes *probes)
{
	for (size_t i = 0; i < probes->count; i++) {
		struct tracepoint_probe *at = &probes->items[i];

		at->misses_at_start = at->misses_at_end;
		at->misses_at_end = program_misses(at->program);
	}
}

void probes_after_flush(struct probes *probes)
{
	uint64_t all = 0;

	for (size_t i = 0; i < probes->count; i++) {
		struct tracepoint_probe *at = &probes->items[i];
		const uint64_t misses = program_misses(at->program);

		at->skipped = misses - at->misses_at_start;
		all += misses;
	}
	probes->misses = all - probes->misses_before_start;
}

void probes_start(struct probes *probes)
{
	probes_before_flush(probes);
	probes->misses_before_start = 0;
	for (size_t i = 0; i < probes->count; i++)
		probes->misses_before_start += probes->items[i].misses_at_end;
}
