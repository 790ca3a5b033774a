// SPDX-License-Identifier: MIT
#include "store/reading/selection.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/parse.h"
#include "model/readings/samples.h"
#include "model/readings/states.h"
#include "model/readings/usage.h"
#include "store/reading/cgroup_choice.h"

struct selection {
	const struct target *target;
	struct event_set events;
	struct cgroup_choice cgroups;
	bool has_found_any;

	uint8_t *rests; /* an enum wait for each slot */
	size_t rest_capacity;
	uint64_t resting[WAIT_COUNT];

	struct thread_sample *threads;
	size_t thread_capacity;
	struct cpu_sample *cpus;
	size_t cpu_capacity;
	struct usage total;
	struct usage doubt;
	struct reading zeros[EVENT_LIMIT];
	struct reading total_readings[EVENT_LIMIT];
	struct reading doubt_readings[EVENT_LIMIT];
};

struct selection *selection_new(const struct target *target, const struct event_set *events)
{
	struct selection *selection = xcalloc(1, sizeof(*selection));

	selection->target = target;
	selection->events = *events;
	selection->total.readings = selection->total_readings;
	selection->doubt.readings = selection->doubt_readings;
	cgroup_choice_init(&selection->cgroups, target);
	return selection;
}

void selection_free(struct selection *selection)
{
	if (!selection)
		return;
	cgroup_choice_free(&selection->cgroups);
	usage_release(&selection->total);
	free(selection->rests);
	free(selection->threads);
	free(selection->cpus);
	free(selection);
}

static enum match judge(struct selection *selection, const struct thread_sample *sample)
{
	const struct target *target = selection->target;

	if (target->kind == TARGET_CGROUPS)
		return cgroup_choice_judge(&selection->cgroups, sample);
	return ids_contain(target->pids, target->pid_count, sample->identity.pid) ||
			       ids_contain(target->tids, target->tid_count, sample->identity.tid) ?
		       MATCH_YES :
		       MATCH_NO;
}

static void set_rest(struct selection *selection, uint32_t slot, enum wait rest)
{
	selection->rests = xreserve_zeroed(selection->rests, &selection->rest_capacity,
					   (size_t)slot + 1, sizeof(*selection->rests));
	selection->resting[selection->rests[slot]]--;
	selection->rests[slot] = (uint8_t)rest;
	selection->resting[rest]++;
}

static void take_threads(struct selection *selection, struct snapshot *snapshot)
{
	size_t count = 0;

	selection->threads = xreserve(selection->threads, &selection->thread_capacity,
				      snapshot->thread_count + 1, sizeof(*selection->threads));
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		const struct thread_sample *sample = &snapshot->threads[i];
		const enum match match = judge(selection, sample);
		struct usage counts = sample->usage;

		set_rest(selection, sample->slot, WAIT_NONE);
		if (match == MATCH_UNKNOWN)
			usage_doubt(&selection->total, &counts, REASON_UNNAMED_CGROUP,
				    selection->events.count);
		if (match != MATCH_YES)
			continue;
		/* Fits of no CPU leave room for the threads' errors to add up. */
		if (counts.samples && !selection->total.samples)
			selection->total.samples = samples_new(counts.samples->event_count,
							       counts.samples->basis_count);
		counts.samples = NULL;
		usage_add(&selection->total, &counts, selection->events.count);
		selection->threads[count++] = *sample;
	}
	for (enum wait sleep = FIRST_SLEEP; sleep < WAIT_COUNT; sleep++)
		if (selection->resting[sleep])
			states_add_rest(&selection->events, &selection->total, sleep,
					selection->resting[sleep] * snapshot->counted_ns);
	for (size_t i = 0; i < count; i++)
		set_rest(selection, selection->threads[i].slot, selection->threads[i].rest);
	snapshot->threads = selection->threads;
	snapshot->thread_count = count;
	selection->has_found_any |= count;
}

/* A move leaves in doubt which cgroup earned something, not which thread. */
static bool is_beside_the_point(const struct selection *selection, unsigned int reasons)
{
	return selection->target->kind == TARGET_TASKS && reasons == REASON_CGROUP_MOVE;
}

/* What had no account, or went unseen altogether, may have been the selected threads'. */
static void take_doubts(struct selection *selection, const struct cpu_sample *cpu)
{
	const size_t event_count = selection->events.count;
	unsigned int reasons = 0;

	for (size_t i = 0; i < event_count; i++)
		reasons |= cpu->unattributed.readings[i].reasons;
	if (cpu->unattributed.slices || !is_beside_the_point(selection, reasons)) {
		usage_doubt(&selection->total, &cpu->unattributed, REASON_TABLE_FULL, event_count);
		usage_doubt(&selection->doubt, &cpu->unattributed, REASON_TABLE_FULL, event_count);
	}
	for (size_t i = 0; i < event_count; i++) {
		const struct reading *whole = &cpu->total.readings[i];

		if (whole->margin == MARGIN_UNKNOWN &&
		    !is_beside_the_point(selection, whole->reasons))
			reading_add(&selection->total.readings[i],
				    &(struct reading){ .reasons = whole->reasons,
						       .margin = MARGIN_UNKNOWN });
	}
}

/* No thread knows its CPUs, so the first stands for all. */
void selection_apply(struct selection *selection, struct snapshot *snapshot)
{
	const struct usage nothing = { .readings = selection->zeros };

	usage_clear(&selection->total, selection->events.count);
	usage_clear(&selection->doubt, selection->events.count);
	take_threads(selection, snapshot);
	selection->cpus = xreserve(selection->cpus, &selection->cpu_capacity,
				   snapshot->cpu_count + 1, sizeof(*selection->cpus));
	for (size_t i = 0; i < snapshot->cpu_count; i++) {
		take_doubts(selection, &snapshot->cpus[i]);
		selection->cpus[i] =
			(struct cpu_sample){ snapshot->cpus[i].cpu, nothing, nothing, nothing };
	}
	selection->cpus[0].total = selection->total;
	selection->cpus[0].unattributed = selection->doubt;
	snapshot->cpus = selection->cpus;
	snapshot->has_idle = false;
	snapshot->matches = selection->cgroups.matches;
	snapshot->match_count = selection->cgroups.match_count;
}

void selection_forget(struct selection *selection)
{
	if (selection->rests)
		memset(selection->rests, 0, selection->rest_capacity);
	memset(selection->resting, 0, sizeof(selection->resting));
}

bool selection_has_found_any(const struct selection *selection)
{
	return selection->has_found_any;
}
