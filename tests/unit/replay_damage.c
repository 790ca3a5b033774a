// SPDX-License-Identifier: MIT
/* Cut at any byte, or with any changed, a file gives all its whole frames and a warning. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/owner.h"
#include "store/reading/replay.h"
#include "support/reel.h"
#include "support/restless_host.h"
#include "support/scratch.h"

#define SECONDS 6
#define ALL_SECONDS ((1U << SECONDS) - 1)
#define PIPED_ONE_IN 7
#define RESTER_LIMIT 64

/* What a source gave, without the model: a command for each byte would take too long. */
struct playback {
	const struct restless_host *host;
	uint64_t seconds; /* a bit for each that was played */
	size_t frames;
	struct thread_sample resters[RESTER_LIMIT]; /* by serial */
};

static size_t warnings;

static void count_warning(enum log_level level, UNUSED const char *text)
{
	warnings += level == LOG_LEVEL_WARNING;
}

static void check_thread(struct playback *playback, const struct snapshot *snapshot,
			 const struct scene *scene, const struct lived_second *lived)
{
	struct thread_sample *rester = &playback->resters[lived->serial];
	uint64_t counts[RESTLESS_EVENTS] = { 0 };
	const struct thread_sample *newest = NULL;

	for (size_t i = 0; i < snapshot->thread_count; i++) {
		const struct thread_sample *sample = &snapshot->threads[i];

		if (sample->identity.serial != lived->serial || sample->account < rester->account)
			continue;
		if (!newest || sample->account >= newest->account)
			newest = sample;
		for (size_t event = 0; event < RESTLESS_EVENTS; event++)
			counts[event] += sample->usage.readings[event].count;
	}
	if (newest) {
		assert_string_equal(newest->cgroup, lived->cgroup);
		assert_int_equal(newest->identity.tid, lived->tid);
		*rester = *newest;
	} else {
		counts[1 + rester->rest] = snapshot->counted_ns;
	}
	assert_memory_equal(counts, lived->counts, sizeof(counts));
	for (size_t i = 0; newest && i < scene->snapshot.thread_count; i++) {
		const struct thread_sample *told = &scene->threads[i];

		if (told->account != newest->account)
			continue;
		assert_string_equal(newest->identity.comm, told->identity.comm);
		assert_int_equal(newest->state, told->state);
		assert_int_equal(
			label_values_compare(&newest->labels->values, &told->labels->values), 0);
	}
}

static void check_snapshot(struct playback *playback, const struct snapshot *snapshot)
{
	const size_t second = (snapshot->realtime_ns - SCRIPT_START_NS) / NS_PER_SECOND - 1;
	const struct restless_host *host = playback->host;
	uint64_t living = 0;

	playback->frames++;
	if (second >= SECONDS)
		return;
	assert_int_equal(lapse_is_hole(&snapshot->lapse),
			 second && !(playback->seconds >> (second - 1) & 1));
	assert_false(playback->seconds >> second);
	playback->seconds |= 1U << second;
	if (lapse_is_hole(&snapshot->lapse))
		memset(playback->resters, 0, sizeof(playback->resters));
	for (size_t i = 0; i < host->truth_count; i++) {
		if (host->truth[i].second != second)
			continue;
		check_thread(playback, snapshot, host->script->scenes[second], &host->truth[i]);
		living |= UINT64_C(1) << host->truth[i].serial;
	}
	for (size_t i = 0; i < snapshot->thread_count; i++)
		assert_true(living >> snapshot->threads[i].identity.serial & 1 ||
			    !snapshot->threads[i].rest);
}

static void play_tape(struct playback *playback, struct tape *tape, struct survey *survey)
{
	struct replay_options options = { tape, .description = survey->descriptions,
					  .range = ALL_TIME, .needs = ~0U };
	struct time_range span;
	struct source *source;
	struct error error;

	tape->is_quiet = tape->input.is_seekable;
	if (survey_span(tape, &span, &error) ||
	    survey_range(survey, tape, &options.range, &error) || !survey->session_count)
		return;
	tape->is_quiet = false;
	options.start = survey->start.position;
	options.events = (struct event_set){ survey->events, survey->event_count, NULL };
	source = replay_open(&options, &error);
	assert_non_null(source);
	source->ops->start(source, false, 0, &error);
	for (bool goes_on = true; goes_on;) {
		const struct snapshot *snapshot;

		goes_on = source->ops->attend(source);
		snapshot = source->ops->snapshot(source, !goes_on, &error);
		assert_non_null(snapshot);
		if (snapshot->period_ns)
			check_snapshot(playback, snapshot);
	}
	source->ops->close(source);
}

static struct playback play(const struct restless_host *host, const uint8_t *bytes, size_t size,
			    bool is_piped)
{
	static struct survey survey;
	const struct owner usual = owner;
	struct playback playback = { host, .seconds = 0 };
	struct error error;
	struct tape tape;
	int ends[2];

	if (is_piped)
		assert_ok(pipe(ends));
	else
		ends[1] = dup(ends[0] = memfd_create("recording", 0));
	assert_int_equal(write(ends[1], bytes, size), size);
	close(ends[1]);
	survey = (struct survey){ 0 };
	warnings = 0;
	owner.log = count_warning;
	if (!tape_open(&tape, "recording", ends[0], NULL, &error))
		play_tape(&playback, &tape, &survey);
	owner = usual;
	tape_close(&tape);
	survey_free(&survey);
	close(ends[0]);
	return playback;
}

static void expect(const struct restless_host *host, const uint8_t *bytes, size_t size, size_t byte,
		   uint64_t seconds)
{
	for (int is_piped = 0; is_piped <= (byte % PIPED_ONE_IN == 0); is_piped++) {
		const uint64_t played = play(host, bytes, size, is_piped).seconds;

		/* Without any frame, there is an error instead. */
		if (played != seconds || (seconds && warnings != 1))
			test_fail("byte %zu, piped %d: seconds %#x, not %#x, with %zu warnings",
				  byte, is_piped, (unsigned int)played, (unsigned int)seconds,
				  warnings);
	}
}

static struct restless_host small_host(void)
{
	struct random random = random_seeded();

	return restless_host_new(&random, 2, SECONDS);
}

static void cut_at_any_byte(void)
{
	const struct restless_host host = small_host();
	const struct reel reel = reel_record(host.script, RESTLESS_OPTIONS);

	assert_int_equal(play(&host, reel.bytes, reel.size, true).seconds, ALL_SECONDS);
	assert_int_equal(warnings, 0);
	for (size_t frame = 0; frame < reel.count; frame++)
		for (size_t size = reel.frames[frame].start; size < reel.frames[frame].end; size++)
			expect(&host, reel.bytes, size, size, (1U << frame) - 1);
}

static void any_byte_changed(void)
{
	const struct restless_host host = small_host();
	const struct reel reel = reel_record(host.script, RESTLESS_OPTIONS);
	struct random random = random_seeded();

	for (size_t frame = 0; frame < reel.count; frame++) {
		for (size_t byte = reel.frames[frame].start; byte < reel.frames[frame].end;
		     byte++) {
			const uint8_t change = (uint8_t)(1 + random_below(&random, UINT8_MAX));

			reel.bytes[byte] ^= change;
			expect(&host, reel.bytes, reel.size, byte, ALL_SECONDS & ~(1U << frame));
			reel.bytes[byte] ^= change;
		}
	}
}

/* Also where the later session has a frame just at the torn one's stated end. */
static void torn_frame_costs_an_appended_session_nothing(void)
{
	const struct restless_host host = small_host();
	const struct reel reel = reel_record(host.script, RESTLESS_OPTIONS);
	struct script *later = script_new();
	struct reel appended;
	uint8_t *bytes;

	later->run.started_ns = SCRIPT_START_NS + 100 * NS_PER_SECOND;
	for (size_t i = 0; i < 3; i++)
		scene_slice(script_scene(later), .serial = 1, .ns = 1);
	appended = reel_record(later, "-a -e faults");
	assert_true(appended.frames[0].end < reel.frames[1].header.size);
	bytes = test_own(xcalloc(reel.size + appended.size, 1));
	for (size_t size = reel.frames[1].start + 1; size < reel.frames[1].end; size++) {
		struct playback playback;

		memcpy(mempcpy(bytes, reel.bytes, size), appended.bytes, appended.size);
		/* By chance, its first byte can be the one that is missing. */
		if (!memcmp(bytes, reel.bytes, reel.frames[1].end))
			continue;
		playback = play(&host, bytes, size + appended.size, size % PIPED_ONE_IN == 0);
		if (playback.seconds != 1 || playback.frames != 1 + appended.count || !warnings)
			test_fail("torn at byte %zu: %zu frames", size, playback.frames);
	}
}

static const char *without_frames(const struct reel *reel, uint64_t lost)
{
	const char *path = scratch_path("damaged");

	for (size_t i = 0; i < reel->count; i++)
		if (i >= 64 || !(lost >> i & 1))
			reel_append_frames(path, reel, i, i + 1);
	return path;
}

static void reports_lack_just_the_lost_frames(void)
{
	static const uint64_t losses[] = { 0x2aaaaaaaaa, 0x5555555555, 0x1249249248 };
	struct random random = random_seeded();
	const struct restless_host host = restless_host_new(&random, 4, 40);
	const struct reel reel = reel_record(host.script, RESTLESS_OPTIONS);

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		const char *path = without_frames(&reel, losses[i]);

		assert_report_is_truth(replay_report(path, ""), 1, &host,
				       (struct excerpt){ .left_out = losses[i] });
		assert_report_is_truth(replay_report(path, "-G web"), 1, &host,
				       (struct excerpt){ .cgroup = "/web", .left_out = losses[i] });
	}
}

static void two_lost_frames_make_a_hole_up_to_the_next_key(void)
{
	struct random random = random_seeded();
	const struct restless_host host = restless_host_new(&random, 2, 260);
	const struct reel reel = reel_record(host.script, RESTLESS_OPTIONS);
	const struct script_result result =
		replay_run(without_frames(&reel, 3 << 4), "--format jsonl -I 4s");
	const struct report *report = replay_parse(script_succeed(result));

	assert_contains(result.err, "is damaged at byte");
	assert_contains(result.out, "\"ns\":252000000000,\"reason\":\"damaged\"");
	assert_int_equal(report->intervals, 2);
	assert_report_is_truth(report, 1, &host, (struct excerpt){ .to = 4 });
	assert_report_is_truth(report, 2, &host, (struct excerpt){ .from = 256 });
}

static void repeated_frames_count_once(void)
{
	const struct restless_host host = small_host();
	const struct reel reel = reel_record(host.script, RESTLESS_OPTIONS);
	const char *path = scratch_path("repeated");

	reel_append_frames(path, &reel, 0, 4);
	reel_append_frames(path, &reel, 3, SECONDS);
	reel_append_frames(path, &reel, 0, SECONDS);
	assert_report_is_truth(replay_report(path, ""), 1, &host, (struct excerpt){ 0 });
	assert_contains(replay_run(path, "").err, "damaged");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(cut_at_any_byte),
		TEST(any_byte_changed),
		TEST(torn_frame_costs_an_appended_session_nothing),
		TEST(reports_lack_just_the_lost_frames),
		TEST(two_lost_frames_make_a_hole_up_to_the_next_key),
		TEST(repeated_frames_count_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
