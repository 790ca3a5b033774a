// SPDX-License-Identifier: MIT
#include "store/reading/cgroup_choice.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/macros.h"
#include "base/memory.h"
#include "model/cgroup_name.h"

#define VERDICT_LIMIT 65536

/* The longer first. */
static const char *const usual_mounts[] = {
	"sys/fs/cgroup/unified",
	"sys/fs/cgroup/perf_event",
	"sys/fs/cgroup",
};

static char *path_of_name(const char *name)
{
	size_t length;

	name += strspn(name, "/");
	for (size_t i = 0; i < ARRAY_SIZE(usual_mounts); i++) {
		length = strlen(usual_mounts[i]);
		if (starts_with(name, usual_mounts[i]) && (!name[length] || name[length] == '/'))
			name += length + strspn(name + length, "/");
	}
	for (length = strlen(name); length && name[length - 1] == '/';)
		length--;
	return xasprintf("/%.*s", (int)length, name);
}

void cgroup_choice_init(struct cgroup_choice *choice, const struct target *target)
{
	*choice = (struct cgroup_choice){
		.names = xcalloc(target->cgroup_count + 1, sizeof(*choice->names)),
		.name_count = target->cgroup_count,
	};
	for (size_t i = 0; i < choice->name_count; i++) {
		struct chosen_name *name = &choice->names[i];

		name->typed = target->cgroups[i];
		name->path = path_of_name(name->typed);
		name->is_pattern = target->cgroup_patterns &&
				   strpbrk(name->typed, PATTERN_CHARACTERS) &&
				   !regcomp(&name->pattern, name->typed, REG_EXTENDED | REG_NOSUB);
	}
}

static void add_match(struct cgroup_choice *choice, const char *path, const char *label)
{
	if (hashmap_get(&choice->matched, path, strlen(path)))
		return;
	hashmap_put(&choice->matched, path, strlen(path), choice);
	choice->matches = xreserve(choice->matches, &choice->match_capacity,
				   choice->match_count + 1, sizeof(*choice->matches));
	choice->matches[choice->match_count++] = (struct subtree){ xstrdup(path), xstrdup(label) };
}

static bool is_service(const char *path, const char *name)
{
	const char *last = strrchr(path, '/') + 1;

	return starts_with(last, name) && !strcmp(last + strlen(name), ".service");
}

static bool is_target(struct cgroup_choice *choice, const char *path)
{
	const char *label = path[1] ? path + 1 : path;
	char *brief = cgroup_short_name(path);
	bool is_found = false;

	for (size_t i = 0; i < choice->name_count && !is_found; i++) {
		const struct chosen_name *name = &choice->names[i];
		const bool is_named = !strcmp(name->path, path) || !strcmp(name->typed, brief) ||
				      is_service(path, name->typed);

		is_found = is_named ||
			   (name->is_pattern && !regexec(&name->pattern, label, 0, NULL, 0));
		if (is_found)
			add_match(choice, path, is_named ? name->typed : label);
	}
	free(brief);
	return is_found;
}

static bool is_within_target(struct cgroup_choice *choice, const char *path)
{
	char *above = memory_check(strndup(path, PATH_MAX));
	bool is_within = is_target(choice, above);

	while (above[1]) {
		char *slash = strrchr(above, '/');

		slash[slash == above] = '\0';
		is_within |= is_target(choice, above);
	}
	free(above);
	return is_within;
}

static bool is_in_named_runtime(struct cgroup_choice *choice, const struct thread_sample *sample)
{
	const struct label_values *labels = label_set_values(sample->labels);

	for (enum label label = LABEL_CONTAINER; label <= LABEL_POD; label++) {
		for (size_t i = 0; labels->texts[label] && i < choice->name_count; i++) {
			if (!strcmp(labels->texts[label], choice->names[i].typed)) {
				add_match(choice, sample->cgroup, choice->names[i].typed);
				return true;
			}
		}
	}
	return false;
}

enum match cgroup_choice_judge(struct cgroup_choice *choice, const struct thread_sample *sample)
{
	const char *path = sample->cgroup;
	bool *is_within;

	if (!path || *path != '/')
		return MATCH_UNKNOWN;
	is_within = hashmap_get(&choice->verdicts, path, strlen(path));
	if (!is_within) {
		if (choice->verdicts.count == VERDICT_LIMIT)
			hashmap_clear(&choice->verdicts, free);
		is_within = xcalloc(1, sizeof(*is_within));
		*is_within = is_within_target(choice, path);
		hashmap_put(&choice->verdicts, path, strlen(path), is_within);
	}
	if (*is_within || is_in_named_runtime(choice, sample))
		return MATCH_YES;
	return strcmp(strrchr(path, '/') + 1, CGROUP_UNKNOWN) != 0 ? MATCH_NO : MATCH_UNKNOWN;
}

void cgroup_choice_free(struct cgroup_choice *choice)
{
	for (size_t i = 0; i < choice->name_count; i++) {
		if (choice->names[i].is_pattern)
			regfree(&choice->names[i].pattern);
		free(choice->names[i].path);
	}
	for (size_t i = 0; i < choice->match_count; i++) {
		free((char *)choice->matches[i].path);
		free((char *)choice->matches[i].label);
	}
	hashmap_clear(&choice->verdicts, free);
	hashmap_clear(&choice->matched, NULL);
	free(choice->matches);
	free(choice->names);
}
