// SPDX-License-Identifier: MIT
#include "collect/targets/cgroups.h"

#include <errno.h>
#include <fts.h>
#include <regex.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

/* What follows `directory` in `path`, which is "" or starts with a slash; NULL if not below it. */
static const char *below(const char *path, const char *directory)
{
	const size_t length = strlen(directory);

	if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

static void add(struct cgroup_targets *targets, const struct cgroup_mount *mount,
		const char *below_mount, const char *label, uint64_t id)
{
	const size_t at = targets->count;

	for (size_t i = 0; i < at; i++)
		if (targets->ids[i] == id)
			return;
	targets->count++;
	targets->ids = memory_check(reallocarray(targets->ids, at + 1, sizeof(*targets->ids)));
	targets->paths = memory_check(reallocarray(targets->paths, at + 1, sizeof(char *)));
	targets->labels = memory_check(reallocarray(targets->labels, at + 1, sizeof(char *)));
	targets->ids[at] = id;
	targets->paths[at] = *mount->prefix || *below_mount ?
				     xasprintf("%s%s", mount->prefix, below_mount) :
				     xstrdup("/");
	targets->labels[at] = xstrdup(label);
}

static bool add_directory(struct cgroup_targets *targets, const struct cgroup_mount *mount,
			  const char *relative, const char *label)
{
	char *joined = xasprintf("%s/%s", mount->point, relative);
	char *resolved = realpath(joined, NULL);
	const char *below_mount = resolved ? below(resolved, mount->point) : NULL;
	struct stat status;
	const bool exists = below_mount && !stat(resolved, &status) && S_ISDIR(status.st_mode);

	if (exists)
		add(targets, mount, below_mount, label, status.st_ino);
	free(resolved);
	free(joined);
	return exists;
}

static bool add_name(struct cgroup_targets *targets, const struct cgroup_mount *mount,
		     const char *name)
{
	char *absolute = xasprintf("/%s", name + strspn(name, "/"));
	const char *spellings[] = { below(absolute, mount->point), below(absolute, mount->prefix),
				    absolute };
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(spellings) && !found; i++)
		found = spellings[i] && add_directory(targets, mount, spellings[i], name);
	free(absolute);
	return found;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* As in perf, the pattern may match anywhere in a path that has no leading slash. */
static bool add_matches(struct cgroup_targets *targets, const struct cgroup_mount *mount,
			const char *pattern)
{
	char *const roots[] = { mount->point, NULL };
	bool found = false;
	const FTSENT *entry;
	regex_t regex;
	FTS *tree;

	if (!strpbrk(pattern, "{}[]()|*+?^$") || regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		return false;
	tree = memory_check(fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, compare_names));
	while ((entry = fts_read(tree))) {
		const char *below_mount = entry->fts_path + strlen(mount->point);
		const char *label = *below_mount ? below_mount + 1 : "/";

		if (entry->fts_info != FTS_D || regexec(&regex, label, 0, NULL, 0))
			continue;
		add(targets, mount, below_mount, label, entry->fts_statp->st_ino);
		found = true;
	}
	fts_close(tree);
	regfree(&regex);
	return found;
}

int cgroup_targets_resolve(struct cgroup_targets *targets, const struct target *target,
			   const struct cgroup_mount *mount, struct error *error)
{
	const bool is_v2 = mount->hierarchy == HIERARCHY_V2;

	for (size_t i = 0; i < target->cgroup_count; i++) {
		const char *name = target->cgroups[i];

		if (add_name(targets, mount, name) ||
		    (target->cgroup_patterns && add_matches(targets, mount, name)))
			continue;
		error_set(error, ENOENT, "no cgroup '%s' in the %s hierarchy at %s", name,
			  is_v2 ? "cgroup v2" : "cgroup v1 perf_event", mount->point);
		if (mount->is_foreign)
			return error_hint(error,
					  "that is mounted from outside this cgroup namespace: "
					  "name a folder there, not what /proc/PID/cgroup shows");
		return error_hint(error, "a process's cgroup follows '%s' in /proc/PID/cgroup",
				  is_v2 ? "0::" : "perf_event:");
	}
	return 0;
}

void cgroup_targets_free(struct cgroup_targets *targets)
{
	for (size_t i = 0; i < targets->count; i++) {
		free(targets->paths[i]);
		free(targets->labels[i]);
	}
	free(targets->ids);
	free(targets->paths);
	free(targets->labels);
}
