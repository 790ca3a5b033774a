// SPDX-License-Identifier: MIT
#include "commands/doctor/pmus.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "events/pmu/event.h"

#define VIRTUAL_PMU_CURE "in a virtual machine, pass the PMU through (QEMU: -cpu host,pmu=on)"
#define FILTER_CURE \
	"a hypervisor may filter them; allow them there, or use a machine with the whole PMU"

static bool has_verdict(const struct pmu_check *check, enum verdict verdict)
{
	return check->results[PROBE_CYCLES].verdict == verdict ||
	       check->results[PROBE_INSTRUCTIONS].verdict == verdict;
}

static void describe_untried(struct finding *finding, bool is_denied)
{
	finding->status = FINDING_UNKNOWN;
	if (is_denied) {
		finding_describe(finding, "this user may not try it");
		error_hint(&finding->text, "run with sudo");
		return;
	}
	finding_describe(finding,
			 "no counter was free, or none of its CPUs is open to this process");
	error_hint(&finding->text, "end other profilers, and run without taskset or a cpuset");
}

/* "0 branches, 0 branch-misses", or NULL if no probe is stuck. For the caller to free. */
static char *list_stuck(const struct pmu_check *check, size_t probe_count)
{
	char *list = NULL;

	for (size_t i = 0; i < probe_count; i++) {
		char *before = list;

		if (check->results[i].verdict != VERDICT_STUCK)
			continue;
		list = xasprintf("%s%s%" PRIu64 " %s", before ? before : "", before ? ", " : "",
				 check->results[i].count, probes[i].event);
		free(before);
	}
	return list;
}

static void describe_core(struct finding *finding, const struct pmu_check *check)
{
	const bool has_cycles = check->results[PROBE_CYCLES].verdict == VERDICT_COUNTS;
	const bool has_instructions = check->results[PROBE_INSTRUCTIONS].verdict == VERDICT_COUNTS;
	const bool is_dead = has_verdict(check, VERDICT_STUCK) && !has_cycles && !has_instructions;
	char *stuck = list_stuck(check, is_dead ? DEFAULT_PROBE_COUNT : PROBE_COUNT);

	if (stuck) {
		finding->status = FINDING_WARNING;
		finding_describe(
			finding,
			"claims to run, but counted %s in loops that cause them; such readings are reported as suspect",
			stuck);
		error_hint(&finding->text, "%s", is_dead ? VIRTUAL_PMU_CURE : FILTER_CURE);
	} else if (has_cycles || has_instructions) {
		finding_describe(finding, "counts %s%s%s", has_cycles ? "cycles" : "",
				 has_cycles && has_instructions ? " and " : "",
				 has_instructions ? "instructions" : "");
	} else if (has_verdict(check, VERDICT_DENIED) || has_verdict(check, VERDICT_UNTESTED)) {
		describe_untried(finding, has_verdict(check, VERDICT_DENIED));
	} else {
		finding->status = FINDING_WARNING;
		finding_describe(
			finding, "%s",
			finding->pmu ?
				"opens neither cycles nor instructions" :
				"this machine has no PMU, so no cycles, instructions or cache events");
		error_hint(&finding->text, VIRTUAL_PMU_CURE);
	}
	free(stuck);
}

static void report_free_counters(struct doctor *doctor, const char *pmu,
				 const struct pmu_capacity *capacity)
{
	struct finding finding = { .check = "pmu-counters", .pmu = pmu };
	long watchdog = 0;

	finding.capacity.counters = capacity->counters;
	finding.capacity.free_counters = capacity->free_counters;
	finding_describe(&finding, "%d of %d counters are free; more events take turns",
			 capacity->free_counters, capacity->counters);
	if (capacity->free_counters < capacity->counters) {
		file_read_long(&watchdog, "/proc/sys/kernel/nmi_watchdog");
		finding.status = FINDING_WARNING;
		error_hint(
			&finding.text, "%send the programs that pin counters",
			watchdog ?
				"`sysctl kernel.nmi_watchdog=0` frees the watchdog's; for the rest, " :
				"");
	}
	doctor_report(doctor, &finding);
}

/* Counting has no period, so neither answer is a warning. */
static void report_period(struct doctor *doctor, const char *pmu, uint64_t period)
{
	struct finding finding = { .check = "pmu-period", .pmu = pmu };

	finding.capacity.smallest_period = period;
	if (period)
		finding_describe(&finding,
				 "accepts sampling periods from %" PRIu64 "; counting needs none",
				 period);
	else
		finding_describe(&finding, "accepts no sampling period; counting needs none");
	doctor_report(doctor, &finding);
}

static void examine_core(struct doctor *doctor, const struct pmus *pmus, const struct pmu *pmu)
{
	struct finding finding = { .check = "pmu", .pmu = pmu ? pmu->name : NULL };
	struct pmu_check check = { .pmus = pmus, .pmu = pmu };
	struct pmu_capacity capacity;

	for (size_t probe = 0; probe < PROBE_COUNT; probe++)
		pmu_check_probe(&check, probe);
	/* sysfs names none, and the kernel would not say otherwise. */
	if (!pmu && pmus->count && has_verdict(&check, VERDICT_DENIED))
		for (size_t probe = 0; probe < PROBE_COUNT; probe++)
			check.results[probe].verdict = VERDICT_ABSENT;
	describe_core(&finding, &check);
	doctor_report(doctor, &finding);

	capacity = pmu_check_capacity(pmus, pmu);
	if (!capacity.counters)
		return;
	report_free_counters(doctor, finding.pmu, &capacity);
	report_period(doctor, finding.pmu, capacity.smallest_period);
}

/* A loop need not move any event of such a PMU, so only one that does move proves something. */
static void describe_other(struct finding *finding, const struct pmus *pmus, const struct pmu *pmu,
			   const struct directory *events)
{
	bool is_denied = false;

	for (size_t i = 0; i < events->count; i++) {
		struct term term = { .name = events->names[i] };
		struct loop_result result;
		struct pmu_event event;
		struct error ignored;

		if (pmu_event_encode(&event, pmu, &(struct terms){ .items = &term, .count = 1 },
				     &ignored))
			continue;
		free(event.canonical);
		result = pmu_check_event(pmus, pmu, event.code);
		if (result.count) {
			finding_describe(finding, "counts %s", term.name);
			return;
		}
		is_denied |= result.verdict == VERDICT_DENIED;
	}
	if (is_denied) {
		describe_untried(finding, true);
		return;
	}
	finding->status = FINDING_UNKNOWN;
	finding_describe(finding, "none of its events moved in a busy loop, which may be true");
	error_hint(&finding->text, "count one on a workload that is known to cause it");
}

static void examine_other(struct doctor *doctor, const struct pmus *pmus, const struct pmu *pmu)
{
	struct finding finding = { .check = "pmu", .pmu = pmu->name };
	struct directory events = pmu_events(pmu);

	/* Those without named events are the kernel's own: software, tracepoint, uprobe. */
	if (events.count) {
		describe_other(&finding, pmus, pmu, &events);
		doctor_report(doctor, &finding);
	}
	directory_free(&events);
}

static void report_shared(struct doctor *doctor, const struct pmu *first, size_t count)
{
	struct finding finding = { .check = "shared-pmus" };

	if (count == 1)
		finding_describe(&finding,
				 "%s counts for a socket or device; bpfstat leaves it to perf",
				 first->name);
	else
		finding_describe(
			&finding,
			"%zu, such as %s, count for a socket or device; bpfstat leaves them to perf",
			count, first->name);
	doctor_report(doctor, &finding);
}

void doctor_examine_pmus(struct doctor *doctor)
{
	struct pmus *pmus = pmus_discover(NULL);
	const struct pmu *first_shared = NULL;
	size_t shared_count = 0;

	if (!pmus->core_count)
		examine_core(doctor, pmus, NULL);
	for (const struct pmu *pmu = pmus->items; pmu < pmus->items + pmus->count; pmu++) {
		if (pmu->is_core)
			examine_core(doctor, pmus, pmu);
		else if (!pmu_is_shared(pmu))
			examine_other(doctor, pmus, pmu);
		else if (!shared_count++)
			first_shared = pmu;
	}
	if (first_shared)
		report_shared(doctor, first_shared, shared_count);
	pmus_free(pmus);
}
