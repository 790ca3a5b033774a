// SPDX-License-Identifier: MIT
#include "report/html/axis.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/macros.h"

#define MINUTE (60 * NS_PER_SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

#define WANTED_TICKS 9
/* How often the clock is looked at along the axis. */
#define PROBES 1000
#define MOST_VALUE_STEPS 5
/* Less than a pixel. CPUs are flushed in turn, so two that are busy can come to 2.001. */
#define OVERSHOOT 0.002

static uint64_t step_for(uint64_t length_ns)
{
	static const struct {
		uint64_t unit_ns;
		unsigned int multiples[10];
	} steps[] = {
		{ NS_PER_MS, { 1, 2, 5, 10, 20, 50, 100, 200, 500 } },
		{ NS_PER_SECOND, { 1, 2, 5, 10, 15, 30 } },
		{ MINUTE, { 1, 2, 5, 10, 15, 30 } },
		{ HOUR, { 1, 2, 3, 6, 12 } },
	};
	const uint64_t least_ns = length_ns / WANTED_TICKS;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		for (const unsigned int *multiple = steps[i].multiples; *multiple; multiple++)
			if (*multiple * steps[i].unit_ns >= least_ns)
				return *multiple * steps[i].unit_ns;
	return (least_ns / DAY + 1) * DAY;
}

static struct tm local_time(uint64_t realtime_ns)
{
	const time_t seconds = (time_t)(realtime_ns / NS_PER_SECOND);
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	return local;
}

/* On a scale whose multiples of a day are local midnights. */
static uint64_t local_ns(uint64_t realtime_ns)
{
	return realtime_ns + (uint64_t)local_time(realtime_ns).tm_gmtoff * NS_PER_SECOND;
}

struct quantity time_of_day(uint64_t realtime_ns, uint64_t apart_ns)
{
	const struct tm local = local_time(realtime_ns);
	struct quantity time = { 0 };
	const size_t length = strftime(time.text, sizeof(time.text), "%H:%M:%S", &local);

	if (apart_ns < NS_PER_SECOND)
		snprintf(time.text + length, sizeof(time.text) - length, ".%03u",
			 (unsigned int)(realtime_ns % NS_PER_SECOND / NS_PER_MS));
	return time;
}

struct quantity time_zone_name(uint64_t realtime_ns)
{
	const struct tm local = local_time(realtime_ns);
	struct quantity name = { 0 };

	strftime(name.text, sizeof(name.text), "%Z", &local);
	return name;
}

static struct quantity tick_label(uint64_t realtime_ns, uint64_t step_ns)
{
	const struct tm local = local_time(realtime_ns);
	struct quantity label = time_of_day(realtime_ns, step_ns);

	/* Decimals that are 0 at every tick only take room. */
	for (uint64_t ns = 10 * NS_PER_MS; step_ns < NS_PER_SECOND && step_ns % ns == 0; ns *= 10)
		label.text[strlen(label.text) - 1] = '\0';
	if (step_ns < MINUTE)
		return label;
	if (local.tm_hour || local.tm_min)
		strftime(label.text, sizeof(label.text), "%H:%M", &local);
	else
		strftime(label.text, sizeof(label.text), "%b %e", &local);
	return label;
}

/* After a step of the clock, a round time can come too soon for its label to have room. */
static bool has_room(const struct time_axis *axis, uint64_t time_ns)
{
	return !axis->tick_count || (axis->tick_count < TICK_LIMIT &&
				     time_ns >= axis->ticks[axis->tick_count - 1].time_ns +
							axis->length_ns / TICK_LIMIT);
}

void time_axis_init(struct time_axis *axis, const struct timeline *timeline)
{
	const uint64_t start_ns = timeline_start_ns(timeline);
	const uint64_t length_ns = MAX(subtract_saturating(timeline_end_ns(timeline), start_ns), 1);
	const uint64_t step_ns = step_for(length_ns), stride_ns = length_ns / PROBES + 1;

	*axis = (struct time_axis){ .start_ns = start_ns, .length_ns = length_ns };
	for (uint64_t probe = 0; probe <= PROBES; probe++) {
		const uint64_t offset_ns = MIN(probe * stride_ns, length_ns);
		const uint64_t realtime_ns = timeline_realtime_ns(timeline, start_ns + offset_ns);
		const uint64_t past_ns = local_ns(realtime_ns) % step_ns;
		const uint64_t time_ns = start_ns + offset_ns - past_ns;

		if (past_ns <= MIN(2 * stride_ns, offset_ns) && has_room(axis, time_ns))
			axis->ticks[axis->tick_count++] =
				(struct tick){ time_ns,
					       tick_label(realtime_ns - past_ns, step_ns) };
	}
}

double time_axis_place(const struct time_axis *axis, uint64_t time_ns)
{
	return fmin((double)subtract_saturating(time_ns, axis->start_ns) / (double)axis->length_ns,
		    1);
}

struct value_axis value_axis_for(double largest)
{
	static const double multiples[] = { 1, 2, 2.5, 5, 10 };
	const double top = largest > 0 ? largest * (1 - OVERSHOOT) : 1;
	const double power = pow(10, floor(log10(top / MOST_VALUE_STEPS)));
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(multiples) && multiples[i] * power * MOST_VALUE_STEPS < top)
		i++;
	return (struct value_axis){ multiples[i] * power,
				    (unsigned int)ceil(top / (multiples[i] * power)) };
}
