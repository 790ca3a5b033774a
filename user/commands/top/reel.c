// SPDX-License-Identifier: MIT
#include "commands/top/reel.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/log.h"
#include "report/lapse_text.h"
#include "report/table/quantity.h"

/* Shorter than any hole, and longer than two neighbours' clocks can disagree. */
#define NEIGHBOUR_NS (10 * NS_PER_MS)
/* After any recording, and with room for what a search adds to it. */
#define END_OF_TIME_NS ((uint64_t)INT64_MAX)

/* `restarts` the browser only once there is something to show. */
static bool read_interval(struct reel *reel, bool restarts)
{
	struct source *source = reel->counting->source;
	bool has_begun = false, ends = false;
	struct error error;

	while (!ends && !reel->is_at_end) {
		const struct snapshot *snapshot;
		uint64_t now_ns;

		reel->is_at_end = !source->ops->attend(source);
		now_ns = source->ops->now(source);
		snapshot = source->ops->snapshot(source, false, &error);
		if (!snapshot) {
			log_warning("%s", error.cause);
			reel->is_at_end = true;
			return false;
		}
		if (now_ns >= reel->next_tick_ns) {
			reel->next_tick_ns +=
				((now_ns - reel->next_tick_ns) / reel->interval_ns + 1) *
				reel->interval_ns;
			ends = true;
		}
		/* A snapshot of no time comes before each hole. */
		ends |= reel->is_at_end || !snapshot->period_ns;
		if (!has_begun && !snapshot->period_ns) {
			ends = false;
			continue;
		}
		if (!has_begun && restarts)
			browser_restart(reel->browser);
		if (!has_begun)
			reel->shown.from_ns =
				subtract_saturating(snapshot->realtime_ns, snapshot->period_ns);
		if (snapshot->lapse.kind)
			lapse_warn("Passed ", &snapshot->lapse);
		has_begun = true;
		reel->shown.to_ns = snapshot->realtime_ns;
		browser_add(reel->browser, snapshot, ends);
	}
	return has_begun;
}

static bool start_source(struct reel *reel)
{
	struct source *source = reel->counting->source;
	struct error unused;

	source->ops->start(source, false, 0, &unused);
	reel->next_tick_ns = reel->interval_ns;
	reel->is_at_end = false;
	return read_interval(reel, true);
}

void reel_begin(struct reel *reel)
{
	start_source(reel);
}

/* Opens the first frame after that time, within --from and --to. */
static bool open_at(struct reel *reel, uint64_t realtime_ns)
{
	struct counting_options *counting = reel->counting;
	const struct time_range *bounds = &counting->replaying.range;
	const struct time_range range = { MAX(realtime_ns, bounds->from_ns), bounds->to_ns };
	struct error error;

	if (counting->source)
		counting->source->ops->close(counting->source);
	counting->source = replaying_open_source(&counting->replaying, &range, &counting->collector,
						 &reel->browser->events, &error);
	if (!counting->source && error.errnum != ENODATA)
		log_warning("%s", error.cause);
	reel->is_at_end = true;
	return counting->source;
}

static uint64_t stored_ns(const struct reel *reel)
{
	return replaying_description(&reel->counting->replaying)->interval_ns;
}

/*
 * From the middle of a frame, so that the lateness of ticks does not bring in another. A single
 * frame is found by its end, since the last of a run can be far shorter than the others.
 */
static uint64_t intervals_before(const struct reel *reel, uint64_t end_ns, uint64_t count)
{
	if (count == 1 && reel->interval_ns <= stored_ns(reel))
		return subtract_saturating(end_ns, NS_PER_MS);
	return subtract_saturating(end_ns + stored_ns(reel) / 2, count * reel->interval_ns);
}

/* Of the interval before the one that was last looked for; 0 if there is none. */
static uint64_t end_before(const struct reel *reel)
{
	const struct replaying *replaying = &reel->counting->replaying;
	const uint64_t before_ns = replaying->survey->start.before_ns;

	return before_ns > replaying->range.from_ns + NEIGHBOUR_NS ? before_ns : 0;
}

static bool step_forth(struct reel *reel)
{
	const uint64_t shown_ns = reel->shown.to_ns;

	if (read_interval(reel, false))
		return true;
	/* A folder may have grown. */
	if (!open_at(reel, shown_ns) || !start_source(reel))
		return false;
	if (reel->shown.from_ns > shown_ns + NEIGHBOUR_NS)
		log_warning("Passed a hole of %s",
			    quantity_time((double)(reel->shown.from_ns - shown_ns)).text);
	return true;
}

static bool step_back(struct reel *reel, uint64_t intervals)
{
	const uint64_t shown_ns = reel->shown.from_ns;
	uint64_t end_ns;

	/* Just before it, so that the search passes the frame before, in whichever file. */
	open_at(reel, subtract_saturating(shown_ns, 1));
	end_ns = end_before(reel);
	if (!end_ns || !open_at(reel, intervals_before(reel, end_ns, intervals)) ||
	    !start_source(reel))
		return false;
	if (shown_ns > end_ns + NEIGHBOUR_NS)
		log_warning("Passed a hole of %s", quantity_time((double)(shown_ns - end_ns)).text);
	return true;
}

bool reel_step(struct reel *reel, long intervals)
{
	bool has_moved = intervals < 0 && step_back(reel, (uint64_t)-intervals);

	for (; intervals > 0 && step_forth(reel); intervals--)
		has_moved = true;
	return has_moved;
}

void reel_go_to(struct reel *reel, uint64_t realtime_ns)
{
	const uint64_t last_ns = MIN(reel->counting->replaying.range.to_ns, END_OF_TIME_NS);

	if (realtime_ns < last_ns && open_at(reel, realtime_ns)) {
		if (start_source(reel) && reel->shown.from_ns > realtime_ns + NEIGHBOUR_NS &&
		    realtime_ns)
			log_warning("Nothing was recorded at %s; this is the next interval",
				    quantity_local_time(realtime_ns).text);
		return;
	}
	open_at(reel, MIN(realtime_ns, last_ns - 1));
	if (open_at(reel, intervals_before(reel, end_before(reel), 1)))
		start_source(reel);
	while (read_interval(reel, false))
		;
	log_warning("This is the last interval");
}

void reel_go_to_typed(struct reel *reel, const char *text)
{
	const struct time_range *span = &reel->counting->replaying.span;
	const uint64_t middle_ns = reel->shown.from_ns + stored_ns(reel) / 2;
	struct moment moment;

	if (!parse_moment(text, &moment))
		log_warning("'%s' is no time; write 03:00, 2026-03-01 03:00, -15m or +1h", text);
	else if (moment.kind == MOMENT_LATER)
		reel_go_to(reel, moment_after(&moment, middle_ns));
	else if (text[strspn(text, " ")] == '-')
		reel_go_to(reel, subtract_saturating(middle_ns, moment.ns));
	else
		reel_go_to(reel, moment_within(&moment, span->from_ns,
					       MAX(span->to_ns, reel->shown.to_ns)));
}
