// SPDX-License-Identifier: MIT
#include "collect/waits/waits.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "model/readings/measurement.h"

/* What the reader remembers of an account. */
struct waiter {
	uint64_t account;        /* its number */
	uint64_t lived_ns;       /* in this epoch's windows */
	uint64_t before_span_ns; /* what a closed one had without its last span */
	uint64_t early_span_ns;  /* how much of that span can lie before counted time */
	struct wait_so_far told; /* the last handover */
	struct overhang *overhang;
	uint16_t cpu;
	uint8_t rest;    /* the sleep for which it is in `resting` */
	bool is_waiting; /* here, in some window of this epoch */
	bool may_rest;
};

static const struct maps *maps_of(const struct waits *waits)
{
	return waits->cpus->maps;
}

static bool must_add_up(const struct waits *waits)
{
	return maps_of(waits)->settings.wants_sleeps;
}

static struct waiter *waiter_of(struct waits *waits, uint32_t slot)
{
	waits->waiters = xreserve_zeroed(waits->waiters, &waits->waiter_capacity, (size_t)slot + 1,
					 sizeof(*waits->waiters));
	return &waits->waiters[slot];
}

static void wake(struct waits *waits, struct waiter *waiter, struct absence *absence)
{
	if (waiter->rest)
		waits->resting[waiter->cpu][waiter->rest]--;
	waiter->rest = WAIT_NONE;
	waiter->may_rest = false;
	absence->resting_ns = 0;
}

static void take_handover(struct waits *waits, const struct bank *bank, uint32_t slot,
			  const struct wait_so_far whole)
{
	struct waiter *waiter = &waits->waiters[slot];
	const uint64_t length_ns =
		subtract_saturating(waits->edge_ns, MAX(whole.since_ns, waits->start_ns));
	struct wait_so_far wait = whole;
	uint64_t asleep_ns;

	if (waiter->told.since_ns == whole.since_ns)
		wait_subtract(&wait, &waiter->told);
	wait_limit(&wait, length_ns);
	waiter->told = whole;
	waiter->may_rest = wait_is_sleep(whole.wait) && !whole.queued_ns && !whole.is_unsure;
	waiter->cpu = wait.cpu;
	if (!cpu_list_has(&waits->cpus->counted, wait.cpu))
		return;
	waiter->is_waiting = true;
	/* Each of several runs learns anew who lives. */
	if (waits->start_ns == waits->resumed_ns)
		bank_tally(bank, slot)->reasons |= TALLY_ANNOUNCED;
	if (must_add_up(waits) && wait.wait == WAIT_RUNQUEUE)
		wait.queued_ns = length_ns;
	asleep_ns = must_add_up(waits) ? length_ns - wait.queued_ns : 0;
	parts_add(bank, slot, wait.cpu, WAIT_RUNQUEUE, wait.queued_ns - wait.throttled_ns);
	parts_add(bank, slot, wait.cpu, WAIT_THROTTLED, wait.throttled_ns);
	parts_add(bank, slot, wait.cpu, wait.wait, asleep_ns);
	if (wait.is_unsure)
		parts_doubt(bank, slot, wait.cpu, asleep_ns);
	if (wait.throttling_is_unsure) {
		bank_waits(bank, slot)->unsure_throttled_ns += throttling_margin(&wait);
		bank_waits(bank, bank_total(bank, wait.cpu))->unsure_throttled_ns +=
			throttling_margin(&wait);
	}
	if (maps_of(waits)->settings.wants_blame)
		holders_blame(&waits->holders, maps_of(waits), slot, wait.cpu, waits->edge_ns,
			      wait.queued_ns - wait.throttled_ns);
}

static void take_strays(const struct waits *waits, const struct bank *bank, uint32_t slot,
			struct absence *absence)
{
	const uint64_t queued_ns = __atomic_exchange_n(&absence->strayed_ns, 0, __ATOMIC_SEQ_CST);
	const uint64_t until_ns = MIN(absence->migrated_ns, waits->edge_ns);
	const uint64_t ns = MIN(queued_ns, subtract_saturating(until_ns, waits->start_ns));

	bank_waits(bank, slot)->strayed_ns += ns;
	bank_waits(bank, bank_total(bank, absence->migrated_from))->strayed_ns += ns;
	bank_tally(bank, slot)->reasons |= TALLY_ANNOUNCED;
}

static uint64_t measured_so_far(const struct waits *waits, const struct bank *bank, uint32_t slot)
{
	return parts_sum(&maps_of(waits)->settings, bank_tally(bank, slot));
}

/* What the account has beyond `due_ns`, up to a limit. */
static void drop_excess(const struct waits *waits, const struct bank *bank, uint32_t slot,
			uint64_t due_ns, uint64_t limit_ns)
{
	parts_trim(bank, slot, waits->waiters[slot].cpu,
		   MIN(subtract_saturating(measured_so_far(waits, bank, slot), due_ns), limit_ns),
		   &(struct overhang){ 0 });
}

/*
 * The hooks begin to charge a moment before counted time does. An open account then has more than
 * the window, but one that has closed does not. Its last span, if any, comes into the tally later.
 */
static void trim_closed(struct waits *waits, const struct bank *bank, uint32_t slot,
			uint64_t from_ns, uint64_t until_ns)
{
	struct waiter *waiter = &waits->waiters[slot];

	drop_excess(waits, bank, slot, waiter->lived_ns + subtract_saturating(until_ns, from_ns),
		    waits->slack_ns);
	waiter->before_span_ns = measured_so_far(waits, bank, slot);
	waiter->early_span_ns = MIN(subtract_saturating(from_ns, until_ns), waits->slack_ns);
}

/* A thread is born a moment before it gets its account, and an edge can lie between. */
static void collect(struct waits *waits, const struct bank *bank, uint32_t slot)
{
	const uint64_t account = maps_slot(maps_of(waits), slot)->number;
	struct absence *absence = maps_absence(maps_of(waits), slot);
	struct waiter *waiter = waiter_of(waits, slot);
	const bool is_new = waiter->account != account;
	const uint64_t from_ns =
		MAX(absence->born_ns, is_new ? waits->resumed_ns : waits->start_ns);

	/* Only a sample ends a rest. */
	if (waiter->rest)
		bank_tally(bank, slot)->reasons |= TALLY_ANNOUNCED;
	wake(waits, waiter, absence);
	if (is_new) {
		free(waiter->overhang);
		*waiter = (struct waiter){ .account = account };
	}
	if (from_ns < waits->start_ns && !waits->cpus->leaves_some_out)
		parts_add(bank, slot, waiter->cpu, WAIT_OTHER, waits->start_ns - from_ns);
	if (must_add_up(waits) && waits->start_ns == waits->resumed_ns && !absence->task &&
	    absence->since_ns < waits->edge_ns)
		trim_closed(waits, bank, slot, from_ns, absence->since_ns);
	waiter->lived_ns += subtract_saturating(waits->edge_ns, from_ns);
	if (__atomic_load_n(&absence->edge_ns, __ATOMIC_ACQUIRE) == waits->edge_ns)
		take_handover(waits, bank, slot, absence->handover);
	if (absence->strayed_ns)
		take_strays(waits, bank, slot, absence);
}

static void charge_the_resting(const struct waits *waits, const struct bank *bank)
{
	for (uint32_t cpu = 0; waits->resting && cpu < maps_of(waits)->settings.cpu_count; cpu++)
		for (enum wait sleep = FIRST_SLEEP; sleep < WAIT_COUNT; sleep++)
			*wait_sum(bank_waits(bank, bank_total(bank, (int)cpu)), sleep) +=
				waits->resting[cpu][sleep] * (waits->edge_ns - waits->start_ns);
}

void waits_resume(struct waits *waits, uint64_t before_ns, uint64_t now_ns)
{
	waits->resumed_ns = waits->start_ns = must_add_up(waits) ? now_ns : before_ns;
	waits->slack_ns += now_ns - before_ns;
	waits->goes_on = true;
}

/*
 * A rest is charged for whole epochs only. So a pause ends every rest, and the first window after
 * it has all waits handed over.
 */
int waits_end_window(struct waits *waits, uint64_t epoch, uint64_t edge_ns, uint64_t now_ns,
		     bool audits, struct error *error)
{
	const struct bank bank = { waits->cpus, epoch };
	const struct scan_arguments scan = {
		.epoch = epoch,
		.start_ns = waits->start_ns,
		.edge_ns = edge_ns,
		.wakes_all = !waits->cpus->state.counting || waits->start_ns == waits->resumed_ns,
		.audits = audits,
	};

	if (programs_scan(waits->cpus->programs, &scan, maps_slots_touched(maps_of(waits)), error))
		return -1;
	waits->edge_ns = edge_ns;
	waits->blur_ns = now_ns - edge_ns;
	waits->slack_ns += waits->blur_ns;
	waits->goes_on = waits->cpus->state.counting;
	for (uint32_t slot = 0; maps_find_dirty(maps_of(waits), epoch, &slot); slot++)
		if (maps_slot(maps_of(waits), slot)->serial)
			collect(waits, &bank, slot);
	charge_the_resting(waits, &bank);
	waits->start_ns = edge_ns;
	return 0;
}

/*
 * The CPUs are flushed after the edge, so a thread that runs then has a little of the next epoch.
 * That is put off. The like from before a start or after a stop is dropped.
 */
static void trim(struct waits *waits, const struct bank *bank, uint32_t slot, uint64_t excess_ns)
{
	struct waiter *waiter = &waits->waiters[slot];
	const bool may_be_late = waits->goes_on && bank_tally(bank, slot)->slices;
	const uint64_t late_ns = may_be_late ? MIN(excess_ns, waits->blur_ns) : 0;

	parts_trim(bank, slot, waiter->cpu, excess_ns - late_ns, &(struct overhang){ 0 });
	if (excess_ns > waits->slack_ns)
		parts_doubt(bank, slot, waiter->cpu, excess_ns);
	if (!late_ns)
		return;
	waiter->overhang = xcalloc(1, sizeof(*waiter->overhang));
	parts_trim(bank, slot, waiter->cpu, late_ns, waiter->overhang);
	maps_set_dirty(maps_of(waits), bank->epoch + 1, slot);
}

/* Nobody saw what it did in that time. On a CPU that is not counted, that is no part of its row. */
static void fill(const struct waits *waits, const struct bank *bank, uint32_t slot,
		 uint64_t lack_ns)
{
	const struct waiter *waiter = &waits->waiters[slot];
	const struct tally *tally = bank_tally(bank, slot);
	const uint64_t closed_epoch =
		__atomic_load_n(&maps_slot(maps_of(waits), slot)->closed_epoch, __ATOMIC_SEQ_CST);

	if ((closed_epoch && closed_epoch <= bank->epoch) || tally->reasons & TALLY_INTERRUPTED ||
	    !(tally->slices || waiter->is_waiting))
		return;
	if (!waits->cpus->leaves_some_out)
		parts_add(bank, slot, waiter->cpu,
			  wait_is_sleep(waiter->told.wait) ? waiter->told.wait : WAIT_OTHER,
			  lack_ns);
	parts_doubt(bank, slot, waiter->cpu, lack_ns);
}

static void fit(struct waits *waits, const struct bank *bank, uint32_t slot)
{
	struct waiter *waiter = waiter_of(waits, slot);
	struct tally *tally = bank_tally(bank, slot);
	uint64_t measured_ns;

	/* It was opened in a pause. */
	if (waiter->account != maps_slot(maps_of(waits), slot)->number)
		return;
	if (waiter->early_span_ns)
		drop_excess(waits, bank, slot, waiter->before_span_ns, waiter->early_span_ns);
	waiter->early_span_ns = 0;
	if (waiter->overhang)
		parts_add_overhang(bank, slot, waiter->cpu, waiter->overhang);
	free(waiter->overhang);
	waiter->overhang = NULL;
	if (tally->slices && !waiter->may_rest)
		waiter->cpu = (uint16_t)bank_waits(bank, slot)->cpu;
	measured_ns = measured_so_far(waits, bank, slot);
	if (measured_ns > waiter->lived_ns)
		trim(waits, bank, slot, measured_ns - waiter->lived_ns);
	else if (measured_ns < waiter->lived_ns)
		fill(waits, bank, slot, waiter->lived_ns - measured_ns);
	waiter->lived_ns = 0;
	waiter->is_waiting = false;
}

void waits_settle(struct waits *waits, uint64_t epoch)
{
	const struct bank bank = { waits->cpus, epoch };

	for (uint32_t slot = 0; must_add_up(waits) && maps_find_dirty(maps_of(waits), epoch, &slot);
	     slot++)
		if (maps_slot(maps_of(waits), slot)->serial)
			fit(waits, &bank, slot);
	waits->slack_ns = waits->blur_ns;
}

bool waits_has_overhang(const struct waits *waits, uint32_t slot)
{
	return slot < waits->waiter_capacity && waits->waiters[slot].overhang;
}

enum wait waits_let_rest(struct waits *waits, uint32_t slot, bool is_reported)
{
	struct waiter *waiter = waiter_of(waits, slot);
	const bool rests = waiter->may_rest && waits->goes_on && !waiter->overhang &&
			   !(waits->has_no_rests && must_add_up(waits));

	waiter->may_rest = false;
	if (!rests)
		return WAIT_NONE;
	maps_absence(maps_of(waits), slot)->resting_ns = waiter->told.since_ns;
	if (!must_add_up(waits) || !is_reported ||
	    !cpu_list_has(&waits->cpus->counted, waiter->cpu))
		return WAIT_NONE;
	if (!waits->resting)
		waits->resting =
			xcalloc(maps_of(waits)->settings.cpu_count, sizeof(*waits->resting));
	waiter->rest = waiter->told.wait;
	waits->resting[waiter->cpu][waiter->rest]++;
	return waiter->rest;
}

void waits_free(struct waits *waits)
{
	for (size_t slot = 0; slot < waits->waiter_capacity; slot++)
		free(waits->waiters[slot].overhang);
	free(waits->waiters);
	free(waits->resting);
	holders_free(&waits->holders);
}
