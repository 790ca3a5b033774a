// SPDX-License-Identifier: MIT
#include "support/restless_host.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define THREADS 3
#define PROCESS_LIMIT 4
#define FAULTS 0
#define TASK_CLOCK 1
#define EVENT_OF(wait) (1 + (wait))
#define ONE_IN(count) (random_below(stage->random, count) == 0)
#define ANY_OF(array) (array)[random_below(stage->random, ARRAY_SIZE(array))]

static const char *const event_keys[RESTLESS_EVENTS] = {
	"faults",     "task-clock", "runqueue-wait", "throttled-time", "disk-wait",
	"futex-wait", "fd-wait",    "timer-wait",    "kernel-wait",    "other-wait",
};

static const char *const comms[] = { "main", "io-1", "io-22", "gc", "a \"b\"" };
static const char *const cgroups[] = { "/", "/web", "/web/api", "/db" };
static const char *const users[] = { "root", "www", "postgres" };

/* Its serial is 0 while there is no such thread. */
struct actor {
	struct slice slice;
	enum wait rest;
	struct slice left; /* an account whose closing is told a second late, if it has a serial */
};

struct stage {
	struct random *random;
	struct restless_host host;
	size_t truth_capacity;
	struct actor actors[PROCESS_LIMIT][THREADS]; /* a process's first is its leader */
	uint64_t last_account;
	int32_t last_tid;
	struct scene *scene;
};

static struct lived_second *live(struct stage *stage, const struct slice *slice)
{
	struct restless_host *host = &stage->host;

	host->truth = xreserve(host->truth, &stage->truth_capacity, host->truth_count + 1,
			       sizeof(*host->truth));
	host->truth[host->truth_count] =
		(struct lived_second){ host->script->count - 1, slice->serial, slice->pid,
				       slice->tid, .cgroup = slice->cgroup };
	return &host->truth[host->truth_count++];
}

static void add_waits(struct usage *usage, const struct lived_second *lived)
{
	for (enum wait wait = WAIT_RUNQUEUE; wait < WAIT_COUNT; wait++) {
		struct reading *reading = &usage->readings[EVENT_OF(wait)];
		const uint64_t awake_ns = lived->counts[TASK_CLOCK];

		reading->count += lived->counts[EVENT_OF(wait)];
		reading->enabled_ns += wait_is_sleep(wait) ? NS_PER_SECOND : awake_ns;
		reading->running_ns = reading->enabled_ns;
	}
}

static void sleep_on(struct stage *stage, const struct actor *actor)
{
	struct lived_second *lived = live(stage, &actor->slice);

	lived->counts[EVENT_OF(actor->rest)] = NS_PER_SECOND;
	add_waits(&stage->scene->cpus[0].total, lived);
}

static void run(struct stage *stage, struct actor *actor, enum account_state state)
{
	const enum wait sleep = FIRST_SLEEP + random_below(stage->random, WAIT_COUNT - FIRST_SLEEP);
	struct lived_second *lived = live(stage, &actor->slice);
	struct scene *scene = stage->scene;
	struct slice slice = actor->slice;
	struct thread_sample *sample;

	slice.state = state;
	slice.ends_process = state == ACCOUNT_EXITED && slice.pid == slice.tid;
	slice.ended_ns = state == ACCOUNT_ALIVE ? 0 : scene->snapshot.uptime_ns;
	slice.cpu = (int)random_below(stage->random, 2);
	slice.ns = 1 + random_below(stage->random, 50 * NS_PER_MS);
	lived->has_sample = true;
	lived->counts[FAULTS] = random_below(stage->random, 1000);
	lived->counts[TASK_CLOCK] = slice.ns;
	lived->counts[EVENT_OF(WAIT_RUNQUEUE)] = random_below(stage->random, 100);
	lived->counts[EVENT_OF(sleep)] =
		NS_PER_SECOND - slice.ns - lived->counts[EVENT_OF(WAIT_RUNQUEUE)];
	slice.readings[FAULTS] = (struct reading)WHOLE(lived->counts[FAULTS], slice.ns);
	slice.readings[TASK_CLOCK] = (struct reading)WHOLE(slice.ns, slice.ns);
	if (ONE_IN(20)) {
		slice.readings[FAULTS].reasons = REASON_MISSED_SWITCH;
		slice.readings[FAULTS].margin = ONE_IN(4) ? MARGIN_UNKNOWN : 7;
	}
	scene_add(scene, &slice);
	sample = &scene->threads[scene->snapshot.thread_count - 1];
	add_waits(&sample->usage, lived);
	add_waits(&scene->cpus[slice.cpu].total, lived);
	sample->rest = actor->rest = state == ACCOUNT_ALIVE && ONE_IN(2) ? sleep : WAIT_NONE;
	if (state != ACCOUNT_ALIVE)
		actor->slice.serial = 0;
}

static void begin_program(struct stage *stage, struct actor *actor)
{
	actor->slice.serial = actor->slice.account = ++stage->last_account;
	actor->slice.labels.texts[LABEL_APP] = actor->slice.process_comm = ANY_OF(comms);
	actor->slice.labels.texts[LABEL_COMMAND] = test_format("%s -v", actor->slice.process_comm);
	actor->slice.comm = actor->slice.process_comm;
}

static void start(struct stage *stage, const struct actor *leader, struct actor *actor)
{
	if (actor != leader) {
		actor->slice = leader->slice;
		actor->slice.serial = actor->slice.account = ++stage->last_account;
		actor->slice.tid = ++stage->last_tid;
		return;
	}
	if (actor->slice.state == ACCOUNT_EXECED) {
		actor->slice.program++;
	} else {
		actor->slice = (struct slice){ .cgroup = ANY_OF(cgroups) };
		actor->slice.pid = actor->slice.tid = ++stage->last_tid;
		actor->slice.start_ns = stage->scene->snapshot.uptime_ns - NS_PER_SECOND;
		actor->slice.labels.texts[LABEL_USER] = ANY_OF(users);
	}
	actor->slice.state = ACCOUNT_ALIVE;
	begin_program(stage, actor);
}

static void close_left_account(struct stage *stage, struct actor *actor)
{
	actor->left.state = ACCOUNT_MOVED;
	if (actor->left.serial)
		scene_add(stage->scene, &actor->left);
	actor->left.serial = 0;
}

static void change(struct stage *stage, struct actor *actor)
{
	if (ONE_IN(5)) {
		actor->left = actor->slice;
		actor->slice.account = ++stage->last_account;
		actor->slice.cgroup = ANY_OF(cgroups);
		if (ONE_IN(2))
			close_left_account(stage, actor);
	}
	if (ONE_IN(4) && actor->slice.tid != actor->slice.pid)
		actor->slice.comm = ANY_OF(comms);
	if (ONE_IN(5))
		actor->slice.labels.texts[LABEL_USER] = ANY_OF(users);
}

static void act(struct stage *stage, const struct actor *leader, struct actor *actor)
{
	if (!actor->slice.serial) {
		if (actor != leader && ONE_IN(2))
			return;
		start(stage, leader, actor);
	} else if (actor->rest && !ONE_IN(4)) {
		sleep_on(stage, actor);
		return;
	} else {
		change(stage, actor);
	}
	run(stage, actor, actor != leader && ONE_IN(6) ? ACCOUNT_EXITED : ACCOUNT_ALIVE);
}

static void play_process(struct stage *stage, struct actor *actors)
{
	const bool ends = actors->slice.serial && ONE_IN(15);

	for (size_t i = 0; i < THREADS; i++)
		close_left_account(stage, &actors[i]);
	for (size_t i = 0; !ends && i < THREADS; i++)
		act(stage, actors, &actors[i]);
	if (!ends)
		return;
	for (size_t i = 1; i < THREADS; i++)
		if (actors[i].slice.serial)
			run(stage, &actors[i], ACCOUNT_EXITED);
	actors->slice.state = ONE_IN(2) ? ACCOUNT_EXECED : ACCOUNT_EXITED;
	run(stage, actors, actors->slice.state);
}

/* Once the samples no longer move. */
static void add_holdings(struct stage *stage)
{
	const size_t count = stage->scene->snapshot.thread_count;
	struct holding *holdings = test_own(xcalloc(count + 1, sizeof(*holdings)));
	struct thread_sample *samples = stage->scene->threads;

	for (size_t i = 0; i < count; i++) {
		const size_t holder = random_below(stage->random, count);

		holdings[i].holder = holder == i ? NULL : &samples[holder];
		holdings[i].ns = samples[i].usage.readings[EVENT_OF(WAIT_RUNQUEUE)].count;
		samples[i].holdings = &holdings[i];
		samples[i].holding_count = holdings[i].ns != 0;
	}
}

struct restless_host restless_host_new(struct random *random, size_t processes, size_t seconds)
{
	struct stage *stage = test_own(xcalloc(1, sizeof(*stage)));

	assert_true(processes <= PROCESS_LIMIT);
	stage->random = random;
	stage->host.script = script_new();
	stage->host.script->heeds_needs = true;
	for (size_t second = 1; second <= seconds; second++) {
		stage->scene = script_scene(stage->host.script);
		stage->scene->snapshot.uptime_ns = second * NS_PER_SECOND;
		stage->scene->snapshot.booted_ns = SCRIPT_START_NS;
		stage->scene->snapshot.losses.missed_switches = second / 3;
		scene_slice(stage->scene, .owner = OWNER_IDLE, .cpu = 1, .ns = second);
		for (size_t i = 0; i < processes; i++)
			play_process(stage, stage->actors[i]);
		add_holdings(stage);
	}
	test_own(stage->host.truth);
	return stage->host;
}

static bool is_in_excerpt(const struct lived_second *lived, const struct excerpt *excerpt)
{
	if (lived->second < excerpt->from || (excerpt->to && lived->second >= excerpt->to) ||
	    (lived->second < 64 && excerpt->left_out >> lived->second & 1))
		return false;
	return (!excerpt->pid || lived->pid == excerpt->pid) &&
	       (!excerpt->tid || lived->tid == excerpt->tid) &&
	       (!excerpt->cgroup ||
		!strncmp(lived->cgroup, excerpt->cgroup, strlen(excerpt->cgroup)));
}

static void check_row(const json_t *row, const struct restless_host *host,
		      const struct excerpt *excerpt)
{
	const uint64_t serial = json_integer_value(json_object_get(row, "serial"));
	const json_t *events = json_object_get(row, "events");
	uint64_t sums[RESTLESS_EVENTS] = { 0 };

	for (size_t i = 0; i < host->truth_count; i++) {
		const struct lived_second *lived = &host->truth[i];

		if ((serial && lived->serial != serial) || !is_in_excerpt(lived, excerpt))
			continue;
		for (size_t event = 0; event < RESTLESS_EVENTS; event++)
			sums[event] += lived->counts[event];
	}
	assert_true(json_object_size(events) > 0);
	for (size_t event = 0; event < RESTLESS_EVENTS; event++)
		if (json_object_get(events, event_keys[event]) &&
		    rows_count(row, event_keys[event]) != sums[event])
			test_fail("%s should be %llu from second %zu: %s", event_keys[event],
				  (unsigned long long)sums[event], excerpt->from,
				  test_show_json(row));
}

/* The books balance, so with a true total no thread's row can be missing. */
void assert_report_is_truth(const struct report *report, size_t interval,
			    const struct restless_host *host, struct excerpt excerpt)
{
	const json_t *rows = report_rows(report, .type = "thread", .interval = interval);

	check_row(report_row(report, .type = "total", .interval = interval), host, &excerpt);
	for (size_t i = 0; i < json_array_size(rows); i++)
		check_row(json_array_get(rows, i), host, &excerpt);
}
