// SPDX-License-Identifier: MIT
#include "model/readings/blame.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "model/readings/measurement.h"

static void move_up(struct holder *holders, size_t place)
{
	const struct holder holder = holders[place];

	for (; place && holders[place - 1].ns < holder.ns; place--)
		holders[place] = holders[place - 1];
	holders[place] = holder;
}

static size_t find_place(const struct blame *blame, const struct holder *holder)
{
	size_t place = 0;

	while (place < blame->count &&
	       (blame->holders[place].id != holder->id ||
		(!holder->id && strcmp(blame->holders[place].name, holder->name) != 0)))
		place++;
	return place;
}

void blame_add_holder(struct blame **list, const struct holder *holder)
{
	struct blame *blame;
	struct holder *own;
	size_t place;

	if (!holder->ns)
		return;
	if (!*list)
		*list = xcalloc(1, sizeof(**list));
	blame = *list;
	place = find_place(blame, holder);
	if (place == HOLDER_LIMIT) {
		if (blame->holders[--place].ns >= holder->ns)
			return;
		free(blame->holders[--blame->count].name);
	}
	if (place == blame->count) {
		blame->holders =
			xreserve(blame->holders, &blame->capacity, ++blame->count, sizeof(*holder));
		blame->holders[place] =
			(struct holder){ NULL, holder->id, holder->pid, holder->tid, 0 };
	}
	own = &blame->holders[place];
	/* A thread goes by its latest name. */
	if (!own->name || strcmp(own->name, holder->name) != 0) {
		free(own->name);
		own->name = xstrdup(holder->name);
	}
	own->ns = add_saturating(own->ns, holder->ns);
	move_up(blame->holders, place);
}

void blame_add(struct blame **blame, const struct blame *other)
{
	for (size_t i = 0; other && i < other->count; i++)
		blame_add_holder(blame, &other->holders[i]);
}

void blame_free(struct blame *blame)
{
	if (!blame)
		return;
	for (size_t i = 0; i < blame->count; i++)
		free(blame->holders[i].name);
	free(blame->holders);
	free(blame);
}

size_t blame_list(const struct blame *blame, uint64_t ns, struct holder list[HOLDER_LIMIT + 1])
{
	static char unknown[] = HOLDER_UNKNOWN;
	size_t count = 0;

	for (size_t i = 0; blame && i < blame->count; i++) {
		if (blame->holders[i].id == HOLDER_UNKNOWN_ID)
			continue;
		list[count] = blame->holders[i];
		ns = subtract_saturating(ns, list[count++].ns);
	}
	if (!ns)
		return count;
	list[count] = (struct holder){ .name = unknown, .id = HOLDER_UNKNOWN_ID, .ns = ns };
	move_up(list, count);
	return count + 1;
}
