// SPDX-License-Identifier: MIT
#include "events/tables/tree.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "events/tables/cpuid.h"
#include "events/tables/input.h"
#include "events/tables/mapfile.h"
#include "events/tables/reader.h"

/* From arm64/arm/neoverse-n1/ up to arm64/. */
#define MODEL_DEPTH 2

typedef int text_reader(const struct table_reader *reader, const char *text);

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool has_mapfile(const char *folder)
{
	char *path = xasprintf("%s/" MAPFILE_NAME, folder);
	const bool has = !access(path, F_OK);

	free(path);
	return has;
}

static int read_file(const struct table_reader *tree, const char *path, text_reader *read_text)
{
	struct table_reader reader = *tree;
	char *text = table_input_read_file(path, reader.error);
	int result;

	if (!text)
		return -1;
	reader.origin = path;
	result = read_text(&reader, text);
	free(text);
	return result;
}

static int read_folder(struct table_reader *tree, const char *folder, text_reader *read_text)
{
	struct directory files = directory_read(AT_FDCWD, folder);
	int result = 0;

	for (size_t i = 0; i < files.count && !result; i++) {
		char *path = xasprintf("%s/%s", folder, files.names[i]);

		if (!fnmatch("*.json", files.names[i], FNM_CASEFOLD))
			result = read_file(tree, path, read_text);
		free(path);
	}
	directory_free(&files);
	return result;
}

static int read_model(struct table_reader *tree, const char *path)
{
	/* The last two are where Intel keeps a model's files. */
	static const char *const parts[] = { "", "/events", "/metrics/perf" };
	int result = 0;

	if (!is_folder(path))
		return read_file(tree, path, table_read_text);
	for (size_t i = 0; i < ARRAY_SIZE(parts) && !result; i++) {
		char *folder = xasprintf("%s%s", path, parts[i]);

		result = read_folder(tree, folder, table_read_text);
		free(folder);
	}
	return result;
}

/* A model's files may refer to those of its architecture, which lie beside the mapfile above. */
static int read_standard_above(struct table_reader *tree)
{
	char *real = realpath(tree->origin, NULL), *folder = real;
	int result = 0;

	if (real && !is_folder(real))
		folder = dirname(real);
	for (int depth = 0; real && depth <= MODEL_DEPTH; depth++, folder = dirname(folder)) {
		if (has_mapfile(folder)) {
			result = read_folder(tree, folder, table_read_standard);
			break;
		}
	}
	free(real);
	return result;
}

static int read_matches(struct table_reader *tree, const char *folder, const char *mapfile,
			const char *cpuid, const char *core_type)
{
	struct mapfile_matches matches;
	int result = 0;

	mapfile_match(&matches, mapfile, cpuid);
	for (size_t i = 0; i < matches.count && !result; i++) {
		const char *own_type = matches.items[i].core_type;
		char *path = xasprintf("%s/%s", folder, matches.items[i].path);

		tree->core_type = own_type ? own_type : core_type;
		if (!matches.items[i].may_be_missing || !access(path, F_OK))
			result = read_model(tree, path);
		free(path);
	}
	mapfile_matches_free(&matches);
	return result;
}

/* Each of Arm's core types has an id of its own. Intel's share one, and their tables part them. */
static int read_mapped(struct table_reader *tree, const char *folder, const char *mapfile,
		       const char *cpuid)
{
	const struct pmus *pmus = tree->pmus;
	char own[CPUID_SIZE];

	if (pmus->core_count < 2 || !cpuid_is_arm(cpuid))
		return read_matches(tree, folder, mapfile, cpuid, NULL);
	for (const struct pmu *core = NULL; (core = pmus_next_core(pmus, core));) {
		cpuid_read(own, core);
		if (read_matches(tree, folder, mapfile, own, core->name))
			return -1;
	}
	return 0;
}

static int read_by_mapfile(struct table_reader *tree, const char *folder, const char *cpuid)
{
	struct error *error = tree->error;
	char *path = xasprintf("%s/" MAPFILE_NAME, folder);
	char *mapfile = table_input_read_file(path, error);
	int result = 0;

	if (!mapfile || read_folder(tree, folder, table_read_standard) ||
	    read_mapped(tree, folder, mapfile, cpuid)) {
		result = -1;
	} else if (table_is_empty(tree->table)) {
		error_usage(error, "'%s' has no table for this CPU, %s", path,
			    *cpuid ? cpuid : "whose id cannot be read");
		result = error_hint(error, "take a newer tree, or give the folder of the model");
	}
	free(mapfile);
	free(path);
	return result;
}

/* For the caller to free, or NULL. */
static char *find_mapfile_folder(const char *path, const char *cpuid)
{
	static const char *const ways[] = { "", "/arch", "/pmu-events/arch",
					    "/tools/perf/pmu-events/arch" };

	if (!fnmatch("*/" MAPFILE_NAME, path, 0) || !strcmp(path, MAPFILE_NAME))
		return xasprintf("%.*s.", (int)(strlen(path) - strlen(MAPFILE_NAME)), path);
	if (has_mapfile(path))
		return xstrdup(path);
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		char *folder =
			xasprintf("%s%s/%s", path, ways[i], cpuid_is_arm(cpuid) ? "arm64" : "x86");

		if (has_mapfile(folder))
			return folder;
		free(folder);
	}
	return NULL;
}

static int read_unmapped(struct table_reader *tree)
{
	if (read_standard_above(tree) || read_model(tree, tree->origin))
		return -1;
	if (!table_is_empty(tree->table))
		return 0;
	error_usage(tree->error, "'%s' has no vendor's event and no metric", tree->origin);
	return error_hint(
		tree->error,
		"give Linux's tools/perf/pmu-events, Intel's perfmon, or a model's folder or file from either");
}

int table_read_path(struct table *table, const struct pmus *pmus, const char *path,
		    struct error *error)
{
	struct table_reader reader = {
		.table = table, .pmus = pmus, .origin = path, .error = error
	};
	char cpuid[CPUID_SIZE], *folder;
	int result;

	cpuid_read(cpuid, pmus_next_core(pmus, NULL));
	folder = find_mapfile_folder(path, cpuid);
	reader.standard = memory_check(json_object());
	result = folder ? read_by_mapfile(&reader, folder, cpuid) : read_unmapped(&reader);
	json_decref(reader.standard);
	free(folder);
	return result;
}
