// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/counts.h"

#include <math.h>

#include "commands/doctor/verify/conclusion.h"
#include "events/syntax/modifiers.h"
#include "report/table/quantity.h"

#define PIECES 8
/* A run in which the kernel missed a switch proves nothing about the threads that it marks. */
#define MOST_RUNS 8

/* A count passes within `share` of the truth, and `slack` for falling asleep and waking. */
struct count_check {
	const char *name;
	const char *event;
	load_piece *load;
	enum known_count known; /* the truth, unless there is an own counter */
	const struct event_code *own_counter;
	double share;
	uint64_t slack;
};

#define SOFTWARE(config) (&(const struct event_code){ PERF_TYPE_SOFTWARE, { config } })
#define HARDWARE(config) (&(const struct event_code){ PERF_TYPE_HARDWARE, { config } })

static const struct count_check software_checks[] = {
	{ "known-count", "page-faults", load_faults, KNOWN_FAULTS, .slack = 16 },
	{ "own-counter", "page-faults", load_faults,
	  .own_counter = SOFTWARE(PERF_COUNT_SW_PAGE_FAULTS), .slack = 16 },
	{ "own-counter", "context-switches", load_naps,
	  .own_counter = SOFTWARE(PERF_COUNT_SW_CONTEXT_SWITCHES), .slack = 8 },
};

static const struct count_check known_instructions = {
	"known-count",      "instructions:u",     load_loop,
	KNOWN_INSTRUCTIONS, .share = KNOWN_SHARE, .slack = 2000
};

/* The share is for the instructions that cause the faults. */
static const struct count_check user_mode = { "user-mode", "instructions:u", load_loop_and_faults,
					      KNOWN_INSTRUCTIONS, .share = 0.02 };

static const struct count_check hardware_checks[] = {
	{ "known-count", "branches:u", load_loop, KNOWN_BRANCHES, .share = KNOWN_SHARE,
	  .slack = 500 },
	/* PMUs differ on what a miss is. This tells misses from nothing, and from all branches. */
	{ "known-count", "branch-misses:u", load_coin_tosses, KNOWN_BRANCH_MISSES, .share = 0.75 },
	{ "own-counter", "instructions:u", load_loop,
	  .own_counter = HARDWARE(PERF_COUNT_HW_INSTRUCTIONS), .share = 0.0001, .slack = 2000 },
	/* A thread wakes with cold caches. */
	{ "own-counter", "cycles:u", load_loop, .own_counter = HARDWARE(PERF_COUNT_HW_CPU_CYCLES),
	  .share = 0.01, .slack = 100000 },
};

/* What the runs so far have shown. */
struct evidence {
	bool is_compared[WORKER_LIMIT];
	size_t compared;
	struct compared_count worst;
	double worst_excess;  /* its error, as a multiple of what is allowed */
	const char *obstacle; /* why a thread was last left out */
	enum reason reason;
	bool is_worth_repeating;
};

static uint64_t allowance(const struct count_check *check, uint64_t truth)
{
	return (uint64_t)(check->share * (double)truth) + check->slack;
}

static void weigh(struct evidence *evidence, const struct count_check *check,
		  const struct trial *trial, size_t worker)
{
	const struct measurement *measurement = trial_measurements(trial, worker);
	const struct worker_result *result = &trial->workers[worker];
	const struct perf_reading *own = &result->own_counter;
	const uint64_t truth = check->own_counter ? own->count : result->known[check->known];
	double excess;

	/* Only `exact` is a promise. What is suspect has no value, and fails as a zero. */
	if (measurement->status != STATUS_EXACT && measurement->status != STATUS_SUSPECT) {
		evidence->obstacle = "the readings were marked";
		evidence->reason = measurement->reason;
		evidence->is_worth_repeating |= measurement->reason == REASON_MISSED_SWITCH;
		return;
	}
	if (own->running_ns < own->enabled_ns) {
		evidence->obstacle = "the threads' own counters had gaps";
		evidence->reason = REASON_NONE;
		return;
	}
	/* Every load causes its event, so two zeros do not agree. */
	excess = truth ? fabs((double)measurement->value - (double)truth) /
				 (double)allowance(check, truth) :
			 INFINITY;
	if (!evidence->compared || excess > evidence->worst_excess) {
		evidence->worst = (struct compared_count){ true, measurement->value, truth };
		evidence->worst_excess = excess;
	}
	evidence->compared += !evidence->is_compared[worker];
	evidence->is_compared[worker] = true;
}

static int gather(struct evidence *evidence, const struct count_check *check, struct trial *trial,
		  struct finding *finding)
{
	struct event_encoding encoding = { .excluded = MODIFIER_GUEST };
	struct job job = { .load = check->load, .threads = WORKER_LIMIT, .pieces = PIECES };

	/* From its number, so that it owes nothing to how the name was resolved. */
	if (check->own_counter) {
		if (check->own_counter->type == PERF_TYPE_HARDWARE)
			encoding.excluded |= modifiers_excluded(MODIFIER_USER);
		encoding_add(&encoding, trial->site->pmus, trial->site->pmu, *check->own_counter);
		job.own_counter = &encoding;
	}
	for (int run = 0; run < MOST_RUNS; run++) {
		if (trial_run(trial, &job, finding))
			return -1;
		evidence->is_worth_repeating = false;
		for (size_t i = 0; i < job.threads; i++)
			weigh(evidence, check, trial, i);
		if (!evidence->is_worth_repeating || evidence->compared == job.threads ||
		    evidence->worst_excess > 1)
			break;
	}
	return 0;
}

static void describe(struct finding *finding, const struct count_check *check,
		     const struct evidence *evidence)
{
	const struct compared_count *worst = &evidence->worst;

	if (!evidence->compared) {
		conclude_hindered(finding, evidence->obstacle, evidence->reason);
		return;
	}
	finding->comparison = *worst;
	finding_describe(finding, "counted %s, expected %s within %s, in the worst of %zu threads",
			 quantity_exact(worst->counted).text, quantity_exact(worst->expected).text,
			 quantity_exact(allowance(check, worst->expected)).text,
			 evidence->compared);
	if (evidence->worst_excess <= 1)
		conclude_right(finding);
	else
		conclude_wrong(finding);
}

static bool passes(struct doctor *doctor, const struct site *site, const struct count_check *check)
{
	struct finding finding = site_finding(site, check->name, check->event);
	struct evidence evidence = { 0 };
	struct trial trial;

	if (!trial_open(&trial, site, check->event, 1, &finding) &&
	    !gather(&evidence, check, &trial, &finding))
		describe(&finding, check, &evidence);
	trial_close(&trial);
	doctor_report(doctor, &finding);
	return finding.status == FINDING_OK;
}

void verify_software_counts(struct doctor *doctor, const struct site *site)
{
	for (size_t i = 0; i < ARRAY_SIZE(software_checks); i++)
		passes(doctor, site, &software_checks[i]);
}

bool verify_hardware_counts(struct doctor *doctor, const struct site *site)
{
	const bool counts_instructions = passes(doctor, site, &known_instructions);
	const bool tells_modes_apart = passes(doctor, site, &user_mode);

	for (size_t i = 0; i < ARRAY_SIZE(hardware_checks); i++)
		passes(doctor, site, &hardware_checks[i]);
	return counts_instructions && tells_modes_apart;
}

bool verify_moves_between_core_types(struct doctor *doctor, const struct site *site)
{
	struct count_check check = known_instructions;

	check.name = "core-types";
	return passes(doctor, site, &check);
}
