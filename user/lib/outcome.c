// SPDX-License-Identifier: MIT
/* From a region's pairs to a report, and from that to what the caller reads. */
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "lib/events.h"
#include "lib/failure.h"
#include "lib/region.h"
#include "model/rows/accumulator.h"

#define SAME_STATUS(name) _Static_assert((int)BPFSTAT_##name == STATUS_##name, "it is public")
SAME_STATUS(EXACT);
SAME_STATUS(SCALED);
SAME_STATUS(APPROXIMATE);
SAME_STATUS(NOT_COUNTED);
SAME_STATUS(NOT_SUPPORTED);
SAME_STATUS(SUSPECT);

static const struct bpfstat_reading no_reading = {
	.value = BPFSTAT_UNKNOWN,
	.margin = BPFSTAT_UNKNOWN,
	.reason = "",
	.status = BPFSTAT_NOT_COUNTED,
};

static int check_pairs(const struct bpfstat_region *region)
{
	if (!region)
		return fail_without("region");
	if (region->has_pairs)
		return 0;
	return fail_because(ENODATA, "nothing has been measured in this region",
			    "call bpfstat_region_begin() and bpfstat_region_end() first");
}

static void add_pairs(struct accumulator *accumulator, const struct bpfstat_region *region,
		      struct snapshot *sum)
{
	const struct snapshot *latest = &region->handle->latest;

	sum->time_ns = sum->period_ns = sum->counted_ns = bpfstat_region_elapsed_ns(region);
	sum->losses = region->trip ? trip_losses(region->trip) : region->losses;
	sum->overhead = latest->overhead;
	sum->slots_used = latest->slots_used;
	sum->slots_total = latest->slots_total;
	accumulator_add(accumulator, sum, true);
}

/* An odometer does not tell the CPUs apart, so the first has it all. */
static void add_trip(struct accumulator *accumulator, struct bpfstat_region *region)
{
	struct reading readings[COUNTER_LIMIT], nothing[COUNTER_LIMIT] = { 0 };
	struct thread_sample thread = { .usage.readings = readings };
	struct cpu_sample cpu = { .idle.readings = nothing, .unattributed.readings = nothing };
	uint64_t ended_ns;

	trip_dates(region->trip, &region->started_ns, &ended_ns);
	trip_read(region->trip, &thread);
	cpu.total = thread.usage;
	add_pairs(accumulator, region,
		  &(struct snapshot){ .realtime_ns = ended_ns,
				      .threads = &thread,
				      .thread_count = 1,
				      .cpus = &cpu,
				      .cpu_count = 1 });
}

static struct public_row publish(const struct report *report, const struct row *row)
{
	const struct thread_identity *identity = &row->identity;
	struct bpfstat_row seen = { .kind = BPFSTAT_ROW_THREAD,
				    .exited = row->exited,
				    .pid = identity->pid,
				    .tid = identity->tid,
				    .serial = identity->serial,
				    .comm = identity->comm,
				    .process_comm = identity->process_comm };

	if (row->kind != ROW_THREAD) {
		seen.kind = row->kind == ROW_IDLE ? BPFSTAT_ROW_IDLE : BPFSTAT_ROW_UNATTRIBUTED;
		seen.pid = seen.tid = ID_HIDDEN;
		seen.comm = seen.process_comm = row_kind_name(row->kind);
	}
	return (struct public_row){ seen, report, row };
}

void outcome_free(struct outcome *outcome)
{
	report_free(outcome->report);
	free(outcome->rows);
	*outcome = (struct outcome){ 0 };
}

static int make_outcome(void *context, UNUSED struct error *error)
{
	struct bpfstat_region *region = context;
	struct bpfstat *handle = region->handle;
	struct outcome *outcome = &region->outcome;
	struct view view = handle->request.view;
	struct accumulator *accumulator;
	const struct row *row;
	size_t cursor = 0;

	outcome_free(outcome);
	if (region->trip)
		view.shown.count = 0;
	if (region->trip && handle->source)
		trip_update_overhead(region->trip, &handle->latest.overhead);
	accumulator = accumulator_new(&handle->run.events, &view);
	if (region->trip) {
		add_trip(accumulator, region);
	} else {
		struct snapshot sum = *merger_sum(region->pairs);

		add_pairs(accumulator, region, &sum);
	}
	outcome->report = accumulator_report(accumulator);
	outcome->report->cpu_count = handle->latest.cpu_count;
	accumulator_free(accumulator);

	outcome->rows = xcalloc(outcome->report->row_count + ROWS_PER_CPU, sizeof(*outcome->rows));
	while ((row = report_next_row(outcome->report, &cursor)) != outcome->report->total)
		outcome->rows[outcome->row_count++] = publish(outcome->report, row);
	outcome->is_fresh = true;
	return 0;
}

const struct outcome *region_outcome(const struct bpfstat_region *region)
{
	if (check_pairs(region) ||
	    (!region->outcome.is_fresh && handle_run(region->handle, make_outcome, (void *)region)))
		return NULL;
	return &region->outcome;
}

static struct bpfstat_reading reading_of(const struct measurement *measurement)
{
	const bool lacks_value =
		!measurement->has_value && measurement->status == STATUS_APPROXIMATE;

	return (struct bpfstat_reading){
		.value = measurement->has_value ? measurement->value : BPFSTAT_UNKNOWN,
		.margin = measurement->margin,
		.count = measurement->raw.count,
		.enabled_ns = measurement->raw.enabled_ns,
		.running_ns = measurement->raw.running_ns,
		.reason = reason_name(measurement->reason),
		.status = lacks_value ? BPFSTAT_NOT_COUNTED :
					(enum bpfstat_status)measurement->status,
	};
}

/* As its report would have it, but with no lock, allocation or system call. */
static struct bpfstat_reading judge_trip(const struct bpfstat_region *region, size_t event)
{
	const struct event_set *events = &region->handle->run.events;
	struct reading readings[COUNTER_LIMIT];
	struct measurement total[COUNTER_LIMIT];
	struct thread_sample thread = { .usage.readings = readings };

	trip_read(region->trip, &thread);
	for (size_t i = 0; i < events->count; i++) {
		total[i] = (struct measurement){ 0 };
		measurement_add_reading(&total[i], &readings[i]);
	}
	measurements_set_duration(total, events, trip_elapsed_ns(region->trip));
	measurements_judge(total, NULL, events);
	measurements_judge_region(total, events);
	return reading_of(&total[event]);
}

int bpfstat_region_reading(const struct bpfstat_region *region, size_t event,
			   struct bpfstat_reading *reading)
{
	const struct outcome *outcome;

	if (!reading)
		return fail_without("reading");
	*reading = no_reading;
	if (check_pairs(region) || check_event(&region->handle->run.events, event))
		return -errno;
	if (region->trip) {
		*reading = judge_trip(region, event);
		return 0;
	}
	outcome = region_outcome(region);
	if (!outcome)
		return -errno;
	*reading = reading_of(&outcome->report->total->measurements[event]);
	return 0;
}

enum bpfstat_status bpfstat_region_value(const struct bpfstat_region *region, size_t event,
					 uint64_t *value)
{
	struct bpfstat_reading reading;

	bpfstat_region_reading(region, event, &reading);
	if (value)
		*value = reading.value;
	return reading.status;
}

ssize_t bpfstat_region_row_count(const struct bpfstat_region *region)
{
	const struct outcome *outcome = region_outcome(region);

	return outcome ? (ssize_t)outcome->row_count : -errno;
}

const struct bpfstat_row *bpfstat_region_row(const struct bpfstat_region *region, size_t index)
{
	const struct outcome *outcome = region_outcome(region);

	if (outcome && index < outcome->row_count)
		return &outcome->rows[index].seen;
	if (outcome)
		fail_because(ERANGE, "there is no such row",
			     "bpfstat_region_row_count() tells how many there are");
	return NULL;
}

int bpfstat_row_reading(const struct bpfstat_row *row, size_t event,
			struct bpfstat_reading *reading)
{
	const struct public_row *whole = (const struct public_row *)row;

	if (!reading)
		return fail_without("reading");
	*reading = no_reading;
	if (!row)
		return fail_without("row");
	if (check_event(&whole->report->events, event))
		return -errno;
	if (row_has_event(whole->row, &whole->report->events.infos[event]))
		*reading = reading_of(&whole->row->measurements[event]);
	return 0;
}

const char *bpfstat_row_label(const struct bpfstat_row *row, enum bpfstat_label label)
{
	const struct public_row *whole = (const struct public_row *)row;
	const enum dimension_id id = dimension_of_label(label);
	struct labels labels;

	if (!row || !row_has_labels(whole->row) ||
	    !dimension_list_has(&whole->report->view.shown, id))
		return NULL;
	labels = row_labels(whole->row);
	return dimension_text(id, &labels);
}

const char *bpfstat_status_name(enum bpfstat_status status)
{
	return (unsigned int)status < STATUS_COUNT ? status_name((enum status)status) : "";
}
