/* SPDX-License-Identifier: MIT */
/* What is in a frame. docs/recording-format.md is the specification: numbers here never change. */
#ifndef BPFSTAT_STORE_FORMAT_FIELDS_H
#define BPFSTAT_STORE_FORMAT_FIELDS_H

#include "collect/targets/target.h"
#include "model/readings/fit.h"
#include "model/source.h"
#include "store/format/wire.h"

/* In the order in which they come. */
enum field_tag {
	TAG_DESCRIPTION = 1,
	TAG_INTERVAL,
	TAG_CONTEXTS,
	TAG_NAMES,
	TAG_ENTRIES,
	TAG_CPUS,
	TAG_COLUMN,
	TAG_FITS,
	TAG_HOLDINGS,
	TAG_MATCHES,
	TAG_END,
};

enum interval_flag {
	INTERVAL_IS_WHOLE = 1 << 0, /* it ends at a tick */
	INTERVAL_HAS_IDLE = 1 << 1,
	INTERVAL_HAS_HOOK_ESTIMATE = 1 << 2,
};

/* An entry tells of one stint: an account, for as long as its cgroup and labels stay. */
enum entry_bits {
	ENTRY_STATE_MASK = 3,
	ENTRY_HAS_ROW = 1 << 2,
	ENTRY_REST_SHIFT = 3,
	ENTRY_REST_MASK = 15,
	ENTRY_ENDS_PROCESS = 1 << 7,
	ENTRY_IS_RETIRED = 1 << 8, /* the account goes on in another stint */
};

/* A column has one figure of every row. Column 0 is all zeros. */
enum column_number {
	COLUMN_ZERO,
	COLUMN_ON_CPU,
	COLUMN_SLICES,
	COLUMN_ON_CPU_MARGIN,
	COLUMN_ENDED,
	COLUMN_FIRST_EVENT = 16,
};

enum event_figure {
	FIGURE_ENABLED,
	FIGURE_RUNNING,
	FIGURE_COUNT,
	FIGURE_SLICES_WITH_GAP,
	FIGURE_REASONS,
	FIGURE_MARGIN,
	FIGURES_IN_USE,
	FIGURES_PER_EVENT = 8,
};

#define COLUMN_OF(event, figure) (COLUMN_FIRST_EVENT + (size_t)(event)*FIGURES_PER_EVENT + (figure))
#define COLUMN_LIMIT COLUMN_OF(EVENT_LIMIT, 0)

/* The rows are the threads, and then each CPU's total, idle task and unattributed part. */
static inline size_t row_count_of(const struct snapshot *snapshot)
{
	return snapshot->thread_count + ROWS_PER_CPU * snapshot->cpu_count;
}

static inline const struct usage *usage_of_row(const struct snapshot *snapshot, size_t row)
{
	const struct cpu_sample *cpu;

	if (row < snapshot->thread_count)
		return &snapshot->threads[row].usage;
	row -= snapshot->thread_count;
	cpu = &snapshot->cpus[row / ROWS_PER_CPU];
	row %= ROWS_PER_CPU;
	return !row ? &cpu->total : row == 1 ? &cpu->idle : &cpu->unattributed;
}

/* For a column before COLUMN_ENDED. */
static inline uint64_t *usage_figure(struct usage *usage, size_t column)
{
	if (column == COLUMN_ON_CPU)
		return &usage->on_cpu_ns;
	return column == COLUMN_SLICES ? &usage->slices : &usage->on_cpu_margin_ns;
}

/* For any but the reasons. */
static inline uint64_t *reading_figure(struct reading *reading, enum event_figure figure)
{
	static const size_t offsets[FIGURES_IN_USE] = {
		[FIGURE_ENABLED] = offsetof(struct reading, enabled_ns),
		[FIGURE_RUNNING] = offsetof(struct reading, running_ns),
		[FIGURE_COUNT] = offsetof(struct reading, count),
		[FIGURE_SLICES_WITH_GAP] = offsetof(struct reading, slices_with_gap),
		[FIGURE_MARGIN] = offsetof(struct reading, margin),
	};

	return (uint64_t *)((char *)reading + offsets[figure]);
}

/* What one frame may hold, which bounds a reader's memory. */
#define STINT_LIMIT (1U << 20)
#define READING_LIMIT (4U << 20)
#define FIT_LIMIT (1U << 20)
#define HOLDING_LIMIT (4U << 20)

#define STORED_REASONS (((REASON_OTHER_CPU << 1) - 1) | REASON_SKIPPED_PROBE)

_Static_assert(REASON_OTHER_CPU == 1 << 16 && REASON_SKIPPED_PROBE == 1 << 19 && WAIT_OTHER == 8 &&
		       ACCOUNT_MOVED == 3 && LABEL_NAMESPACE == 6 && ROLE_LLC_LOAD_MISSES == 13 &&
		       SUPPORT_PMU_STUCK == 3 && TARGET_CGROUPS == 3 && NEED_BLAME == 1 << 4 &&
		       NEED_DOMAINS == 1 << 6,
	       "recordings hold these numbers, so new members go at the end");

/* What a run adds up as it goes: its losses and its cost. Frames hold their increments. */
#define TOTAL_COUNT 9

void totals_of(struct snapshot *snapshot, uint64_t *totals[TOTAL_COUNT]);

/* How a run ended. */
struct run_end {
	int command_status; /* -1 if there is none */
	bool is_cut_short;
	struct command_times command_times;
};

/* All but the partner. */
void fit_put(struct wire_out *out, const struct fit *fit);
void fit_get(struct wire_in *in, struct fit *fit);

#endif
