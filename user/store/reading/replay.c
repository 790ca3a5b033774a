// SPDX-License-Identifier: MIT
#include "store/reading/replay.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/log.h"
#include "base/macros.h"
#include "base/memory.h"
#include "model/readings/measurement.h"
#include "store/reading/player.h"
#include "store/reading/selection.h"
#include "store/trim.h"

/* A range's first interval may have begun late, which makes the others seem early. */
#define EARLY_TICK_PARTS 8
/* So that no sum of times can wrap. */
#define TIME_LIMIT (UINT64_MAX / 4)

struct replay {
	struct source source;
	struct replay_options options;
	struct player player;
	struct selection *selection;
	struct subtree cgroup; /* that is selected */
	char *target;
	char *program; /* a COMMAND without its arguments */
	uint64_t read_ns[EVENT_LIMIT];

	bool has_frame; /* the player's, which is yet to be given */
	bool has_closed_interval;
	bool has_other_target;
	bool has_begun;   /* this run */
	bool gives_frame; /* next; or else a snapshot of no time, as before a hole */
	uint64_t now_ns;
	uint64_t totals[TOTAL_COUNT];
	struct run_end end;
	bool is_incomplete;
	struct snapshot snapshot;
	struct cpu_sample *cpus; /* of an empty one */
	size_t cpu_capacity;
	struct reading zeros[EVENT_LIMIT];
	bool has_failed;
	struct error failure;
};

static struct replay *replay_of(const struct source *source)
{
	return (struct replay *)source;
}

static bool load(struct replay *replay)
{
	if (!replay->has_frame && !replay->has_failed) {
		const int found = player_next(&replay->player, &replay->failure);

		replay->has_failed = found < 0;
		replay->has_frame = found > 0;
		replay->has_closed_interval = false;
	}
	return replay->has_frame;
}

static int replay_start(struct source *source, UNUSED bool paused, UNUSED pid_t command,
			UNUSED struct error *error)
{
	struct replay *replay = replay_of(source);
	struct player *player = &replay->player;
	const struct decoded_frame *frame = &player->decoder.frame;

	if (replay->has_begun && player->lapse.kind == LAPSE_STOPPED)
		player->lapse.kind = LAPSE_NONE;
	if (replay->has_begun)
		player->hole_ns = 0;
	source->run.started_ns = player->lacks_part ? player->lapse.to_ns : frame->started_ns;
	if (player->hole_ns)
		source->run.started_ns = player->lapse.from_ns;
	replay->has_begun = replay->is_incomplete = false;
	replay->now_ns = replay->snapshot.time_ns = 0;
	replay->end = (struct run_end){ .command_status = -1 };
	memset(replay->totals, 0, sizeof(replay->totals));
	return 0;
}

static int replay_set_paused(UNUSED struct source *source, UNUSED bool paused, struct error *error)
{
	return error_set(error, ENOTSUP, "a replay cannot be paused");
}

static uint64_t replay_now(const struct source *source)
{
	return replay_of(source)->now_ns;
}

static bool replay_wants_snapshot(UNUSED const struct source *source)
{
	return true;
}

/* The clock goes in whole recorded intervals, so that the writer's lateness decides nothing. */
static void advance_clock(struct replay *replay, uint64_t time_ns, uint64_t least_ticks)
{
	const uint64_t tick_ns = MIN(replay->player.decoder.description.interval_ns, TIME_LIMIT);
	const uint64_t ticks =
		subtract_saturating(MIN(time_ns, TIME_LIMIT) + tick_ns / EARLY_TICK_PARTS,
				    replay->now_ns) /
		tick_ns;

	replay->now_ns = MIN(replay->now_ns + MAX(ticks, least_ticks) * tick_ns, 2 * TIME_LIMIT);
}

static uint64_t start_of_frame(const struct replay *replay)
{
	return add_saturating(replay->snapshot.time_ns, replay->player.hole_ns);
}

/* Only the end of a run is worth a look ahead: a pipe would wait for a whole interval. */
static bool ends_replay(struct replay *replay)
{
	const struct decoded_frame *frame = &replay->player.decoder.frame;

	return frame->ends_run &&
	       (replay->options.keeps_runs || !player_may_go_on(&replay->player));
}

static bool replay_attend(struct source *source)
{
	struct replay *replay = replay_of(source);
	const struct player *player = &replay->player;
	const struct decoded_frame *frame = &player->decoder.frame;

	replay->gives_frame = false;
	if (!load(replay) ||
	    (replay->options.keeps_runs && replay->has_begun && player->begins_run))
		return false;
	if (replay->has_begun && lapse_is_hole(&player->lapse) && !replay->has_closed_interval) {
		replay->has_closed_interval = true;
		advance_clock(replay, start_of_frame(replay), 0);
		return true;
	}
	replay->gives_frame = true;
	if (frame->is_whole)
		advance_clock(replay,
			      add_saturating(start_of_frame(replay), frame->snapshot.period_ns), 1);
	return !ends_replay(replay);
}

/* The report names the first session's target, and its rows know nothing of the rest. */
static void tell_of_other_target(struct replay *replay)
{
	const struct description *first = replay->options.description;
	const struct description *own = &replay->player.decoder.description;

	if (replay->has_other_target || replay->options.tape->is_quiet ||
	    is_same_target(own, first))
		return;
	replay->has_other_target = true;
	log_warning("parts of '%s' have different targets, and each has the counts of its own only",
		    replay->options.tape->path);
}

static void take_frame(struct replay *replay)
{
	const struct player *player = &replay->player;
	const struct decoded_frame *frame = &player->decoder.frame;
	const uint64_t start_ns = start_of_frame(replay);
	struct snapshot *snapshot = &replay->snapshot;
	uint64_t *totals[TOTAL_COUNT];

	*snapshot = frame->snapshot;
	snapshot->time_ns = add_saturating(start_ns, snapshot->period_ns);
	snapshot->lapse = player->lapse;
	snapshot->lapse.time_ns = start_ns;
	totals_of(snapshot, totals);
	for (size_t i = 0; i < TOTAL_COUNT; i++)
		*totals[i] = replay->totals[i] = add_saturating(replay->totals[i], *totals[i]);
	if (player->begins_run)
		tell_of_other_target(replay);
	if (replay->selection && (player->begins_run || lapse_is_hole(&player->lapse)))
		selection_forget(replay->selection);
	if (replay->selection)
		selection_apply(replay->selection, snapshot);
	snapshot_trim(snapshot, replay->options.needs);

	replay->is_incomplete |= player->lacks_part;
	replay->end = frame->ends_run ?
			      frame->end :
			      (struct run_end){ .command_status = -1, .is_cut_short = true };
	replay->has_frame = false;
	replay->has_begun = true;
}

/* It keeps the CPUs, for their number, and all that is told since the start. */
static void take_nothing(struct replay *replay)
{
	struct snapshot *snapshot = &replay->snapshot;
	const struct usage nothing = { .readings = replay->zeros };

	for (size_t i = 0; i < snapshot->cpu_count; i++)
		replay->cpus[i].total = replay->cpus[i].idle = replay->cpus[i].unattributed =
			nothing;
	snapshot->cpus = replay->cpus;
	snapshot->period_ns = snapshot->counted_ns = 0;
	snapshot->thread_count = snapshot->match_count = 0;
	snapshot->lapse = replay->player.last_lapse;
	snapshot->lapse.time_ns =
		add_saturating(snapshot->time_ns, snapshot->lapse.to_ns - snapshot->lapse.from_ns);
}

static void note_cpus(struct replay *replay)
{
	const struct snapshot *snapshot = &replay->snapshot;

	replay->cpus = xreserve(replay->cpus, &replay->cpu_capacity, snapshot->cpu_count + 1,
				sizeof(*replay->cpus));
	for (size_t i = 0; i < snapshot->cpu_count; i++)
		replay->cpus[i].cpu = snapshot->cpus[i].cpu;
}

static const struct snapshot *replay_snapshot(struct source *source, bool last, struct error *error)
{
	struct replay *replay = replay_of(source);

	if (replay->has_failed) {
		*error = replay->failure;
		return NULL;
	}
	if (replay->gives_frame) {
		take_frame(replay);
		note_cpus(replay);
	} else {
		take_nothing(replay);
	}
	replay->gives_frame = false;
	replay->snapshot.is_last = last;
	if (last && replay->selection && !selection_has_found_any(replay->selection) &&
	    (!replay->options.keeps_runs ||
	     replay->player.run + 1 == replay->options.description->repeat))
		log_warning("nothing of %s is in this part of the recording", source->run.target);
	return &replay->snapshot;
}

static void replay_close(struct source *source)
{
	struct replay *replay = replay_of(source);

	player_free(&replay->player);
	selection_free(replay->selection);
	free(replay->target);
	free(replay->program);
	free(replay->cpus);
	free(replay);
}

static const struct source_ops replay_ops = {
	.start = replay_start,
	.set_paused = replay_set_paused,
	.now = replay_now,
	.wants_snapshot = replay_wants_snapshot,
	.attend = replay_attend,
	.snapshot = replay_snapshot,
	.close = replay_close,
};

static void take_read_costs(struct replay *replay, const struct run_info *stored)
{
	const struct event_set *events = &replay->options.events;

	for (size_t own = 0; stored->read_ns && own < events->count; own++)
		for (size_t i = 0; i < stored->events.count; i++)
			if (is_same_event(&events->infos[own], &stored->events.infos[i]))
				replay->read_ns[own] = stored->read_ns[i];
	replay->source.run.read_ns = stored->read_ns ? replay->read_ns : NULL;
}

static void select_target(struct replay *replay, const struct target *target)
{
	struct run_info *run = &replay->source.run;
	char *host = target_describe(&(struct target){ .kind = TARGET_HOST }), *own;
	struct target gone = *target;

	gone.is_recorded = true;
	own = target_describe(&gone);
	if (strcmp(run->target, host) != 0) {
		replay->target = xasprintf("%s within %s", own, run->target);
		if (replay->options.is_first)
			log_warning("the recording is of %s, so it may have only a part of %s",
				    run->target, own);
	} else {
		replay->target = xstrdup(own);
	}
	run->target = replay->target;
	free(host);
	free(own);
	run->uncounted_descendants = run->cgroup_count = 0;
	replay->selection = selection_new(target, &replay->options.events);
	if (target->kind != TARGET_CGROUPS || target->cgroup_patterns)
		return;
	replay->cgroup = (struct subtree){ "/", target->cgroups[0] };
	run->cgroups = &replay->cgroup;
	run->cgroup_count = 1;
}

static void describe_run(struct replay *replay)
{
	const struct description *first = replay->options.description;
	const struct target *target = replay->options.target;
	struct run_info *run = &replay->source.run;

	*run = first->run;
	take_read_costs(replay, &first->run);
	if (replay->options.hides_arguments && first->target_kind == TARGET_COMMAND)
		run->target = replay->program =
			memory_check(strndup(run->target, strcspn(run->target, " ")));
	if (target)
		select_target(replay, target);
	run->events = replay->options.events;
	/* Live, a target of cgroups has them tracked in any view. */
	if ((target ? target->kind : first->target_kind) == TARGET_CGROUPS)
		replay->options.needs |= NEED_CGROUPS;
}

struct source *replay_open(const struct replay_options *options, struct error *error)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->source = (struct source){ .ops = &replay_ops, .fd = -1 };
	replay->options = *options;
	replay->player.tape = options->tape;
	replay->player.range = options->range;
	replay->player.follows_frames = options->follows_frames;
	replay->player.decoder.figures.events = options->events;
	describe_run(replay);
	tape_seek(options->tape, options->start);
	if (load(replay))
		return &replay->source;
	if (replay->has_failed)
		*error = replay->failure;
	else
		error_set(error, ENODATA, "'%s' has no whole interval of that time",
			  options->tape->path);
	replay_close(&replay->source);
	return NULL;
}

struct run_end replay_end_of_run(const struct source *source)
{
	const struct replay *replay = replay_of(source);
	struct run_end end = replay->end;

	end.is_cut_short |= replay->is_incomplete;
	/* They are of the whole run. */
	end.command_times.are_known &= !replay->is_incomplete;
	return end;
}

bool replay_has_more(struct source *source)
{
	return load(replay_of(source));
}
