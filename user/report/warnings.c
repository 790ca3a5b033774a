// SPDX-License-Identifier: MIT
#include "report/warnings.h"

#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "report/cost_warning.h"

#define REASONS_WITHOUT_LOSS \
	(REASON_PAUSED_EXEC | REASON_CGROUP_MOVE | REASON_UNKNOWN_LABEL | \
	 REASON_COVERAGE_UNKNOWN | REASON_QUOTA_CLOCK | REASON_OTHER_CPU | REASON_NOT_RECORDED)

static void gather_ratio(struct event_warning *warnings, const struct report *report,
			 const struct row *row, const struct ratio *ratio)
{
	const struct ratio_result result = report_ratio(report, row, ratio);
	struct event_warning *warning;

	if (result.state != RATIO_LEFT_OUT)
		return;
	warning = &warnings[ratio->numerator];
	if (warning->left_out[0] && strcmp(warning->left_out, ratio->key) != 0) {
		warning->leaves_out_more = true;
		if (warning->was_asked_for || ratio->kind != RATIO_NAMED)
			return;
	}
	warning->was_asked_for = ratio->kind == RATIO_NAMED;
	memcpy(warning->left_out, ratio->key, sizeof(warning->left_out));
	warning->null_input = (size_t)result.null_event;
	warning->null_status = result.status;
}

void warnings_gather(struct event_warning *warnings, const struct report *report)
{
	const struct row *row;

	for (size_t cursor = 0; (row = report_next_row(report, &cursor));) {
		for (size_t i = 0; i < report->events.count; i++) {
			if (row->measurements[i].status == STATUS_SUSPECT)
				warnings[i].suspect = row->measurements[i].reason;
			if (row->measurements[i].reason & REASONS_WITHOUT_LOSS)
				warnings[i].approximate = row->measurements[i].reason;
		}
		for (size_t i = 0; i < report->ratio_count; i++)
			gather_ratio(warnings, report, row, &report->ratios[i]);
	}
	/* No loss counts these. */
	for (size_t i = 0; report->unattributed && i < report->events.count; i++)
		warnings[i].lacked_cells |= event_is_hooked(&report->events.infos[i]) &&
					    report->unattributed->measurements[i].raw.count &&
					    !report->losses.unattributed_slices;
}

static const char *explain_suspicion(enum reason reason)
{
	if (reason == REASON_PMU_STUCK)
		return "it did not count a busy loop at the start";
	if (reason == REASON_ZERO_COUNT)
		return "it counted nothing in a millisecond or more of running";
	return "another event of its group counted nothing";
}

static void log_nulls(const struct event_warning *warnings, const struct format *format,
		      const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++) {
		if (warnings[i].suspect != REASON_NONE)
			log_warning("'%s' is suspect: %s; run 'bpfstat doctor' to check the PMU",
				    events->infos[i].key, explain_suspicion(warnings[i].suspect));
	}
	for (size_t i = 0; i < events->count; i++) {
		const struct event_warning *warning = &warnings[i];

		/* Scripts written for perf expect <not supported> and nothing more. */
		if (format->is_perf && warning->null_status == STATUS_NOT_SUPPORTED &&
		    !warning->was_asked_for)
			continue;
		if (warning->left_out[0])
			log_warning("%s is left out where '%s' is %s and has no value%s",
				    warning->left_out, events->infos[warning->null_input].key,
				    status_name(warning->null_status),
				    warning->leaves_out_more ? "; other metrics lack inputs too" :
							       "");
	}
}

static void log_doubts(const struct event_warning *warnings, const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (warnings[i].approximate != REASON_NONE)
			log_warning("'%s' is approximate: %s", events->infos[i].key,
				    reason_name(warnings[i].approximate));
}

static void log_lack_of_cells(const struct event_warning *warnings, const struct event_set *events)
{
	size_t count = 0;

	for (size_t i = 0; i < events->count; i++)
		count += warnings[i].lacked_cells;
	if (count)
		log_warning(
			"the thread table had no room for some counts of %zu tracepoints, which are unattributed; raise %s",
			count, owner.names.max_threads);
}

static void log_loss(uint64_t count, const char *what)
{
	if (count)
		log_warning("%s: %" PRIu64, what, count);
}

static void log_losses(const struct losses *losses)
{
	log_loss(losses->missed_switches,
		 "counts may be approximate; switches that the kernel did not deliver");
	log_loss(losses->recursion_misses,
		 "counts may be approximate; runs of a hook that the kernel skipped");
	log_loss(losses->failed_reads,
		 "counts have gaps; slices in which a counter could not be read");
	log_loss(losses->unnamed_cgroups, "cgroups whose name was lost");
	log_loss(losses->unknown_commands, "processes whose command line could not be learnt");
}

static void log_notes(const struct format_context *context)
{
	if (context->run.event_note)
		log_notice("%s", context->run.event_note);
	if (context->run.uncounted_descendants)
		log_notice("existing descendants that are not counted: %zu; %s counts them",
			   context->run.uncounted_descendants, owner.names.descendants);
}

void warnings_log(const struct event_warning *warnings, const struct format *format,
		  const struct format_context *context, const struct run_outcome *outcome)
{
	/* A note is no loss, and not worth a foreign line among those that a program reads. */
	if (!(format->tells & TELLS_NOTES) && !context->is_stderr)
		log_notes(context);
	/* Nor is the cost, which comes and goes with the load. */
	if (format->for_people || !context->is_stderr)
		cost_warning_log(&context->run, &outcome->overhead);
	if (!(format->tells & TELLS_NULLS))
		log_nulls(warnings, format, &context->run.events);
	if (format->is_perf)
		log_doubts(warnings, &context->run.events);
	log_lack_of_cells(warnings, &context->run.events);
	if (!(format->tells & TELLS_LOSSES))
		log_losses(&outcome->losses);
	if (!(format->tells & TELLS_FULL_TABLE) && outcome->losses.unattributed_slices)
		log_warning("the table of %" PRIu32 " threads was full, so %" PRIu64
			    " slices are unattributed; raise %s",
			    outcome->slots_total, outcome->losses.unattributed_slices,
			    owner.names.max_threads);
}
