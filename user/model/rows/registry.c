// SPDX-License-Identifier: MIT
#include "model/rows/registry.h"

#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"

struct known_process {
	struct process_key key;
	char comm[THREAD_NAME_SIZE];
	uint64_t leader_seen_in; /* the number of a snapshot */
	size_t threads;
};

struct known_cgroup {
	size_t holders;
	char path[];
};

static struct known_cgroup *cgroup_at(const char *path)
{
	return (struct known_cgroup *)(path - offsetof(struct known_cgroup, path));
}

/* An empty map gives its buckets back, which one burst of threads may have made many. */
static void drop(struct hashmap *map, const void *key, size_t key_size)
{
	free(hashmap_remove(map, key, key_size));
	if (!map->count)
		hashmap_clear(map, NULL);
}

const char *registry_hold_cgroup(struct registry *registry, const char *path)
{
	struct known_cgroup *cgroup;
	size_t length;

	if (!path)
		return NULL;
	length = strlen(path);
	cgroup = hashmap_get(&registry->cgroups, path, length);
	if (!cgroup) {
		cgroup = xcalloc(1, sizeof(*cgroup) + length + 1);
		memcpy(cgroup->path, path, length + 1);
		hashmap_put(&registry->cgroups, path, length, cgroup);
	}
	cgroup->holders++;
	return cgroup->path;
}

void registry_release_cgroup(struct registry *registry, const char *path)
{
	if (path && !--cgroup_at(path)->holders)
		drop(&registry->cgroups, path, strlen(path));
}

static struct thread *add_thread(struct registry *registry, const struct thread_identity *identity)
{
	const struct process_key *key = &identity->process;
	struct known_process *process = hashmap_get(&registry->processes, key, sizeof(*key));
	struct thread *thread = xcalloc(1, sizeof(*thread));

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->key = *key;
		memcpy(process->comm, identity->process_comm, THREAD_NAME_SIZE);
		hashmap_put(&registry->processes, key, sizeof(*key), process);
	}
	process->threads++;
	thread->process = process;
	thread->identity = *identity;
	hashmap_put(&registry->threads, &identity->serial, sizeof(identity->serial), thread);
	return thread;
}

static void leave_slot(struct registry *registry, const struct thread *thread)
{
	if (registry->by_slot[thread->slot] == thread)
		registry->by_slot[thread->slot] = NULL;
}

static struct thread *find_thread(struct registry *registry, const struct thread_sample *sample)
{
	const uint64_t *serial = &sample->identity.serial;
	struct thread *thread;

	registry->by_slot = xreserve_zeroed(registry->by_slot, &registry->slot_count,
					    (size_t)sample->slot + 1, sizeof(struct thread *));
	thread = registry->by_slot[sample->slot];
	if (thread && thread->identity.serial == *serial)
		return thread;
	thread = hashmap_get(&registry->threads, serial, sizeof(*serial));
	if (!thread)
		thread = add_thread(registry, &sample->identity);
	leave_slot(registry, thread);
	thread->slot = sample->slot;
	registry->by_slot[thread->slot] = thread;
	return thread;
}

/* Another thread looks at the name once an epoch, if it runs, so it can be behind the leader. */
static void name_process(struct known_process *process, const struct thread_sample *sample,
			 uint64_t snapshot_number)
{
	if (identity_is_leader(&sample->identity))
		process->leader_seen_in = snapshot_number;
	else if (!sample->usage.slices || process->leader_seen_in == snapshot_number)
		return;
	memcpy(process->comm, sample->identity.process_comm, THREAD_NAME_SIZE);
}

struct thread *registry_update(struct registry *registry, const struct thread_sample *sample,
			       uint64_t snapshot_number)
{
	struct thread *thread = find_thread(registry, sample);
	bool has_moved;

	/* An account that the thread has left knows older names. */
	if (sample->account < thread->account)
		return thread;
	/* The name of a cgroup can change too: it may arrive late. */
	has_moved = !is_same_text(thread->cgroup, sample->cgroup);
	if (has_moved || thread->account != sample->account || thread->labels != sample->labels ||
	    memcmp(thread->identity.comm, sample->identity.comm, THREAD_NAME_SIZE) != 0)
		registry->before_relabel(registry->context, thread);
	if (has_moved) {
		registry_release_cgroup(registry, thread->cgroup);
		thread->cgroup = registry_hold_cgroup(registry, sample->cgroup);
	}
	thread->identity = sample->identity;
	label_set_assign(&thread->labels, sample->labels);
	thread->ended_ns = sample->ended_ns;
	name_process(thread->process, sample, snapshot_number);
	thread->account = sample->account;
	thread->exited |= sample->state == ACCOUNT_EXITED || sample->state == ACCOUNT_EXECED;
	thread->ends_process |= sample->ends_process || sample->state == ACCOUNT_EXECED;
	thread->is_alive = sample->state == ACCOUNT_ALIVE && !thread->exited;
	return thread;
}

void registry_refresh(struct registry *registry, struct thread *thread)
{
	if (!memcmp(thread->process_name, thread->process->comm, THREAD_NAME_SIZE))
		return;
	registry->before_relabel(registry->context, thread);
	memcpy(thread->process_name, thread->process->comm, THREAD_NAME_SIZE);
}

bool registry_is_last_of_process(const struct thread *thread)
{
	return thread->process->threads == 1;
}

void registry_forget(struct registry *registry, struct thread *thread)
{
	leave_slot(registry, thread);
	if (!--thread->process->threads)
		drop(&registry->processes, &thread->process->key, sizeof(thread->process->key));
	registry_release_cgroup(registry, thread->cgroup);
	label_set_release(thread->labels);
	drop(&registry->threads, &thread->identity.serial, sizeof(thread->identity.serial));
}

void registry_free(struct registry *registry)
{
	free(registry->by_slot);
}
