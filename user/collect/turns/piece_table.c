// SPDX-License-Identifier: MIT
#include "collect/turns/piece_table.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Slots are used from the lowest up, so a table for twice those that were used lasts a while. */
#define LEAST_SLOTS 1024
#define LARGEST_SIZE (64U << 20)

bool piece_table_make_room(struct piece_table *table, const struct programs *programs)
{
	const struct settings *settings = &table->maps->settings;
	const uint32_t touched = maps_slots_touched(table->maps);
	const uint32_t most =
		LARGEST_SIZE / (2 * piece_columns(settings) * sizeof(struct piece_sums));
	const uint32_t slots = MIN(MAX(MIN(2 * touched, most), LEAST_SLOTS), settings->slot_count);
	struct mapped_array array = {
		.name = "pieces",
		.count = 2 * (settings->cpu_count * LEDGER_COUNT + slots) * piece_columns(settings),
		.stride = sizeof(struct piece_sums),
		.is_inner = true,
	};
	int fd, status;

	if (slots <= table->slot_count || touched < table->slot_count / 4 * 3)
		return true;
	fd = array_create(&array);
	status = fd < 0 ? fd : programs_set_piece_table(programs, fd);
	if (fd >= 0)
		close(fd);
	if (status) {
		array_unmap(&array);
		errno = -status;
		return false;
	}
	array_unmap(&table->array);
	table->array = array;
	table->slot_count = slots;
	return true;
}

void piece_table_remove(struct piece_table *table, const struct programs *programs)
{
	if (table->slot_count)
		programs_remove_piece_table(programs);
	piece_table_close(table);
	table->array = (struct mapped_array){ 0 };
	table->slot_count = 0;
}

void piece_table_close(struct piece_table *table)
{
	array_unmap(&table->array);
}

static struct products products_from(const struct piece_products *products)
{
	return (struct products){ (double)products->counts, (double)products->mixed,
				  (double)products->bases };
}

struct fit fit_from_pieces(const struct piece_sums *sums, double coverage, uint64_t round_ns)
{
	const struct stretch all = { (double)sums->all.count, (double)sums->all.base,
				     (double)sums->gap };

	return (struct fit){
		.enabled_ns = (double)sums->enabled_ns,
		.round_ns = (double)round_ns,
		.all = all,
		.block = all,
		.block_chance = coverage * (all.base + all.gap),
		.squares = products_from(&sums->squares),
		.neighbours = products_from(&sums->neighbours),
		.firsts = { .count = (double)sums->firsts.count,
			    .base = (double)sums->firsts.base },
		.first_base_squares = (double)sums->first_base_squares,
		.partner_products = (double)sums->partner_products,
	};
}

struct samples *piece_table_take(const struct piece_table *table, uint32_t account, uint64_t epoch)
{
	const struct settings *settings = &table->maps->settings;
	const size_t basis_count = settings->reference == NO_COUNTER ? 1 : 2;
	const uint32_t first = piece_index(settings, account, epoch);
	struct samples *samples = NULL;

	for (size_t event = 0; first < table->array.count && event < table->events->count;
	     event++) {
		const int counter = counters_index(table->counters, event);

		for (enum basis basis = 0; counter >= 0 && basis < basis_count; basis++) {
			struct piece_sums *sums = (struct piece_sums *)table->array.base + first +
						  (size_t)basis * settings->counter_count + counter;
			struct fit *fit;

			if (!sums->open.enabled_ns)
				continue;
			if (!samples)
				samples = samples_new(table->events->count, basis_count);
			samples->block = table->block;
			close_piece(sums);
			fit = &samples->fits[samples_index(samples, event, basis)];
			*fit = fit_from_pieces(sums, table->coverage[counter], table->round_ns);
			fit->has_partner = table->partners[event] >= 0;
			fit->partner = (uint32_t)table->partners[event];
			memset(sums, 0, sizeof(*sums));
		}
	}
	return samples;
}
