// SPDX-License-Identifier: MIT
#include "base/undo.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

static __thread struct undo *latest;

void undo_push(struct undo *undo, void (*release)(void *subject), void *subject)
{
	*undo = (struct undo){ latest, release, subject };
	latest = undo;
}

void undo_pop(const struct undo *undo)
{
	latest = undo->earlier;
}

void undo_everything(void)
{
	for (; latest; latest = latest->earlier)
		latest->release(latest->subject);
}

void undo_open(void *fd)
{
	if (*(const int *)fd >= 0)
		close(*(const int *)fd);
}

void undo_fopen(void *file)
{
	if (file)
		fclose(file);
}

void undo_opendir(void *folder)
{
	if (folder)
		closedir(folder);
}
