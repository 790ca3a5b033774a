// SPDX-License-Identifier: MIT
#include "collect/maps.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include <bpf/bpf.h>

/* A writer that is preempted in mid-name must not hold up the reader. */
#define NAME_READ_ATTEMPTS 1000
/* A program such as ls makes 20 kinds of system call, and a thread of a server fewer. */
#define CELLS_PER_SLOT 16
/* Whoever merges snapshots has a reading of each tracepoint for each closed account. */
#define CLOSES_WITH_TRACEPOINTS 512U

static uint32_t whole_lines(size_t size)
{
	return (uint32_t)((size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE);
}

static struct mapped_array plan(const char *name, uint32_t count, uint32_t stride)
{
	return (struct mapped_array){ .name = name, .count = count, .stride = stride };
}

static size_t size_of_waits(const struct settings *settings)
{
	if (settings->wants_sleeps)
		return sizeof(struct wait_sums);
	return settings->wants_waits ? offsetof(struct wait_sums, ns[FIRST_SLEEP - 1]) : 0;
}

void maps_plan(struct maps *maps, const struct settings *settings, uint32_t cpu_count)
{
	const size_t counter_size =
		sizeof(struct counter_baseline) + (settings->can_rotate ? sizeof(struct mark) : 0);
	const size_t cpu_size = sizeof(struct cpu_state) + settings->counter_count * counter_size;
	const size_t tally_size = waits_offset(settings) + size_of_waits(settings);
	const uint32_t first_span = settings->slot_count + cpu_count * LEDGER_COUNT;
	const uint32_t accounts = first_span + SPAN_LIMIT;
	const uint32_t carry_overs = settings->total_count ? first_span : 1;
	const uint32_t cgroups = settings->hierarchy == HIERARCHY_NONE ? 1 : 1 << CGROUP_CACHE_BITS;
	const uint32_t extras =
		settings->wants_uids || settings->wants_process_ends ? settings->slot_count : 1;
	const uint32_t absences = settings->wants_waits ? settings->slot_count : 0;
	const uint32_t logs = settings->wants_blame ? cpu_count : 0;
	const size_t odometer_size = sizeof(struct odometer) + tally_size;
	const uint32_t odometers = settings->counts_itself ? settings->slot_count : 0;
	const uint32_t dirty_lines = whole_lines(settings->slot_count) / CACHE_LINE;
	/* At least two for each slot. */
	const int home_bits = 32 - __builtin_clz(2 * settings->slot_count - 1);
	const uint32_t hooked = settings->tracepoint_count;
	const size_t firings_size = sizeof(struct cpu_firings) + hooked * sizeof(struct firings);
	const uint32_t cells = hooked ? settings->slot_count * CELLS_PER_SLOT : 0;

	*maps = (struct maps){
		.settings = *settings,
		.arrays = {
			[ARRAY_CPUS] = plan("cpus", cpu_count, whole_lines(cpu_size)),
			[ARRAY_SLOTS] = plan("slots", settings->slot_count, sizeof(struct slot)),
			[ARRAY_HOMES] = plan("homes", 1U << home_bits, sizeof(__u64)),
			[ARRAY_SLOT_EXTRAS] = plan("slot_extras", extras, sizeof(struct slot_extra)),
			[ARRAY_TALLIES] = plan("tallies", 2 * accounts, whole_lines(tally_size)),
			[ARRAY_DIRTY] = plan("dirty", 2 * dirty_lines, sizeof(struct dirty_line)),
			[ARRAY_TID_FLAGS] = plan("tid_flags", TID_FLAG_WORDS, sizeof(__u64)),
			[ARRAY_SPANS] = plan("spans", 2 * SPAN_LIMIT, sizeof(struct span)),
			[ARRAY_KNOWN_CGROUPS] = plan("known_cgroups", cgroups, sizeof(__u64)),
			[ARRAY_CARRY_OVERS] = plan("carry_overs", carry_overs, sizeof(struct carry_over)),
			[ARRAY_ABSENCES] = plan("absences", absences, sizeof(struct absence)),
			[ARRAY_TENURE_LOGS] = plan("tenure_logs", logs, sizeof(struct tenure_log)),
			[ARRAY_BLAME_TABLES] = plan("blame_tables", 2 * logs, sizeof(struct blame_table)),
			[ARRAY_ODOMETERS] = plan("odometers", odometers, whole_lines(odometer_size)),
			[ARRAY_FIRINGS] = plan("firings", hooked ? cpu_count : 0, whole_lines(firings_size)),
			[ARRAY_CELLS] = plan("cells", 2 * cells, sizeof(struct firing_cell)),
			[ARRAY_CELL_CHAINS] = plan("cell_chains", hooked ? 2 * accounts : 0, sizeof(struct cell_chains)),
		},
	};
	maps->settings.home_shift = (uint8_t)(64 - home_bits);
	maps->settings.cell_count = cells;
	maps->settings.first_span = first_span;
	maps->settings.cpu_count = cpu_count;
	maps->settings.odometer_words =
		(uint32_t)((odometer_size - offsetof(struct odometer, unseen)) / sizeof(__u64));
	maps->arrays[ARRAY_TID_FLAGS].hooks_only = settings->scope != SCOPE_TASKS;
	maps->arrays[ARRAY_HOMES].hooks_only = true;
	maps->arrays[ARRAY_CARRY_OVERS].hooks_only = true;
}

size_t array_size(const struct mapped_array *array)
{
	return (size_t)array->count * array->stride;
}

static void *array_at(const struct mapped_array *array, uint32_t index)
{
	return array->base + (size_t)index * array->stride;
}

int array_create(struct mapped_array *array)
{
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .map_flags = BPF_F_MMAPABLE | (array->is_inner ? BPF_F_INNER_MAP : 0));
	const int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, array->name, sizeof(__u32), array->stride,
				      array->count, &options);
	void *base;

	if (fd < 0 || array->hooks_only)
		return fd;
	base = mmap(NULL, array_size(array), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (base == MAP_FAILED) {
		const int errnum = errno;

		close(fd);
		return -errnum;
	}
	array->base = base;
	/* A child has no use for it, and copying its page tables would slow the fork. */
	madvise(base, array_size(array), MADV_DONTFORK);
	return fd;
}

void array_unmap(const struct mapped_array *array)
{
	if (array->base)
		munmap(array->base, array_size(array));
}

void maps_close(struct maps *maps)
{
	for (size_t i = 0; i < ARRAY_COUNT; i++)
		array_unmap(&maps->arrays[i]);
}

struct cpu_state *maps_cpu(const struct maps *maps, int cpu)
{
	return array_at(&maps->arrays[ARRAY_CPUS], (uint32_t)cpu);
}

uint32_t maps_ledger(const struct maps *maps, int cpu)
{
	return maps->settings.slot_count + (uint32_t)cpu * LEDGER_COUNT;
}

struct slot *maps_slot(const struct maps *maps, uint32_t slot)
{
	return array_at(&maps->arrays[ARRAY_SLOTS], slot);
}

const struct slot_extra *maps_slot_extra(const struct maps *maps, uint32_t slot)
{
	return array_at(&maps->arrays[ARRAY_SLOT_EXTRAS], slot);
}

struct absence *maps_absence(const struct maps *maps, uint32_t slot)
{
	return array_at(&maps->arrays[ARRAY_ABSENCES], slot);
}

const struct tenure_log *maps_tenure_log(const struct maps *maps, int cpu)
{
	return array_at(&maps->arrays[ARRAY_TENURE_LOGS], (uint32_t)cpu);
}

struct blame_table *maps_blame_table(const struct maps *maps, int cpu, uint64_t epoch)
{
	return array_at(&maps->arrays[ARRAY_BLAME_TABLES], bank_index((uint32_t)cpu, epoch));
}

const struct odometer *maps_odometer(const struct maps *maps, uint32_t slot)
{
	return array_at(&maps->arrays[ARRAY_ODOMETERS], slot);
}

struct cpu_firings *maps_firings(const struct maps *maps, int cpu)
{
	return array_at(&maps->arrays[ARRAY_FIRINGS], (uint32_t)cpu);
}

uint32_t maps_slots_touched(const struct maps *maps)
{
	const uint32_t touched = __atomic_load_n(&maps->shared->slots_touched, __ATOMIC_RELAXED);

	return touched < maps->settings.slot_count ? touched : maps->settings.slot_count;
}

uint32_t maps_slots_used(const struct maps *maps)
{
	const uint64_t used =
		__atomic_load_n(&maps->shared->slots_taken, __ATOMIC_RELAXED) - maps->slots_freed;

	return used < maps->settings.slot_count ? (uint32_t)used : maps->settings.slot_count;
}

struct tally *maps_tally(const struct maps *maps, uint32_t account, uint64_t epoch)
{
	return array_at(&maps->arrays[ARRAY_TALLIES], bank_index(account, epoch));
}

void maps_clear_tally(const struct maps *maps, struct tally *tally)
{
	memset(tally, 0, maps->arrays[ARRAY_TALLIES].stride);
}

bool tally_is_empty(const struct tally *tally)
{
	return !__atomic_load_n(&tally->slices, __ATOMIC_RELAXED) &&
	       !__atomic_load_n(&tally->reasons, __ATOMIC_RELAXED);
}

static void take_cells(const struct maps *maps, uint32_t account, uint64_t epoch, uint64_t *counts)
{
	struct cell_chains *chains =
		array_at(&maps->arrays[ARRAY_CELL_CHAINS], bank_index(account, epoch));

	memset(counts, 0, maps->settings.tracepoint_count * sizeof(*counts));
	for (size_t chain = 0; chain < CELL_CHAINS; chain++) {
		while (chains->first[chain]) {
			const struct firing_cell *cell =
				array_at(&maps->arrays[ARRAY_CELLS], chains->first[chain] - 1);

			counts[cell->tracepoint] += cell->count;
			chains->first[chain] = cell->next;
		}
	}
}

/* A ledger has a sum of each tracepoint, so that it never lacks room. */
void maps_take_firings(const struct maps *maps, uint32_t account, uint64_t epoch, uint64_t *counts)
{
	const uint32_t in_ledgers = account - maps->settings.slot_count;
	struct cpu_firings *here;

	if (account < maps->settings.slot_count || account >= maps->settings.first_span) {
		take_cells(maps, account, epoch, counts);
		return;
	}
	here = maps_firings(maps, (int)(in_ledgers / LEDGER_COUNT));
	for (uint32_t i = 0; i < maps->settings.tracepoint_count; i++) {
		__u64 *sum = &here->tracepoints[i].sums[epoch & 1][in_ledgers % LEDGER_COUNT];

		counts[i] = *sum;
		/* The CPU is writing the other bank, in the same cache line. */
		if (*sum)
			*sum = 0;
	}
}

static __u8 *dirty_byte(const struct maps *maps, uint64_t epoch, uint32_t slot)
{
	struct dirty_line *line =
		array_at(&maps->arrays[ARRAY_DIRTY], bank_index(slot / CACHE_LINE, epoch));

	return &line->slots[slot % CACHE_LINE];
}

void maps_set_dirty(const struct maps *maps, uint64_t epoch, uint32_t slot)
{
	*dirty_byte(maps, epoch, slot) = 1;
}

bool maps_find_dirty(const struct maps *maps, uint64_t epoch, uint32_t *slot)
{
	const uint32_t end = maps_slots_touched(maps);

	for (uint32_t at = *slot; at < end; at = whole_lines(at + 1)) {
		const __u8 *first = dirty_byte(maps, epoch, at);
		const __u8 *found = memchr(first, 1, CACHE_LINE - at % CACHE_LINE);

		if (found) {
			*slot = at + (uint32_t)(found - first);
			return true;
		}
	}
	return false;
}

bool maps_take_dirty(const struct maps *maps, uint64_t epoch, uint32_t *slot)
{
	if (!maps_find_dirty(maps, epoch, slot))
		return false;
	/* Before the slot is read: a CPU that is never flushed may close it now. */
	__atomic_store_n(dirty_byte(maps, epoch, *slot), 0, __ATOMIC_SEQ_CST);
	return true;
}

static void read_names(const struct slot *slot, struct comm *comm, struct comm *process_comm)
{
	for (int attempt = 0; attempt < NAME_READ_ATTEMPTS; attempt++) {
		const uint32_t before = __atomic_load_n(&slot->name_sequence, __ATOMIC_ACQUIRE);

		*comm = slot->comm;
		*process_comm = slot->process_comm;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (before % 2 == 0 &&
		    before == __atomic_load_n(&slot->name_sequence, __ATOMIC_RELAXED))
			return;
	}
}

void slot_identify(const struct slot *slot, struct thread_identity *identity)
{
	struct comm comm, process_comm;

	*identity = (struct thread_identity){
		.serial = __atomic_load_n(&slot->serial, __ATOMIC_RELAXED),
		.process = slot_process(slot),
		.pid = slot->pid,
		.tid = slot->tid,
		.ppid = slot->ppid,
		.is_kernel_thread = slot->is_kernel_thread,
	};
	read_names(slot, &comm, &process_comm);
	memccpy(identity->comm, comm.words, '\0', THREAD_NAME_SIZE - 1);
	memccpy(identity->process_comm, process_comm.words, '\0', THREAD_NAME_SIZE - 1);
}

void maps_free_slot(struct maps *maps, uint32_t slot)
{
	struct slot *freed = maps_slot(maps, slot);
	__u64 top = __atomic_load_n(&maps->shared->free_top, __ATOMIC_RELAXED), new_top;

	if (maps->settings.wants_waits)
		maps_absence(maps, slot)->since_ns = 0;
	__atomic_store_n(&freed->serial, 0, __ATOMIC_RELAXED);
	freed->closed_epoch = 0;
	do {
		freed->next_free = (uint32_t)top;
		new_top = ((top >> 32) + 1) << 32 | (slot + 1);
	} while (!__atomic_compare_exchange_n(&maps->shared->free_top, &top, new_top, true,
					      __ATOMIC_RELEASE, __ATOMIC_RELAXED));
	maps->slots_freed++;
}

void maps_arm_wakeup(const struct maps *maps)
{
	const uint32_t size = maps->settings.slot_count;
	const uint32_t quarter = (size - maps_slots_used(maps)) / 4;
	/* A table that is full of live threads must not have the reader woken for every death. */
	const uint32_t least = size / 64 + 1;
	uint32_t closes = MAX(quarter, least);

	if (maps->settings.tracepoint_count)
		closes = MIN(closes, CLOSES_WITH_TRACEPOINTS);
	__atomic_store_n(&maps->shared->closes_until_wakeup, (int32_t)closes, __ATOMIC_RELAXED);
}

uint32_t maps_span_count(const struct maps *maps, uint64_t epoch)
{
	return __atomic_load_n(&maps->shared->spans_taken[epoch & 1], __ATOMIC_RELAXED);
}

const struct span *maps_span(const struct maps *maps, uint32_t number, uint64_t epoch)
{
	return array_at(&maps->arrays[ARRAY_SPANS], bank_index(number, epoch));
}

void maps_clear_spans(const struct maps *maps, uint64_t epoch)
{
	__atomic_store_n(&maps->shared->spans_taken[epoch & 1], 0, __ATOMIC_RELAXED);
}

static __u64 *cache_entry(const struct maps *maps, uint64_t id)
{
	return array_at(&maps->arrays[ARRAY_KNOWN_CGROUPS], cgroup_cache_index(id));
}

uint32_t maps_cgroup_facts(const struct maps *maps, uint64_t id)
{
	return cgroup_facts_in(__atomic_load_n(cache_entry(maps, id), __ATOMIC_RELAXED), id);
}

void maps_set_cgroup_facts(const struct maps *maps, uint64_t id, uint32_t facts)
{
	__atomic_store_n(cache_entry(maps, id), id << CGROUP_FACT_BITS | facts, __ATOMIC_RELAXED);
}

static __u64 *flag_word(const struct maps *maps, uint32_t global_tid)
{
	return array_at(&maps->arrays[ARRAY_TID_FLAGS],
			global_tid / TIDS_PER_WORD % TID_FLAG_WORDS);
}

void maps_set_tid_flag(const struct maps *maps, uint32_t global_tid, enum tid_flag flag)
{
	__atomic_fetch_or(flag_word(maps, global_tid), (__u64)flag << tid_shift(global_tid),
			  __ATOMIC_SEQ_CST);
}

bool maps_has_tid_flag(const struct maps *maps, uint32_t global_tid, enum tid_flag flag)
{
	const __u64 word = __atomic_load_n(flag_word(maps, global_tid), __ATOMIC_RELAXED);

	return word >> tid_shift(global_tid) & flag;
}

void maps_clear_tid_flags(const struct maps *maps)
{
	memset(maps->arrays[ARRAY_TID_FLAGS].base, 0, array_size(&maps->arrays[ARRAY_TID_FLAGS]));
}
