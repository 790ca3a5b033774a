// SPDX-License-Identifier: MIT
#include "store/writing/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "store/format/frame.h"
#include "store/writing/encoder.h"
#include "store/writing/spooler.h"

/* A reader decodes so many at most to reach a time, and all names are repeated so often. */
#define FRAMES_BETWEEN_KEYS 256
/* One may be damaged. */
#define KEYS_IN_A_ROW 2
/* Files are dropped whole, so each has only a part of what a folder keeps. */
#define FILES_IN_FOLDER 8
#define LONGEST_FILE_NS (3600 * NS_PER_SECOND)
#define STALL_NS (2 * NS_PER_SECOND)

struct recorder {
	struct destination_options options;
	struct spooler *spooler;
	struct merger *merger;
	ZSTD_CCtx *compressor;
	struct description description;
	char *machine;
	char *boot_id;

	uint64_t run;
	uint64_t due_ns; /* the run's time at which the interval ends */
	uint64_t totals[TOTAL_COUNT];

	/* The frame that is being made. */
	struct frame_header header;
	struct wire_out content;
	bool is_held;
	bool starts_file;

	unsigned int since_keys; /* frames, the keys included */
	uint64_t file_bytes;
	uint64_t file_ns;
	size_t last_size;

	uint64_t too_large; /* frames */
	uint64_t known_lost;
	int first_cause;
	bool is_failing;
	bool is_stalled;
};

struct recorder *recorder_open(const struct destination_options *options, struct error *error)
{
	struct spooler *spooler = spooler_open(options, error);
	struct recorder *recorder;

	if (!spooler)
		return NULL;
	recorder = xcalloc(1, sizeof(*recorder));
	recorder->options = *options;
	recorder->spooler = spooler;
	recorder->compressor = memory_check(ZSTD_createCCtx());
	if (getrandom(&recorder->header.session, sizeof(uint64_t), GRND_INSECURE) < 0)
		recorder->header.session = clock_ns(CLOCK_REALTIME);
	return recorder;
}

bool recorder_has_folder(const struct recorder *recorder)
{
	return spooler_has_folder(recorder->spooler);
}

void recorder_describe(struct recorder *recorder, const struct description *description)
{
	struct utsname host = { 0 };

	uname(&host);
	recorder->machine =
		xasprintf("%s, %s %s, %s", host.nodename, host.sysname, host.release, host.machine);
	recorder->boot_id = file_read("/proc/sys/kernel/random/boot_id");
	recorder->description = *description;
	recorder->description.writer = BPFSTAT_VERSION;
	recorder->description.run.machine = recorder->machine;
	recorder->description.boot_id = recorder->boot_id;
	recorder->merger = merger_new(&description->run.events);
	recorder->due_ns = description->interval_ns;
}

static const char *explain(int cause)
{
	if (cause == E2BIG)
		return "an interval has too many threads";
	return cause == ETIMEDOUT ? "it has stalled" : strerror(cause);
}

static void note_failure(struct recorder *recorder, int cause)
{
	if (!recorder->first_cause)
		recorder->first_cause = cause;
	if (cause && !recorder->is_failing)
		log_warning(
			"cannot record to '%s': %s; counting goes on, and the recording gets a hole",
			recorder->options.path, explain(cause));
	if (!cause && recorder->is_failing)
		log_notice("recording to '%s' again", recorder->options.path);
	recorder->is_failing = cause;
}

/* Whether a frame has been lost since the last call. */
static bool hear_of_loss(struct recorder *recorder)
{
	const struct spooler_state state = spooler_state(recorder->spooler);
	const bool has_lost = state.lost + recorder->too_large > recorder->known_lost;

	recorder->known_lost = state.lost + recorder->too_large;
	if (state.cause || !has_lost)
		note_failure(recorder, state.cause);
	if (state.waiting_ns > STALL_NS && !recorder->is_stalled)
		log_warning("writing to '%s' has stalled; counting goes on, and up to %u MB wait",
			    recorder->options.path, SPOOLER_BACKLOG_BYTES >> 20);
	recorder->is_stalled = state.waiting_ns > STALL_NS;
	return has_lost || state.cause;
}

static bool file_is_full(const struct recorder *recorder)
{
	const struct destination_options *options = &recorder->options;

	return recorder_has_folder(recorder) &&
	       (recorder->file_bytes + recorder->last_size >
			options->keep_bytes / FILES_IN_FOLDER ||
		recorder->file_ns >= MIN(options->keep_ns / FILES_IN_FOLDER, LONGEST_FILE_NS));
}

static void plan_frame(struct recorder *recorder, const struct snapshot *snapshot)
{
	const bool follows_loss = hear_of_loss(recorder);

	recorder->starts_file = file_is_full(recorder);
	if (recorder->starts_file)
		recorder->file_bytes = recorder->file_ns = 0;
	if (follows_loss || recorder->starts_file || recorder->since_keys == FRAMES_BETWEEN_KEYS)
		recorder->since_keys = 0;
	recorder->header.flags = (recorder->since_keys++ < KEYS_IN_A_ROW) * FRAME_IS_KEY |
				 follows_loss * FRAME_FOLLOWS_LOSS;
	recorder->header.realtime_ns = snapshot->realtime_ns;
	recorder->header.period_ns = snapshot->period_ns;
	recorder->file_ns += snapshot->period_ns;
	recorder->content.size = 0;
}

static void send_frame(struct recorder *recorder)
{
	struct frame_header *header = &recorder->header;
	struct sealed_frame frame = {
		.bytes = frame_seal(recorder->compressor, header, &recorder->content),
		.realtime_ns = frame_start_ns(header),
		.is_key = header->flags & FRAME_IS_KEY,
		.starts_file = recorder->starts_file,
	};

	frame.size = recorder->last_size = FRAME_HEADER_SIZE + header->size;
	recorder->file_bytes += frame.size;
	spooler_add(recorder->spooler, &frame);
	header->sequence++;
	recorder->is_held = false;
}

struct snapshot *recorder_add(struct recorder *recorder, const struct snapshot *snapshot,
			      bool is_tick, uint64_t started_ns)
{
	const uint64_t interval_ns = recorder->description.interval_ns;
	struct stored_interval interval = {
		.description = &recorder->description,
		.totals = recorder->totals,
		.run = recorder->run,
		.started_ns = started_ns,
		.is_whole = is_tick && snapshot->time_ns >= recorder->due_ns,
	};

	merger_add(recorder->merger, snapshot);
	if (!interval.is_whole && !snapshot->is_last && !merger_is_full(recorder->merger))
		return NULL;
	/* A late tick is not held against the next, which may follow at once. */
	if (interval.is_whole)
		recorder->due_ns = MAX(recorder->due_ns + interval_ns,
				       snapshot->time_ns / interval_ns * interval_ns);
	interval.snapshot = merger_take(recorder->merger);
	interval.stints = merger_stints(recorder->merger);
	plan_frame(recorder, interval.snapshot);
	interval.is_key = recorder->header.flags & FRAME_IS_KEY;
	recorder->is_held = encode_interval(&recorder->content, &interval);
	if (!recorder->is_held) {
		recorder->too_large++;
		recorder->header.sequence++;
		note_failure(recorder, E2BIG);
	} else if (!snapshot->is_last) {
		send_frame(recorder);
	}
	return interval.snapshot;
}

void recorder_end_run(struct recorder *recorder, const struct run_end *end)
{
	if (recorder->is_held) {
		encode_end(&recorder->content, end);
		send_frame(recorder);
	}
	recorder->run++;
	recorder->due_ns = recorder->description.interval_ns;
	recorder->since_keys = 0;
	memset(recorder->totals, 0, sizeof(recorder->totals));
}

bool recorder_await(struct recorder *recorder, uint64_t ns)
{
	return spooler_await(recorder->spooler, ns);
}

int recorder_check(struct recorder *recorder, struct error *error)
{
	const struct spooler_state state = spooler_state(recorder->spooler);
	const uint64_t lost = state.lost + state.backlog + recorder->too_large;
	int cause = recorder->first_cause ? recorder->first_cause : state.cause;

	if (!lost)
		return 0;
	if (!cause)
		cause = state.backlog ? ETIMEDOUT : EIO;
	error_set(error, cause, "'%s' lacks %" PRIu64 " of %" PRIu64 " intervals: %s",
		  recorder->options.path, lost, recorder->header.sequence, explain(cause));
	return error_hint(error,
			  "the others can be replayed; record to a place with room and speed");
}

void recorder_close(struct recorder *recorder)
{
	if (!recorder)
		return;
	spooler_close(recorder->spooler);
	merger_free(recorder->merger);
	ZSTD_freeCCtx(recorder->compressor);
	free(recorder->content.bytes);
	free(recorder->machine);
	free(recorder->boot_id);
	free(recorder);
}
