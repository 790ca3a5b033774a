/* SPDX-License-Identifier: MIT */
/*
 * Who had the CPU while a thread waited for it. Each CPU logs its latest slices. A wait looks up a
 * few moments there, and gives each holder a like part of itself.
 */
#ifndef BPFSTAT_BPF_BLAME_H
#define BPFSTAT_BPF_BLAME_H

#include "run_queue.h"

#define BLAME_SAMPLES 4
/* A shorter wait has one sample. */
#define SHORT_WAIT_NS 50000
#define BLAME_PROBES 4

/* Global, so that the verifier checks each once. */
int blame_moment(__u32 waiter, __u64 moment_ns, __u64 ns);
int blame_wait(__u32 waiter, __u64 until_ns, __u64 ns);

static __always_inline bool wants_blame(void)
{
	return WAITS && settings.wants_blame;
}

static __always_inline void push_tenure(struct tenure_ring *ring, const struct tenure *tenure)
{
	ring->tenures[ring->count & (TENURE_LIMIT - 1)] = *tenure;
	ring->count++;
}

static __always_inline void log_tenure(__u32 account, __u64 end_ns, __u64 length_ns)
{
	struct tenure_log *log = array_at(&tenure_logs, bpf_get_smp_processor_id());
	const struct tenure tenure = { end_ns, at_most(length_ns, ~0U), account };

	if (!log)
		return;
	push_tenure(&log->all, &tenure);
	if (next_mark(end_ns - length_ns) < end_ns)
		push_tenure(&log->marked, &tenure);
}

#if WAITS
/* What finds no holder, or no room, is left over as unknown. */
__noinline int blame_moment(__u32 waiter, __u64 moment_ns, __u64 ns)
{
	const __u32 here = bpf_get_smp_processor_id();
	const struct absence *absence = array_at(&absences, waiter);
	const struct cpu_state *cpu = this_cpu();
	const struct tenure_log *log;
	struct blame_table *table;
	__u32 holder, place;

	if (!wants_blame() || !absence || !cpu)
		return 0;
	log = array_at(&tenure_logs,
		       moment_ns < absence->migrated_ns ? absence->migrated_from : here);
	table = array_at(&blame_tables, bank_index(here, cpu->epoch));
	if (!log || !table)
		return 0;
	holder = holder_at(log, moment_ns);
	if (holder == NO_ACCOUNT || holder == waiter)
		return 0;
	place = ((__u64)waiter << 32 | holder) * GOLDEN_RATIO >> (64 - BLAME_PAIR_BITS);
	for (__u32 probe = 0; probe < BLAME_PROBES; probe++) {
		struct blame_pair *pair = &table->pairs[(place + probe) & (BLAME_PAIR_LIMIT - 1)];

		if (pair->ns && (pair->waiter != waiter || pair->holder != holder))
			continue;
		table->count += !pair->ns;
		*pair = (struct blame_pair){ waiter, holder, pair->ns + ns };
		break;
	}
	return 0;
}

/* The moments are evenly spaced from a random start, so that no rhythm of the holders misleads. */
__noinline int blame_wait(__u32 waiter, __u64 until_ns, __u64 ns)
{
	const __u32 samples = ns < SHORT_WAIT_NS ? 1 : BLAME_SAMPLES;
	const __u64 step_ns = ns / samples;
	__u64 moment_ns;

	if (!wants_blame() || !ns)
		return 0;
	moment_ns = until_ns - 1 - (step_ns * (bpf_get_prandom_u32() >> 16) >> 16);
	for (__u32 i = 0; i < samples; i++, moment_ns -= step_ns)
		blame_moment(waiter, moment_ns, i ? step_ns : step_ns + ns % samples);
	return 0;
}
#endif

#endif
