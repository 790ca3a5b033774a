// SPDX-License-Identifier: MIT
#include "collect/labels/cgroup_path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "model/snapshot.h"

/* A static pod's uid is a hash, without the dashes of a UUID. */
#define SHORTEST_POD_UID 32

/* What precedes the id. conmon's "libpod-conmon-" and "crio-conmon-" are not the container. */
static const char *const container_prefixes[] = {
	"", "docker-", "libpod-", "libpod-payload-", "cri-containerd-", "crio-", "nerdctl-",
};

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static bool take_service(struct cgroup_path *parsed, const char *name)
{
	const char *suffix = strrchr(name, '.');

	if (!suffix || suffix == name || strcmp(suffix, ".service"))
		return false;
	/* podman names the unit of a health check after the container's id. */
	if (strspn(name, HEX_DIGITS) >= CONTAINER_ID_DIGITS)
		return false;
	/* systemd puts '_' before a name that could clash with a file, such as cpu.service. */
	snprintf(parsed->service, sizeof(parsed->service), "%s", name + (name[0] == '_'));
	return true;
}

static void take_user(struct cgroup_path *parsed, const char *name)
{
	const char *id = after(name, "user-");
	const size_t digits = id ? strspn(id, "0123456789") : 0;

	if (digits && digits < sizeof(parsed->user_id) && !strcmp(id + digits, ".slice"))
		snprintf(parsed->user_id, sizeof(parsed->user_id), "%.*s", (int)digits, id);
}

/* "podUID", or "kubepods-burstable-podUID.slice" with underscores for the uid's dashes. */
static bool take_pod(struct cgroup_path *parsed, const char *name)
{
	const char *slice = strstr(name, "kubepods-");
	const char *start = slice ? strstr(slice, "-pod") : NULL;
	const char *uid = after(start ? start + 1 : name, "pod");
	const size_t length = uid ? strspn(uid, HEX_DIGITS "-_") : 0;

	if (length < SHORTEST_POD_UID || length >= sizeof(parsed->pod_uid))
		return false;
	if (uid[length] && !after(uid + length, ".slice"))
		return false;
	memcpy(parsed->pod_uid, uid, length);
	for (char *at = parsed->pod_uid; (at = strchr(at, '_'));)
		*at = '-';
	/* A container around a pod is its node, as under kind. */
	parsed->container_id[0] = '\0';
	return true;
}

static bool is_container_id(const char *id)
{
	return id && strspn(id, HEX_DIGITS) == CONTAINER_ID_DIGITS &&
	       (!id[CONTAINER_ID_DIGITS] || !strcmp(id + CONTAINER_ID_DIGITS, ".scope"));
}

static bool take_container(struct cgroup_path *parsed, const char *name, const char *parent)
{
	/* A runtime that does not use systemd takes "SLICE:PREFIX:ID" for a folder's name. */
	const char *colon = strrchr(name, ':');

	/* There, a bare id is that of one of podman's pods. */
	if (!strcmp(parent, "libpod_parent") && is_container_id(name))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(container_prefixes); i++) {
		const char *id = after(colon ? colon + 1 : name, container_prefixes[i]);

		if (is_container_id(id)) {
			memcpy(parsed->container_id, id, CONTAINER_ID_DIGITS);
			return true;
		}
	}
	return false;
}

void cgroup_path_parse(struct cgroup_path *parsed, const char *path)
{
	char *copy = xstrdup(path);
	const char *parent = "";

	*parsed = (struct cgroup_path){ 0 };
	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, "/");

		parsed->is_service = take_service(parsed, name);
		/* The outermost count: a container may call the cgroups inside it what it likes. */
		parsed->is_pod = !parsed->pod_uid[0] && take_pod(parsed, name);
		parsed->is_container =
			!parsed->container_id[0] && take_container(parsed, name, parent);
		if (!parsed->container_id[0])
			take_user(parsed, name);
		parent = name;
	}
	/* The lost name may be that of any of this user's services. */
	if (!strcmp(parent, CGROUP_UNKNOWN) && after(parsed->service, "user@"))
		parsed->service[0] = '\0';
	parsed->is_pod &= !parsed->is_container;
	free(copy);
}
