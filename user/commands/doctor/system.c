// SPDX-License-Identifier: MIT
#include "commands/doctor/system.h"

#include <errno.h>
#include <unistd.h>

#include "collect/collector.h"
#include "collect/loading/probe.h"
#include "events/open/counters.h"
#include "events/pmu/tracefs.h"
#include "events/pmu/vendor.h"

#define TRIAL_THREADS 256

/* Hardware events have an examination of their own. */
static int parse_trial_events(struct event_list *events, struct error *error)
{
	static const char *const text = "task-clock,page-faults";

	return event_list_parse(events, &(struct event_request){ .texts = &text, .text_count = 1 },
				error);
}

static int open_counters(struct event_list *events, struct error *error)
{
	struct counters *counters;
	struct cpu_list online;
	size_t count;

	if (cpu_list_read(&online, "online", error))
		return -1;
	counters = counters_open(events, &online, error);
	if (!counters)
		return -1;
	count = counters_count(counters);
	counters_close(counters);
	if (count)
		return 0;
	error_set(error, EOPNOTSUPP, "the kernel refuses even software events");
	return error_hint(error, "run bpfstat outside the sandbox that stands in for the kernel");
}

static int count_briefly(struct event_list *events, struct error *error)
{
	const struct collector_options options = {
		.target.kind = TARGET_HOST,
		.max_threads = TRIAL_THREADS,
		.spare_isolated_cpus = true,
	};
	struct source *source = collector_open(&options, events, error);
	bool works;

	if (!source)
		return -1;
	works = !source->ops->start(source, false, 0, error) &&
		source->ops->snapshot(source, true, error);
	source->ops->close(source);
	return works ? 0 : -1;
}

static int with_trial_events(int (*use)(struct event_list *, struct error *), struct error *error)
{
	struct event_list events;
	const int result = parse_trial_events(&events, error) ? -1 : use(&events, error);

	event_list_free(&events);
	return result;
}

static int probe_perf_events(struct error *error)
{
	return with_trial_events(open_counters, error);
}

static int probe_hooks(struct error *error)
{
	return with_trial_events(count_briefly, error);
}

static int probe_tracepoints(struct error *error)
{
	const int tracefs = tracefs_open(error);

	return tracefs < 0 ? -1 : close(tracefs);
}

static int probe_vendor_names(struct error *error)
{
	const char *obstacle = vendor_obstacle();

	if (!obstacle)
		return 0;
	error_set(error, ELIBACC, "vendors' event names are unknown: %s", obstacle);
	return error_hint(
		error, "install libpfm4 and a bpfstat built with it, or give such events as rNNN");
}

static const struct check {
	const char *name;
	int (*probe)(struct error *error);
	const char *when_well;
	enum finding_status otherwise;
	bool loads_bpf; /* after another failure, it would only fail for the same cause */
} checks[] = {
	{ "privileges", probe_privileges, "this process may load BPF tracing programs",
	  FINDING_FAILED, false },
	{ "btf", probe_btf, "the kernel describes its types", FINDING_FAILED, false },
	{ "lockdown", probe_lockdown, "no lockdown keeps BPF from reading the kernel",
	  FINDING_FAILED, false },
	{ "perf-events", probe_perf_events, "counters open on every online CPU", FINDING_FAILED,
	  false },
	{ "helpers", probe_read_value, "BPF can read a counter with its enabled and running times",
	  FINDING_WARNING, true },
	{ "hooks", probe_hooks, "they load, attach and deliver a snapshot", FINDING_FAILED, true },
	{ "tracepoints", probe_tracepoints, "their names can be looked up", FINDING_WARNING,
	  false },
	{ "vendor-names", probe_vendor_names, "libpfm4 is there", FINDING_WARNING, false },
};

void doctor_examine_system(struct doctor *doctor)
{
	for (const struct check *check = checks; check < checks + ARRAY_SIZE(checks); check++) {
		struct finding finding = { .check = check->name };

		if (check->loads_bpf && doctor->has_failure) {
			finding.status = FINDING_UNKNOWN;
			finding_describe(&finding, "not tried");
			error_hint(&finding.text, "cure what failed above, then ask again");
		} else if (check->probe(&finding.text)) {
			finding.status = check->otherwise;
		} else {
			finding_describe(&finding, "%s", check->when_well);
		}
		doctor_report(doctor, &finding);
	}
}
