// SPDX-License-Identifier: MIT
#include "commands/stat/reporter.h"

#include <math.h>
#include <stdlib.h>

#include "base/cpu_list.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "model/rows/accumulator.h"
#include "report/writer.h"
#include "session/notice.h"

#define PERCENT 100.0

struct reporter {
	const struct stat_settings *settings;
	struct report_output *output;
	const struct session_result *result; /* of the run in progress */
	struct cpu_place *places;
	char *target;

	struct accumulator *period;  /* an interval, a run, or all the runs of -r */
	struct accumulator *summary; /* NULL without --summary */
	uint64_t runs_ended;

	struct format_context context;
	struct writer *writer; /* from the first report on, when the start time is known */
	double lowest_coverage;
	size_t least_covered_event;
};

static int read_topology(int cpu, const char *name, int fallback)
{
	long id;

	if (!file_read_long(&id, "/sys/devices/system/cpu/cpu%d/topology/%s", cpu, name))
		return fallback;
	return id < 0 ? fallback : (int)id;
}

static struct cpu_place *read_places(size_t *count)
{
	struct cpu_list online = { 0 };
	struct cpu_place *places;
	struct error ignored; /* the collector has just read the same list */

	cpu_list_read(&online, "online", &ignored);
	places = xcalloc((size_t)cpu_list_count(&online), sizeof(*places));
	*count = 0;
	cpu_list_for_each(cpu, &online)
		places[(*count)++] = (struct cpu_place){
			.cpu = cpu,
			.socket = read_topology(cpu, "physical_package_id", 0),
			.die = read_topology(cpu, "die_id", 0),
			.core = read_topology(cpu, "core_id", cpu),
		};
	return places;
}

static void make_accumulators(struct reporter *reporter, const struct collector_facts *facts)
{
	const struct stat_settings *settings = reporter->settings;
	struct view view = settings->view;

	if (view.kind == VIEW_CORE || view.kind == VIEW_SOCKET)
		view.places = reporter->places = read_places(&view.place_count);
	if (view.kind == VIEW_SUBTREES) {
		view.cgroups = facts->cgroups;
		view.cgroup_labels = facts->cgroup_labels;
		view.cgroup_count = facts->cgroup_count;
	}
	reporter->period = accumulator_new(&reporter->context.events, &view);
	if (settings->summary)
		reporter->summary = accumulator_new(&reporter->context.events, &view);
}

struct reporter *reporter_new(const struct stat_settings *settings,
			      const struct collector_facts *facts, struct report_output *output)
{
	const struct counting_options *counting = &settings->counting;
	const bool has_one_cgroup = counting->cgroups.count && settings->view.kind != VIEW_SUBTREES;
	struct reporter *reporter = xcalloc(1, sizeof(*reporter));

	reporter->settings = settings;
	reporter->output = output;
	reporter->target = notice_describe_target(&counting->session);
	reporter->lowest_coverage = 1;
	reporter->context = (struct format_context){
		.events = { .infos = counting->events.infos, .count = counting->events.count },
		.event_note = counting->events.note,
		.target = reporter->target,
		.uncounted_descendants = facts->uncounted_descendants,
		.interval_ns = counting->session.interval_ns,
		.separator = settings->format.separator,
		.cgroup_label = has_one_cgroup ? counting->cgroups.texts[0] : NULL,
	};
	make_accumulators(reporter, facts);
	return reporter;
}

void reporter_free(struct reporter *reporter)
{
	if (reporter->writer)
		writer_free(reporter->writer);
	if (reporter->summary)
		accumulator_free(reporter->summary);
	accumulator_free(reporter->period);
	free(reporter->places);
	free(reporter->target);
	free(reporter);
}

static void note_coverage(struct reporter *reporter, const struct report *report)
{
	size_t event = 0;
	const double coverage = report_lowest_coverage(report, &event);

	if (coverage < reporter->lowest_coverage) {
		reporter->lowest_coverage = coverage;
		reporter->least_covered_event = event;
	}
}

static int write_report(struct reporter *reporter, struct accumulator *accumulator,
			struct error *error)
{
	struct report *report = accumulator_report(accumulator);
	int result;

	if (!reporter->writer) {
		output_describe(reporter->output, &reporter->context);
		reporter->writer =
			writer_new(reporter->settings->format.format, &reporter->context);
	}
	report->is_summary = accumulator == reporter->summary;
	note_coverage(reporter, report);
	result = writer_report(reporter->writer, report, error);
	report_free(report);
	return result ? output_explain_failure(reporter->output, error) : 0;
}

static int on_started(void *context, struct error *error)
{
	const struct reporter *reporter = context;

	return output_commit(reporter->output, error);
}

static int on_snapshot(void *context, const struct snapshot *snapshot, enum snapshot_place place,
		       struct error *error)
{
	struct reporter *reporter = context;

	if (place != SNAPSHOT_WITHIN_INTERVAL && !reporter->context.started_ns)
		reporter->context.started_ns = reporter->result->start_realtime_ns;
	accumulator_add(reporter->period, snapshot);
	if (reporter->summary)
		accumulator_add(reporter->summary, snapshot);
	/* The last report waits until the COMMAND has ended, and has had its say. */
	return place == SNAPSHOT_ENDS_INTERVAL ? write_report(reporter, reporter->period, error) :
						 0;
}

int reporter_run(struct reporter *reporter, struct session *session, struct session_result *result,
		 struct error *error)
{
	const struct session_client client = {
		.context = reporter,
		.started = on_started,
		.snapshot = on_snapshot,
	};

	reporter->result = result;
	if (session_run(session, &client, result, error))
		return -1;
	if (reporter->settings->repeat <= 1)
		return write_report(reporter, reporter->period, error);
	/* A run that was cut short would pull the mean down; it counts only if there is no other.
	 */
	if (!result->signal || !reporter->runs_ended) {
		accumulator_end_run(reporter->period);
		reporter->runs_ended++;
	}
	return 0;
}

int reporter_finish(struct reporter *reporter, int command_status, struct error *error)
{
	if (reporter->runs_ended && write_report(reporter, reporter->period, error))
		return -1;
	if (reporter->summary && write_report(reporter, reporter->summary, error))
		return -1;
	if (writer_finish(reporter->writer, command_status < 0 ? NULL : &command_status, error) ||
	    !output_close(reporter->output))
		return output_explain_failure(reporter->output, error);
	return 0;
}

bool reporter_check_coverage(const struct reporter *reporter)
{
	const struct stat_settings *settings = reporter->settings;
	const double percent = reporter->lowest_coverage * PERCENT;

	if (percent >= settings->min_coverage)
		return true;
	/* Rounded down, so that it never reads as enough. */
	log_warning("'%s' was covered for %.2f%% of the time, less than --min-coverage %g",
		    settings->counting.events.infos[reporter->least_covered_event].key,
		    floor(percent * PERCENT) / PERCENT, settings->min_coverage);
	return false;
}
