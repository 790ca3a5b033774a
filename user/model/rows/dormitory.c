// SPDX-License-Identifier: MIT
#include "model/rows/dormitory.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "model/readings/states.h"

struct bunk {
	LIST_ENTRY(bunk) link;
	struct thread stand_in; /* has the labels of the first to come, and its rest */
	uint64_t sleepers;
	size_t key_size;
	char key[];
};

static void make_key(struct row_key *key, const struct view *view, const struct thread *thread)
{
	struct labels labels = { thread->identity, thread->cgroup, .set = thread->labels };
	const uint32_t tail[] = { thread->rest, label_set_values(thread->labels)->unknown };

	memcpy(labels.identity.process_comm, thread->process_name, THREAD_NAME_SIZE);
	row_key_make(key, view_dimensions(view), &labels, view->fold);
	key->bytes = xreserve(key->bytes, &key->capacity, key->size + sizeof(tail), 1);
	memcpy(key->bytes + key->size, tail, sizeof(tail));
	key->size += sizeof(tail);
}

static struct bunk *add_bunk(struct dormitory *dormitory, const struct thread *thread)
{
	const struct row_key *key = &dormitory->key;
	struct bunk *bunk = xcalloc(1, sizeof(*bunk) + key->size);

	bunk->stand_in = (struct thread){
		.identity = thread->identity,
		.cgroup = registry_hold_cgroup(dormitory->registry, thread->cgroup),
		.labels = label_set_hold(thread->labels),
		.rest = thread->rest,
	};
	memcpy(bunk->stand_in.process_name, thread->process_name, THREAD_NAME_SIZE);
	bunk->key_size = key->size;
	memcpy(bunk->key, key->bytes, key->size);
	hashmap_put(&dormitory->bunks, key->bytes, key->size, bunk);
	LIST_INSERT_HEAD(&dormitory->list, bunk, link);
	return bunk;
}

void dormitory_admit(struct dormitory *dormitory, const struct view *view, struct thread *thread)
{
	make_key(&dormitory->key, view, thread);
	thread->bunk = hashmap_get(&dormitory->bunks, dormitory->key.bytes, dormitory->key.size);
	if (!thread->bunk)
		thread->bunk = add_bunk(dormitory, thread);
	thread->bunk->sleepers++;
}

void dormitory_release(struct dormitory *dormitory, struct thread *thread)
{
	struct bunk *bunk = thread->bunk;

	thread->bunk = NULL;
	if (!bunk || --bunk->sleepers)
		return;
	LIST_REMOVE(bunk, link);
	hashmap_remove(&dormitory->bunks, bunk->key, bunk->key_size);
	registry_release_cgroup(dormitory->registry, bunk->stand_in.cgroup);
	label_set_release(bunk->stand_in.labels);
	free(bunk);
}

void dormitory_charge(const struct dormitory *dormitory, struct grouping *grouping,
		      uint64_t counted_ns)
{
	const struct event_set *events = &grouping->index.report->events;
	const struct bunk *bunk;
	struct reading *readings;

	if (!dormitory->bunks.count)
		return;
	readings = xcalloc(events->count, sizeof(*readings));
	LIST_FOREACH(bunk, &dormitory->list, link)
	{
		const struct thread *thread = &bunk->stand_in;
		struct share share = {
			NULL, thread->cgroup, thread->labels, { .readings = readings }
		};

		memset(readings, 0, events->count * sizeof(*readings));
		states_add_rest(events, &share.usage, thread->rest, bunk->sleepers * counted_ns);
		grouping_add_thread(grouping, thread, &share);
	}
	free(readings);
}

void dormitory_free(struct dormitory *dormitory)
{
	hashmap_clear(&dormitory->bunks, NULL);
	free(dormitory->key.bytes);
}
