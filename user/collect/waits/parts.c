// SPDX-License-Identifier: MIT
#include "collect/waits/parts.h"

#include <sys/param.h>

/* Beyond the parts: how the time on a CPU divides. */
enum {
	FIGURE_USER = WAIT_COUNT,
	FIGURE_SYSTEM,
};

static const struct settings *settings_of(const struct bank *bank)
{
	return &bank->cpus->maps->settings;
}

struct tally *bank_tally(const struct bank *bank, uint32_t account)
{
	return maps_tally(bank->cpus->maps, account, bank->epoch);
}

struct wait_sums *bank_waits(const struct bank *bank, uint32_t account)
{
	return tally_waits(bank_tally(bank, account), settings_of(bank));
}

uint32_t bank_total(const struct bank *bank, int cpu)
{
	const struct cpu_list *seen = &bank->cpus->seen;

	return maps_ledger(bank->cpus->maps,
			   cpu_list_has(seen, cpu) ? cpu : cpu_list_next(seen, 0)) +
	       LEDGER_TOTAL;
}

/* NULL if this run does not keep it. */
static __u64 *figure_in(const struct settings *settings, struct tally *tally, int figure)
{
	uint8_t number;

	if (figure == WAIT_NONE)
		return &tally->on_cpu_ns;
	if (figure < WAIT_COUNT)
		return wait_is_sleep(figure) && !settings->wants_sleeps ?
			       NULL :
			       wait_sum(tally_waits(tally, settings), figure);
	number =
		settings->total_number[figure == FIGURE_USER ? INPUT_USER_TIME : INPUT_SYSTEM_TIME];
	return number ? tally_total(tally, settings->counter_count, number) : NULL;
}

static __u64 *figure_of(const struct bank *bank, uint32_t account, int figure)
{
	return figure_in(settings_of(bank), bank_tally(bank, account), figure);
}

uint64_t parts_sum(const struct settings *settings, struct tally *tally)
{
	const struct wait_sums *sums = tally_waits(tally, settings);
	uint64_t sum_ns = tally->on_cpu_ns;

	for (size_t i = 0; i < WAIT_COUNT - 1; i++)
		sum_ns += sums->ns[i];
	return sum_ns;
}

static void add(const struct bank *bank, uint32_t slot, int cpu, int figure, uint64_t ns)
{
	__u64 *own = ns ? figure_of(bank, slot, figure) : NULL;

	if (!own)
		return;
	*own += ns;
	*figure_of(bank, bank_total(bank, cpu), figure) += ns;
	bank_tally(bank, slot)->reasons |= TALLY_ANNOUNCED;
}

void parts_add(const struct bank *bank, uint32_t slot, int cpu, enum wait part, uint64_t ns)
{
	add(bank, slot, cpu, part, ns);
}

void parts_add_overhang(const struct bank *bank, uint32_t slot, int cpu,
			const struct overhang *overhang)
{
	for (enum wait part = WAIT_NONE; part < WAIT_COUNT; part++)
		add(bank, slot, cpu, part, overhang->ns[part]);
	add(bank, slot, cpu, FIGURE_USER, overhang->ns[WAIT_NONE] - overhang->system_ns);
	add(bank, slot, cpu, FIGURE_SYSTEM, overhang->system_ns);
}

static uint64_t take_from(__u64 *figure, uint64_t ns)
{
	ns = MIN(ns, *figure);
	*figure -= ns;
	return ns;
}

/* Some of it may have been earned on other CPUs than the last. */
static void take(const struct bank *bank, uint32_t slot, int cpu, int figure, uint64_t ns)
{
	__u64 *own = figure_of(bank, slot, figure);

	ns = own ? take_from(own, ns) : 0;
	if (ns)
		ns -= take_from(figure_of(bank, bank_total(bank, cpu), figure), ns);
	if (ns)
		cpu_list_for_each(other, &bank->cpus->seen)
			ns -= take_from(figure_of(bank, bank_total(bank, other), figure), ns);
}

static uint64_t system_part_of(const struct bank *bank, uint32_t slot, uint64_t ns)
{
	const __u64 *system = figure_of(bank, slot, FIGURE_SYSTEM);
	const __u64 *user = figure_of(bank, slot, FIGURE_USER);
	const uint64_t all_ns = bank_tally(bank, slot)->on_cpu_ns;
	const uint64_t system_ns = system ? *system : all_ns - (user ? *user : 0);

	return (uint64_t)((unsigned __int128)ns * MIN(system_ns, all_ns) / all_ns);
}

static enum wait largest_part(const struct bank *bank, uint32_t slot)
{
	enum wait largest = WAIT_NONE;

	for (enum wait part = WAIT_RUNQUEUE; part < WAIT_COUNT; part++)
		if (*figure_of(bank, slot, part) > *figure_of(bank, slot, largest))
			largest = part;
	return largest;
}

void parts_trim(const struct bank *bank, uint32_t slot, int cpu, uint64_t ns,
		struct overhang *overhang)
{
	while (ns) {
		const enum wait part = largest_part(bank, slot);
		const uint64_t taken_ns = MIN(ns, *figure_of(bank, slot, part));

		if (part == WAIT_NONE) {
			const uint64_t system_ns = system_part_of(bank, slot, taken_ns);

			take(bank, slot, cpu, FIGURE_SYSTEM, system_ns);
			take(bank, slot, cpu, FIGURE_USER, taken_ns - system_ns);
			overhang->system_ns += system_ns;
		}
		take(bank, slot, cpu, part, taken_ns);
		overhang->ns[part] += taken_ns;
		ns -= taken_ns;
	}
}

void parts_doubt(const struct bank *bank, uint32_t slot, int cpu, uint64_t ns)
{
	bank_waits(bank, slot)->unsure_ns += ns;
	bank_waits(bank, bank_total(bank, cpu))->unsure_ns += ns;
}

void parts_read(const struct settings *settings, struct tally *tally, enum wait wait,
		struct reading *reading)
{
	struct wait_sums *sums = tally_waits(tally, settings);

	reading->count = *wait_sum(sums, wait);
	reading->enabled_ns = reading->running_ns =
		wait_is_sleep(wait) ? parts_sum(settings, tally) : tally->on_cpu_ns;
	if (wait == WAIT_RUNQUEUE) {
		reading->count += *wait_sum(sums, WAIT_THROTTLED);
	} else if (wait == WAIT_THROTTLED) {
		reading->margin = sums->unsure_throttled_ns;
		reading->reasons = reading->margin ? REASON_QUOTA_CLOCK : 0;
	} else if (sums->unsure_ns) {
		reading->margin = sums->unsure_ns;
		reading->reasons =
			settings->leaves_cpus_out ? REASON_OTHER_CPU : REASON_MISSED_SWITCH;
	}
	if (sums->strayed_ns && !wait_is_sleep(wait)) {
		reading->margin += sums->strayed_ns;
		reading->reasons |= REASON_OTHER_CPU;
	}
}
