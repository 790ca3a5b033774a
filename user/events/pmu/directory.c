// SPDX-License-Identifier: MIT
#include "events/pmu/directory.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

struct directory directory_read(int parent, const char *path)
{
	struct directory directory = { 0 };
	struct dirent **entries;
	const int count = scandirat(parent, path, &entries, is_visible, versionsort);

	if (count < 0)
		return directory;
	directory.count = (size_t)count;
	directory.names = xcalloc(directory.count, sizeof(char *));
	for (size_t i = 0; i < directory.count; i++) {
		directory.names[i] = xstrdup(entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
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
