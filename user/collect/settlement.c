// SPDX-License-Identifier: MIT
#include "collect/settlement.h"

#include "base/macros.h"

static void add_time(const struct settlement *at, struct tally *tally, uint64_t ns,
		     uint32_t switches, const uint64_t by_mode[2])
{
	const struct settings *settings = &at->maps->settings;
	const uint8_t numbers[] = { settings->total_number[INPUT_USER_TIME],
				    settings->total_number[INPUT_SYSTEM_TIME] };

	tally->on_cpu_ns += ns;
	tally->slices += ns || switches;
	tally->switches += switches;
	for (size_t mode = 0; mode < ARRAY_SIZE(numbers); mode++)
		if (numbers[mode])
			*tally_total(tally, settings->counter_count, numbers[mode]) +=
				by_mode[mode];
}

void settlement_pay_time(const struct settlement *at, const struct party *party, uint64_t ns,
			 uint32_t switches)
{
	const uint32_t account = party->account;
	const bool is_in_kernel = account < at->maps->settings.slot_count &&
				  maps_slot(at->maps, account)->is_kernel_thread;
	const uint64_t busy_ns = is_idle(at, account) ? 0 : ns;
	const uint64_t system_ns =
		is_in_kernel ? ns : share_of(busy_ns, party->system_share, SHARE_WHOLE);
	const uint64_t by_mode[] = { busy_ns - system_ns, system_ns };

	if (account == NO_ACCOUNT)
		return;
	add_time(at, tally_of(at, account), ns, switches, by_mode);
	add_time(at, tally_of(at, at->ledger + LEDGER_TOTAL), ns, switches, by_mode);
}

static void move_delta(struct delta *from, struct delta *to, const struct delta *part)
{
	from->count -= part->count;
	from->enabled_ns -= part->enabled_ns;
	from->running_ns -= part->running_ns;
	if (!to)
		return;
	to->count += part->count;
	to->enabled_ns += part->enabled_ns;
	to->running_ns += part->running_ns;
	to->slices_with_gap += part->running_ns < part->enabled_ns;
	to->reasons |= part->reasons;
}

/* What the counters advanced covers these too: slices before the span, whose read was spared. */
static uint64_t known_run_ns(const struct settlement *at)
{
	return at->span->unread_ns + at->expected_ns + at->found_ns;
}

/* Times go by all the time since the last read, and counts by the part with a known runner. */
static struct delta part_of(const struct settlement *at, const struct delta *delta, uint64_t ns)
{
	const uint64_t whole_ns = at->span->unread_ns + at->tally->on_cpu_ns;
	const uint64_t running_ns = share_of(delta->running_ns, ns, whole_ns);

	return (struct delta){
		.count = share_of(delta->count, ns, known_run_ns(at)),
		.enabled_ns =
			running_ns + share_of(delta->enabled_ns - delta->running_ns, ns, whole_ns),
		.running_ns = running_ns,
		.reasons = delta->reasons,
	};
}

static struct delta *delta_of(const struct settlement *at, uint32_t account, uint32_t counter)
{
	return account == NO_ACCOUNT ? NULL : &tally_of(at, account)->deltas[counter];
}

void settlement_pay_counter(const struct settlement *at, uint32_t counter)
{
	const struct span *span = at->span;
	const struct delta *whole = &at->tally->deltas[counter];
	const struct delta unread = part_of(at, whole, span->unread_ns);
	const struct delta expected = part_of(at, whole, at->expected_ns);
	struct delta found = part_of(at, whole, at->found_ns), rest = *whole;

	if (at->found_ns)
		found.count = whole->count - unread.count - expected.count;
	if (span->unread_ns)
		move_delta(&rest, delta_of(at, span->unread_account, counter), &unread);
	if (span->has_start && span->expected.account != NO_ACCOUNT)
		move_delta(&rest, delta_of(at, span->expected.account, counter), &expected);
	if (span->has_start && span->found.account != NO_ACCOUNT)
		move_delta(&rest, delta_of(at, span->found.account, counter), &found);
	if (is_whole_host(at->maps))
		move_delta(&(struct delta){ 0 }, delta_of(at, at->ledger + LEDGER_IDLE, counter),
			   &rest);
	else
		move_delta(delta_of(at, at->ledger + LEDGER_TOTAL, counter), NULL, &rest);
}
