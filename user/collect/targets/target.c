// SPDX-License-Identifier: MIT
#include "collect/targets/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text_stream.h"

/* How much of a COMMAND's arguments is shown. */
#define COMMAND_LENGTH 40

static void describe_ids(FILE *out, const char *singular, const char *plural, const pid_t *ids,
			 size_t count, bool is_recorded)
{
	char *name;

	if (count > 1)
		fprintf(out, "%zu %s", count, plural);
	if (count != 1)
		return;
	fprintf(out, "%s %d", singular, *ids);
	name = !is_recorded && proc_shows_our_ids() ? file_read("/proc/%d/comm", *ids) : NULL;
	if (name)
		fprintf(out, " (%s)", name);
	free(name);
}

static void describe_threads(FILE *out, const struct target *target)
{
	if (target->kind == TARGET_TASKS) {
		describe_ids(out, "process", "processes", target->pids, target->pid_count,
			     target->is_recorded);
		if (target->with_descendants)
			fputs(" with descendants", out);
		if (target->pid_count && target->tid_count)
			fputs(" and ", out);
		describe_ids(out, "thread", "threads", target->tids, target->tid_count,
			     target->is_recorded);
	} else if (target->kind != TARGET_CGROUPS) {
		fputs(target->has_cpus ? "everything" : "the whole host", out);
	} else if (target->cgroup_count == 1) {
		fprintf(out, "cgroup %s", target->cgroups[0]);
	} else {
		fprintf(out, "%zu cgroups", target->cgroup_count);
	}
}

static void describe_command(FILE *out, const struct target *target)
{
	size_t room = target->hides_arguments ? 0 : COMMAND_LENGTH;
	char *const *argv = target->command;

	fputs(*argv, out);
	while (*++argv && strlen(*argv) < room) {
		fprintf(out, " %s", *argv);
		room -= strlen(*argv) + 1;
	}
	if (*argv)
		fputs(" ...", out);
}

char *target_describe(const struct target *target)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	if (target->kind == TARGET_COMMAND)
		describe_command(out, target);
	else
		describe_threads(out, target);
	if (target->has_cpus) {
		char *cpus = cpu_list_format(&target->cpus);

		fprintf(out, " on CPU%s %s", cpu_list_count(&target->cpus) > 1 ? "s" : "", cpus);
		free(cpus);
	}
	return text_stream_close(&stream);
}

char *target_key(const struct target *target)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	for (size_t i = 0; i < target->pid_count; i++)
		fprintf(out, "pid=%d,", target->pids[i]);
	for (size_t i = 0; i < target->tid_count; i++)
		fprintf(out, "tid=%d,", target->tids[i]);
	for (size_t i = 0; i < target->cgroup_count; i++)
		fprintf(out, "cgroup=%s,", target->cgroups[i]);
	return text_stream_close(&stream);
}
