// SPDX-License-Identifier: MIT
/* Choosing, sizing and loading the programs, which is most of what a start costs. */
#include "collect/loading/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bpf/libbpf.h>

#include "base/descriptors.h"
#include "base/memory.h"
#include "collect/loading/probe.h"
#include "collect/waits/syscalls.h"
#include "collector.skel.h"
#include "lean.skel.h"
#include "turns.skel.h"
#include "waits.skel.h"

/* Room for the names of 5,000 containers, or 13,000 services, between two visits of the reader. */
#define CGROUP_RING_SIZE (512 * 1024)
/* For eight CPUs. It holds 5,000 execs with 150 bytes of command line, or 32 of the longest. */
#define PROCESS_RING_SIZE (1024 * 1024)
#define LARGEST_PROCESS_RING (8 * PROCESS_RING_SIZE)
/* What the kernel spends on an entry of a hash map, with its bucket. */
#define HASH_ENTRY_BYTES 80
/* The inode number that the kernel reserves for it. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU
/* The object's BTF, and what a feature probe holds at once. */
#define LOADING_DESCRIPTORS 3

static void size_map(struct programs *programs, struct bpf_map *map, uint32_t entries,
		     size_t entry_bytes)
{
	bpf_map__set_max_entries(map, entries ? entries : 1);
	programs->map_bytes += entries * entry_bytes;
}

static uint32_t process_ring_size(uint32_t cpu_count)
{
	uint32_t size = PROCESS_RING_SIZE;

	for (uint32_t cpus = 8; cpus < cpu_count && size < LARGEST_PROCESS_RING; cpus *= 2)
		size *= 2;
	return size;
}

static void size_maps(struct programs *programs, const struct maps *maps,
		      const struct programs_options *options)
{
	const struct collector_bpf *skeleton = programs->skeleton;
	const struct settings *settings = &maps->settings;
	const bool tracks_cgroups = settings->hierarchy != HIERARCHY_NONE;

	size_map(programs, skeleton->maps.spilt_slots, settings->slot_count, HASH_ENTRY_BYTES);
	size_map(programs, skeleton->maps.target_cgroups, options->target_cgroups,
		 HASH_ENTRY_BYTES);
	size_map(programs, skeleton->maps.counters,
		 maps->arrays[ARRAY_CPUS].count * settings->counter_count, sizeof(void *));
	size_map(programs, skeleton->maps.ringbuf,
		 tracks_cgroups ? CGROUP_RING_SIZE : (uint32_t)getpagesize(), 1);
	if (!settings->wants_commands)
		return;
	size_map(programs, skeleton->maps.process_ring, process_ring_size(settings->cpu_count), 1);
	programs->map_bytes += settings->cpu_count * sizeof(struct exec_record);
}

static void choose_programs(const struct collector_bpf *skeleton, const struct settings *settings,
			    const struct programs_options *options)
{
	bpf_program__set_autoload(skeleton->progs.bpfstat_migrate,
				  settings->wants_migrations || waits_follow_migrations(settings));
	bpf_program__set_autoload(skeleton->progs.bpfstat_scan, settings->wants_waits);
	bpf_program__set_autoload(skeleton->progs.bpfstat_newborn, settings->wants_waits);
	bpf_program__set_autoload(skeleton->progs.bpfstat_wakeup, settings->wants_throttling);
	bpf_program__set_autoattach(skeleton->progs.bpfstat_wakeup, false);
	bpf_program__set_autoload(skeleton->progs.bpfstat_locate, options->locates_counts);
	bpf_program__set_autoload(skeleton->progs.bpfstat_list, options->lists_tasks);
	bpf_program__set_autoload(skeleton->progs.bpfstat_sleepers, options->announces_sleepers);
	bpf_program__set_autoload(skeleton->progs.bpfstat_own_cut, settings->counts_itself);
	bpf_program__set_autoload(skeleton->progs.bpfstat_spare, settings->counts_itself);
	bpf_program__set_autoload(skeleton->progs.bpfstat_turn, settings->can_rotate);
	bpf_map__set_autocreate(skeleton->maps.piece_tables, settings->can_rotate);
	bpf_program__set_autoload(skeleton->progs.bpfstat_exec, settings->wants_commands);
	bpf_program__set_autoload(skeleton->progs.bpfstat_fork, settings->wants_commands);
	bpf_map__set_autocreate(skeleton->maps.process_ring, settings->wants_commands);
	bpf_map__set_autocreate(skeleton->maps.exec_records, settings->wants_commands);
	bpf_program__set_autoattach(skeleton->progs.bpfstat_turn, false);
	bpf_program__set_autoattach(skeleton->progs.bpfstat_list, false);
	bpf_program__set_autoattach(skeleton->progs.bpfstat_sleepers, false);
}

static int share_maps(struct programs *programs, struct maps *maps, struct error *error)
{
	const struct collector_bpf *skeleton = programs->skeleton;
	struct bpf_map *const declared[ARRAY_COUNT] = {
		[ARRAY_CPUS] = skeleton->maps.cpus,
		[ARRAY_SLOTS] = skeleton->maps.slots,
		[ARRAY_HOMES] = skeleton->maps.homes,
		[ARRAY_SLOT_EXTRAS] = skeleton->maps.slot_extras,
		[ARRAY_TALLIES] = skeleton->maps.tallies,
		[ARRAY_DIRTY] = skeleton->maps.dirty,
		[ARRAY_TID_FLAGS] = skeleton->maps.tid_flags,
		[ARRAY_SPANS] = skeleton->maps.spans,
		[ARRAY_KNOWN_CGROUPS] = skeleton->maps.known_cgroups,
		[ARRAY_CARRY_OVERS] = skeleton->maps.carry_overs,
		[ARRAY_ABSENCES] = skeleton->maps.absences,
		[ARRAY_TENURE_LOGS] = skeleton->maps.tenure_logs,
		[ARRAY_BLAME_TABLES] = skeleton->maps.blame_tables,
		[ARRAY_ODOMETERS] = skeleton->maps.odometers,
		[ARRAY_FIRINGS] = skeleton->maps.firings,
		[ARRAY_CELLS] = skeleton->maps.cells,
		[ARRAY_CELL_CHAINS] = skeleton->maps.cell_chains,
	};

	for (size_t i = 0; i < ARRAY_COUNT; i++) {
		struct mapped_array *array = &maps->arrays[i];
		int fd, status;

		bpf_map__set_autocreate(declared[i], array->count);
		if (!array->count)
			continue;
		fd = array_create(array);
		if (fd < 0)
			return probe_explain(-fd, "load", error);
		status = bpf_map__reuse_fd(declared[i], fd);
		close(fd);
		if (status)
			return probe_explain(-status, "load", error);
		programs->map_bytes += array_size(array);
	}
	return 0;
}

/* Out of descriptors, libbpf takes its feature probes for refused and loads a broken program. */
static int check_descriptors(const struct bpf_object_skeleton *skeleton, struct error *error)
{
	int needed = skeleton->map_cnt + LOADING_DESCRIPTORS;

	for (int i = 0; i < skeleton->prog_cnt; i++)
		needed += bpf_program__autoload(*skeleton->progs[i].prog);
	if (descriptors_lacking((size_t)needed))
		return error_system(error, errno, "cannot load the BPF programs");
	return 0;
}

static bool can_be_lean(const struct settings *settings)
{
	struct stat namespace;

	return settings->hierarchy == HIERARCHY_NONE && !settings->total_count &&
	       !settings->wants_process_ends && !settings->wants_uids &&
	       !settings->wants_commands && !settings->counts_itself &&
	       !settings->tracepoint_count && !stat("/proc/self/ns/pid", &namespace) &&
	       namespace.st_ino == INITIAL_PID_NAMESPACE;
}

/* The smallest that has all that the run needs. */
static const void *choose_object(const struct settings *settings, size_t *size)
{
	if (settings->wants_waits)
		return waits_bpf__elf_bytes(size);
	if (!can_be_lean(settings))
		return collector_bpf__elf_bytes(size);
	return settings->can_rotate ? turns_bpf__elf_bytes(size) : lean_bpf__elf_bytes(size);
}

/* All objects have the same maps and programs, so one skeleton fits each. */
static int open_skeleton(struct programs *programs, const struct settings *settings)
{
	struct collector_bpf *skeleton = memory_disown(xcalloc(1, sizeof(*skeleton)));
	const int status = collector_bpf__create_skeleton(skeleton);

	programs->skeleton = skeleton;
	programs->turn_link = -1;
	if (status)
		return status;
	skeleton->skeleton->data = (void *)choose_object(settings, &skeleton->skeleton->data_sz);
	return bpf_object__open_skeleton(skeleton->skeleton, NULL);
}

/* The first releases of libbpf 1.4 clear this flag, and a COMMAND would get the maps. */
static void close_maps_on_exec(const struct bpf_object *object)
{
	struct bpf_map *map;

	bpf_object__for_each_map(map, object)
		fcntl(bpf_map__fd(map), F_SETFD, FD_CLOEXEC);
}

int programs_load(struct programs *programs, struct maps *maps,
		  const struct programs_options *options, struct error *error)
{
	int status = open_skeleton(programs, &maps->settings);

	if (status)
		return probe_explain(-status, "open", error);
	choose_programs(programs->skeleton, &maps->settings, options);
	if (check_descriptors(programs->skeleton->skeleton, error))
		return -1;
	programs->skeleton->rodata->settings = maps->settings;
	syscall_waits_fill(&programs->skeleton->rodata->syscall_waits);
	if (share_maps(programs, maps, error))
		return -1;
	size_maps(programs, maps, options);
	status = collector_bpf__load(programs->skeleton);
	if (status)
		return probe_explain(-status, "load", error);
	close_maps_on_exec(programs->skeleton->obj);
	maps->shared = &programs->skeleton->bss->shared;
	return 0;
}
