// SPDX-License-Identifier: MIT
#include "commands/options/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parse.h"
#include "commands/options/same_file.h"
#include "session/signals.h"
#include "store/trim.h"

#define FIELD(name) offsetof(struct recording, name)
#define DAY_NS (86400 * NS_PER_SECOND)
#define DEFAULT_KEEP_NS (7 * DAY_NS)
#define DEFAULT_KEEP_BYTES (UINT64_C(1) << 30)
#define LEAST_KEEP_BYTES 4096
#define MOST_KEEP_BYTES (UINT64_C(1) << 50)
/* After a signal to stop, a disk that takes so long is given up. */
#define PATIENCE_NS (2 * NS_PER_SECOND)

static int take_size(const struct option_use *use, void *field, struct error *error)
{
	uint64_t *bytes = field;

	if (!parse_size(use->value, bytes) || *bytes < LEAST_KEEP_BYTES || *bytes > MOST_KEEP_BYTES)
		return option_refuse(use, error, "a size from 4K to 1024T, such as 500M or 2G");
	return 0;
}

const struct option_spec recording_options[] = {
	{
		.name = "record",
		.value_name = "PATH",
		.help = "also store every interval, with all labels: in a file, in a folder that exists, or with - on standard output",
		.take = take_text,
		.offset = FIELD(path),
	},
	{
		.name = "keep",
		.value_name = "TIME",
		.help = "drop that folder's files after so long (default: 7d)",
		.take = take_seconds,
		.offset = FIELD(keep_ns),
		.min = NS_PER_SECOND,
		.max = 3650 * DAY_NS,
	},
	{
		.name = "keep-bytes",
		.value_name = "SIZE",
		.help = "and the oldest, once all take more than this (default: 1G)",
		.take = take_size,
		.offset = FIELD(keep_bytes),
	},
	{ 0 },
};

unsigned int recording_needs(const struct recording *recording, bool no_commands)
{
	const unsigned int labels = (LABEL_BIT(LABEL_COUNT) - 1) << NEED_LABELS_SHIFT;

	if (!recording->path)
		return 0;
	return NEED_CGROUPS | NEED_PROCESS_ENDS | NEED_PLACES | NEED_DOMAINS |
	       (no_commands ? labels & ~NEED_LABEL(LABEL_COMMAND) : labels);
}

bool recording_uses_stdout(const struct recording *recording)
{
	return names_stdout(recording->path);
}

const char *recording_folder(const struct recording *recording)
{
	return recording->recorder && recorder_has_folder(recording->recorder) ? recording->path :
										 NULL;
}

static int check_retention(const struct recording *recording, struct error *error)
{
	struct stat status;

	if (!recording->keep_ns && !recording->keep_bytes)
		return 0;
	if (recording->path && !recording_uses_stdout(recording) &&
	    !stat(recording->path, &status) && S_ISDIR(status.st_mode))
		return 0;
	error_usage(error, "%s needs --record with a folder that exists",
		    recording->keep_ns ? "--keep" : "--keep-bytes");
	return error_hint(error, "only a folder has files to drop; make it with mkdir");
}

/* What a COMMAND prints would end up between the frames, so that goes to standard error. */
static int take_stdout(struct error *error)
{
	int fd;

	if (isatty(STDOUT_FILENO)) {
		error_usage(error, "--record - would write binary data to the terminal");
		return error_hint(error, "redirect standard output, or name a file");
	}
	fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return error_system(error, errno, "cannot record to standard output");
	return fd;
}

static void widen_collection(struct recording *recording, struct collector_options *collector)
{
	const struct target *target = &collector->target;

	recording->collector = collector;
	recording->client_needs =
		collector->needs | (target->kind == TARGET_CGROUPS ? NEED_CGROUPS : 0);
	collector->cgroups_are_optional |= !(collector->needs & NEED_CGROUPS);
	collector->needs |= recording_needs(recording, target->hides_arguments);
	collector->grain = GRAIN_THREAD;
	/* For perf's formats, which list the threads of a process even if they did not run. */
	if (target->kind == TARGET_TASKS)
		collector->needs |= NEED_SLEEPERS;
}

int recording_open(struct recording *recording, struct collector_options *collector,
		   struct error *error)
{
	struct destination_options options = {
		.path = recording->path,
		.fd = -1,
		.appends = recording->appends,
		.keep_ns = recording->keep_ns ? recording->keep_ns : DEFAULT_KEEP_NS,
		.keep_bytes = recording->keep_bytes ? recording->keep_bytes : DEFAULT_KEEP_BYTES,
	};

	if (check_retention(recording, error))
		return -1;
	if (!recording->path)
		return 0;
	if (recording_uses_stdout(recording) && (options.fd = take_stdout(error)) < 0)
		return -1;
	recording->recorder = recorder_open(&options, error);
	widen_collection(recording, collector);
	return recording->recorder ? 0 : -1;
}

static void describe(struct recording *recording, const struct source *source)
{
	const struct collector_options *collector = recording->collector;

	recording->target_key = target_key(&collector->target);
	recorder_describe(recording->recorder, &(struct description){
						       .run = source->run,
						       .target_kind = collector->target.kind,
						       .target_key = recording->target_key,
						       .needs = collector->needs,
						       .interval_ns = recording->interval_ns,
						       .repeat = recording->repeat,
					       });
}

/* The client that the session sees. */
struct relay {
	struct recording *recording;
	const struct session_client *client;
	const struct session_result *result;
	bool has_intervals;
};

static int on_started(void *context, struct error *error)
{
	const struct session_client *client = ((const struct relay *)context)->client;

	return client->started ? client->started(client->context, error) : 0;
}

static int on_snapshot(void *context, const struct snapshot *snapshot, enum snapshot_place place,
		       struct error *error)
{
	const struct relay *relay = context;
	const struct recording *recording = relay->recording;
	const struct session_client *client = relay->client;
	struct snapshot *stored =
		recorder_add(recording->recorder, snapshot,
			     place == SNAPSHOT_ENDS_INTERVAL || !relay->has_intervals,
			     relay->result->started_ns);

	if (!recording->feeds_client)
		return client->snapshot(client->context, snapshot, place, error);
	if (!stored)
		return 0;
	snapshot_trim(stored, recording->client_needs);
	return client->snapshot(client->context, stored, place, error);
}

int recording_run(struct recording *recording, struct session *session,
		  const struct session_options *options, struct source *source,
		  const struct session_client *client, struct session_result *result,
		  struct error *error)
{
	struct relay relay = { recording, client, result, options->interval_ns };
	const struct session_client relaying = { &relay, on_started, .snapshot = on_snapshot };
	int failed;

	if (!recording->recorder)
		return session_run(session, source, client, result, error);
	if (!recording->target_key)
		describe(recording, source);
	failed = session_run(session, source, &relaying, result, error);
	recording->was_signalled = result->signal;
	recorder_end_run(recording->recorder,
			 &(struct run_end){ result->command_status, failed || result->is_cut_short,
					    result->command_times });
	return failed;
}

int recording_finish(struct recording *recording, struct error *error)
{
	if (!recording->recorder)
		return 0;
	while (!recorder_await(recording->recorder, PATIENCE_NS) && !recording->was_signalled &&
	       !signals_stop_is_pending())
		;
	recording->is_finished = true;
	return recorder_check(recording->recorder, error);
}

void recording_close(struct recording *recording)
{
	/* After a failure, what was counted is still worth having. */
	if (recording->recorder)
		recorder_await(recording->recorder, recording->is_finished ? 0 : PATIENCE_NS);
	recorder_close(recording->recorder);
	free(recording->target_key);
	recording->recorder = NULL;
	recording->target_key = NULL;
}
