// SPDX-License-Identifier: MIT
/* JSON Lines: an object for each row, and one for the run. */

#include <float.h>
#include <math.h>

#include "base/text.h"
#include "model/rows/cpu_group.h"
#include "report/format.h"
#include "report/lapse_text.h"
#include "report/number.h"

#define SCHEMA 1
#define MEAN_DECIMALS 3

/* Every member follows another, except the first of an object, which its opener writes. */
static void put_key(FILE *out, const char *key)
{
	fputs_unlocked(",\"", out);
	fputs_unlocked(key, out);
	fputs_unlocked("\":", out);
}

static void put_literal(FILE *out, const char *key, const char *literal)
{
	put_key(out, key);
	fputs_unlocked(literal, out);
}

static void put_flag(FILE *out, const char *key, bool flag)
{
	put_literal(out, key, flag ? "true" : "false");
}

static void put_number(FILE *out, const char *key, uint64_t number)
{
	put_key(out, key);
	number_write(out, number);
}

static void put_number_or_null(FILE *out, const char *key, bool is_known, uint64_t number)
{
	if (is_known)
		put_number(out, key, number);
	else
		put_literal(out, key, "null");
}

static void put_id(FILE *out, const char *key, int id)
{
	put_number_or_null(out, key, id >= 0, (uint64_t)id);
}

static void put_text(FILE *out, const char *key, const char *text)
{
	put_key(out, key);
	text_write_json(out, text);
}

static void open_line(FILE *out, const char *type, uint64_t time_ns, const struct timestamp *end)
{
	fputs_unlocked("{\"type\":\"", out);
	fputs_unlocked(type, out);
	fputs_unlocked("\",\"time\":", out);
	number_write_seconds(out, time_ns);
	put_literal(out, "timestamp", "\"");
	fputs_unlocked(end->text, out);
	putc_unlocked('"', out);
}

static void put_task(FILE *out, const struct row *row)
{
	if (row->kind == ROW_THREAD)
		put_number(out, "serial", row->identity.serial);
	put_id(out, "pid", row->identity.pid);
	if (row->kind == ROW_THREAD)
		put_id(out, "tid", row->identity.tid);
	put_id(out, "ppid", row->identity.ppid);
	put_text(out, "comm", row->identity.comm);
	put_flag(out, "exited", row->exited);
}

static void put_place(FILE *out, const struct row *row)
{
	for (enum place_part_id part = 0; part < PLACE_PART_COUNT; part++)
		if (cpu_group_has(row->kind, part))
			put_id(out, place_parts[part].key, place_part_of(&row->place, part));
	put_number(out, "cpus", row->cpus);
}

static void put_names(FILE *out, const struct row *row)
{
	if (row->kind == ROW_THREAD || row->kind == ROW_PROCESS)
		put_task(out, row);
	else if (row->kind == ROW_COMM)
		put_text(out, "comm", row->identity.comm);
	else if (row->kind == ROW_CPU)
		put_id(out, "cpu", row->place.cpu);
	else if (is_cpu_group(row->kind))
		put_place(out, row);
	if (row->cgroup)
		put_text(out, "cgroup", row->cgroup);
	if (row->label)
		put_flag(out, "subtree", true);
}

static void put_life(FILE *out, const struct report *report, const struct row *row)
{
	put_text(out, "started", number_timestamp(report_started_ns(report, row)).text);
	put_number(out, "lifetime_ns", report_lifetime_ns(report, row));
}

static void put_labels(FILE *out, const struct dimension_list *keys, const struct row *row)
{
	const struct labels labels = row_labels(row);

	put_literal(out, "labels", "{");
	for (size_t i = 0; i < keys->count; i++) {
		const char *text = dimension_text(keys->ids[i], &labels);

		fprintf(out, "%s\"%s\":", i ? "," : "", dimensions[keys->ids[i]].name);
		if (text)
			text_write_json(out, text);
		else
			fputs_unlocked("null", out);
	}
	putc_unlocked('}', out);
}

static void put_spread(FILE *out, const struct spread *spread, const struct measurement *sum,
		       uint64_t runs)
{
	struct spread_summary summary;

	if (spread_summarize(spread, sum, runs, &summary))
		fprintf(out, ",\"mean\":%.3f,\"mean_error_percent\":%.3f", summary.mean,
			summary.error_percent);
}

static void put_mean(FILE *out, const char *key, long double mean)
{
	put_key(out, key);
	if (isnan(mean))
		fputs_unlocked("null", out);
	else
		number_write_fixed(out, mean, MEAN_DECIMALS);
}

static void put_fraction(FILE *out, const char *key, double fraction)
{
	if (isnan(fraction))
		put_literal(out, key, "null");
	else
		fprintf(out, ",\"%s\":%.6g", key, fraction);
}

static void put_change(FILE *out, const struct change *change)
{
	put_literal(out, "baseline", "{\"before_status\":");
	text_write_json(out, status_name(change->before.status));
	put_mean(out, "before", change->before.value);
	put_mean(out, "after", change->after.value);
	put_mean(out, "change", change->amount);
	put_fraction(out, "change_percent", change->percent);
	put_mean(out, "noise", change->noise);
	if (change->verdict == CHANGE_UNKNOWN)
		put_literal(out, "exceeds_noise", "null");
	else
		put_flag(out, "exceeds_noise", change->verdict == CHANGE_EXCEEDS_NOISE);
	put_text(out, "scatter_from", scatter_source_name(change->scatter_source));
	putc_unlocked('}', out);
}

/* Leaves the object open. */
static void put_event(FILE *out, const struct report *report, const struct row *row, size_t index)
{
	const struct event_info *event = &report->events.infos[index];
	const struct measurement *measurement = &row->measurements[index];
	const uint64_t margin = measurement->margin;

	text_write_json(out, event->key);
	fputs_unlocked(":{\"status\":", out);
	text_write_json(out, status_name(measurement->status));
	if (measurement->reason != REASON_NONE)
		put_text(out, "reason", reason_name(measurement->reason));
	put_number_or_null(out, "value", measurement->has_value, measurement->value);
	if (measurement->has_value && measurement->status != STATUS_EXACT)
		put_number_or_null(out, "margin", margin != MARGIN_UNKNOWN, margin);
	put_number(out, "count", measurement->raw.count);
	put_number(out, "enabled_ns", measurement->raw.enabled_ns);
	put_number(out, "running_ns", measurement->raw.running_ns);
	put_number(out, "slices_with_gap", measurement->raw.slices_with_gap);
	if (event->core_types)
		put_text(out, "core_types", event->core_types);
	if (*event->unit || event->scale != 1) {
		put_text(out, "unit", event->unit);
		fprintf(out, ",\"scale\":%.17g", event->scale);
	}
	if (row->spreads && measurement->has_value)
		put_spread(out, &row->spreads[index], measurement, report->runs);
}

static void put_events(FILE *out, const struct report *report, const struct row *row,
		       const struct change *changes)
{
	const char *separator = "";

	put_literal(out, "events", "{");
	for (size_t i = 0; i < report->events.count; i++) {
		if (report->view.metric_only || !row_has_event(row, &report->events.infos[i]))
			continue;
		fputs_unlocked(separator, out);
		put_event(out, report, row, i);
		if (changes)
			put_change(out, &changes[i]);
		putc_unlocked('}', out);
		separator = ",";
	}
	putc_unlocked('}', out);
}

/* A built-in one is a quotient. Another can be a sum or a difference, whose every digit counts. */
static void put_metric(FILE *out, const struct ratio *ratio, const struct ratio_result *result)
{
	const struct metric_definition *definition = ratio->definition;
	const bool is_named = ratio->kind == RATIO_NAMED;

	text_write_json(out, ratio->key);
	fprintf(out, ":{\"value\":%.*g", is_named ? DBL_DIG : FLT_DIG, result->value);
	put_flag(out, "estimate", result->state == RATIO_ESTIMATE);
	if (result->status != STATUS_EXACT)
		put_fraction(out, "margin", result->margin);
	if (is_named)
		put_text(out, "status", status_name(result->status));
	if (is_named && (definition->unit || definition->scale != 1)) {
		put_text(out, "unit", definition->unit ? definition->unit : "");
		fprintf(out, ",\"scale\":%.*g", DBL_DIG, definition->scale);
	}
	putc_unlocked('}', out);
}

static void put_metrics(FILE *out, const struct report *report, const struct row *row)
{
	const char *separator = "";

	put_literal(out, "metrics", "{");
	for (size_t i = 0; i < report->ratio_count; i++) {
		const struct ratio_result result = report_ratio(report, row, &report->ratios[i]);

		if (!ratio_has_value(&result))
			continue;
		fputs_unlocked(separator, out);
		put_metric(out, &report->ratios[i], &result);
		separator = ",";
	}
	putc_unlocked('}', out);
}

static void put_holders(FILE *out, const struct report *report, const struct row *row)
{
	struct holder holders[HOLDER_LIMIT + 1];
	const size_t count = report_holders(report, row, holders);

	put_literal(out, "waited_for", "[");
	for (size_t i = 0; i < count; i++) {
		fputs_unlocked(i ? ",{\"holder\":" : "{\"holder\":", out);
		text_write_json(out, holders[i].name);
		if (holders[i].pid)
			put_id(out, "pid", holders[i].pid);
		if (holders[i].tid)
			put_id(out, "tid", holders[i].tid);
		put_number(out, "ns", holders[i].ns);
		putc_unlocked('}', out);
	}
	putc_unlocked(']', out);
	put_flag(out, "waited_for_is_estimate", true);
}

/* Leaves the line open. `compared` is NULL without a baseline. */
static void put_row(FILE *out, const struct report *report, const struct row *row,
		    const struct compared_row *compared, const struct timestamp *end)
{
	open_line(out, row_kind_name(row->kind), report->time_ns, end);
	if (report->is_summary)
		put_flag(out, "summary", true);
	put_names(out, row);
	if (row->kind == ROW_PROCESS)
		put_life(out, report, row);
	if (row_has_labels(row) && view_labels(&report->view)->count)
		put_labels(out, view_labels(&report->view), row);
	if (row_counts_threads(row))
		put_number(out, "threads", row->threads);
	if (row_counts_threads(row) && report->view.with_waiters)
		put_number(out, "threads_lived", row->members);
	put_number(out, "slices", row->slices);
	put_number(out, "on_cpu_ns", row->on_cpu_ns);
	if (row->kind == ROW_TOTAL) {
		put_number(out, "period_ns", report->period_ns);
		put_number(out, "counted_ns", report->counted_ns);
	}
	put_events(out, report, row, compared ? compared->changes : NULL);
	if (compared && compared->presence == PRESENCE_WENT)
		put_literal(out, "metrics", "{}");
	else
		put_metrics(out, report, row);
	if (report->view.blames)
		put_holders(out, report, row);
}

static void jsonl_report(void *state, const struct format_context *context,
			 const struct report *report)
{
	const struct timestamp end = number_timestamp(report->realtime_ns);
	const struct row *row;

	(void)state;
	for (size_t cursor = 0; (row = report_next_row(report, &cursor));) {
		put_row(context->out, report, row, NULL, &end);
		fputs_unlocked("}\n", context->out);
	}
}

static void jsonl_compare(void *state, const struct format_context *context,
			  const struct comparison *comparison)
{
	const struct timestamp end = number_timestamp(comparison->after->realtime_ns);
	const struct report *before = comparison->before;
	const struct compared_row *row;
	FILE *out = context->out;

	(void)state;
	for (size_t cursor = 0; (row = comparison_next_row(comparison, &cursor));) {
		put_row(out, comparison->after, row->after, row, &end);
		put_text(out, "presence", presence_name(row->presence));
		if (row == comparison->total) {
			put_number(out, "baseline_counted_ns", before->counted_ns);
			put_number(out, "baseline_runs", before->runs ? before->runs : 1);
		}
		fputs_unlocked("}\n", out);
	}
}

static void jsonl_lapse(void *state, const struct format_context *context,
			const struct lapse *lapse)
{
	const struct timestamp end = number_timestamp(lapse->to_ns);
	FILE *out = context->out;

	(void)state;
	open_line(out, lapse_is_hole(lapse) ? "hole" : "clock_step", lapse->time_ns, &end);
	put_text(out, "from", number_timestamp(lapse->from_ns).text);
	fprintf(out, ",\"ns\":%lld", (long long)(lapse->to_ns - lapse->from_ns));
	if (lapse_is_hole(lapse))
		put_text(out, "reason", lapse_reason(lapse));
	fputs_unlocked("}\n", out);
}

static void put_losses(FILE *out, const struct losses *losses)
{
	put_literal(out, "losses", "{\"missed_switches\":");
	number_write(out, losses->missed_switches);
	put_number(out, "recursion_misses", losses->recursion_misses);
	put_number(out, "unattributed_slices", losses->unattributed_slices);
	put_number(out, "failed_reads", losses->failed_reads);
	put_number(out, "unnamed_cgroups", losses->unnamed_cgroups);
	put_number(out, "unknown_commands", losses->unknown_commands);
	putc_unlocked('}', out);
}

static void put_read_costs(FILE *out, const struct run_info *run)
{
	put_literal(out, "event_read_ns", run->read_ns ? "{" : "null");
	if (!run->read_ns)
		return;
	for (size_t i = 0; i < run->events.count; i++) {
		if (i)
			putc_unlocked(',', out);
		text_write_json(out, run->events.infos[i].key);
		putc_unlocked(':', out);
		number_write(out, run->read_ns[i]);
	}
	putc_unlocked('}', out);
}

static void put_overhead(FILE *out, const struct run_info *run, const struct overhead *overhead)
{
	put_literal(out, "overhead", "{\"cpu_ns\":");
	number_write(out, overhead->cpu_ns);
	put_number_or_null(out, "max_rss_bytes", overhead->max_rss_bytes, overhead->max_rss_bytes);
	put_number(out, "map_bytes", overhead->map_bytes);
	put_number(out, "switches", overhead->switches);
	put_number_or_null(out, "hook_ns_estimate", overhead->has_hook_estimate,
			   overhead->hook_ns_estimate);
	put_number_or_null(out, "read_ns", run->read_ns, overhead->read_ns);
	put_read_costs(out, run);
	if (overhead->peak.share > 0)
		fprintf(out, ",\"peak_hook_share\":%.6f", overhead->peak.share);
	else
		put_literal(out, "peak_hook_share", "null");
	putc_unlocked('}', out);
}

static void jsonl_end(void *state, const struct format_context *context,
		      const struct run_outcome *outcome)
{
	const struct timestamp end = number_timestamp(outcome->ended_ns);
	FILE *out = context->out;

	(void)state;
	open_line(out, "run", outcome->elapsed_ns, &end);
	put_number(out, "schema", SCHEMA);
	put_text(out, "version", BPFSTAT_VERSION);
	put_text(out, "started", number_timestamp(context->run.started_ns).text);
	put_number(out, "elapsed_ns", outcome->elapsed_ns);
	put_number(out, "cpus", outcome->cpu_count);
	put_number(out, "max_threads", outcome->slots_total);
	put_number_or_null(out, "exit_status", outcome->has_exit_status,
			   (uint64_t)outcome->exit_status);
	if (outcome->runs)
		put_number(out, "runs", outcome->runs);
	if (context->region)
		put_text(out, "region", context->region);
	if (context->baseline)
		put_text(out, "baseline", context->baseline);
	if (context->run.event_note)
		put_text(out, "note", context->run.event_note);
	if (context->run.uncounted_descendants)
		put_number(out, "uncounted_descendants", context->run.uncounted_descendants);
	put_losses(out, &outcome->losses);
	put_overhead(out, &context->run, &outcome->overhead);
	fputs_unlocked("}\n", out);
}

const struct format format_jsonl = {
	.name = "jsonl",
	.has_blame = true,
	.tells = TELLS_LOSSES | TELLS_NOTES,
	.report = jsonl_report,
	.compare = jsonl_compare,
	.lapse = jsonl_lapse,
	.end = jsonl_end,
};
