// SPDX-License-Identifier: MIT
/*
 * Any recording can be surveyed, played, grouped and printed. An input is two bytes of choices, and
 * then a file as it is, or frames to be sealed: flags, a step of the clock, a period, and contents.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "fuzz/fuzz.h"
#include "model/readings/states.h"
#include "model/rows/accumulator.h"
#include "report/writer.h"
#include "store/reading/replay.h"

#define START_NS (1000000000 * NS_PER_SECOND)
/* What a pipe holds without a reader. */
#define PIPE_SIZE 65536

enum choice {
	IS_RAW = 1 << 0,
	IS_PIPED = 1 << 1,
	STARTS_LATE = 1 << 2,
	HAS_INTERVALS = 1 << 3,
	LACKS_EVENT = 1 << 4,
	SELECTS_TASKS = 1 << 5,
	SELECTS_CGROUPS = 1 << 6,
	SHOWS_STATES = 1 << 7,
};

/* Above the flags of a frame. */
enum frame_choice {
	SKIPS_FRAME = 1 << 2,
	BEGINS_SESSION = 1 << 3,
};

static const struct view views[] = {
	{ .kind = VIEW_THREAD, .packs_rows = true },
	{ .kind = VIEW_THREAD, .with_sleepers = true, .blames = true, .limit = 2 },
	{ .kind = VIEW_PROCESS, .with_lifetimes = true, .packs_rows = true },
	{ .kind = VIEW_COMM, .comm_glob = "*a*", .blames = true },
	{ .kind = VIEW_CGROUP, .counts_alive = true },
	{ .kind = VIEW_GROUP, .dimensions = { 2, { DIMENSION_USER, DIMENSION_CGROUP } } },
	{ .kind = VIEW_SUBTREES },
	{ .kind = VIEW_CPU },
	{ .kind = VIEW_CORE },
};

static const struct format *const formats[] = { &format_table, &format_jsonl, &format_html,
						&format_csv };

struct showing {
	unsigned int choices;
	struct view view;
	const struct format *format;
	struct accumulator *period;
	struct accumulator *summary;
	struct writer *writer;
};

static void write_sealed(int fd, const uint8_t *data, size_t size)
{
	static ZSTD_CCtx *compressor;
	struct frame_header header = { .realtime_ns = START_NS };
	bool is_bad = false;
	struct wire_in in = { data, data + size, &is_bad };

	if (!compressor)
		compressor = ZSTD_createCCtx();
	for (size_t written = 0; wire_has_more(&in); header.sequence++) {
		const uint64_t flags = wire_get(&in), step_ns = wire_get(&in);
		struct wire_in part;
		uint8_t *frame;

		header.flags = flags & (FRAME_IS_KEY | FRAME_FOLLOWS_LOSS);
		header.sequence += (flags & SKIPS_FRAME) != 0;
		header.session += (flags & BEGINS_SESSION) != 0;
		header.period_ns = wire_get(&in);
		header.realtime_ns =
			wire_add_difference(header.realtime_ns, step_ns) + header.period_ns;
		part = wire_get_part(&in);
		frame = frame_seal(compressor, &header,
				   &(struct wire_out){ (uint8_t *)part.next,
						       (size_t)(part.end - part.next), 0 });
		written += FRAME_HEADER_SIZE + header.size;
		assert(written > PIPE_SIZE ||
		       write(fd, frame, FRAME_HEADER_SIZE + header.size) > 0);
		free(frame);
	}
}

static int open_input(unsigned int choices, const uint8_t *data, size_t size)
{
	int ends[2];

	if (choices & IS_PIPED) {
		assert(!pipe(ends));
	} else {
		ends[0] = memfd_create("recording", 0);
		ends[1] = dup(ends[0]);
	}
	if (choices & IS_RAW)
		assert(write(ends[1], data, size) >= 0);
	else
		write_sealed(ends[1], data, size);
	close(ends[1]);
	return ends[0];
}

static void show(const struct showing *showing, struct accumulator *accumulator)
{
	struct report *report = accumulator_report(accumulator);
	struct error error;

	report->is_summary = accumulator == showing->summary;
	assert(!writer_report(showing->writer, report, &error));
	report_free(report);
}

static void play(const struct showing *showing, struct source *source)
{
	uint64_t time_ns = 0;
	struct error error;

	for (bool goes_on = true; goes_on;) {
		const struct snapshot *snapshot;
		bool ends_period;

		goes_on = source->ops->attend(source);
		snapshot = source->ops->snapshot(source, !goes_on, &error);
		if (!snapshot)
			return;
		assert(snapshot->time_ns >= time_ns);
		time_ns = snapshot->time_ns;
		ends_period = !goes_on || showing->choices & HAS_INTERVALS;
		if (snapshot->lapse.kind)
			assert(!writer_lapse(showing->writer, &snapshot->lapse, &error));
		accumulator_add(showing->summary, snapshot, !goes_on);
		accumulator_add(showing->period, snapshot, ends_period);
		if (ends_period)
			show(showing, showing->period);
	}
	show(showing, showing->summary);
	assert(!writer_finish(showing->writer, NULL, &error));
}

static void report_on(struct showing *showing, struct source *source)
{
	const struct event_set *events = &source->run.events;
	struct format_context context = {
		.out = fopen("/dev/null", "w"),
		.interval_ns = NS_PER_SECOND,
		.labels = *view_labels(&showing->view),
		.shows_states = showing->choices & SHOWS_STATES && states_are_complete(events),
		.shows_blame = showing->view.blames,
	};
	struct error error;

	assert(context.out && !source->ops->start(source, false, 0, &error));
	context.run = source->run;
	view_take_run(&showing->view, &source->run);
	showing->view.with_waiters = states_any(events) && !showing->view.counts_alive;
	showing->period = accumulator_new(events, &showing->view);
	showing->summary = accumulator_new(events, &showing->view);
	showing->writer = writer_new(showing->format, &context);
	play(showing, source);
	writer_free(showing->writer);
	accumulator_free(showing->summary);
	accumulator_free(showing->period);
	fclose(context.out);
}

static const struct target *choose_target(unsigned int choices)
{
	static const pid_t ids[] = { 1, 2, 3 };
	static const char *const names[] = { "web", "d.*" };
	static const struct target tasks = { TARGET_TASKS, .pids = ids, .pid_count = 3 };
	static const struct target cgroups = { TARGET_CGROUPS, .cgroups = names, .cgroup_count = 2,
					       .cgroup_patterns = true };

	return choices & SELECTS_TASKS ? &tasks : choices & SELECTS_CGROUPS ? &cgroups : NULL;
}

static void replay(struct showing *showing, struct tape *tape, struct survey *survey)
{
	struct replay_options options = {
		.tape = tape,
		.description = &survey->descriptions[0],
		.range = ALL_TIME,
		.needs = view_needs(&showing->view),
		.target = choose_target(showing->choices),
	};
	struct time_range span;
	struct source *source;
	struct error error;
	size_t left_out;

	if (survey_span(tape, &span, &error))
		return;
	if (showing->choices & STARTS_LATE)
		options.range.from_ns = span.from_ns / 2 + span.to_ns / 2;
	if (survey_range(survey, tape, &options.range, &error) || !survey->session_count)
		return;
	left_out = showing->choices & LACKS_EVENT && survey->event_count > 1;
	options.events = (struct event_set){ survey->events + left_out,
					     survey->event_count - left_out, NULL };
	options.start = survey->start.position;
	source = replay_open(&options, &error);
	if (!source)
		return;
	report_on(showing, source);
	source->ops->close(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct showing showing;
	struct survey *survey;
	struct error error;
	struct tape tape;
	int fd;

	if (size < 2 || size > PIPE_SIZE)
		return 0;
	showing = (struct showing){
		.choices = data[0],
		.view = views[data[1] / ARRAY_SIZE(formats) % ARRAY_SIZE(views)],
		.format = formats[data[1] % ARRAY_SIZE(formats)],
	};
	survey = xcalloc(1, sizeof(*survey));
	fd = open_input(showing.choices, data + 2, size - 2);
	if (!tape_open(&tape, "input", fd, NULL, &error))
		replay(&showing, &tape, survey);
	tape_close(&tape);
	close(fd);
	survey_free(survey);
	free(survey);
	return 0;
}
