// SPDX-License-Identifier: MIT
#include "model/cgroup_name.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define CONTAINER_ID_LENGTH 64
#define SHORT_ID_LENGTH 12

static bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	return length > strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

/* Cuts "docker-ID.scope" or a bare ID after the id's first digits. False if there is no id. */
static bool shorten_container(char *component)
{
	char *dash = strrchr(component, '-');
	char *id = dash ? dash + 1 : component;

	if (strspn(id, "0123456789abcdef") != CONTAINER_ID_LENGTH)
		return false;
	if (id[CONTAINER_ID_LENGTH] && strcmp(id + CONTAINER_ID_LENGTH, ".scope"))
		return false;
	id[SHORT_ID_LENGTH] = '\0';
	return true;
}

char *cgroup_short_name(const char *path)
{
	char *copy = xstrdup(path);
	char *name = xcalloc(strlen(path) + 2, 1);
	char *end = name;
	bool shortened = false;

	for (char *rest = copy; rest;) {
		char *component = strsep(&rest, "/");

		/* A unit's name is unique whatever slice holds it. */
		if (rest && ends_with(component, ".slice")) {
			shortened = true;
			continue;
		}
		/* Of kubepods/burstable/podUID/ID, the two ends say it all. */
		if (shorten_container(component)) {
			shortened = true;
			end = strchrnul(name, '/');
		}
		if (*component && end != name)
			*end++ = '/';
		end = stpcpy(end, component);
	}
	if (!shortened || !*name)
		memcpy(name, path, strlen(path) + 1);
	free(copy);
	return name;
}
