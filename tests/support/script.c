// SPDX-License-Identifier: MIT
#include "support/script.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "model/readings/samples.h"
#include "support/process.h"
#include "support/scratch.h"

#define TIME_LIMIT_SECONDS 120

/* In the child, which opens one source. */
static struct {
	struct source source;
	const struct script *script;
	unsigned int needs;
	size_t played;
	uint64_t now_ns;
	struct snapshot snapshot;
} player;

static int start(struct source *source, UNUSED bool paused, UNUSED pid_t command,
		 UNUSED struct error *error)
{
	if (!source->run.started_ns)
		source->run.started_ns = SCRIPT_START_NS;
	player.snapshot.realtime_ns = source->run.started_ns;
	player.played = 0;
	player.now_ns = player.snapshot.time_ns = 0;
	return 0;
}

static int refuse_pause(UNUSED struct source *source, UNUSED bool paused, struct error *error)
{
	return error_set(error, EOPNOTSUPP, "a script cannot pause");
}

static uint64_t now(UNUSED const struct source *source)
{
	return player.now_ns;
}

static bool wants_snapshot(UNUSED const struct source *source)
{
	return true;
}

/* Time moves to the end of the next scene. */
static bool attend(UNUSED struct source *source)
{
	player.now_ns =
		player.snapshot.time_ns + player.script->scenes[player.played]->snapshot.period_ns;
	return player.played + 1 < player.script->count;
}

/* A command may count more events than the scene knows of. */
static void widen_samples(struct usage *usage, size_t event_count)
{
	struct samples *own = usage->samples;

	if (!own || own->event_count >= event_count)
		return;
	usage->samples = samples_new(event_count, own->basis_count);
	usage->samples->block = own->block;
	memcpy(usage->samples->fits, own->fits, samples_fit_count(own) * sizeof(*own->fits));
	free(own);
}

static void withhold_unasked(struct scene *scene)
{
	for (size_t i = 0; i < scene->snapshot.thread_count; i++) {
		struct thread_sample *sample = &scene->threads[i];

		sample->cgroup = player.needs & NEED_CGROUPS ? sample->cgroup : NULL;
		sample->holding_count = player.needs & NEED_BLAME ? sample->holding_count : 0;
		if (player.needs < NEED_LABEL(0))
			label_set_assign(&sample->labels, NULL);
	}
}

static const struct snapshot *snapshot(struct source *source, bool last, UNUSED struct error *error)
{
	struct scene *scene = player.script->scenes[player.played++];
	const uint64_t before_ns = player.snapshot.time_ns;
	const uint64_t start_ns = player.snapshot.realtime_ns + (uint64_t)scene->clock_step_ns;

	for (size_t i = 0; i < scene->snapshot.thread_count; i++)
		widen_samples(&scene->threads[i].usage, source->run.events.count);
	for (size_t i = 0; i < scene->snapshot.cpu_count; i++)
		widen_samples(&scene->cpus[i].total, source->run.events.count);
	player.snapshot = scene->snapshot;
	player.snapshot.time_ns = before_ns + player.snapshot.period_ns;
	player.snapshot.realtime_ns = start_ns + player.snapshot.period_ns;
	player.snapshot.is_last = last;
	if (player.script->heeds_needs)
		withhold_unasked(scene);
	return &player.snapshot;
}

static void close_source(UNUSED struct source *source)
{
}

static struct source *open_source(const struct collector_options *options,
				  struct event_list *events, UNUSED struct error *error)
{
	static const struct source_ops ops = { start,  refuse_pause, now,         wants_snapshot,
					       attend, snapshot,     close_source };

	player.needs = options->needs;
	player.source = (struct source){ .ops = &ops, .run = player.script->run, .fd = -1 };
	player.source.run.events = event_list_set(events);
	return &player.source;
}

struct script *script_new(void)
{
	struct script *script = test_own(calloc(1, sizeof(*script)));

	script->run = (struct run_info){ .target = "the script" };
	return script;
}

struct scene *script_scene(struct script *script)
{
	assert_true(script->count < SCRIPT_SCENES);
	script->scenes[script->count] = scene_new();
	return script->scenes[script->count++];
}

static NORETURN void play(const struct script *script, script_command *command, char **argv)
{
	int argc = 0;

	while (argv[argc])
		argc++;
	/* Or cmocka would go on with the next test, in this process. */
	signal(SIGSEGV, SIG_DFL);
	alarm(TIME_LIMIT_SECONDS);
	setenv("TERM", "vt100", 1);
	player.script = script;
	exit(command(argc, argv, open_source));
}

/* A terminal ends with an error, once nobody has it open. */
static const char *read_to_end(int fd)
{
	char *text = NULL;
	size_t size = 0, capacity = 0;
	ssize_t got = 0;

	do {
		size += (size_t)got;
		text = xreserve(text, &capacity, size + BUFSIZ + 1, 1);
	} while ((got = read(fd, text + size, BUFSIZ)) > 0);
	text[size] = '\0';
	close(fd);
	return test_own(text);
}

struct script_result script_run(const struct script *script, script_command *command,
				const char *arguments_format, ...)
{
	const struct winsize size = { .ws_row = 24, .ws_col = 120 };
	const char *err_path = scratch_path("err"), *arguments;
	struct script_result result;
	int ends[2], status;
	pid_t child;

	TEST_FORMAT_ARGUMENTS(arguments, arguments_format);
	assert_true(script->count > 0);
	assert_ok(script->at_terminal ? openpty(&ends[0], &ends[1], NULL, NULL, &size) :
					pipe(ends));
	fflush(NULL);
	child = fork();
	if (!child) {
		dup2(ends[1], STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		dup2(open(err_path, O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
		play(script, command, (char **)process_split(test_format("bpfstat %s", arguments)));
	}
	assert_ok(child);
	close(ends[1]);
	result.out = read_to_end(ends[0]);
	assert_ok(waitpid(child, &status, 0));
	result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	result.err = scratch_read(err_path);
	return result;
}

const char *script_succeed(struct script_result result)
{
	if (result.status)
		test_fail("exit status %d: %s", result.status, result.err);
	return result.out;
}
