// SPDX-License-Identifier: MIT
#include "events/pmu/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/undo.h"

static int compare_names(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

static void read_names(struct directory *directory, DIR *folder)
{
	const struct dirent *entry;
	size_t capacity = 0;
	UNDO_WITHOUT_MEMORY(undo_opendir, folder);

	while ((entry = readdir(folder))) {
		if (entry->d_name[0] == '.')
			continue;
		directory->names =
			xreserve(directory->names, &capacity, directory->count + 1, sizeof(char *));
		directory->names[directory->count++] = xstrdup(entry->d_name);
	}
}

struct directory directory_read(int parent, const char *path)
{
	const int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	struct directory directory = { 0 };

	if (!folder) {
		if (fd >= 0)
			close(fd);
		memory_check_errno();
		return directory;
	}
	read_names(&directory, folder);
	closedir(folder);
	if (directory.count)
		qsort(directory.names, directory.count, sizeof(char *), compare_names);
	return directory;
}

void directory_free(struct directory *directory)
{
	for (size_t i = 0; i < directory->count; i++)
		free(directory->names[i]);
	free(directory->names);
	*directory = (struct directory){ 0 };
}

const char *directory_find(const struct directory *directory, const char *name)
{
	const char *found = NULL;

	for (size_t i = 0; i < directory->count; i++) {
		if (!strcmp(directory->names[i], name))
			return directory->names[i];
		if (!found && !strcasecmp(directory->names[i], name))
			found = directory->names[i];
	}
	return found;
}
