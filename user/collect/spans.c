// SPDX-License-Identifier: MIT
#include "collect/spans.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/macros.h"
#include "base/memory.h"
#include "collect/settlement.h"
#include "model/readings/measurement.h"

/*
 * The scheduler's time is not quite a slice's: it starts at the wake-up, and may leave out
 * interrupts and stolen time. So much is allowed for each slice, and such a share of its length.
 */
#define SKEW_NS (20 * NS_PER_US)
#define STOLEN_SHARE 8

static bool is_target(const struct spans *spans, uint32_t account)
{
	if (account < spans->maps->settings.slot_count)
		return spans->is_target(spans->context, account);
	return account != NO_ACCOUNT;
}

static struct doubt *doubt_of(struct spans *spans, uint32_t account, enum reason reason)
{
	const struct settings *settings = &spans->maps->settings;
	struct doubt *doubt = hashmap_get(&spans->doubts, &account, sizeof(account));

	if (!doubt) {
		doubt = xcalloc(1, sizeof(*doubt) +
					   settings->counter_count * sizeof(*doubt->counts) +
					   settings->tracepoint_count * sizeof(*doubt->firings));
		doubt->firings = (struct firings_share *)&doubt->counts[settings->counter_count];
		hashmap_put(&spans->doubts, &account, sizeof(account), doubt);
	}
	doubt->reasons |= reason;
	return doubt;
}

/* Any or all of what the counters advanced in the span may be the account's. */
static void doubt_counts(struct spans *spans, uint32_t account, const struct settlement *at)
{
	struct doubt *doubt = doubt_of(spans, account, at->span->reason);

	for (uint32_t i = 0; i < spans->maps->settings.counter_count; i++) {
		const struct delta *delta = &at->tally->deltas[i];
		const bool has_gap = delta->running_ns < delta->enabled_ns;

		doubt->counts[i] =
			has_gap ? MARGIN_UNKNOWN : add_saturating(doubt->counts[i], delta->count);
	}
	for (uint32_t i = 0; i < spans->maps->settings.tracepoint_count; i++)
		doubt->firings[i].margin = add_saturating(doubt->firings[i].margin, at->firings[i]);
}

static void doubt_total_counts(struct spans *spans, struct settlement *at)
{
	if (!at->total_is_unsure)
		doubt_counts(spans, at->ledger + LEDGER_TOTAL, at);
	at->total_is_unsure = true;
}

/* `paid_ns` is what the reader has added, as opposed to the hook. */
static void doubt_party(struct doubt *doubt, const struct party *party, bool is_expected,
			uint64_t margin_ns, uint64_t paid_ns)
{
	doubt->time_ns = add_saturating(doubt->time_ns, margin_ns);
	doubt->switches += party->lag_ns == BOOKS_UNREAD;
	/* Migrations are noted by a hook of their own, but several between two sights make one. */
	doubt->migrations += party->switches - (party->switches && is_expected);
	if (party->has_totals)
		return;
	doubt->lacks_totals = true;
	doubt->unsplit_ns += paid_ns;
	doubt->unseen_slices += MAX(party->switches, 1);
}

static void pay_firing(struct spans *spans, uint32_t account, uint32_t tracepoint, uint64_t count)
{
	if (count)
		doubt_of(spans, account, REASON_NONE)->firings[tracepoint].paid += count;
}

/* As a counter's count. */
static void pay_firings(struct spans *spans, const struct settlement *at, uint32_t tracepoint)
{
	const struct span *span = at->span;
	const uint64_t whole = at->firings[tracepoint];
	const uint64_t expected = share_of(whole, at->expected_ns, at->expected_ns + at->found_ns);
	uint64_t rest = whole;

	if (span->has_start && span->expected.account != NO_ACCOUNT) {
		pay_firing(spans, span->expected.account, tracepoint, expected);
		rest -= expected;
	}
	if (span->has_start && span->found.account != NO_ACCOUNT && at->found_ns) {
		pay_firing(spans, span->found.account, tracepoint, whole - expected);
		rest -= whole - expected;
	}
	if (is_whole_host(spans->maps))
		pay_firing(spans, at->ledger + LEDGER_IDLE, tracepoint, rest);
	else
		pay_firing(spans, at->ledger + LEDGER_TOTAL, tracepoint, -rest);
}

/* How far the time that a party got may be from what it ran. */
static uint64_t margin_of(const struct settlement *at, const struct party *party, uint64_t got_ns,
			  uint64_t runs_ns)
{
	const uint64_t span_ns = at->tally->on_cpu_ns;
	const struct span *span = at->span;
	/* Else the spare time is mostly that of the other party, such as the idle task. */
	const bool has_both_books = span->has_start && span->expected.lag_ns != BOOKS_UNREAD &&
				    span->found.lag_ns != BOOKS_UNREAD;
	const uint64_t stolen_ns = has_both_books ? at->spare_ns : party->ran_ns / STOLEN_SHARE;
	const uint64_t margin_ns = SKEW_NS + MIN(stolen_ns, at->spare_ns);

	if (span->has_detour)
		return SKEW_NS + got_ns +
		       (party->lag_ns == BOOKS_UNREAD ? at->spare_ns : stolen_ns);
	if (party->lag_ns == BOOKS_UNREAD)
		return SKEW_NS + at->spare_ns;
	if (got_ns > party->ran_ns)
		return margin_ns + MIN(got_ns - party->ran_ns, runs_ns);
	return margin_ns + MIN(MAX(party->lag_ns, party->ran_ns - got_ns), span_ns);
}

/* Returns the margin of its time. */
static uint64_t doubt_thread(struct spans *spans, struct settlement *at, const struct party *party,
			     uint64_t runs_ns)
{
	const struct span *span = at->span;
	const bool is_found = party == &span->found;
	const uint64_t got_ns = is_found ? at->found_ns : at->expected_ns;
	const uint64_t margin_ns = margin_of(at, party, got_ns, runs_ns);
	const uint64_t paid_ns = is_found ? 0 : got_ns;
	/* A move from one target to another takes nothing from their total. */
	const bool stays_inside = span->reason == REASON_CGROUP_MOVE &&
				  is_target(spans, span->expected.account) &&
				  is_target(spans, span->found.account);

	if (party->account == NO_ACCOUNT || is_idle(at, party->account))
		return 0;
	doubt_party(doubt_of(spans, party->account, span->reason), party, !is_found, margin_ns,
		    paid_ns);
	doubt_counts(spans, party->account, at);
	if (is_target(spans, party->account) && !stays_inside) {
		doubt_party(doubt_of(spans, at->ledger + LEDGER_TOTAL, span->reason), party,
			    !is_found, margin_ns, paid_ns);
		doubt_total_counts(spans, at);
	}
	return margin_ns;
}

/* Whoever would have paid for the spared reads is mostly one of the parties, and in doubt as such.
 */
static void doubt_unread(struct spans *spans, struct settlement *at)
{
	const struct span *span = at->span;
	const uint32_t account = span->unread_account;

	if (!span->unread_ns || account == span->expected.account || account == span->found.account)
		return;
	doubt_counts(spans, account, at);
	if (is_target(spans, account))
		doubt_total_counts(spans, at);
}

/* Any row of several threads may lack the span, as if it were unattributed. So may the total. */
static void doubt_detour(struct spans *spans, struct settlement *at)
{
	const struct party nobody = { 0 };
	const uint32_t unattributed = at->ledger + LEDGER_UNATTRIBUTED;
	const uint64_t ns = at->expected_ns + at->found_ns + SKEW_NS;

	doubt_party(doubt_of(spans, unattributed, at->span->reason), &nobody, false, ns, 0);
	doubt_counts(spans, unattributed, at);
	if (spans->maps->settings.scope != SCOPE_CGROUPS)
		return;
	doubt_party(doubt_of(spans, at->ledger + LEDGER_TOTAL, at->span->reason), &nobody, false,
		    ns, 0);
	doubt_total_counts(spans, at);
}

/* The idle task gets what is spare. `margin_ns` is that of the threads' times. */
static void doubt_ledger(struct spans *spans, const struct settlement *at, uint64_t margin_ns)
{
	const struct span *span = at->span;
	const bool has_idle =
		is_idle(at, span->expected.account) || is_idle(at, span->found.account);
	struct doubt *idle = doubt_of(spans, at->ledger + LEDGER_IDLE, span->reason);

	idle->time_ns += SKEW_NS + (has_idle ? margin_ns : at->spare_ns);
	idle->switches += !has_idle && at->spare_ns > SKEW_NS;
	doubt_counts(spans, at->ledger + LEDGER_IDLE, at);
	/* A thread without an account may have come and gone. */
	doubt_of(spans, at->ledger + LEDGER_TOTAL, span->reason)->switches++;
}

static void settle_parties(struct spans *spans, struct settlement *at, uint64_t runs_ns)
{
	const struct span *span = at->span;
	const struct party *expected = &span->expected, *found = &span->found;
	const uint64_t span_ns = at->tally->on_cpu_ns;
	const bool was_idle = is_idle(at, expected->account);
	uint64_t margin_ns;

	at->found_ns = MAX(span->found_paid_ns, MIN(found->ran_ns, span_ns));
	at->expected_ns = MIN(expected->ran_ns, span_ns - at->found_ns);
	at->spare_ns = span_ns - at->found_ns - at->expected_ns;
	settlement_pay_time(at, expected, at->expected_ns, was_idle ? 1 : expected->switches);
	settlement_pay_time(at, found, 0, found->switches);
	if (expected->migrated && expected->account != NO_ACCOUNT) {
		tally_of(at, expected->account)->migrations++;
		tally_of(at, at->ledger + LEDGER_TOTAL)->migrations++;
	}
	for (uint32_t counter = 0; counter < spans->maps->settings.counter_count; counter++)
		settlement_pay_counter(at, counter);
	for (uint32_t i = 0; i < spans->maps->settings.tracepoint_count; i++)
		pay_firings(spans, at, i);

	margin_ns = doubt_thread(spans, at, expected, runs_ns) +
		    doubt_thread(spans, at, found, runs_ns);
	doubt_unread(spans, at);
	if (span->reason == REASON_MISSED_SWITCH)
		spans->missed_switches +=
			is_target(spans, expected->account) || is_target(spans, found->account);
	if (is_whole_host(spans->maps) && span->reason == REASON_MISSED_SWITCH)
		doubt_ledger(spans, at, margin_ns);
	if (span->has_detour)
		doubt_detour(spans, at);
}

/* Takes the run's time from what the spans have left over, if need be on other CPUs. */
static uint64_t pay_run(struct spans *spans, const struct settlement *run, struct settlement *all,
			size_t count)
{
	const struct party *party = &run->span->expected;
	uint64_t owed_ns = party->ran_ns;

	for (int is_elsewhere = 0; is_elsewhere <= 1; is_elsewhere++) {
		for (struct settlement *at = all; owed_ns && at < all + count; at++) {
			const uint64_t ns = MIN(owed_ns, at->spare_ns);
			struct doubt *idle;

			if (!ns || (at->ledger != run->ledger) != is_elsewhere)
				continue;
			settlement_pay_time(at, party, ns, 0);
			at->spare_ns -= ns;
			owed_ns -= ns;
			idle = doubt_of(spans, at->ledger + LEDGER_IDLE, REASON_MISSED_SWITCH);
			idle->time_ns += ns / STOLEN_SHARE + SKEW_NS;
		}
	}
	return party->ran_ns - owed_ns;
}

/* A run may lie in any of the spans. If there is none, it lay in one of an earlier epoch. */
static void doubt_counts_of_run(struct spans *spans, uint32_t account, struct settlement *all,
				size_t count, bool is_in_total)
{
	const uint32_t counter_count = spans->maps->settings.counter_count;
	bool has_span = false;

	for (struct settlement *at = all; at < all + count; at++) {
		if (at->span->is_run || at->span->reason != REASON_MISSED_SWITCH)
			continue;
		has_span = true;
		if (is_in_total)
			doubt_total_counts(spans, at);
		else
			doubt_counts(spans, account, at);
	}
	for (uint32_t i = 0; !has_span && i < counter_count; i++)
		doubt_of(spans, account, REASON_MISSED_SWITCH)->counts[i] = MARGIN_UNKNOWN;
	for (uint32_t i = 0; !has_span && i < spans->maps->settings.tracepoint_count; i++)
		doubt_of(spans, account, REASON_MISSED_SWITCH)->firings[i].margin = MARGIN_UNKNOWN;
}

static void settle_run(struct spans *spans, const struct settlement *run, struct settlement *all,
		       size_t count, uint64_t spare_ns)
{
	const struct party *party = &run->span->expected;
	const uint32_t total = run->ledger + LEDGER_TOTAL;
	const uint64_t paid_ns = pay_run(spans, run, all, count);
	const uint64_t margin_ns =
		MIN(party->lag_ns, MAX(spare_ns, spans->maps->settings.tick_ns)) +
		SKEW_NS * party->switches + party->ran_ns - paid_ns + party->ran_ns / STOLEN_SHARE;
	struct doubt *doubt = doubt_of(spans, party->account, REASON_MISSED_SWITCH);
	const bool is_first = !doubt->has_runs;

	settlement_pay_time(run, party, 0, party->switches);
	doubt_party(doubt, party, false, margin_ns, paid_ns);
	doubt->has_runs = true;
	if (is_first)
		doubt_counts_of_run(spans, party->account, all, count, false);
	if (!is_target(spans, party->account))
		return;
	spans->missed_switches += party->switches;
	doubt_party(doubt_of(spans, total, REASON_MISSED_SWITCH), party, false, margin_ns, paid_ns);
	if (is_first)
		doubt_counts_of_run(spans, total, all, count, true);
}

/* A run that was noticed on a CPU which is not counted goes to the ledger of one that is. */
static struct settlement *gather(const struct spans *spans, size_t count, uint64_t *runs_ns)
{
	const struct maps *maps = spans->maps;
	const size_t tracepoints = maps->settings.tracepoint_count;
	struct settlement *all = xcalloc(count, sizeof(*all) + tracepoints * sizeof(uint64_t));

	for (uint32_t number = 0; number < count; number++) {
		const struct span *span = maps_span(maps, number, spans->epoch);
		const int cpu = cpu_list_has(spans->cpus, (int)span->cpu) ?
					(int)span->cpu :
					cpu_list_next(spans->cpus, 0);

		all[number] = (struct settlement){
			.maps = maps,
			.epoch = spans->epoch,
			.span = span,
			.tally = maps_tally(maps, maps->settings.first_span + number, spans->epoch),
			.firings = (uint64_t *)&all[count] + number * tracepoints,
			.ledger = maps_ledger(maps, cpu),
		};
		if (tracepoints)
			maps_take_firings(maps, maps->settings.first_span + number, spans->epoch,
					  all[number].firings);
		if (span->is_run)
			*runs_ns += span->expected.ran_ns;
	}
	return all;
}

void spans_settle(struct spans *spans, uint64_t epoch)
{
	const uint32_t met = maps_span_count(spans->maps, epoch);
	const size_t count = MIN(met, SPAN_LIMIT);
	struct settlement *all;
	uint64_t spare_ns = 0;
	uint64_t runs_ns = 0; /* of the threads that ran inside of spans */

	spans_free(spans);
	spans->epoch = epoch;
	spans->missed_switches = met - count;
	if (!count)
		return;
	all = gather(spans, count, &runs_ns);
	for (struct settlement *at = all; at < all + count; at++) {
		if (!at->span->is_run)
			settle_parties(spans, at, runs_ns);
		spare_ns += at->spare_ns;
	}
	for (struct settlement *at = all; at < all + count; at++)
		if (at->span->is_run)
			settle_run(spans, at, all, count, spare_ns);
	for (struct settlement *at = all; at < all + count; at++) {
		if (is_whole_host(spans->maps))
			settlement_pay_time(at,
					    &(struct party){ .account = at->ledger + LEDGER_IDLE },
					    at->spare_ns, 0);
		maps_clear_tally(spans->maps, at->tally);
	}
	maps_clear_spans(spans->maps, epoch);
	free(all);
}

const struct doubt *spans_doubt(const struct spans *spans, uint32_t account)
{
	return hashmap_get(&spans->doubts, &account, sizeof(account));
}

void spans_free(struct spans *spans)
{
	hashmap_clear(&spans->doubts, free);
}
