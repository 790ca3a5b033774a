// SPDX-License-Identifier: MIT
#include "commands/options/same_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

static const char *last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool look_at_folder(const char *path, struct stat *status)
{
	char *folder = xasprintf("%.*s.", (int)(last_part(path) - path), path);
	const bool exists = !stat(folder, status);

	free(folder);
	return exists;
}

static bool is_same_inode(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

bool is_same_file(const char *left, const char *right)
{
	struct stat one, other;

	if (!left || !right || !strcmp(left, "-") || !strcmp(right, "-"))
		return false;
	if (!stat(left, &one) && !stat(right, &other))
		return S_ISREG(one.st_mode) && is_same_inode(&one, &other);
	return !strcmp(last_part(left), last_part(right)) && look_at_folder(left, &one) &&
	       look_at_folder(right, &other) && is_same_inode(&one, &other);
}

bool names_stdout(const char *path)
{
	return path && (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"));
}
