// SPDX-License-Identifier: MIT
#include "collect/labels/cgroup_names.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"

/* How many new cgroups make a sweep worth its pass over the thread table. */
#define SWEEP_GROWTH 256
/* A runtime may write a name after the container starts. It is sought ever less often. */
#define LONGEST_LOOK_INTERVAL_NS (60 * NS_PER_SECOND)
#define SHORTEST_LOOK_INTERVAL_NS (10 * NS_PER_MS)

struct cgroup_node {
	uint64_t id;
	uint64_t parent_id;
	char *name; /* NULL while it is known only by its id */
	char *path; /* built when first asked for */
	struct cgroup_labels labels;
	uint64_t first_look_ns; /* for those; 0 until then */
	uint64_t next_look_ns;
	bool was_sought; /* in the file system, in vain */
	bool in_use;
	bool forgotten; /* by the hooks; one of them may have been about to use it */
};

static struct cgroup_node *find(const struct cgroup_names *names, uint64_t id)
{
	return hashmap_get(&names->nodes, &id, sizeof(id));
}

static struct cgroup_node *find_or_add(struct cgroup_names *names, uint64_t id)
{
	struct cgroup_node *node = find(names, id);

	if (!node) {
		node = xcalloc(1, sizeof(*node));
		node->id = id;
		hashmap_put(&names->nodes, &id, sizeof(id), node);
	}
	return node;
}

static void free_node(void *value)
{
	struct cgroup_node *node = value;

	cgroup_labels_free(&node->labels);
	free(node->name);
	free(node->path);
	free(node);
}

static struct cgroup_node *learn(struct cgroup_names *names, uint64_t id, uint64_t parent_id,
				 const char *name, size_t size)
{
	struct cgroup_node *node = find_or_add(names, id);

	node->forgotten = false;
	if (!node->name) {
		node->parent_id = parent_id;
		node->name = memory_check(strndup(name, size));
	}
	return node;
}

void cgroup_names_learn(struct cgroup_names *names, const struct cgroup_record *record, size_t size)
{
	learn(names, record->id, record->parent_id, record->name,
	      size - offsetof(struct cgroup_record, name));
	if (!names->runtimes)
		return;
	names->pending = xreserve(names->pending, &names->pending_capacity,
				  names->pending_count + 1, sizeof(*names->pending));
	names->pending[names->pending_count++] = record->id;
}

static void learn_folder(void *names, const struct cgroup_folder *folder)
{
	struct cgroup_node *node;

	/* The mount point does not show its cgroup's name. */
	if (folder->parent_id)
		node = learn(names, folder->id, folder->parent_id, folder->name, NAME_MAX);
	else
		node = find_or_add(names, folder->id);
	if (!node->path)
		node->path = xstrdup(folder->path);
}

static struct cgroup_node *parent_of(const struct cgroup_names *names,
				     const struct cgroup_node *node)
{
	return find(names, node->parent_id);
}

static bool contains(const struct cgroup_names *names, const struct cgroup_node *outer,
		     const struct cgroup_node *inner)
{
	while (inner && inner != outer)
		inner = parent_of(names, inner);
	return inner;
}

/* The cgroup that this process calls "/", or NULL if the hooks have not come across it. */
static const struct cgroup_node *visible_root(const struct cgroup_names *names)
{
	const struct cgroup_node *root = find(names, names->mount->id);

	for (const char *at = names->mount->prefix; root && *at; at++)
		if (*at == '/')
			root = parent_of(names, root);
	return root;
}

static char *prepend(char *path, const char *name)
{
	char *longer = xasprintf("/%s%s", name, path);

	free(path);
	return longer;
}

/* As in /proc/PID/cgroup, a path outside the visible root starts with "/..". NULL if unknown. */
static char *build_path(const struct cgroup_names *names, const struct cgroup_node *node)
{
	const struct cgroup_node *root = visible_root(names);
	char *path = xstrdup("");

	while (node && node->name && node->parent_id && !contains(names, node, root)) {
		path = prepend(path, node->name);
		node = parent_of(names, node);
	}
	if (!node || !node->name) {
		free(path);
		return NULL;
	}
	for (; root && root != node; root = parent_of(names, root))
		path = prepend(path, "..");
	return *path ? path : prepend(path, "");
}

const char *cgroup_names_path(struct cgroup_names *names, uint64_t id)
{
	struct cgroup_node *node;

	if (names->mount->hierarchy == HIERARCHY_NONE)
		return "/";
	node = find_or_add(names, id);
	if (!node->path)
		node->path = build_path(names, node);
	if (node->path || node->was_sought)
		return node->path;
	if (!names->has_walked)
		cgroup_mount_walk(names->mount, learn_folder, names);
	names->has_walked = true;
	node->was_sought = !node->path;
	names->unnamed += node->was_sought;
	return node->path;
}

static void look_up(const struct cgroup_names *names, struct cgroup_node *node)
{
	uint64_t now_ns;

	if (node->first_look_ns && !(node->labels.lacks_name && names->runtimes))
		return;
	now_ns = clock_ns(CLOCK_MONOTONIC);
	if (now_ns < node->next_look_ns)
		return;
	cgroup_labels_update(&node->labels, node->path, names->runtimes);
	if (!node->first_look_ns)
		node->first_look_ns = now_ns;
	node->next_look_ns =
		now_ns + MIN(SHORTEST_LOOK_INTERVAL_NS + (now_ns - node->first_look_ns) / 2,
			     LONGEST_LOOK_INTERVAL_NS);
}

void cgroup_names_look_up_pending(struct cgroup_names *names)
{
	while (names->pending_count) {
		struct cgroup_node *node = find(names, names->pending[--names->pending_count]);

		if (!node->path)
			node->path = build_path(names, node);
		if (node->path)
			look_up(names, node);
	}
}

const struct cgroup_labels *cgroup_names_labels(const struct cgroup_names *names, uint64_t id)
{
	static const struct cgroup_labels none;
	struct cgroup_node *node = find(names, id);

	if (names->mount->hierarchy == HIERARCHY_NONE)
		return &none;
	if (!node->path)
		return NULL;
	look_up(names, node);
	return &node->labels;
}

static void keep_with_ancestors(const struct cgroup_names *names, uint64_t id)
{
	for (struct cgroup_node *node = find(names, id); node && !node->in_use;
	     node = parent_of(names, node))
		node->in_use = true;
}

void cgroup_names_sweep(struct cgroup_names *names, const struct maps *maps)
{
	const uint32_t slots = maps_slots_touched(maps);
	const struct hashmap_entry *entry;

	names->has_walked = false;
	if (names->nodes.count < names->kept + SWEEP_GROWTH)
		return;
	keep_with_ancestors(names, names->mount->id);
	for (uint32_t i = 0; i < slots; i++)
		if (maps_slot(maps, i)->serial)
			keep_with_ancestors(names, maps_slot(maps, i)->cgroup_id);

	hashmap_for_each(entry, &names->nodes) {
		struct cgroup_node *node = entry->value;

		if (node->in_use) {
			node->in_use = false;
			node->forgotten = false;
		} else if (node->forgotten) {
			free_node(hashmap_remove(&names->nodes, &node->id, sizeof(node->id)));
		} else {
			maps_set_cgroup_facts(maps, node->id, 0);
			node->forgotten = true;
		}
	}
	names->kept = names->nodes.count;
}

void cgroup_names_free(struct cgroup_names *names)
{
	hashmap_clear(&names->nodes, free_node);
	runtimes_free(names->runtimes);
	free(names->pending);
}
