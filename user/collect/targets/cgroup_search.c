// SPDX-License-Identifier: MIT
#include "collect/targets/cgroup_search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "base/text.h"
#include "collect/labels/cgroup_labels.h"
#include "collect/labels/cgroup_path.h"
#include "model/cgroup_name.h"

/* One of the names of a cgroup. Those of one cgroup are next to each other. */
struct alias {
	char *text; /* escaped as on a terminal */
	char *path;
	bool is_id; /* its first digits will do */
};

struct cgroup_search {
	struct runtimes *runtimes;
	struct alias *aliases;
	size_t count;
	size_t capacity;
};

/* What text_fit() puts where it cuts, in and outside a UTF-8 locale. */
static const char *const cut_marks[] = { "\u2026", "~" };

static char *escape(const char *text, size_t length)
{
	const size_t size = length * TEXT_ESCAPE_SIZE + 1;
	char *part = memory_check(strndup(text, length)), *escaped = xcalloc(size, 1);

	text_escape(escaped, size, part);
	free(part);
	return escaped;
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static void add(struct cgroup_search *search, const char *path, const char *text, size_t length,
		bool is_id)
{
	search->aliases = xreserve(search->aliases, &search->capacity, search->count + 1,
				   sizeof(*search->aliases));
	search->aliases[search->count++] =
		(struct alias){ escape(text, length), xstrdup(path), is_id };
}

static void add_name(struct cgroup_search *search, const char *path, const char *name)
{
	add(search, path, name, strlen(name), false);
}

static void add_aliases(void *context, const struct cgroup_folder *folder)
{
	struct cgroup_search *search = context;
	const char *path = folder->path;
	struct cgroup_labels labels = { 0 };
	char *brief = cgroup_short_name(path);
	struct cgroup_path parsed;

	add_name(search, path, path);
	add_name(search, path, brief);
	free(brief);

	cgroup_path_parse(&parsed, path);
	if (parsed.is_container || parsed.is_pod)
		cgroup_labels_update(&labels, path, search->runtimes);
	if (parsed.is_service) {
		add_name(search, path, parsed.service);
		add(search, path, parsed.service, strlen(parsed.service) - strlen(".service"),
		    false);
	} else if (parsed.is_container) {
		add_name(search, path, labels.container);
		add(search, path, parsed.container_id, CONTAINER_ID_DIGITS, true);
	} else if (parsed.is_pod) {
		add_name(search, path, labels.pod);
		add_name(search, path, parsed.pod_uid);
	}
	cgroup_labels_free(&labels);
}

struct cgroup_search *cgroup_search_new(const struct cgroup_mount *mount, const char *root)
{
	struct cgroup_search *search = xcalloc(1, sizeof(*search));

	search->runtimes = runtimes_new(root);
	cgroup_mount_walk(mount, add_aliases, search);
	return search;
}

void cgroup_search_free(struct cgroup_search *search)
{
	if (!search)
		return;
	for (size_t i = 0; i < search->count; i++) {
		free(search->aliases[i].text);
		free(search->aliases[i].path);
	}
	runtimes_free(search->runtimes);
	free(search->aliases);
	free(search);
}

/* A name as it was typed, escaped like the aliases. */
struct wanted {
	char *whole;
	char *head, *tail; /* around the mark of a cut, or NULL */
};

static struct wanted wanted_parse(const char *name)
{
	struct wanted wanted = { .whole = escape(name, strlen(name)) };

	for (size_t i = 0; i < ARRAY_SIZE(cut_marks) && !wanted.head; i++) {
		const char *mark = strstr(name, cut_marks[i]);
		const char *tail = mark ? mark + strlen(cut_marks[i]) : "";

		if (tail[0] && mark > name) {
			wanted.head = escape(name, (size_t)(mark - name));
			wanted.tail = escape(tail, strlen(tail));
		}
	}
	return wanted;
}

static bool matches(const struct alias *alias, const struct wanted *wanted)
{
	const char *text = alias->text;
	const size_t length = strlen(wanted->whole);

	if (alias->is_id)
		return length >= SHORT_ID_DIGITS && !strncmp(text, wanted->whole, length);
	if (!strcmp(text, wanted->whole))
		return true;
	return wanted->head && starts_with(text, wanted->head) &&
	       ends_with(text + strlen(wanted->head), wanted->tail);
}

/* Whole candidates only, since they are there to be copied. */
static int refuse(const char *name, const char *const *choices, size_t count, struct error *error)
{
	char list[ERROR_TEXT_SIZE - sizeof("give one of:, and 4294967295 more")] = "";
	size_t listed = 0, used = 0;

	for (; listed < count && used + strlen(choices[listed]) + 1 < sizeof(list); listed++)
		used += (size_t)snprintf(list + used, sizeof(list) - used, " %s", choices[listed]);
	error_usage(error, "'%s' is ambiguous: it names %zu cgroups", name, count);
	if (listed < count)
		return error_hint(error, "give one of:%s, and %zu more", list, count - listed);
	return error_hint(error, "give one of:%s", list);
}

/* The whole names behind one that was cut say more than paths do, if they tell the cgroups apart.
 */
static bool names_differ(const char *const *names, size_t count)
{
	for (size_t i = 1; i < count; i++)
		for (size_t earlier = 0; earlier < i; earlier++)
			if (!strcmp(names[earlier], names[i]))
				return false;
	return true;
}

int cgroup_search_find(const struct cgroup_search *search, const char *name, const char **path,
		       struct error *error)
{
	const char **paths = xcalloc(search->count + 1, sizeof(*paths));
	const char **names = xcalloc(search->count + 1, sizeof(*names));
	struct wanted wanted = wanted_parse(name);
	size_t count = 0;
	int result = 0;

	for (size_t i = 0; i < search->count; i++) {
		const struct alias *alias = &search->aliases[i];

		if (matches(alias, &wanted) && (!count || strcmp(paths[count - 1], alias->path))) {
			names[count] = alias->text;
			paths[count++] = alias->path;
		}
	}
	*path = paths[0];
	if (count > 1)
		result = refuse(name, names_differ(names, count) ? names : paths, count, error);
	free(names);
	free(wanted.whole);
	free(wanted.head);
	free(wanted.tail);
	free(paths);
	return result;
}
