// SPDX-License-Identifier: MIT
#include "embedding/holdings.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_MS 10000

static int count_entries(const char *path)
{
	DIR *folder = opendir(path);
	int count = 0;

	if (!folder)
		abort();
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

/* Plain memory is left out, since glibc keeps stacks and heaps for later. */
static int count_mappings(void)
{
	FILE *maps = fopen("/proc/self/smaps", "re");
	char line[512];
	int count = 0;

	if (!maps)
		abort();
	while (fgets(line, sizeof(line), maps))
		count += strstr(line, " anon_inode:") || strstr(line, " /") ||
			 (!strncmp(line, "VmFlags:", strlen("VmFlags:")) && strstr(line, " wf"));
	fclose(maps);
	return count;
}

struct holdings holdings_now(void)
{
	return (struct holdings){ count_entries("/proc/self/fd"), count_entries("/proc/self/task"),
				  count_mappings() };
}

const char *holdings_changed_since(struct holdings before)
{
	struct holdings now;

	/* A join returns a moment before /proc has forgotten the thread. */
	for (int ms = 0; ms < PATIENCE_MS && count_entries("/proc/self/task") > before.threads;
	     ms++)
		usleep(1000);
	now = holdings_now();
	if (now.descriptors != before.descriptors)
		return "descriptors";
	if (now.threads > before.threads)
		return "threads";
	return now.mappings != before.mappings ? "mappings" : NULL;
}
