// SPDX-License-Identifier: MIT
#include "model/rows/packed_rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/hashmap.h"
#include "base/memory.h"

#define MORE_FOLLOWS 0x80
#define BITS_PER_BYTE 7

struct packed_rows {
	uint8_t *bytes;
	size_t size, capacity;
	size_t *offsets;
	size_t count, offset_capacity;
	struct hashmap texts;    /* one copy of each path and holder */
	struct label_set **sets; /* which the rows point to */
	size_t set_count, set_capacity;
	size_t event_count;
	struct row *unpacked;
};

/* Packs, or else unpacks: one list of a row's members serves both. */
struct cursor {
	struct packed_rows *rows;
	const uint8_t *next; /* NULL when packing */
};

struct packed_rows *packed_rows_new(enum row_kind kind, size_t event_count)
{
	struct packed_rows *rows = xcalloc(1, sizeof(*rows));

	rows->event_count = event_count;
	rows->unpacked = row_new(kind, event_count);
	return rows;
}

void packed_rows_free(struct packed_rows *rows)
{
	if (!rows)
		return;
	rows->unpacked->cgroup = NULL;
	rows->unpacked->set = NULL;
	row_free(rows->unpacked);
	while (rows->set_count)
		label_set_release(rows->sets[--rows->set_count]);
	free(rows->sets);
	hashmap_clear(&rows->texts, free);
	free(rows->offsets);
	free(rows->bytes);
	free(rows);
}

static void put_byte(struct packed_rows *rows, uint8_t byte)
{
	rows->bytes = xreserve(rows->bytes, &rows->capacity, rows->size + 1, 1);
	rows->bytes[rows->size++] = byte;
}

/* Returns the number that was packed or unpacked. Small ones take one byte. */
static uint64_t pass(struct cursor *cursor, uint64_t number)
{
	uint64_t rest = number;

	if (!cursor->next) {
		for (; rest >= MORE_FOLLOWS; rest >>= BITS_PER_BYTE)
			put_byte(cursor->rows, (uint8_t)rest | MORE_FOLLOWS);
		put_byte(cursor->rows, (uint8_t)rest);
		return number;
	}
	number = 0;
	for (int shift = 0;; shift += BITS_PER_BYTE) {
		number |= (uint64_t)(*cursor->next & ~MORE_FOLLOWS) << shift;
		if (!(*cursor->next++ & MORE_FOLLOWS))
			return number;
	}
}

#define PASS(cursor, member) ((member) = (__typeof__(member))pass(cursor, (uint64_t)(member)))

static void pass_name(struct cursor *cursor, char name[THREAD_NAME_SIZE])
{
	for (size_t i = 0; i < THREAD_NAME_SIZE; i++) {
		if (cursor->next)
			name[i] = (char)*cursor->next++;
		else
			put_byte(cursor->rows, (uint8_t)name[i]);
		if (!name[i])
			break;
	}
}

/* Most members follow from others. A set of bits says which do not, and only those are kept. */
static void pass_measurement(struct cursor *cursor, struct measurement *measurement,
			     const uint64_t *enabled_before_ns)
{
	static const uint64_t zero;
	struct reading *raw = &measurement->raw;
	uint64_t reasons = raw->reasons, unusual = 0;
	const struct {
		uint64_t *member;
		const uint64_t *usual;
	} members[] = {
		{ &raw->count, &zero },
		{ &raw->enabled_ns, enabled_before_ns },
		{ &raw->running_ns, &raw->enabled_ns },
		{ &raw->slices_with_gap, &zero },
		{ &raw->margin, &zero },
		{ &reasons, &zero },
		{ &measurement->estimates, &raw->count },
		{ &measurement->estimated_ns, &raw->enabled_ns },
	};

	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		unusual |= (uint64_t)(*members[i].member != *members[i].usual) << i;
	PASS(cursor, unusual);
	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		*members[i].member =
			unusual >> i & 1 ? pass(cursor, *members[i].member) : *members[i].usual;
	raw->reasons = (unsigned int)reasons;
}

/* Most of it is zeros and round doubles, whose low bytes are zero. */
static void pass_words(struct cursor *cursor, void *words, size_t size)
{
	for (char *next = words; next < (char *)words + size; next += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, next, sizeof(word));
		word = __builtin_bswap64(pass(cursor, __builtin_bswap64(word)));
		memcpy(next, &word, sizeof(word));
	}
}

static void pass_gaps(struct cursor *cursor, struct row *row)
{
	const size_t event_count = cursor->rows->event_count;
	struct gaps *gaps;
	size_t basis_count;

	if (!pass(cursor, row->gaps != NULL))
		return;
	if (!row->gaps)
		row->gaps = gaps_new(event_count);
	gaps = row->gaps;
	pass_words(cursor, gaps->events, event_count * sizeof(gaps->events[0]));
	basis_count = pass(cursor, gaps->pool ? gaps->pool->basis_count : 0);
	if (!basis_count)
		return;
	if (!gaps->pool)
		gaps->pool = samples_new(event_count, basis_count);
	pass_words(cursor, gaps->pool->fits, samples_fit_count(gaps->pool) * sizeof(struct fit));
}

static char *intern(struct packed_rows *rows, const char *text)
{
	char *copy = hashmap_get(&rows->texts, text, strlen(text));

	if (!copy) {
		copy = xstrdup(text);
		hashmap_put(&rows->texts, text, strlen(text), copy);
	}
	return copy;
}

static void pass_holder(struct cursor *cursor, struct holder *holder)
{
	PASS(cursor, holder->name); /* NOLINT(performance-no-int-to-ptr) */
	PASS(cursor, holder->id);
	PASS(cursor, holder->pid);
	PASS(cursor, holder->tid);
	PASS(cursor, holder->ns);
}

static void pass_blame(struct cursor *cursor, struct row *row)
{
	const size_t count = pass(cursor, row->blame ? row->blame->count : 0);

	for (size_t i = 0; i < count; i++) {
		struct holder holder = { 0 };

		if (!cursor->next && row->blame) {
			holder = row->blame->holders[i];
			holder.name = intern(cursor->rows, holder.name);
		}
		pass_holder(cursor, &holder);
		if (cursor->next)
			blame_add_holder(&row->blame, &holder);
	}
}

static void pass_row(struct cursor *cursor, struct row *row)
{
	struct thread_identity *identity = &row->identity;
	const uint64_t *enabled_ns = &row->on_cpu_ns;

	PASS(cursor, identity->serial);
	PASS(cursor, identity->process.start_ns);
	PASS(cursor, identity->process.global_pid);
	PASS(cursor, identity->process.program);
	PASS(cursor, identity->pid);
	PASS(cursor, identity->tid);
	PASS(cursor, identity->ppid);
	pass_name(cursor, identity->comm);
	pass_name(cursor, identity->process_comm);
	PASS(cursor, identity->is_kernel_thread);
	PASS(cursor, row->cgroup); /* NOLINT(performance-no-int-to-ptr) */
	PASS(cursor, row->set);    /* NOLINT(performance-no-int-to-ptr) */
	PASS(cursor, row->exited);
	PASS(cursor, row->ended_ns);
	PASS(cursor, row->threads);
	PASS(cursor, row->members);
	PASS(cursor, row->on_cpu_ns);
	PASS(cursor, row->on_cpu_margin_ns);
	PASS(cursor, row->busiest_ns);
	PASS(cursor, row->slices);
	for (size_t i = 0; i < cursor->rows->event_count; i++) {
		pass_measurement(cursor, &row->measurements[i], enabled_ns);
		enabled_ns = &row->measurements[i].raw.enabled_ns;
	}
	pass_gaps(cursor, row);
	pass_blame(cursor, row);
}

/* The threads of a process tend to come one after another. */
static void hold_set(struct packed_rows *rows, struct label_set *set)
{
	if (!set || (rows->set_count && rows->sets[rows->set_count - 1] == set))
		return;
	rows->sets = xreserve(rows->sets, &rows->set_capacity, rows->set_count + 1,
			      sizeof(struct label_set *));
	rows->sets[rows->set_count++] = label_set_hold(set);
}

void packed_rows_add(struct packed_rows *rows, const struct row *row)
{
	struct row *copy = rows->unpacked;

	gaps_free(copy->gaps);
	blame_free(copy->blame);
	memcpy(copy, row, sizeof(*row) + rows->event_count * sizeof(row->measurements[0]));
	copy->cgroup = row->cgroup ? intern(rows, row->cgroup) : NULL;
	copy->spreads = NULL;
	hold_set(rows, row->set);
	rows->offsets = xreserve(rows->offsets, &rows->offset_capacity, rows->count + 1,
				 sizeof(*rows->offsets));
	rows->offsets[rows->count++] = rows->size;
	pass_row(&(struct cursor){ .rows = rows }, copy);
	copy->gaps = NULL;
	copy->blame = NULL;
}

struct row *packed_rows_get(struct packed_rows *rows, size_t index)
{
	gaps_free(rows->unpacked->gaps);
	blame_free(rows->unpacked->blame);
	rows->unpacked->gaps = NULL;
	rows->unpacked->blame = NULL;
	pass_row(&(struct cursor){ rows, rows->bytes + rows->offsets[index] }, rows->unpacked);
	return rows->unpacked;
}

void packed_rows_reorder(struct packed_rows *rows, const uint32_t *order)
{
	size_t *offsets = xcalloc(rows->count, sizeof(*offsets));

	for (size_t i = 0; i < rows->count; i++)
		offsets[i] = rows->offsets[order[i]];
	free(rows->offsets);
	rows->offsets = offsets;
	rows->offset_capacity = rows->count;
}
