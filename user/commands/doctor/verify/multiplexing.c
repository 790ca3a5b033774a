// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/multiplexing.h"

#include "base/clock.h"
#include "commands/doctor/verify/estimates.h"

static const struct turn_check {
	const char *name;
	load_piece *load;
	uint64_t busy_ns;
	estimates_judge *judge;
} checks[] = {
	{ "multiplexing", load_loop, 250 * NS_PER_MS, estimates_judge_values },
	/* On a steady load the estimates are so good that even a margin of 0 would hold. */
	{ "margins", load_phases, 750 * NS_PER_MS, estimates_judge_margins },
};

/* Half as many again, and more for the counters that serve one event only. */
static size_t choose_copies(const struct site *site)
{
	const size_t counters = (size_t)pmu_check_capacity(site->pmus, site->pmu).counters;
	const size_t copies = counters + counters / 2 + 2;

	return copies < COUNTER_LIMIT ? copies : COUNTER_LIMIT;
}

static void run_until_judged(struct trial *trial, const struct turn_check *check,
			     struct finding *finding)
{
	const struct job job = { .load = check->load, .threads = 1, .busy_ns = check->busy_ns };
	struct attempts attempts = { 0 };
	struct estimates run;

	do {
		if (trial_run(trial, &job, finding))
			return;
		run = (struct estimates){ .copies = trial_measurements(trial, 0),
					  .count = trial->events.count,
					  .truth = trial->workers[0].known[KNOWN_INSTRUCTIONS] };
	} while (check->judge(finding, &attempts, &run));
}

bool verify_multiplexing(struct doctor *doctor, const struct site *site)
{
	const size_t copies = choose_copies(site);
	struct site one_cpu = *site;
	bool all_passed = true;

	one_cpu.cpus = (struct cpu_list){ 0 };
	cpu_list_add(&one_cpu.cpus, cpu_list_next(&site->cpus, 0));
	for (const struct turn_check *check = checks; check < checks + ARRAY_SIZE(checks);
	     check++) {
		struct finding finding = site_finding(site, check->name, "instructions:u");
		struct trial trial;

		if (!trial_open(&trial, &one_cpu, finding.event, copies, &finding))
			run_until_judged(&trial, check, &finding);
		trial_close(&trial);
		doctor_report(doctor, &finding);
		all_passed &= finding.status == FINDING_OK;
	}
	return all_passed;
}
