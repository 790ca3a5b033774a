// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/verify.h"

#include <sched.h>

#include "commands/doctor/read_cost.h"
#include "commands/doctor/verify/conclusion.h"
#include "commands/doctor/verify/counts.h"
#include "commands/doctor/verify/multiplexing.h"
#include "commands/doctor/verify/other_events.h"

/* Enough to move between, and few enough that the threads must share them. */
#define SITE_CPUS 2

static void report_untried(struct doctor *doctor, const struct site *site, const char *check,
			   const char *why, const char *cure)
{
	struct finding finding = site_finding(site, check, NULL);

	finding_describe(&finding, "not tried%s", why);
	conclude_unknown(&finding, cure);
	doctor_report(doctor, &finding);
}

/* From the present CPU on, which the scheduler found to have room. False if there is none. */
static bool choose_cpus(struct site *site)
{
	cpu_set_t allowed[CPU_LIST_LIMIT / CPU_SETSIZE];
	const int first = sched_getcpu();
	int count = 0;

	site->cpus = (struct cpu_list){ 0 };
	if (first < 0 || sched_getaffinity(0, sizeof(allowed), allowed))
		return false;
	for (int i = 0; i < CPU_LIST_LIMIT && count < SITE_CPUS; i++) {
		const int cpu = (first + i) % CPU_LIST_LIMIT;

		if (CPU_ISSET_S((size_t)cpu, sizeof(allowed), allowed) &&
		    pmu_covers(site->pmu, cpu)) {
			cpu_list_add(&site->cpus, cpu);
			count++;
		}
	}
	return count;
}

static bool lacks(const struct site *site, uint64_t config)
{
	const struct event_code code = { PERF_TYPE_HARDWARE, { config } };

	return pmu_check_event(site->pmus, site->pmu, code).verdict == VERDICT_ABSENT;
}

static void report_read_cost(struct doctor *doctor, const struct site *site)
{
	const struct job job = { .load = load_loop, .threads = 1, .pieces = 1 };
	struct finding finding = site_finding(site, "read-cost", NULL);
	struct trial trial;

	if (!trial_open(&trial, site, "instructions:u", 1, &finding) &&
	    !trial_run(&trial, &job, &finding))
		doctor_describe_read_cost(&finding, &trial.source->run, &trial.report->overhead);
	trial_close(&trial);
	doctor_report(doctor, &finding);
}

/* Returns whether it counts and estimates instructions right. Adds one of its CPUs to `tried`. */
static bool verify_core_type(struct doctor *doctor, struct site site, struct cpu_list *tried)
{
	if (!choose_cpus(&site)) {
		report_untried(doctor, &site, "hardware",
			       ", since none of its CPUs is open to this process",
			       "run without taskset or a cpuset");
		return false;
	}
	if (lacks(&site, PERF_COUNT_HW_INSTRUCTIONS) && lacks(&site, PERF_COUNT_HW_CPU_CYCLES)) {
		report_untried(
			doctor, &site, "hardware",
			" without a PMU: instructions, branches, cycles, multiplexing and margins",
			"run this on a machine that has one");
		return false;
	}
	cpu_list_add(tried, cpu_list_next(&site.cpus, 0));
	verify_other_events(doctor, &site);
	if (!verify_hardware_counts(doctor, &site)) {
		report_untried(doctor, &site, "multiplexing",
			       ", nor were margins and the cost of a read",
			       "these need `known-count` and `user-mode` to pass on instructions");
		return false;
	}
	report_read_cost(doctor, &site);
	return verify_multiplexing(doctor, &site);
}

static bool verify_hardware(struct doctor *doctor, struct site site)
{
	const struct pmus *pmus = site.pmus;
	struct cpu_list tried = { 0 };
	bool all_passed = true;

	if (!pmus->core_count)
		return verify_core_type(doctor, site, &tried);
	for (site.pmu = pmus->items; site.pmu < pmus->items + pmus->count; site.pmu++)
		if (site.pmu->is_core)
			all_passed &= verify_core_type(doctor, site, &tried);
	if (cpu_list_count(&tried) < 2)
		return all_passed;
	site.pmu = NULL;
	site.cpus = tried;
	return verify_moves_between_core_types(doctor, &site) && all_passed;
}

/* Stands between the checks and the doctor, to count their findings. */
struct examiner {
	struct doctor doctor; /* first */
	struct doctor *reports_to;
	struct verification result;
};

static void count_finding(struct doctor *doctor, const struct finding *finding)
{
	struct examiner *examiner = (struct examiner *)doctor;

	/* A cost is neither right nor wrong. */
	examiner->result.passed += finding->status == FINDING_OK && finding->event;
	examiner->result.failed += finding->status == FINDING_FAILED;
	examiner->result.untried += finding->status == FINDING_UNKNOWN;
	doctor_report(examiner->reports_to, finding);
}

struct verification doctor_verify(struct doctor *doctor)
{
	struct examiner examiner = { .doctor.report = count_finding, .reports_to = doctor };
	struct pmus *pmus = pmus_discover(NULL);
	struct site site = { .open_source = collector_open, .pmus = pmus };

	if (doctor->has_failure || !choose_cpus(&site)) {
		report_untried(&examiner.doctor, &site, "verify", "",
			       "cure what failed above, then ask again");
	} else {
		verify_software_counts(&examiner.doctor, &site);
		examiner.result.is_pmu_verified =
			verify_hardware(&examiner.doctor, site) && !examiner.result.failed;
	}
	pmus_free(pmus);
	return examiner.result;
}
