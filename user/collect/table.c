// SPDX-License-Identifier: MIT
#include "collect/table.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bpf/bpf.h>

/* A writer that is preempted in mid-name must not hold up the reader. */
#define NAME_READ_ATTEMPTS 1000

static uint32_t whole_lines(size_t size)
{
	return (uint32_t)((size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE);
}

static struct region plan(const char *name, uint32_t count, uint32_t stride)
{
	return (struct region){ .name = name, .count = count, .stride = stride, .fd = -EBADF };
}

void table_plan(struct table *table, const struct settings *settings, uint32_t cpu_count)
{
	const size_t cpu_size =
		sizeof(struct cpu_state) + settings->counter_count * sizeof(struct baseline);
	const size_t tally_size = sizeof(struct tally) +
				  settings->counter_count * sizeof(struct cell) +
				  (settings->wants_sched_stats ? sizeof(struct sched_stats) : 0);
	const uint32_t accounts = settings->slot_count + cpu_count * LEDGER_COUNT;
	const uint32_t memories = settings->wants_sched_stats ? accounts : 1;
	const uint32_t dirty_lines = whole_lines(settings->slot_count) / CACHE_LINE;

	*table = (struct table){
		.settings = *settings,
		.regions = {
			[REGION_CPUS] = plan("cpus", cpu_count, whole_lines(cpu_size)),
			[REGION_SLOTS] = plan("slots", settings->slot_count, sizeof(struct slot)),
			[REGION_TALLIES] = plan("tallies", 2 * accounts, whole_lines(tally_size)),
			[REGION_DIRTY] = plan("dirty", 2 * dirty_lines, sizeof(struct dirty_line)),
			[REGION_MARKS] = plan("marks", MARK_WORDS, sizeof(__u64)),
			[REGION_SCHED_MEMORIES] = plan("sched_memories", memories, sizeof(struct sched_memory)),
		},
	};
	table->regions[REGION_MARKS].hooks_only = settings->scope != SCOPE_MARKED;
	table->regions[REGION_SCHED_MEMORIES].hooks_only = true;
}

size_t region_size(const struct region *region)
{
	return (size_t)region->count * region->stride;
}

static void *region_at(const struct region *region, uint32_t index)
{
	return region->base + (size_t)index * region->stride;
}

void region_close_fd(struct region *region)
{
	if (region->fd >= 0)
		close(region->fd);
	region->fd = -EBADF;
}

static void region_create(struct region *region)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	void *base;

	region->fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, region->name, sizeof(__u32), region->stride,
				    region->count, &options);
	if (region->fd < 0 || region->hooks_only)
		return;
	base = mmap(NULL, region_size(region), PROT_READ | PROT_WRITE, MAP_SHARED, region->fd, 0);
	if (base == MAP_FAILED) {
		const int errnum = errno;

		close(region->fd);
		region->fd = -errnum;
		return;
	}
	region->base = base;
	/* A child has no use for it, and copying its page tables would slow the fork. */
	madvise(base, region_size(region), MADV_DONTFORK);
}

void table_create(struct table *table)
{
	for (size_t i = 0; i < REGION_COUNT; i++)
		region_create(&table->regions[i]);
}

void table_close(struct table *table)
{
	for (size_t i = 0; i < REGION_COUNT && table->regions[i].name; i++) {
		struct region *region = &table->regions[i];

		region_close_fd(region);
		if (region->base)
			munmap(region->base, region_size(region));
	}
}

struct cpu_state *table_cpu(const struct table *table, int cpu)
{
	return region_at(&table->regions[REGION_CPUS], (uint32_t)cpu);
}

uint32_t table_ledger(const struct table *table, int cpu)
{
	return table->settings.slot_count + (uint32_t)cpu * LEDGER_COUNT;
}

struct slot *table_slot(const struct table *table, uint32_t slot)
{
	return region_at(&table->regions[REGION_SLOTS], slot);
}

uint32_t table_slots_touched(const struct table *table)
{
	const uint32_t touched = __atomic_load_n(&table->shared->slots_touched, __ATOMIC_RELAXED);

	return touched < table->settings.slot_count ? touched : table->settings.slot_count;
}

uint32_t table_slots_used(const struct table *table)
{
	const uint64_t used =
		__atomic_load_n(&table->shared->slots_taken, __ATOMIC_RELAXED) - table->slots_freed;

	return used < table->settings.slot_count ? (uint32_t)used : table->settings.slot_count;
}

struct tally *table_tally(const struct table *table, uint32_t account, uint64_t epoch)
{
	return region_at(&table->regions[REGION_TALLIES], bank_index(account, epoch));
}

void table_clear_tally(const struct table *table, struct tally *tally)
{
	memset(tally, 0, table->regions[REGION_TALLIES].stride);
}

bool tally_is_empty(const struct tally *tally)
{
	return !__atomic_load_n(&tally->slices, __ATOMIC_RELAXED) &&
	       !__atomic_load_n(&tally->flags, __ATOMIC_RELAXED);
}

bool table_take_dirty(const struct table *table, uint64_t epoch, uint32_t *slot)
{
	const uint32_t end = table_slots_touched(table);

	for (uint32_t at = *slot; at < end; at = whole_lines(at + 1)) {
		struct dirty_line *line = region_at(&table->regions[REGION_DIRTY],
						    bank_index(at / CACHE_LINE, epoch));
		const uint32_t offset = at % CACHE_LINE;
		__u8 *found = memchr(&line->slots[offset], 1, CACHE_LINE - offset);

		if (found) {
			/* Before the slot is read: a CPU that is never flushed may close it now. */
			__atomic_store_n(found, 0, __ATOMIC_SEQ_CST);
			*slot = at - offset + (uint32_t)(found - line->slots);
			return true;
		}
	}
	return false;
}

void table_read_names(const struct slot *slot, struct comm *comm, struct comm *process_comm)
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

void table_free_slot(struct table *table, uint32_t slot)
{
	struct slot *freed = table_slot(table, slot);
	__u64 top = __atomic_load_n(&table->shared->free_top, __ATOMIC_RELAXED), new_top;

	freed->serial = 0;
	freed->closed_epoch = 0;
	do {
		freed->next_free = (uint32_t)top;
		new_top = ((top >> 32) + 1) << 32 | (slot + 1);
	} while (!__atomic_compare_exchange_n(&table->shared->free_top, &top, new_top, true,
					      __ATOMIC_RELEASE, __ATOMIC_RELAXED));
	table->slots_freed++;
}

void table_arm_wakeup(const struct table *table)
{
	const uint32_t size = table->settings.slot_count;
	const uint32_t quarter = (size - table_slots_used(table)) / 4;
	/* A table that is full of live threads must not have the reader woken for every death. */
	const uint32_t least = size / 64 + 1;

	__atomic_store_n(&table->shared->closes_until_wakeup,
			 (int32_t)(quarter > least ? quarter : least), __ATOMIC_RELAXED);
}

static __u64 *mark_word(const struct table *table, uint32_t global_tid)
{
	return region_at(&table->regions[REGION_MARKS], global_tid / MARKS_PER_WORD % MARK_WORDS);
}

void table_mark(const struct table *table, uint32_t global_tid, enum mark mark)
{
	__atomic_fetch_or(mark_word(table, global_tid), (__u64)mark << mark_shift(global_tid),
			  __ATOMIC_SEQ_CST);
}

bool table_has_mark(const struct table *table, uint32_t global_tid, enum mark mark)
{
	const __u64 word = __atomic_load_n(mark_word(table, global_tid), __ATOMIC_RELAXED);

	return word >> mark_shift(global_tid) & mark;
}

void table_clear_marks(const struct table *table)
{
	memset(table->regions[REGION_MARKS].base, 0, region_size(&table->regions[REGION_MARKS]));
}
