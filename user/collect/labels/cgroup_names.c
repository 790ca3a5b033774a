// SPDX-License-Identifier: MIT
#include "collect/labels/cgroup_names.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* How many new cgroups make a sweep worth its pass over the thread table. */
#define SWEEP_GROWTH 256

struct cgroup_node {
	uint64_t id;
	uint64_t parent_id;
	char *name; /* NULL while it is known only by its id */
	char *path; /* built when first asked for */
	bool reported_unnamed;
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

	free(node->name);
	free(node->path);
	free(node);
}

void cgroup_names_learn(struct cgroup_names *names, const struct cgroup_record *record)
{
	struct cgroup_node *node = find_or_add(names, record->id);

	node->forgotten = false;
	if (node->name)
		return;
	node->parent_id = record->parent_id;
	node->name = memory_check(strndup(record->name, sizeof(record->name)));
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
	if (node->path)
		return node->path;
	names->unnamed += !node->reported_unnamed;
	node->reported_unnamed = true;
	return "[unknown]";
}

static void keep_with_ancestors(const struct cgroup_names *names, uint64_t id)
{
	for (struct cgroup_node *node = find(names, id); node && !node->in_use;
	     node = parent_of(names, node))
		node->in_use = true;
}

void cgroup_names_sweep(struct cgroup_names *names, const struct maps *maps,
			const struct programs *programs)
{
	const uint32_t slots = maps_slots_touched(maps);
	const struct hashmap_entry *entry;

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
			programs_forget_cgroup(programs, node->id);
			node->forgotten = true;
		}
	}
	names->kept = names->nodes.count;
}

void cgroup_names_free(struct cgroup_names *names)
{
	hashmap_clear(&names->nodes, free_node);
}
