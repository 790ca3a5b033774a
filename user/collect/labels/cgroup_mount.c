// SPDX-License-Identifier: MIT
#include "collect/labels/cgroup_mount.h"

#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/letters.h"
#include "base/memory.h"
#include "base/undo.h"

#define MOUNT_TABLE "/proc/self/mountinfo"

/* The fields point into a line of the mount table. */
struct mount_entry {
	char *device;
	char *root;
	char *point;
	char *type;
	char *options;
};

/* The kernel writes blanks and backslashes as \ooo. */
static char *unescape(char *field)
{
	char *out = field;

	for (const char *in = field; *in; in++) {
		if (in[0] == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
			in += 3;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return field;
}

static bool split_entry(char *line, struct mount_entry *entry)
{
	char *filesystem = strstr(line, " - ");

	if (!filesystem)
		return false;
	*filesystem = '\0';
	filesystem += strlen(" - ");
	strsep(&line, " ");
	strsep(&line, " ");
	entry->device = strsep(&line, " ");
	entry->root = strsep(&line, " ");
	entry->point = strsep(&line, " ");
	entry->type = strsep(&filesystem, " ");
	strsep(&filesystem, " ");
	entry->options = strsep(&filesystem, " \n");
	return entry->point && entry->options;
}

static enum cgroup_hierarchy hierarchy_of(const struct mount_entry *entry)
{
	char *options = entry->options;

	if (!strcmp(entry->type, "cgroup2"))
		return HIERARCHY_V2;
	while (options && !strcmp(entry->type, "cgroup"))
		if (!strcmp(strsep(&options, ","), "perf_event"))
			return HIERARCHY_V1_PERF_EVENT;
	return HIERARCHY_NONE;
}

/* False if another file system has been mounted over it. */
static bool is_visible(const struct mount_entry *entry, struct stat *status)
{
	char device[32];

	if (stat(entry->point, status))
		return false;
	snprintf(device, sizeof(device), "%u:%u", major(status->st_dev), minor(status->st_dev));
	return !strcmp(device, entry->device);
}

static bool is_better(const struct cgroup_mount *best, enum cgroup_hierarchy hierarchy,
		      const char *point, const char *prefix)
{
	if (hierarchy != best->hierarchy)
		return hierarchy > best->hierarchy;
	return !strcmp(point, best->point) || strlen(prefix) < strlen(best->prefix);
}

static void consider(struct cgroup_mount *best, const struct mount_entry *entry)
{
	const enum cgroup_hierarchy hierarchy = hierarchy_of(entry);
	const char *point = unescape(entry->point), *prefix = unescape(entry->root);
	const bool is_foreign = starts_with(prefix, "/..");
	struct stat status;

	if (hierarchy == HIERARCHY_NONE || !is_visible(entry, &status))
		return;
	if (!strcmp(prefix, "/") || is_foreign)
		prefix = "";
	if (!is_better(best, hierarchy, point, prefix))
		return;
	cgroup_mount_free(best);
	best->hierarchy = hierarchy;
	best->point = xstrdup(point);
	best->prefix = xstrdup(prefix);
	best->id = status.st_ino;
	best->is_foreign = is_foreign;
}

static void undo_getline(void *line)
{
	free(*(char **)line);
}

/* Returns whether it has a cgroup v1. */
static bool read_table(struct cgroup_mount *mount, FILE *table)
{
	struct mount_entry entry;
	bool has_v1 = false;
	char *line = NULL;
	size_t size = 0;
	UNDO_WITHOUT_MEMORY(undo_getline, &line);

	while (getline(&line, &size, table) > 0) {
		if (!split_entry(line, &entry))
			continue;
		has_v1 |= !strcmp(entry.type, "cgroup");
		consider(mount, &entry);
	}
	if (!feof(table))
		memory_check_errno();
	free(line);
	return has_v1;
}

int cgroup_mount_find(struct cgroup_mount *mount, struct error *error)
{
	FILE *table = fopen(MOUNT_TABLE, "re");
	bool has_v1;
	UNDO_WITHOUT_MEMORY(undo_fopen, table);

	*mount = (struct cgroup_mount){ 0 };
	if (!table)
		return error_system(error, errno, "cannot look for cgroups in " MOUNT_TABLE);
	has_v1 = read_table(mount, table);
	fclose(table);
	if (mount->hierarchy != HIERARCHY_NONE)
		return 0;
	error_set(error, ENODEV, "cannot tell cgroups apart: %s",
		  has_v1 ? "only cgroup v1 is mounted, without its perf_event controller" :
			   "neither cgroup v2 nor cgroup v1 is mounted");
	return error_hint(error, "mount cgroup v2 (mount -t cgroup2 none DIR), or v1's perf_event");
}

void cgroup_mount_free(struct cgroup_mount *mount)
{
	free(mount->point);
	free(mount->prefix);
	*mount = (struct cgroup_mount){ 0 };
}

char *cgroup_mount_path(const struct cgroup_mount *mount, const char *below_mount)
{
	return *mount->prefix || *below_mount ? xasprintf("%s%s", mount->prefix, below_mount) :
						xstrdup("/");
}

/* Not fts_open(), which crashes in glibc if one of its allocations fails. */
struct walk {
	const struct cgroup_mount *mount;
	void (*visit)(void *context, const struct cgroup_folder *folder);
	void *context;
	dev_t device;
};

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The paths of what may be folders in it, in order. */
static size_t list_children(const char *path, char ***children)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	size_t count = 0, capacity = 0;
	UNDO_WITHOUT_MEMORY(undo_opendir, folder);

	if (!folder) {
		memory_check_errno();
		return 0;
	}
	while ((entry = readdir(folder))) {
		if ((entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN) ||
		    !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;
		*children = xreserve(*children, &capacity, count + 1, sizeof(char *));
		(*children)[count++] = xasprintf("%s/%s", path, entry->d_name);
	}
	closedir(folder);
	if (count)
		qsort(*children, count, sizeof(char *), compare_names);
	return count;
}

static void walk_from(struct walk *walk, const char *folder, uint64_t parent_id)
{
	const char *below_mount = folder + strlen(walk->mount->point);
	char **children = NULL, *path;
	struct stat status;
	size_t count;

	if (lstat(folder, &status) || !S_ISDIR(status.st_mode))
		return;
	if (!*below_mount)
		walk->device = status.st_dev;
	path = cgroup_mount_path(walk->mount, below_mount);
	walk->visit(walk->context, &(struct cgroup_folder){ .id = status.st_ino,
							    .parent_id = parent_id,
							    .name = basename(folder),
							    .path = path });
	free(path);
	count = status.st_dev == walk->device ? list_children(folder, &children) : 0;
	for (size_t i = 0; i < count; i++) {
		walk_from(walk, children[i], status.st_ino);
		free(children[i]);
	}
	free(children);
}

void cgroup_mount_walk(const struct cgroup_mount *mount,
		       void (*visit)(void *context, const struct cgroup_folder *folder),
		       void *context)
{
	walk_from(&(struct walk){ mount, visit, context, 0 }, mount->point, 0);
}
