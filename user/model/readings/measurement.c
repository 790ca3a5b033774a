// SPDX-License-Identifier: MIT
#include "model/readings/measurement.h"

#include <float.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/macros.h"
#include "model/task_events.h"

/* Nothing runs this long without a cycle or an instruction. */
#define SUSPECT_AFTER_NS NS_PER_MS

const char *status_name(enum status status)
{
	static const char *const names[STATUS_COUNT] = {
		[STATUS_EXACT] = "exact",
		[STATUS_SCALED] = "scaled",
		[STATUS_APPROXIMATE] = "approximate",
		[STATUS_NOT_COUNTED] = "not-counted",
		[STATUS_NOT_SUPPORTED] = "not-supported",
		[STATUS_SUSPECT] = "suspect",
	};

	return names[status];
}

const char *reason_name(enum reason reason)
{
	/* In the order of their bits. */
	static const char *const names[] = {
		"",
		"multiplexed",
		"cpu-offline",
		"read-failed",
		"missed-switch",
		"table-full",
		"coverage-unknown",
		"group-too-large",
		"cannot-open",
		"pmu-stuck",
		"zero-count",
		"group-suspect",
		"paused-exec",
		"cgroup-move",
		"unnamed-cgroup",
		"unknown-label",
		"quota-clock",
		"other-cpu",
		"not-recorded",
		"sampled-mode",
		"skipped-probe",
	};

	return names[__builtin_ffs((int)reason)];
}

static uint64_t scale_saturating(uint64_t count, uint64_t whole, uint64_t part)
{
	const unsigned __int128 scaled = (unsigned __int128)count * whole / part;

	return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

void reading_add(struct reading *sum, const struct reading *reading)
{
	sum->count = add_saturating(sum->count, reading->count);
	sum->enabled_ns = add_saturating(sum->enabled_ns, reading->enabled_ns);
	sum->running_ns = add_saturating(sum->running_ns, reading->running_ns);
	sum->slices_with_gap = add_saturating(sum->slices_with_gap, reading->slices_with_gap);
	sum->reasons |= reading->reasons;
	sum->margin = add_saturating(sum->margin, reading->margin);
}

void reading_subtract(struct reading *rest, const struct reading *part)
{
	rest->count = subtract_saturating(rest->count, part->count);
	rest->enabled_ns = subtract_saturating(rest->enabled_ns, part->enabled_ns);
	rest->running_ns = subtract_saturating(rest->running_ns, part->running_ns);
	rest->slices_with_gap = subtract_saturating(rest->slices_with_gap, part->slices_with_gap);
	rest->reasons |= part->reasons & REASONS_OF_LOST_SLICES;
	rest->margin = add_saturating(rest->margin, part->margin);
}

double reading_coverage(const struct reading *reading)
{
	double coverage;

	if (!reading_has_gap(reading))
		return 1;
	coverage = (double)reading->running_ns / (double)reading->enabled_ns;
	/* A double cannot tell large times apart, and rounding must not hide the gap. */
	return coverage < 1 ? coverage : 1 - DBL_EPSILON;
}

bool reading_estimate(const struct reading *reading, uint64_t *estimate)
{
	if (!reading_has_gap(reading))
		*estimate = reading->count;
	else if (reading->running_ns)
		*estimate =
			scale_saturating(reading->count, reading->enabled_ns, reading->running_ns);
	else
		return false;
	return true;
}

void measurement_add_reading(struct measurement *sum, const struct reading *reading)
{
	uint64_t estimate;

	reading_add(&sum->raw, reading);
	if (!reading_estimate(reading, &estimate))
		return;
	sum->estimates = add_saturating(sum->estimates, estimate);
	sum->estimated_ns = add_saturating(sum->estimated_ns, reading->enabled_ns);
}

void measurement_add(struct measurement *sum, const struct measurement *other)
{
	reading_add(&sum->raw, &other->raw);
	sum->estimates = add_saturating(sum->estimates, other->estimates);
	sum->estimated_ns = add_saturating(sum->estimated_ns, other->estimated_ns);
}

/* The members' estimates, and the row's own rate for members that were never counted. */
static uint64_t estimate_by_time(const struct measurement *measurement)
{
	const struct reading *raw = &measurement->raw;
	uint64_t estimate = raw->count;

	if (reading_has_gap(raw) && measurement->estimated_ns)
		estimate = scale_saturating(measurement->estimates, raw->enabled_ns,
					    measurement->estimated_ns);
	else
		reading_estimate(raw, &estimate);
	return estimate > raw->count ? estimate : raw->count;
}

static void set_null(struct measurement *measurement, enum status status, enum reason reason)
{
	measurement->status = status;
	measurement->reason = reason;
	measurement->value = measurement->estimate = 0;
	measurement->margin = MARGIN_UNKNOWN;
	measurement->has_value = false;
}

static void set_value(struct measurement *measurement, enum status status, enum reason reason)
{
	measurement->status = status;
	measurement->reason = reason;
	measurement->value = measurement->estimate = estimate_by_time(measurement);
	measurement->margin = measurement->raw.margin;
	if (reading_has_gap(&measurement->raw) || reason == REASON_COVERAGE_UNKNOWN)
		measurement->margin = MARGIN_UNKNOWN;
	measurement->has_value = true;
}

static enum reason reason_for_gap(const struct reading *raw)
{
	if (raw->reasons & REASON_CPU_OFFLINE)
		return REASON_CPU_OFFLINE;
	return raw->reasons & REASON_READ_FAILED ? REASON_READ_FAILED : REASON_MULTIPLEXED;
}

/* The one that is likely to weigh most, or REASON_NONE. */
static enum reason reason_for_doubt(unsigned int reasons)
{
	static const enum reason ranking[] = {
		REASON_NOT_RECORDED,  REASON_TABLE_FULL,    REASON_UNNAMED_CGROUP,
		REASON_UNKNOWN_LABEL, REASON_PAUSED_EXEC,   REASON_MISSED_SWITCH,
		REASON_CGROUP_MOVE,   REASON_OTHER_CPU,     REASON_QUOTA_CLOCK,
		REASON_SAMPLED_MODE,  REASON_SKIPPED_PROBE,
	};

	for (size_t i = 0; reasons && i < ARRAY_SIZE(ranking); i++)
		if (reasons & ranking[i])
			return ranking[i];
	return REASON_NONE;
}

void measurement_doubt(struct measurement *measurement, const struct reading *doubt)
{
	if (!measurement->has_value || measurement->reason == REASON_COVERAGE_UNKNOWN)
		return;
	measurement->status = STATUS_APPROXIMATE;
	measurement->reason = reason_for_doubt(measurement->reason | doubt->reasons);
	measurement->margin = add_saturating(measurement->margin, doubt->margin);
}

static bool is_impossible_zero(const struct reading *raw, const struct measurement *idle,
			       const struct event_info *event)
{
	const uint64_t busy_ns =
		subtract_saturating(raw->running_ns, idle ? idle->raw.running_ns : 0);

	return (event->role == ROLE_CYCLES || event->role == ROLE_INSTRUCTIONS) &&
	       !event_is_filtered(event) && !raw->count && busy_ns >= SUSPECT_AFTER_NS;
}

static void judge_alone(struct measurement *measurement, const struct measurement *idle,
			const struct event_info *event)
{
	const struct reading *raw = &measurement->raw;
	const bool coverage_unknown =
		(raw->reasons & REASON_COVERAGE_UNKNOWN) && (raw->enabled_ns || raw->count);
	const enum reason doubt = reason_for_doubt(raw->reasons);

	measurement->is_in_step = false;
	if (event->support == SUPPORT_NONE)
		set_null(measurement, STATUS_NOT_SUPPORTED, REASON_CANNOT_OPEN);
	else if (event->support == SUPPORT_GROUP_TOO_LARGE)
		set_null(measurement, STATUS_NOT_COUNTED, REASON_GROUP_TOO_LARGE);
	else if (event->support == SUPPORT_PMU_STUCK)
		set_null(measurement, STATUS_SUSPECT, REASON_PMU_STUCK);
	else if ((doubt & (REASONS_OF_LOST_SLICES | REASON_NOT_RECORDED)) && !raw->enabled_ns &&
		 !raw->count)
		set_null(measurement, STATUS_NOT_COUNTED, doubt);
	else if (raw->enabled_ns && !raw->running_ns)
		set_null(measurement, STATUS_NOT_COUNTED, reason_for_gap(raw));
	else if (coverage_unknown && !raw->count) /* it may never have had a counter */
		set_null(measurement, STATUS_APPROXIMATE, REASON_COVERAGE_UNKNOWN);
	else if (is_impossible_zero(raw, idle, event))
		set_null(measurement, STATUS_SUSPECT, REASON_ZERO_COUNT);
	else if (coverage_unknown)
		set_value(measurement, STATUS_APPROXIMATE, REASON_COVERAGE_UNKNOWN);
	else if (doubt)
		set_value(measurement, STATUS_APPROXIMATE, doubt);
	else if (reading_has_gap(raw))
		set_value(measurement, STATUS_SCALED, reason_for_gap(raw));
	else
		set_value(measurement, STATUS_EXACT, REASON_NONE);
}

/* Events that follow from the switch owe nothing to the group's counters, and stay as they are. */
static void taint_group(struct measurement *row, const struct event_set *events, int group)
{
	for (size_t i = 0; i < events->count; i++) {
		if (events->infos[i].group == group && events->infos[i].has_counter &&
		    row[i].has_value)
			set_null(&row[i], STATUS_SUSPECT, REASON_GROUP_SUSPECT);
	}
}

void measurements_set_duration(struct measurement *row, const struct event_set *events,
			       uint64_t period_ns)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->infos[i].role == ROLE_DURATION)
			row[i] = (struct measurement){
				.raw = { .count = period_ns,
					 .enabled_ns = period_ns,
					 .running_ns = period_ns },
			};
}

void measurements_judge(struct measurement *row, const struct measurement *idle,
			const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++)
		judge_alone(&row[i], idle ? &idle[i] : NULL, &events->infos[i]);
	for (size_t i = 0; i < events->count; i++) {
		if (row[i].reason == REASON_ZERO_COUNT)
			taint_group(row, events, events->infos[i].group);
	}
}

/* They divide the time by the ticks of the thread's last seconds, most of which fell elsewhere. */
static bool is_time_in_mode(const struct event_info *event)
{
	return !strcmp(event->canonical, task_events[INPUT_USER_TIME].name) ||
	       !strcmp(event->canonical, task_events[INPUT_SYSTEM_TIME].name);
}

void measurements_judge_region(struct measurement *row, const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++) {
		struct measurement *at = &row[i];
		const uint64_t rest_ns = subtract_saturating(at->raw.enabled_ns, at->value);

		if (at->raw.enabled_ns && is_time_in_mode(&events->infos[i]))
			measurement_doubt(at,
					  &(struct reading){ .reasons = REASON_SAMPLED_MODE,
							     .margin = MAX(at->value, rest_ns) });
		/* A counter may have had its turn only while the kernel ran. */
		if (at->has_value && !at->value && at->margin == MARGIN_UNKNOWN)
			set_null(at, STATUS_NOT_COUNTED, at->reason);
	}
}
