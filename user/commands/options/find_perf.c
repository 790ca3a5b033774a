// SPDX-License-Identifier: MIT
#include "commands/options/find_perf.h"

#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

char *find_perf(bool (*will_do)(const char *path))
{
	char *folders = xstrdup(getenv("PATH") ?: _PATH_DEFPATH), *rest = folders, *path = NULL;

	for (const char *folder; (folder = strsep(&rest, ":")); path = NULL) {
		path = xasprintf("%s/perf", *folder ? folder : ".");
		if (!access(path, X_OK) && will_do(path))
			break;
		free(path);
	}
	free(folders);
	return path;
}
