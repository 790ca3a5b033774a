// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "commands/doctor/verify/conclusion.h"
#include "model/rows/accumulator.h"
#include "session/session.h"

#define TRIAL_THREADS 256

struct counting {
	struct workers *workers;
	struct accumulator *accumulator;
};

/*
 * Copies need names, or they would be taken for one event. On a hybrid machine, a generic event
 * answers for every core type, so one that is stuck would taint the others.
 */
static char *spell_copy(const struct site *site, const char *event, size_t copy)
{
	const int length = (int)strcspn(event, ":");
	const char *modifiers = event[length] ? event + length + 1 : "";
	char name[sizeof("name=copy") + 20] = "";

	if (copy)
		snprintf(name, sizeof(name), "name=copy%zu", copy);
	if (site->pmu && site->pmus->core_count > 1)
		return xasprintf("%s/%.*s%s%s/%s", site->pmu->name, length, event, copy ? "," : "",
				 name, modifiers);
	return copy ? xasprintf("%.*s/%s/%s", length, event, name, modifiers) : xstrdup(event);
}

static int parse_copies(struct trial *trial, const char *event, size_t copies, struct error *error)
{
	const char *texts[COUNTER_LIMIT];
	const struct event_request request = { .texts = texts, .text_count = copies };
	int result;

	for (size_t i = 0; i < copies; i++)
		texts[i] = spell_copy(trial->site, event, i);
	result = event_list_parse(&trial->events, &request, error);
	for (size_t i = 0; i < copies; i++)
		free((char *)texts[i]);
	return result;
}

static int check_support(const struct trial *trial, struct finding *finding)
{
	const enum event_support support = trial->events.infos[0].support;

	if (support == SUPPORT_COUNTS)
		return 0;
	if (support == SUPPORT_NONE) {
		finding_describe(finding, "not tried, since this PMU lacks the event");
		return conclude_unknown(finding,
					"none is needed: bpfstat reports it as not supported");
	}
	finding_describe(finding, "it opens, but does not count");
	return conclude_wrong(finding);
}

int trial_open(struct trial *trial, const struct site *site, const char *event, size_t copies,
	       struct finding *finding)
{
	const struct collector_options options = {
		.target = { .kind = TARGET_TASKS,
			    .pids = &trial->pid,
			    .pid_count = 1,
			    .has_cpus = true,
			    .cpus = site->cpus },
		.max_threads = TRIAL_THREADS,
	};

	*trial = (struct trial){ .site = site, .pid = getpid() };
	if (!parse_copies(trial, event, copies, &finding->text))
		trial->source = site->open_source(&options, &trial->events, &finding->text);
	if (!trial->source)
		return conclude_wrong(finding);
	return check_support(trial, finding);
}

static int on_started(void *context, UNUSED struct error *error)
{
	const struct counting *counting = context;

	workers_release(counting->workers);
	return 0;
}

static int on_snapshot(void *context, const struct snapshot *snapshot, enum snapshot_place place,
		       UNUSED struct error *error)
{
	const struct counting *counting = context;

	accumulator_add(counting->accumulator, snapshot, place == SNAPSHOT_ENDS_RUN);
	return 0;
}

static int on_workers_done(UNUSED void *context, UNUSED struct error *error)
{
	return SESSION_STOP;
}

/* The workers are older than the session and block no signal, so Ctrl-C still ends the process. */
static int count(struct trial *trial, struct workers *workers, struct finding *finding)
{
	const struct session_options options = { 0 };
	struct counting counting = {
		.workers = workers,
		.accumulator = accumulator_new(&trial->source->run.events,
					       &(struct view){ .kind = VIEW_THREAD }),
	};
	const struct session_client client = {
		.context = &counting,
		.started = on_started,
		.snapshot = on_snapshot,
		.readable = on_workers_done,
		.fd = workers_fd(workers),
	};
	struct session *session = session_open(&options, &finding->text);
	struct session_result result;
	const bool failed =
		!session || session_run(session, trial->source, &client, &result, &finding->text);

	session_close(session);
	report_free(trial->report);
	trial->report = failed ? NULL : accumulator_report(counting.accumulator);
	accumulator_free(counting.accumulator);
	if (failed)
		return conclude_wrong(finding);
	if (result.end == SESSION_CLIENT_STOPPED)
		return 0;
	finding_describe(finding, "interrupted");
	return conclude_unknown(finding, "ask again");
}

const struct measurement *trial_measurements(const struct trial *trial, size_t worker)
{
	for (size_t i = 0; i < trial->report->row_count; i++) {
		const struct row *row = report_row_at(trial->report, i);

		if (row->identity.tid == trial->workers[worker].tid)
			return row->measurements;
	}
	return NULL;
}

int trial_run(struct trial *trial, const struct job *job, struct finding *finding)
{
	struct workers *workers = workers_start(job, &trial->site->cpus, &finding->text);
	struct error trouble;
	int failed;

	if (!workers)
		return conclude_unknown(finding, "ask again");
	failed = count(trial, workers, finding);
	if (workers_finish(workers, trial->workers, &trouble) && !failed) {
		finding->text = trouble;
		return conclude_unknown(finding, "ask again");
	}
	for (size_t i = 0; i < job->threads && !failed; i++) {
		if (trial_measurements(trial, i))
			continue;
		finding_describe(finding, "a thread that ran has no row");
		failed = conclude_wrong(finding);
	}
	return failed;
}

void trial_close(struct trial *trial)
{
	report_free(trial->report);
	if (trial->source)
		trial->source->ops->close(trial->source);
	event_list_free(&trial->events);
}
