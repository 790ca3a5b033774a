// SPDX-License-Identifier: MIT
#include "collect/targets/cgroups.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/memory.h"
#include "collect/targets/cgroup_search.h"

/* So that thousands of targets do not slow a snapshot down. */
#define CHECKS_PER_SNAPSHOT 256

/* What follows `directory` in `path`, which is "" or starts with a slash; NULL if not below it. */
static const char *below(const char *path, const char *directory)
{
	const size_t length = strlen(directory);

	if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

static void list_add(struct subtree_list *list, const char *path, const char *label)
{
	list->items = xreserve(list->items, &list->capacity, list->count + 1, sizeof(*list->items));
	list->items[list->count++] = (struct subtree){ xstrdup(path), xstrdup(label) };
}

static void list_clear(struct subtree_list *list)
{
	while (list->count) {
		const struct subtree *last = &list->items[--list->count];

		free((char *)last->path);
		free((char *)last->label);
	}
}

/* False if it is one already. */
static bool add_at_start(struct cgroup_targets *targets, const char *path, const char *label)
{
	if (hashmap_get(&targets->paths, path, strlen(path)))
		return false;
	hashmap_put(&targets->paths, path, strlen(path), targets);
	list_add(&targets->at_start, path, label);
	return true;
}

/* NULL if there is no such file. */
static char *real_path(const char *path)
{
	char *real = realpath(path, NULL);

	if (real)
		return memory_check(real);
	memory_check_errno();
	return NULL;
}

static bool add_folder(struct cgroup_targets *targets, const char *relative, const char *label)
{
	const struct cgroup_mount *mount = targets->mount;
	char *joined = xasprintf("%s/%s", mount->point, relative);
	char *folder = real_path(joined), *path;
	const char *below_mount = folder ? below(folder, mount->point) : NULL;
	struct stat status;

	free(joined);
	if (!below_mount || stat(folder, &status) || !S_ISDIR(status.st_mode)) {
		free(folder);
		return false;
	}
	path = cgroup_mount_path(mount, below_mount);
	if (add_at_start(targets, path, label))
		targets->named[targets->named_count++] = (struct named_cgroup){
			.folder = folder,
			.below_mount = below_mount,
			.label = label,
			.stand_in = xasprintf("%s%s/" CGROUP_UNKNOWN, mount->prefix, below_mount),
		};
	else
		free(folder);
	free(path);
	return true;
}

static bool add_name(struct cgroup_targets *targets, const char *name)
{
	const struct cgroup_mount *mount = targets->mount;
	char *absolute = xasprintf("/%s", name + strspn(name, "/"));
	const char *spellings[] = { below(absolute, mount->point), below(absolute, mount->prefix),
				    absolute };
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(spellings) && !found; i++)
		found = spellings[i] && add_folder(targets, spellings[i], name);
	free(absolute);
	return found;
}

/* As in perf, a pattern may match anywhere in a path that has no leading slash. NULL if none does.
 */
static const char *match(const struct cgroup_targets *targets, size_t first_pattern,
			 const char *path)
{
	const char *label = below(path, targets->mount->prefix);

	if (!label || below(label, "/.."))
		return NULL;
	label = label[0] && label[1] ? label + 1 : "/";
	for (size_t i = first_pattern; i < targets->pattern_count; i++)
		if (!regexec(&targets->patterns[i], label, 0, NULL, 0))
			return label;
	return NULL;
}

static void add_if_matched(void *context, const struct cgroup_folder *folder)
{
	struct cgroup_targets *targets = context;
	const char *label = match(targets, targets->pattern_count - 1, folder->path);

	if (!label)
		return;
	add_at_start(targets, folder->path, label);
	list_add(&targets->matches, folder->path, label);
}

static bool add_pattern(struct cgroup_targets *targets, const char *pattern)
{
	if (!strpbrk(pattern, PATTERN_CHARACTERS) ||
	    regcomp(&targets->patterns[targets->pattern_count], pattern, REG_EXTENDED | REG_NOSUB))
		return false;
	targets->pattern_count++;
	cgroup_mount_walk(targets->mount, add_if_matched, targets);
	if (!targets->matches.count)
		log_warning("no cgroup matches '%s' yet; any that is made will be counted",
			    pattern);
	list_clear(&targets->matches);
	return true;
}

static int explain_absence(const struct cgroup_mount *mount, const char *name, struct error *error)
{
	const bool is_v2 = mount->hierarchy == HIERARCHY_V2;

	error_set(error, ENOENT, "no cgroup '%s' in the %s hierarchy at %s", name,
		  is_v2 ? "cgroup v2" : "cgroup v1 perf_event", mount->point);
	if (mount->is_foreign)
		return error_hint(error, "that is mounted from outside this cgroup namespace: "
					 "name a folder there, not what /proc/PID/cgroup shows");
	return error_hint(error,
			  "name a running service, container or pod, or a path: "
			  "a process's cgroup follows '%s' in /proc/PID/cgroup",
			  is_v2 ? "0::" : "perf_event:");
}

static int add_by_search(struct cgroup_targets *targets, const char *name, struct error *error)
{
	const struct cgroup_mount *mount = targets->mount;
	const char *path;

	if (!targets->search)
		targets->search = cgroup_search_new(mount, "");
	if (cgroup_search_find(targets->search, name, &path, error))
		return -1;
	if (path && add_folder(targets, path + strlen(mount->prefix), name))
		return 0;
	return explain_absence(mount, name, error);
}

static int check_depth(const struct named_cgroup *named, struct error *error)
{
	size_t depth = 0;

	for (const char *at = named->below_mount; *at; at++)
		depth += *at == '/';
	/* The mount itself may be some levels down. */
	if (depth <= DEEPEST_TARGET / 2)
		return 0;
	error_usage(error, "a target may be %d cgroups deep, and '%s' is %zu", DEEPEST_TARGET / 2,
		    named->label, depth);
	if (!owner.names.rows_by)
		return error_hint(error,
				  "name one above it, and tell the rows apart by their cgroup");
	return error_hint(error, "name one above it with %s, and add %s cgroup", owner.names.cgroup,
			  owner.names.rows_by);
}

int cgroup_targets_resolve(struct cgroup_targets *targets, const struct target *target,
			   const struct cgroup_mount *mount, struct error *error)
{
	targets->mount = mount;
	targets->named = xcalloc(target->cgroup_count, sizeof(*targets->named));
	targets->patterns = xcalloc(target->cgroup_count, sizeof(*targets->patterns));
	for (size_t i = 0; i < target->cgroup_count; i++) {
		const char *name = target->cgroups[i];

		if (add_name(targets, name) ||
		    (target->cgroup_patterns && add_pattern(targets, name)))
			continue;
		if (add_by_search(targets, name, error))
			return -1;
	}
	cgroup_search_free(targets->search);
	targets->search = NULL;
	for (size_t i = 0; i < targets->named_count; i++)
		if (check_depth(&targets->named[i], error))
			return -1;
	return 0;
}

void cgroup_targets_free(struct cgroup_targets *targets)
{
	for (size_t i = 0; i < targets->named_count; i++) {
		free(targets->named[i].folder);
		free(targets->named[i].stand_in);
	}
	for (size_t i = 0; i < targets->pattern_count; i++)
		regfree(&targets->patterns[i]);
	cgroup_search_free(targets->search);
	list_clear(&targets->at_start);
	list_clear(&targets->matches);
	hashmap_clear(&targets->paths, NULL);
	hashmap_clear(&targets->verdicts, free);
	free(targets->at_start.items);
	free(targets->matches.items);
	free(targets->named);
	free(targets->patterns);
}

uint64_t cgroup_target_hash(const struct named_cgroup *named, uint64_t seed)
{
	uint64_t hash = seed;

	for (const char *name = named->below_mount; *name++;) {
		const size_t length = strcspn(name, "/");

		for (size_t at = 0; at <= length; at += sizeof(uint64_t)) {
			uint64_t word = 0;

			memcpy(&word, name + at, MIN(length - at, sizeof(word)));
			hash = path_hash_add(hash, word);
		}
		name += length;
	}
	return hash;
}

static void check_presence(struct named_cgroup *named)
{
	struct stat status;
	const bool is_missing = stat(named->folder, &status) && errno == ENOENT;

	if (is_missing && !named->is_missing)
		log_warning(
			"cgroup '%s' has been removed; it will be counted again when it is back",
			named->label);
	named->is_missing = is_missing;
}

void cgroup_targets_refresh(struct cgroup_targets *targets)
{
	list_clear(&targets->matches);
	hashmap_clear(&targets->verdicts, free);
	for (size_t i = 0; i < MIN(targets->named_count, CHECKS_PER_SNAPSHOT); i++)
		check_presence(&targets->named[targets->next_to_check++ % targets->named_count]);
}

bool cgroup_targets_contain(struct cgroup_targets *targets, const char *path)
{
	const size_t length = strlen(path), parent_length = (size_t)(strrchr(path, '/') - path);
	bool *is_inside = hashmap_get(&targets->verdicts, path, length);
	const char *label;

	if (is_inside)
		return *is_inside;
	is_inside = xcalloc(1, sizeof(*is_inside));
	hashmap_put(&targets->verdicts, path, length, is_inside);
	if (length > 1 && !below(path, "/..")) {
		char *parent = memory_check(strndup(path, MAX(parent_length, 1)));

		*is_inside = cgroup_targets_contain(targets, parent);
		free(parent);
	}
	label = match(targets, 0, path);
	if (label)
		list_add(&targets->matches, path, label);
	*is_inside |= label || hashmap_get(&targets->paths, path, length);
	return *is_inside;
}
