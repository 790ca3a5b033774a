// SPDX-License-Identifier: MIT
#include "commands/doctor/system.h"

#include <errno.h>
#include <unistd.h>

#include "collect/collector.h"
#include "collect/loading/probe.h"
#include "commands/doctor/read_cost.h"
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

/* `cost` may be NULL. */
static int count_briefly(struct event_list *events, struct finding *cost, struct error *error)
{
	const struct collector_options options = {
		.target.kind = TARGET_HOST,
		.max_threads = TRIAL_THREADS,
		.spare_isolated_cpus = true,
	};
	struct source *source = collector_open(&options, events, error);
	const struct snapshot *snapshot = NULL;

	if (!source)
		return -1;
	if (!source->ops->start(source, false, 0, error))
		snapshot = source->ops->snapshot(source, true, error);
	if (snapshot && cost)
		doctor_describe_read_cost(cost, &source->run, &snapshot->overhead);
	source->ops->close(source);
	return snapshot ? 0 : -1;
}

static int probe_perf_events(struct error *error)
{
	struct event_list events;
	const bool failed = parse_trial_events(&events, error) || open_counters(&events, error);

	event_list_free(&events);
	return failed ? -1 : 0;
}

/* With the default events, for their cost. If those fail, the fault need not be the hooks'. */
static int try_hooks(struct finding *cost, struct error *error)
{
	struct event_list events;
	bool failed = event_list_parse(&events, &(struct event_request){ 0 }, &cost->text) ||
		      count_briefly(&events, cost, &cost->text);

	event_list_free(&events);
	if (!failed)
		return 0;
	if (!cost->text.hint[0])
		error_hint(&cost->text, "choose other events than the defaults, with -e");
	failed = parse_trial_events(&events, error) || count_briefly(&events, NULL, error);
	event_list_free(&events);
	return failed ? -1 : 0;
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
} kernel_checks[] = {
	{ "privileges", probe_privileges, "this process may load BPF tracing programs",
	  FINDING_FAILED, false },
	{ "btf", probe_btf, "the kernel describes its types", FINDING_FAILED, false },
	{ "lockdown", probe_lockdown, "no lockdown keeps BPF from reading the kernel",
	  FINDING_FAILED, false },
	{ "perf-events", probe_perf_events, "counters open on every online CPU", FINDING_FAILED,
	  false },
	{ "helpers", probe_read_value, "BPF can read a counter with its enabled and running times",
	  FINDING_WARNING, true },
};

static const struct check name_checks[] = {
	{ "tracepoints", probe_tracepoints, "their names can be looked up", FINDING_WARNING,
	  false },
	{ "vendor-names", probe_vendor_names, "libpfm4 is there", FINDING_WARNING, false },
};

static void describe_untried(struct finding *finding)
{
	finding->status = FINDING_UNKNOWN;
	finding_describe(finding, "not tried");
	error_hint(&finding->text, "cure what failed above, then ask again");
}

static void examine(struct doctor *doctor, const struct check *checks, size_t count)
{
	for (const struct check *check = checks; check < checks + count; check++) {
		struct finding finding = { .check = check->name };

		if (check->loads_bpf && doctor->has_failure)
			describe_untried(&finding);
		else if (check->probe(&finding.text))
			finding.status = check->otherwise;
		else
			finding_describe(&finding, "%s", check->when_well);
		doctor_report(doctor, &finding);
	}
}

/* One trial run gives two findings. */
static void examine_hooks(struct doctor *doctor)
{
	struct finding hooks = { .check = "hooks" };
	struct finding cost = { .check = "read-cost", .status = FINDING_UNKNOWN };

	if (doctor->has_failure)
		describe_untried(&hooks);
	else if (try_hooks(&cost, &hooks.text))
		hooks.status = FINDING_FAILED;
	else
		finding_describe(&hooks, "they load, attach and deliver a snapshot");
	doctor_report(doctor, &hooks);
	if (doctor->has_failure)
		describe_untried(&cost);
	doctor_report(doctor, &cost);
}

void doctor_examine_system(struct doctor *doctor)
{
	examine(doctor, kernel_checks, ARRAY_SIZE(kernel_checks));
	examine_hooks(doctor);
	examine(doctor, name_checks, ARRAY_SIZE(name_checks));
}
