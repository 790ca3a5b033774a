// SPDX-License-Identifier: MIT
/* What all labels add to a fork and exec: for the target, and in bpfstat's own CPU time. */
#include "bench/paired.h"

#define WATCH "-e " SOFTWARE_EVENTS " -a --limit 20"
#define LABELS " --show command,app,user,service,container,pod,namespace"
/* So many that the difference in bpfstat's start-up is small beside theirs. */
#define EXECS_FOR_READER 20000
#define READER_ROUNDS 5

static double time_exec(const struct workload *workload, bool has_labels)
{
	struct counting *counting = counting_start(WATCH "%s", has_labels ? LABELS : "");
	const struct report *report;
	struct batch batch;

	/* The first one runs beside the reading of all titles. */
	workload->run_batch(workload);
	batch = workload->run_batch(workload);
	report = counting_stop(counting);
	process_release(counting->process);
	if (has_labels)
		assert_true(json_array_size(report_rows(report, .label = "command=timed exit")));
	return batch.ns;
}

static double reader_ns_per_exec(bool has_labels)
{
	const struct report *report = bpfstat_report(
		WATCH "%s -- actor repeat=%d [ fork [ exec=text actor exit=0 # ] join ]",
		has_labels ? LABELS : "", EXECS_FOR_READER);

	return (double)member_integer(json_object_get(report->run, "overhead"), "cpu_ns") /
	       EXECS_FOR_READER;
}

void bench_labels(int rounds)
{
	static struct samples without, added, added_to_reader;
	const struct workload *workload = timed_workload("exec");
	double before = time_exec(workload, false);

	for (int round = 0; round < rounds; round++) {
		const double with = time_exec(workload, true), after = time_exec(workload, false);

		samples_add(&without, after);
		samples_add(&added, with - (before + after) / 2);
		before = after;
	}
	for (int round = 0; round < READER_ROUNDS; round++)
		samples_add(&added_to_reader, reader_ns_per_exec(true) - reader_ns_per_exec(false));

	print_heading("ns per fork, exec and wait");
	print_samples("under bpfstat -a", &without);
	print_samples("added by all labels", &added);
	print_samples("added to bpfstat's own CPU time", &added_to_reader);
	print_ratio_target("all labels, % of a fork and exec without them", 100, &added, &without,
			   2);
}
