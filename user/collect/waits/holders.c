// SPDX-License-Identifier: MIT
#include "collect/waits/holders.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "model/readings/states.h"

/* More than a hook takes: such a wait is long, and has only one end in each snapshot. */
#define SAMPLES 32

static void add_pair(struct holders *holders, const struct blame_pair *pair)
{
	struct blame_pair *last =
		holders->pair_count ? &holders->pairs[holders->pair_count - 1] : NULL;

	if (last && last->waiter == pair->waiter && last->holder == pair->holder) {
		last->ns += pair->ns;
		return;
	}
	holders->pairs = xreserve(holders->pairs, &holders->pair_capacity, holders->pair_count + 1,
				  sizeof(*pair));
	holders->pairs[holders->pair_count++] = *pair;
}

/* The reader's own beat is no random start, so the clock's low digits give one. */
void holders_blame(struct holders *holders, const struct maps *maps, uint32_t waiter, int cpu,
		   uint64_t until_ns, uint64_t ns)
{
	const struct tenure_log *log = maps_tenure_log(maps, cpu);
	const uint64_t step_ns = ns / SAMPLES;
	uint64_t moment_ns = until_ns - 1 - (step_ns ? until_ns * GOLDEN_RATIO % step_ns : 0);

	for (int i = 0; ns && i < SAMPLES; i++, moment_ns -= step_ns) {
		const struct blame_pair pair = { waiter, holder_at(log, moment_ns),
						 i ? step_ns : step_ns + ns % SAMPLES };

		if (pair.holder != NO_ACCOUNT && pair.holder != waiter)
			add_pair(holders, &pair);
	}
}

static void empty_table(struct holders *holders, struct blame_table *table)
{
	for (struct blame_pair *pair = table->pairs;
	     table->count && pair < table->pairs + BLAME_PAIR_LIMIT; pair++) {
		if (!pair->ns)
			continue;
		add_pair(holders, pair);
		pair->ns = 0;
		table->count--;
	}
}

static int compare_waiters(const void *left, const void *right)
{
	return compare_numbers(((const struct blame_pair *)left)->waiter,
			       ((const struct blame_pair *)right)->waiter);
}

static struct thread_sample *sample_of(const struct holders *holders, uint32_t account)
{
	return account < holders->slot_capacity ? holders->by_slot[account] : NULL;
}

static bool is_idle(const struct maps *maps, uint32_t account)
{
	const uint32_t slots = maps->settings.slot_count;

	return account >= slots && (account - slots) % LEDGER_COUNT == LEDGER_IDLE;
}

/* The end of a wait may have been put off to the next epoch, so its holders can have too much. */
static void attach_pairs(struct holders *holders, const struct maps *maps,
			 const struct event_set *events)
{
	struct holding *next = holders->holdings;
	uint64_t left_ns = 0;

	for (size_t i = 0; i < holders->pair_count; i++) {
		const struct blame_pair *pair = &holders->pairs[i];
		struct thread_sample *waiter = sample_of(holders, pair->waiter);
		const struct thread_sample *holder = sample_of(holders, pair->holder);

		if (!waiter || !(holder || is_idle(maps, pair->holder)))
			continue;
		if (!waiter->holdings) {
			waiter->holdings = next;
			left_ns = states_contended_ns(events, &waiter->usage);
		}
		*next = (struct holding){ holder, MIN(pair->ns, left_ns) };
		left_ns -= next++->ns;
		waiter->holding_count++;
	}
}

void holders_tell(struct holders *holders, const struct bank *bank, const struct event_set *events,
		  struct thread_sample *samples, size_t count)
{
	const struct maps *maps = bank->cpus->maps;

	cpu_list_for_each(cpu, &bank->cpus->seen)
		empty_table(holders, maps_blame_table(maps, cpu, bank->epoch));
	if (!holders->pair_count)
		return;
	qsort(holders->pairs, holders->pair_count, sizeof(*holders->pairs), compare_waiters);
	holders->holdings = xreserve(holders->holdings, &holders->holding_capacity,
				     holders->pair_count, sizeof(*holders->holdings));
	holders->by_slot =
		xreserve_zeroed(holders->by_slot, &holders->slot_capacity,
				maps_slots_touched(maps) + 1, sizeof(struct thread_sample *));
	for (size_t i = 0; i < count; i++)
		holders->by_slot[samples[i].slot] = &samples[i];
	attach_pairs(holders, maps, events);
	for (size_t i = 0; i < count; i++)
		holders->by_slot[samples[i].slot] = NULL;
	holders->pair_count = 0;
}

void holders_free(struct holders *holders)
{
	free(holders->pairs);
	free(holders->by_slot);
	free(holders->holdings);
}
