// SPDX-License-Identifier: MIT
#include "session/session.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/parse.h"
#include "session/child.h"
#include "session/control.h"
#include "session/schedule.h"
#include "session/signals.h"
#include "session/step.h"

/* A time that is long past; 0 would turn the timer off. */
#define AT_ONCE 1

enum waited {
	FROM_TIMER,
	FROM_SIGNALS,
	FROM_CONTROL,
	FROM_SOURCE,
	FROM_CLIENT,
	WAITED_COUNT,
};

struct session {
	const struct session_options *options;
	struct signals signals;
	struct control control;
	struct child child;
	int timer;
	uint64_t timer_set_for;
	bool has_run;
};

/* One call of session_run(). Its steps return 0 to go on, SESSION_STOP or -1, as callbacks do. */
struct run {
	struct session *session;
	struct source *source;
	const struct session_client *client;
	struct session_result *result;
	struct error *error;
	struct schedule schedule;
	bool is_delayed;
	uint64_t origin_ns; /* the source's time at which the delay ended */
};

static int open_parts(struct session *session, struct error *error)
{
	if (control_open(&session->control, session->options->control, error))
		return -1;
	session->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	return session->timer < 0 ? error_system(error, errno, "cannot create a timer") : 0;
}

struct session *session_open(const struct session_options *options, struct error *error)
{
	struct session *session = xcalloc(1, sizeof(*session));

	session->options = options;
	session->timer = session->control.commands = session->control.acks = -1;
	child_init(&session->child, options->command, options->command_open_files);
	if (signals_open(&session->signals, error) || open_parts(session, error)) {
		session_close(session);
		return NULL;
	}
	return session;
}

void session_close(struct session *session)
{
	if (!session)
		return;
	if (session->timer >= 0)
		close(session->timer);
	control_close(&session->control);
	signals_close(&session->signals);
	free(session);
}

/*
 * Sleeps until the time, or until one of the first `count` descriptors is ready. The timer is
 * absolute, where poll's own timeout would start over after SIGSTOP; setting it also clears it.
 */
static int wait_for(struct run *run, uint64_t time, struct pollfd ready[WAITED_COUNT], nfds_t count)
{
	struct session *session = run->session;
	const int fds[WAITED_COUNT] = {
		[FROM_TIMER] = session->timer,
		[FROM_SIGNALS] = session->signals.fd,
		[FROM_CONTROL] = session->control.commands,
		[FROM_SOURCE] = run->source->fd,
		[FROM_CLIENT] = run->client->readable ? run->client->fd : -1,
	};
	const struct itimerspec setting = { .it_value = timespec_of(time) };

	for (size_t i = 0; i < WAITED_COUNT; i++)
		ready[i] = (struct pollfd){ .fd = fds[i], .events = POLLIN };
	if (time != session->timer_set_for &&
	    timerfd_settime(session->timer, TFD_TIMER_ABSTIME, &setting, NULL))
		return error_system(run->error, errno, "cannot set a timer");
	session->timer_set_for = time;
	if (poll(ready, count, -1) < 0 && errno != EINTR)
		return error_system(run->error, errno, "cannot wait for events");
	return 0;
}

static int stop(struct run *run, enum session_end end)
{
	run->result->end = end;
	return SESSION_STOP;
}

static int heed_client(struct run *run, int answer)
{
	return answer > 0 ? stop(run, SESSION_CLIENT_STOPPED) : answer;
}

static int take_snapshot(struct run *run, enum snapshot_place place)
{
	const struct snapshot *taken =
		run->source->ops->snapshot(run->source, place == SNAPSHOT_ENDS_RUN, run->error);
	struct snapshot snapshot;

	if (!taken)
		return -1;
	/* As in perf, time begins when the delay is over. */
	snapshot = *taken;
	if (run->is_delayed) {
		run->origin_ns = snapshot.time_ns;
		snapshot.period_ns = 0;
	}
	snapshot.time_ns -= run->origin_ns;
	return run->client->snapshot(run->client->context, &snapshot, place, run->error);
}

static void start_clock(struct run *run, uint64_t delay_ns)
{
	const struct session_options *options = run->session->options;
	const struct schedule_plan plan = {
		.interval_ns = options->interval_ns,
		.interval_count = options->interval_count,
		.duration_ns = options->duration_ns,
	};

	run->is_delayed = delay_ns;
	run->result->started_ns = run->source->run.started_ns + run->origin_ns;
	schedule_start(&run->schedule, plan, delay_ns, run->source->ops->now(run->source));
}

/* Whoever says so first ends a delay: the timer, or --control. */
static int set_paused(struct run *run, bool paused)
{
	int step = 0;

	if (run->is_delayed) {
		step = heed_client(run, take_snapshot(run, SNAPSHOT_WITHIN_INTERVAL));
		start_clock(run, 0);
	}
	if (step < 0 || run->source->ops->set_paused(run->source, paused, run->error))
		return -1;
	log_verbose(paused ? "paused" : "counting");
	return step;
}

static int attend_control(struct run *run)
{
	struct control *control = &run->session->control;
	enum control_command command;
	int step = 0;

	control_receive(control);
	while (!step && control_take(control, &command)) {
		if (command != CONTROL_PING)
			step = set_paused(run, command == CONTROL_DISABLE);
		if (step >= 0)
			control_acknowledge(control);
	}
	return step;
}

static int attend_signals(struct run *run)
{
	struct child *child = &run->session->child;
	const struct received_signals received = signals_read(&run->session->signals);

	if (received.stop)
		run->result->signal = received.stop;
	if (child->pid && !child_is_running(child))
		return stop(run, SESSION_COMMAND_EXITED);
	if (received.stop && !(child->pid && received.from_terminal))
		return stop(run, SESSION_SIGNALLED);
	/* What Ctrl-C means is for the COMMAND to decide. It has had it, unless it left the job. */
	if (received.stop && getpgid(child->pid) != getpgrp())
		kill(child->pid, received.stop);
	if (received.resized && run->client->resized)
		return heed_client(run, run->client->resized(run->client->context, run->error));
	return 0;
}

static int attend_schedule(struct run *run)
{
	const uint64_t now = run->source->ops->now(run->source);
	const enum schedule_due due = schedule_due(&run->schedule, now);

	if (due == DUE_END_OF_RUN)
		return stop(run, SESSION_TIME_UP);
	if (due == DUE_END_OF_DELAY)
		return set_paused(run, false);
	if (due == DUE_NOTHING && !run->source->ops->wants_snapshot(run->source))
		return 0;
	schedule_note_snapshot(&run->schedule, due, now);
	return heed_client(run, take_snapshot(run, due == DUE_END_OF_INTERVAL ?
							   SNAPSHOT_ENDS_INTERVAL :
							   SNAPSHOT_WITHIN_INTERVAL));
}

static int wait_and_attend(struct run *run)
{
	const struct session_client *client = run->client;
	const bool is_wanted = run->source->ops->wants_snapshot(run->source);
	const uint64_t time = is_wanted ? AT_ONCE : schedule_next_time(&run->schedule);
	struct pollfd ready[WAITED_COUNT];
	int step = wait_for(run, time, ready, WAITED_COUNT);

	if (!step && ready[FROM_CONTROL].revents)
		step = attend_control(run);
	if (!step && ready[FROM_SIGNALS].revents)
		step = attend_signals(run);
	if (!step && ready[FROM_CLIENT].revents)
		step = heed_client(run, client->readable(client->context, run->error));
	if (!step && (is_wanted || ready[FROM_SOURCE].revents) &&
	    !run->source->ops->attend(run->source) && !run->session->options->command)
		step = stop(run, SESSION_TARGETS_GONE);
	return step ? step : attend_schedule(run);
}

/* Tells a person at a terminal what is counted, and how to stop it. */
static void announce(const struct session_options *options, const char *target)
{
	char time[DURATION_TEXT_SIZE], span[LOG_LINE_SIZE] = "";

	if (options->duration_ns)
		snprintf(span, sizeof(span), " for %s", spell_duration(time, options->duration_ns));
	else if (options->interval_count)
		snprintf(span, sizeof(span), " for %" PRIu64 " x %s", options->interval_count,
			 spell_duration(time, options->interval_ns));
	else if (options->command)
		snprintf(span, sizeof(span), " while '%s' runs", options->command[0]);
	log_notice("%s %s%s; Ctrl-C stops and prints the report",
		   options->start_paused || options->delay_ns ? "waiting to count" : "counting",
		   target, span);
}

static int start(struct run *run)
{
	struct session *session = run->session;
	const struct session_options *options = session->options;
	const struct session_client *client = run->client;
	/* Somebody who has already asked to stop does not want a COMMAND started. */
	const bool launches = options->command && !signals_stop_is_pending();

	session->child.status = -1;
	if (launches && child_hold(&session->child, &session->signals, run->error))
		return -1;
	if (run->source->ops->start(run->source, options->start_paused || options->delay_ns,
				    session->child.pid, run->error))
		return -1;
	start_clock(run, options->delay_ns);
	if (options->announce && !session->has_run && isatty(STDERR_FILENO))
		announce(options, run->source->run.target);
	session->has_run = true;

	if (launches && child_release(&session->child, run->error)) {
		run->result->end = SESSION_COMMAND_NOT_RUN;
		return -1;
	}
	return client->started ? heed_client(run, client->started(client->context, run->error)) : 0;
}

/* The signal that bpfstat got, unless the COMMAND inherited it as ignored. */
static int ending_signal(const struct run *run)
{
	const int received = run->result->signal;

	if (run->result->end != SESSION_SIGNALLED ||
	    sigismember(&run->session->signals.callers_ignored, received))
		return SIGTERM;
	return received;
}

static int end_command(struct run *run)
{
	struct session *session = run->session;
	const uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + CHILD_GRACE_SECONDS * NS_PER_SECOND;
	struct pollfd ready[WAITED_COUNT];
	enum control_command command;

	kill(session->child.pid, ending_signal(run));
	while (child_is_running(&session->child) && clock_ns(CLOCK_MONOTONIC) < deadline) {
		struct received_signals received;

		if (wait_for(run, deadline, ready, FROM_CONTROL + 1))
			return -1;
		received = signals_read(&session->signals);
		if (received.stop)
			run->result->signal = received.stop;
		/* On its way out it may close a region, and must not wait for that answer. */
		if (ready[FROM_CONTROL].revents)
			control_receive(&session->control);
		while (control_take(&session->control, &command))
			control_acknowledge(&session->control);
	}
	if (session->child.pid)
		log_warning("'%s' (pid %d) was asked to end %d s ago, and is left running",
			    session->child.argv[0], session->child.pid, CHILD_GRACE_SECONDS);
	return 0;
}

static int finish(struct run *run)
{
	const int step = take_snapshot(run, SNAPSHOT_ENDS_RUN);

	if (run->is_delayed)
		log_warning("the run ended before its delay (%s) did, so nothing was counted",
			    owner.names.delay);
	if (run->session->child.pid && end_command(run))
		return -1;
	return step < 0 ? -1 : 0;
}

static void clean_up_after_failure(struct run *run)
{
	struct child *child = &run->session->child;

	child_abandon(child);
	/* The failure may be a write that was given up for a signal, which still ends the COMMAND.
	 */
	if (child->pid && signals_stop_is_pending() && attend_signals(run) == SESSION_STOP &&
	    child->pid)
		end_command(run);
}

static int run_step(const struct session *session, const char *line, struct error *error)
{
	return step_run(line, session->options->command_open_files, &session->signals, error);
}

static int prepare(const struct session *session, struct error *error)
{
	const struct session_options *options = session->options;

	if (options->pre && !signals_stop_is_pending() && run_step(session, options->pre, error))
		return error_hint(error, "the step before a run must succeed for it to be counted");
	if (options->syncs)
		sync();
	return 0;
}

/* The counts are good whatever becomes of this step. */
static void follow_up(const struct session *session, struct session_result *result)
{
	const struct session_options *options = session->options;
	struct error error;

	if (!options->post ||
	    (options->command && result->command_status && !result->command_signal))
		return;
	result->post_failed = run_step(session, options->post, &error);
	if (result->post_failed)
		log_warning("after the run, %s", error.cause);
}

static uint64_t ns_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * NS_PER_US;
}

int session_run(struct session *session, struct source *source, const struct session_client *client,
		struct session_result *result, struct error *error)
{
	struct run run = { session, source, client, result, .error = error };
	int step;

	*result = (struct session_result){ .command_status = -1 };
	if (prepare(session, error))
		return -1;
	step = start(&run);
	while (!step)
		step = wait_and_attend(&run);
	if (step == SESSION_STOP)
		step = finish(&run);
	else
		clean_up_after_failure(&run);
	result->command_status = session->child.status;
	result->command_signal = session->child.status < 0 ? 0 : session->child.signal;
	result->command_times = (struct command_times){
		.are_known = result->command_status >= 0,
		.user_ns = ns_of(session->child.usage.ru_utime),
		.system_ns = ns_of(session->child.usage.ru_stime),
	};
	result->is_cut_short = result->signal;
	result->running_command = session->child.pid;
	if (!step)
		follow_up(session, result);
	return step;
}
