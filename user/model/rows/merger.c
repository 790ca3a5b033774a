// SPDX-License-Identifier: MIT
#include "model/rows/merger.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/letters.h"
#include "base/memory.h"
#include "model/readings/sparse.h"
#include "model/readings/states.h"
#include "model/readings/usage.h"

/* Of stints that have ended, and holdings. */
#define PILE_LIMIT 32768
/* With many events: of the readings of those stints. */
#define PILED_READINGS_LIMIT (1 << 18)

struct wait_for {
	const struct stint *waiter;
	const struct stint *holder;
	uint64_t ns;
};

#define ARRAY_OF(type) \
	struct { \
		type *items; \
		size_t count; \
		size_t capacity; \
	}

struct merger {
	struct event_set events;
	struct stint_list stints;
	struct hashmap open;               /* by serial: the first of its stints */
	ARRAY_OF(struct stint *) by_slot;  /* a short cut; `count` is unused */
	ARRAY_OF(struct stint *) of_input; /* for each sample of the snapshot being added */
	/* Of the stints that have a row, so a sleeper takes none. Many events are sparse instead.
	 */
	ARRAY_OF(struct reading) readings;
	ARRAY_OF(uint32_t) free_numbers;
	uint32_t number_count;
	size_t pile;
	size_t ended;         /* the stints in that */
	struct reading *room; /* for a sample that is sparse */
	bool is_taken;

	struct snapshot sum;
	ARRAY_OF(struct thread_sample) threads;
	ARRAY_OF(struct cpu_sample) cpus;
	ARRAY_OF(struct wait_for) waits;
	ARRAY_OF(struct holding) holdings;
	ARRAY_OF(struct subtree) matches;
	struct hashmap matched_paths;
};

/* The place of one more item. */
#define APPEND(array) \
	((array).items = xreserve((array).items, &(array).capacity, (array).count + 1, \
				  sizeof(typeof(*(array).items))), \
	 &(array).items[(array).count++])

#define EMPTY(array) \
	((array).items = xunreserve((array).items, &(array).capacity, (array).count, \
				    sizeof(typeof(*(array).items))), \
	 (array).count = 0)

struct merger *merger_new(const struct event_set *events)
{
	struct merger *merger = xcalloc(1, sizeof(*merger));

	merger->events = *events;
	merger->room = xcalloc(events->count, sizeof(*merger->room));
	TAILQ_INIT(&merger->stints);
	return merger;
}

static struct stint *first_of_thread(const struct merger *merger, const uint64_t *serial)
{
	return hashmap_get(&merger->open, serial, sizeof(*serial));
}

static void clear_usage(struct stint *stint)
{
	usage_release(&stint->sample.usage);
	free(stint->sample.usage.sparse);
	stint->sample.usage = (struct usage){ 0 };
}

static void drop_stint(struct merger *merger, struct stint *stint)
{
	TAILQ_REMOVE(&merger->stints, stint, link);
	*APPEND(merger->free_numbers) = stint->sample.slot;
	clear_usage(stint);
	label_set_release(stint->sample.labels);
	free((char *)stint->sample.cgroup);
	free(stint);
}

static void forget_accounts(struct merger *merger)
{
	hashmap_clear(&merger->open, NULL);
	free(merger->by_slot.items);
	merger->by_slot.items = NULL;
	merger->by_slot.capacity = 0;
}

static void age_stints(struct merger *merger, bool drops_all)
{
	struct stint *next = TAILQ_FIRST(&merger->stints);

	while (next) {
		struct stint *stint = next;

		next = TAILQ_NEXT(stint, link);
		/* Nobody who lost its only frame needs to hear of its end. */
		if (drops_all || (stint_has_ended(stint) && (stint->is_first || !stint->has_row))) {
			drop_stint(merger, stint);
			continue;
		}
		if (stint->has_row) {
			clear_usage(stint);
			stint->rested_ns = 0;
		}
		stint->had_row = stint->has_row;
		stint->had_new_names = stint->has_new_names;
		stint->has_row = stint->has_new_names = stint->is_first = false;
	}
	if (drops_all)
		forget_accounts(merger);
}

static void clear_sum(struct merger *merger, bool drops_stints)
{
	age_stints(merger, drops_stints);
	for (size_t i = 0; i < merger->cpus.count; i++) {
		usage_release(&merger->cpus.items[i].total);
		usage_release(&merger->cpus.items[i].idle);
		usage_release(&merger->cpus.items[i].unattributed);
		free(merger->cpus.items[i].total.readings);
	}
	for (size_t i = 0; i < merger->matches.count; i++) {
		free((char *)merger->matches.items[i].path);
		free((char *)merger->matches.items[i].label);
	}
	hashmap_clear(&merger->matched_paths, NULL);
	merger->cpus.count = merger->matches.count = merger->waits.count = merger->pile = 0;
	merger->ended = 0;
	EMPTY(merger->readings);
	EMPTY(merger->threads);
	EMPTY(merger->of_input);
	merger->sum = (struct snapshot){ 0 };
	merger->is_taken = false;
}

void merger_free(struct merger *merger)
{
	if (!merger)
		return;
	clear_sum(merger, true);
	free(merger->room);
	free(merger->readings.items);
	free(merger->of_input.items);
	free(merger->free_numbers.items);
	free(merger->threads.items);
	free(merger->cpus.items);
	free(merger->waits.items);
	free(merger->holdings.items);
	free(merger->matches.items);
	free(merger);
}

/* They move as more stints get a row. */
static void point_at_readings(const struct merger *merger, struct stint *stint)
{
	if (!readings_are_many(merger->events.count))
		stint->sample.usage.readings = &merger->readings.items[stint->first_reading];
}

/* Gives it a row in this interval. Its sum is for usage_close(). */
static struct usage *open_row(struct merger *merger, struct stint *stint)
{
	const size_t count = merger->events.count, first = merger->readings.count;

	if (!stint->has_row && !readings_are_many(count)) {
		merger->readings.items =
			xreserve(merger->readings.items, &merger->readings.capacity, first + count,
				 sizeof(struct reading));
		memset(&merger->readings.items[first], 0, count * sizeof(struct reading));
		merger->readings.count += count;
		stint->first_reading = first;
	}
	stint->has_row = true;
	point_at_readings(merger, stint);
	usage_open(&stint->sample.usage, count);
	return &stint->sample.usage;
}

/* A row covers its whole interval, also the snapshots that the thread slept through. */
static void charge_rest(struct merger *merger, struct stint *stint)
{
	const uint64_t counted_ns = merger->sum.counted_ns;
	const bool has_rested = stint->sample.rest && counted_ns > stint->rested_ns;

	if (has_rested || !stint->has_row) {
		struct usage *sum = open_row(merger, stint);

		if (has_rested)
			states_add_rest(&merger->events, sum, stint->sample.rest,
					counted_ns - stint->rested_ns);
		usage_close(sum, merger->events.count);
	}
	stint->rested_ns = MAX(stint->rested_ns, counted_ns);
}

/* A thread rests in its newest account only, even if an older one is closed late. */
static void leave_account(struct merger *merger, struct stint *stint)
{
	if (stint->sample.rest)
		charge_rest(merger, stint);
	stint->sample.rest = WAIT_NONE;
	stint->is_left = true;
}

static struct stint *open_stint(struct merger *merger, const struct thread_sample *sample)
{
	const uint64_t *serial = &sample->identity.serial;
	struct stint *stint = xcalloc(1, sizeof(*stint));

	stint->sample = (struct thread_sample){
		.identity = sample->identity,
		.account = sample->account,
		.slot = merger->free_numbers.count ?
				merger->free_numbers.items[--merger->free_numbers.count] :
				merger->number_count++,
		.cgroup = sample->cgroup ? xstrdup(sample->cgroup) : NULL,
		.labels = label_set_hold(sample->labels),
	};
	stint->is_first = stint->has_new_names = true;
	TAILQ_INSERT_TAIL(&merger->stints, stint, link);
	stint->sibling = first_of_thread(merger, serial);
	hashmap_put(&merger->open, serial, sizeof(*serial), stint);
	for (struct stint *other = stint->sibling; other; other = other->sibling)
		leave_account(merger, other->sample.account < sample->account ? other : stint);
	return stint;
}

static struct stint *find_stint(struct merger *merger, const struct thread_sample *sample)
{
	struct stint *stint;

	merger->by_slot.items = xreserve_zeroed(merger->by_slot.items, &merger->by_slot.capacity,
						(size_t)sample->slot + 1, sizeof(struct stint *));
	stint = merger->by_slot.items[sample->slot];
	if (!stint || stint->sample.identity.serial != sample->identity.serial ||
	    stint->sample.account != sample->account)
		stint = first_of_thread(merger, &sample->identity.serial);
	while (stint && stint->sample.account != sample->account)
		stint = stint->sibling;
	return stint;
}

static void close_stint(struct merger *merger, struct stint *stint)
{
	const uint64_t *serial = &stint->sample.identity.serial;
	struct stint *first = first_of_thread(merger, serial), **link = &first;

	while (*link != stint)
		link = &(*link)->sibling;
	*link = stint->sibling;
	if (first)
		hashmap_put(&merger->open, serial, sizeof(*serial), first);
	else
		hashmap_remove(&merger->open, serial, sizeof(*serial));
	merger->by_slot.items[stint->input_slot] = NULL;
	stint->sample.rest = WAIT_NONE;
	merger->pile++;
	merger->ended++;
}

static bool has_same_context(const struct thread_sample *left, const struct thread_sample *right)
{
	return is_same_text(left->cgroup, right->cgroup) &&
	       !label_values_compare(label_set_values(left->labels),
				     label_set_values(right->labels));
}

static bool has_same_names(const struct thread_identity *left, const struct thread_identity *right)
{
	return left->pid == right->pid && left->tid == right->tid && left->ppid == right->ppid &&
	       left->is_kernel_thread == right->is_kernel_thread &&
	       !memcmp(&left->process, &right->process, sizeof(left->process)) &&
	       !memcmp(left->comm, right->comm, THREAD_NAME_SIZE) &&
	       !memcmp(left->process_comm, right->process_comm, THREAD_NAME_SIZE);
}

static struct stint *add_thread(struct merger *merger, const struct thread_sample *sample,
				uint64_t counted_ns)
{
	const struct usage usage =
		usage_spread_out(&sample->usage, merger->room, merger->events.count);
	struct stint *stint = find_stint(merger, sample);

	if (stint) {
		charge_rest(merger, stint);
		stint->is_retired = !has_same_context(&stint->sample, sample);
		if (stint->is_retired)
			close_stint(merger, stint);
		merger->by_slot.items[stint->input_slot] = NULL;
	}
	if (!stint || stint->is_retired)
		stint = open_stint(merger, sample);
	stint->input_slot = sample->slot;
	merger->by_slot.items[sample->slot] = stint;

	stint->has_new_names |= !has_same_names(&stint->sample.identity, &sample->identity);
	stint->sample.identity = sample->identity;
	stint->sample.state = sample->state;
	stint->sample.ends_process = sample->ends_process;
	stint->sample.ended_ns = sample->ended_ns;
	stint->sample.rest = stint->is_left ? WAIT_NONE : sample->rest;
	stint->rested_ns = merger->sum.counted_ns + counted_ns;
	usage_add(open_row(merger, stint), &usage, merger->events.count);
	usage_close(&stint->sample.usage, merger->events.count);
	if (sample->state != ACCOUNT_ALIVE)
		close_stint(merger, stint);
	return stint;
}

static void add_holdings(struct merger *merger, const struct snapshot *snapshot, size_t waiter)
{
	struct stint *const *stints = merger->of_input.items;
	const struct thread_sample *sample = &snapshot->threads[waiter];

	for (size_t i = 0; i < sample->holding_count; i++) {
		const struct thread_sample *holder = sample->holdings[i].holder;

		*APPEND(merger->waits) =
			(struct wait_for){ stints[waiter],
					   holder ? stints[holder - snapshot->threads] : NULL,
					   sample->holdings[i].ns };
	}
	merger->pile += sample->holding_count;
}

/* A CPU that came online within the interval is put in its place. */
static void add_cpu(struct merger *merger, size_t *index, const struct cpu_sample *sample)
{
	const size_t event_count = merger->events.count;
	struct cpu_sample *sum;

	while (*index < merger->cpus.count && merger->cpus.items[*index].cpu < sample->cpu)
		++*index;
	if (*index == merger->cpus.count || merger->cpus.items[*index].cpu != sample->cpu) {
		struct reading *readings = xcalloc(ROWS_PER_CPU * event_count, sizeof(*readings));
		const struct cpu_sample *last = APPEND(merger->cpus);

		sum = &merger->cpus.items[*index];
		memmove(sum + 1, sum, (size_t)(last - sum) * sizeof(*sum));
		*sum = (struct cpu_sample){ .cpu = sample->cpu,
					    .total.readings = readings,
					    .idle.readings = readings + event_count,
					    .unattributed.readings = readings + 2 * event_count };
	}
	sum = &merger->cpus.items[*index];
	usage_add(&sum->total, &sample->total, event_count);
	usage_add(&sum->idle, &sample->idle, event_count);
	usage_add(&sum->unattributed, &sample->unattributed, event_count);
}

static void add_match(struct merger *merger, const struct subtree *match)
{
	if (hashmap_get(&merger->matched_paths, match->path, strlen(match->path)))
		return;
	hashmap_put(&merger->matched_paths, match->path, strlen(match->path), merger);
	*APPEND(merger->matches) = (struct subtree){ xstrdup(match->path), xstrdup(match->label) };
}

void merger_add(struct merger *merger, const struct snapshot *snapshot)
{
	struct snapshot *sum = &merger->sum;
	uint64_t period_ns, counted_ns;

	if (merger->is_taken)
		clear_sum(merger, sum->is_last);
	merger->of_input.count = 0;
	for (size_t i = 0; i < snapshot->thread_count; i++)
		*APPEND(merger->of_input) =
			add_thread(merger, &snapshot->threads[i], snapshot->counted_ns);
	for (size_t i = 0; i < snapshot->thread_count; i++)
		add_holdings(merger, snapshot, i);
	for (size_t i = 0, index = 0; i < snapshot->cpu_count; i++)
		add_cpu(merger, &index, &snapshot->cpus[i]);
	for (size_t i = 0; i < snapshot->match_count; i++)
		add_match(merger, &snapshot->matches[i]);

	period_ns = sum->period_ns + snapshot->period_ns;
	counted_ns = sum->counted_ns + snapshot->counted_ns;
	*sum = *snapshot;
	sum->period_ns = period_ns;
	sum->counted_ns = counted_ns;
}

bool merger_is_full(const struct merger *merger)
{
	return merger->pile >= PILE_LIMIT ||
	       (readings_are_many(merger->events.count) &&
		merger->ended * merger->events.count >= PILED_READINGS_LIMIT);
}

static int compare_waits(const void *left_item, const void *right_item)
{
	const struct wait_for *left = left_item, *right = right_item;

	if (left->waiter != right->waiter)
		return compare_numbers(left->waiter->row, right->waiter->row);
	return compare_numbers(left->holder ? left->holder->row + 1 : 0,
			       right->holder ? right->holder->row + 1 : 0);
}

static void take_holdings(struct merger *merger)
{
	const struct wait_for *waits = merger->waits.items;
	struct holding *holding = NULL;

	if (!merger->waits.count)
		return;
	qsort(merger->waits.items, merger->waits.count, sizeof(*waits), compare_waits);
	merger->holdings.items = xreserve(merger->holdings.items, &merger->holdings.capacity,
					  merger->waits.count, sizeof(*holding));
	for (size_t i = 0; i < merger->waits.count; i++) {
		struct thread_sample *waiter = &merger->threads.items[waits[i].waiter->row];

		if (!holding || compare_waits(&waits[i - 1], &waits[i])) {
			holding = holding ? holding + 1 : merger->holdings.items;
			*holding = (struct holding){ 0 };
			if (waits[i].holder)
				holding->holder = &merger->threads.items[waits[i].holder->row];
			if (!waiter->holding_count++)
				waiter->holdings = holding;
		}
		holding->ns += waits[i].ns;
	}
}

struct snapshot *merger_sum(struct merger *merger)
{
	struct snapshot *sum = &merger->sum;
	struct stint *stint;

	merger->threads.count = 0;
	TAILQ_FOREACH(stint, &merger->stints, link)
	{
		if (!stint->has_row)
			continue;
		charge_rest(merger, stint);
		point_at_readings(merger, stint);
		stint->row = (uint32_t)merger->threads.count;
		*APPEND(merger->threads) = stint->sample;
	}
	take_holdings(merger);
	sum->threads = merger->threads.items;
	sum->thread_count = merger->threads.count;
	sum->cpus = merger->cpus.items;
	sum->cpu_count = merger->cpus.count;
	sum->matches = merger->matches.items;
	sum->match_count = merger->matches.count;
	return sum;
}

struct snapshot *merger_take(struct merger *merger)
{
	merger->is_taken = true;
	return merger_sum(merger);
}

const struct stint_list *merger_stints(const struct merger *merger)
{
	return &merger->stints;
}
