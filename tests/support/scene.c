// SPDX-License-Identifier: MIT
#include "support/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "model/readings/samples.h"

/* Few, so that accounts often take over each other's. */
#define SCENE_SLOTS 8

static void clear_slices(struct scene *scene)
{
	for (size_t i = 0; i < scene->snapshot.thread_count; i++) {
		label_set_release(scene->threads[i].labels);
		free(scene->threads[i].usage.readings);
		free(scene->threads[i].usage.samples);
	}
	scene->snapshot.thread_count = 0;
	memset(scene->cpu_readings, 0, sizeof(scene->cpu_readings));
	for (int cpu = 0; cpu < SCENE_CPUS; cpu++) {
		free(scene->cpus[cpu].total.samples);
		scene->cpus[cpu] = (struct cpu_sample){
			.cpu = cpu,
			.total.readings = scene->cpu_readings[cpu][0],
			.idle.readings = scene->cpu_readings[cpu][1],
			.unattributed.readings = scene->cpu_readings[cpu][2],
		};
	}
}

static void free_scene(void *subject)
{
	struct scene *scene = subject;

	clear_slices(scene);
	free(scene->threads);
	free(scene);
}

struct scene *scene_new(void)
{
	struct scene *scene = xcalloc(1, sizeof(*scene));

	scene->events.infos = scene->infos;
	scene->snapshot = (struct snapshot){
		.time_ns = NS_PER_SECOND,
		.period_ns = NS_PER_SECOND,
		.counted_ns = NS_PER_SECOND,
		.cpus = scene->cpus,
		.cpu_count = 1,
	};
	clear_slices(scene);
	test_defer(free_scene, scene);
	return scene;
}

struct event_info *scene_event(struct scene *scene, const char *key, enum event_role role)
{
	const size_t index = scene->events.count++;

	assert_true(index < SCENE_EVENTS);
	scene->infos[index] = (struct event_info){
		.key = key,
		.label = key,
		.canonical = key,
		.unit = "",
		.scale = 1,
		.role = role,
		.group = (int)index,
		.is_time =
			role == ROLE_TASK_CLOCK || role == ROLE_CPU_CLOCK || role == ROLE_DURATION,
	};
	scene->infos[index].has_counter = !scene->infos[index].is_time;
	return &scene->infos[index];
}

static void add_up(uint64_t *sum, uint64_t part)
{
	if (__builtin_add_overflow(*sum, part, sum))
		*sum = UINT64_MAX;
}

/* Not with the model's own sums, which are under test. */
static void charge(struct usage *usage, const struct slice *slice, bool is_total)
{
	const bool has_margins = !is_total || slice->total_reasons;

	add_up(&usage->on_cpu_ns, slice->ns);
	add_up(&usage->on_cpu_margin_ns, has_margins ? slice->margin_ns : 0);
	usage->slices += slice->ns != 0;
	samples_extend(&usage->samples, slice->samples);
	for (size_t i = 0; i < SCENE_EVENTS; i++) {
		struct reading *sum = &usage->readings[i];

		add_up(&sum->count, slice->readings[i].count);
		add_up(&sum->enabled_ns, slice->readings[i].enabled_ns);
		add_up(&sum->running_ns, slice->readings[i].running_ns);
		add_up(&sum->slices_with_gap, slice->readings[i].slices_with_gap);
		add_up(&sum->margin, has_margins ? slice->readings[i].margin : 0);
		sum->reasons |= is_total ? slice->total_reasons : slice->readings[i].reasons;
	}
}

static struct usage *open_account(struct scene *scene, const struct slice *slice)
{
	const int32_t tid = slice->tid ? slice->tid : (int32_t)slice->serial;
	const int32_t pid = slice->pid ? slice->pid : tid;
	const char *comm = slice->comm ? slice->comm : "thread";
	struct thread_sample *sample;

	scene->threads = xreserve(scene->threads, &scene->thread_capacity,
				  scene->snapshot.thread_count + 1, sizeof(*sample));
	sample = &scene->threads[scene->snapshot.thread_count++];
	*sample = (struct thread_sample){
		.identity = { .serial = slice->serial, .pid = pid, .tid = tid, .ppid = 1 },
		.slot = (uint32_t)(slice->account % SCENE_SLOTS),
		.account = slice->account ? slice->account : 1 + (slice->state != ACCOUNT_MOVED),
		.state = slice->state,
		.ends_process = slice->ends_process,
		.cgroup = slice->cgroup,
		.ended_ns = slice->ended_ns,
		.usage.readings = xcalloc(SCENE_READINGS, sizeof(struct reading)),
	};
	sample->identity.process =
		(struct process_key){ slice->start_ns, (uint32_t)pid, slice->program };
	if (label_values_compare(&slice->labels, label_set_values(NULL)))
		sample->labels = label_set_new(&slice->labels);
	snprintf(sample->identity.comm, THREAD_NAME_SIZE, "%s", comm);
	snprintf(sample->identity.process_comm, THREAD_NAME_SIZE, "%s",
		 slice->process_comm ? slice->process_comm : comm);
	scene->snapshot.threads = scene->threads;
	return &sample->usage;
}

void scene_add(struct scene *scene, const struct slice *slice)
{
	struct cpu_sample *cpu = &scene->cpus[slice->cpu];

	if ((size_t)slice->cpu >= scene->snapshot.cpu_count)
		scene->snapshot.cpu_count = (size_t)slice->cpu + 1;
	scene->snapshot.has_idle |= slice->owner == OWNER_IDLE;
	charge(&cpu->total, slice, true);
	if (slice->owner == OWNER_THREAD)
		charge(open_account(scene, slice), slice, false);
	else
		charge(slice->owner == OWNER_IDLE ? &cpu->idle : &cpu->unattributed, slice, false);
}

void scene_advance(struct scene *scene)
{
	clear_slices(scene);
	scene->snapshot.time_ns += scene->snapshot.period_ns;
}
