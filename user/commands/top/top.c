// SPDX-License-Identifier: MIT
/* bpfstat top: the last interval's table, refreshed in place. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "commands/commands.h"
#include "commands/options/counting.h"
#include "commands/policy.h"
#include "commands/top/metronome.h"
#include "commands/top/screen.h"
#include "commands/top/terminal.h"

struct top_settings {
	struct counting_options counting;
	struct row_keys keys;
	const char *sort;
	bool states;
	struct top_views views;
	uint64_t step_ns;
};

static const struct option_spec top_options[] = {
	{ .name = "by",
	  .value_name = "KEYS",
	  .help = "start with a row for each thread (the default), process, comm, cgroup, " LABEL_KEYS
		  ", or several of those",
	  .take = take_row_keys,
	  .offset = offsetof(struct top_settings, keys),
	  .list = LIST_OF_WORDS,
	  .max = VIEW_CGROUP },
	{ .name = "sort",
	  .value_name = "EVENT",
	  .help = "start sorted by this event or metric; the default is the first",
	  .take = take_text,
	  .offset = offsetof(struct top_settings, sort) },
	{ .name = "states",
	  .help = "start with where each row's time went; the key w switches",
	  .take = take_flag,
	  .offset = offsetof(struct top_settings, states) },
	{ 0 },
};

static int resolve_views(struct top_settings *settings, struct error *error)
{
	struct collector_options *collector = &settings->counting.collector;
	const struct label_options *labels = &settings->counting.labels;
	struct view first = { .kind = settings->keys.kind,
			      .dimensions = settings->keys.dimensions,
			      .metric_only = counting_options_hide_events(&settings->counting) };

	label_options_apply(labels, &first);
	top_views_init(&settings->views, &first,
		       counting_options_have_commands(&settings->counting));
	collector->needs |= top_views_needs(&settings->views);
	collector->cgroups_are_optional = !(view_needs(&first) & NEED_CGROUPS);
	return counting_options_check_labels(&settings->counting, error);
}

/* In a replay, -I is the size of a step, and the session's ticks make it play. */
static void choose_intervals(struct top_settings *settings)
{
	const struct replaying *replaying = &settings->counting.replaying;
	uint64_t *interval_ns = &settings->counting.session.interval_ns;

	if (replaying->path)
		settings->step_ns =
			MIN(MAX(*interval_ns, replaying_description(replaying)->interval_ns),
			    TIME_LIMIT_NS);
	if (replaying->path || !*interval_ns)
		*interval_ns = NS_PER_SECOND;
}

static int read_settings(struct top_settings *settings, int argc, char **argv, struct error *error)
{
	const struct option_group groups[] = {
		{ "Targets", target_options, &settings->counting },
		{ "Events", event_options, &settings->counting },
		{ "Metrics", metric_option_specs, &settings->counting.metrics },
		{ "Counting", session_options, &settings->counting },
		{ "Screen", top_options, settings },
		{ "Labels", view_label_options, &settings->counting.labels },
		{ NULL, naming_options, &settings->counting.labels },
		{ "History", replaying_options, &settings->counting.replaying },
	};
	const struct command_syntax syntax = {
		.name = "bpfstat top",
		.usage = "Usage: bpfstat top [OPTIONS]\n\n"
			 "Shows what each thread did in the last second, refreshed in place.\n"
			 "The default target is the whole host.\n",
		.notes = "On the screen, h lists the keys and q quits.\n",
		.groups = groups,
		.group_count = ARRAY_SIZE(groups),
	};

	if (!options_parse(&syntax, argc, argv, error) ||
	    counting_options_open_replay(&settings->counting, error))
		return -1;
	settings->counting.states = settings->states || !(settings->counting.event_texts.count ||
							  settings->counting.replaying.path);
	choose_intervals(settings);
	if (counting_options_resolve(&settings->counting, error))
		return -1;
	return resolve_views(settings, error);
}

static int redraw(void *screen, struct error *error)
{
	(void)error;
	if (terminal_begin_frame()) {
		top_screen_paint(screen);
		terminal_end_frame();
	}
	return 0;
}

static int on_start(void *screen, struct error *error)
{
	return terminal_open(error) ? -1 : redraw(screen, error);
}

static int on_snapshot(void *context, const struct snapshot *snapshot, enum snapshot_place place,
		       struct error *error)
{
	struct top_screen *screen = context;

	if (!screen->reel)
		browser_add(&screen->browser, snapshot, place == SNAPSHOT_ENDS_INTERVAL);
	else if (screen->reel->is_playing && place == SNAPSHOT_ENDS_INTERVAL)
		reel_step(screen->reel, 1);
	return place == SNAPSHOT_ENDS_INTERVAL ? redraw(screen, error) : 0;
}

static int on_keys(void *screen, struct error *error)
{
	int key;

	if (terminal_hung_up())
		return SESSION_STOP;
	while (terminal_read_key(&key))
		if (!top_screen_press(screen, key))
			return SESSION_STOP;
	return redraw(screen, error);
}

static int replay(struct top_settings *settings, struct top_screen *screen,
		  const struct session_client *client, struct session_result *result,
		  struct error *error)
{
	struct reel reel = { &settings->counting, &screen->browser,
			     .interval_ns = settings->step_ns };
	struct source ticks = metronome();
	/* The source that it came with will be closed. */
	char *target = xstrdup(screen->run.target);
	int failed;

	screen->run.target = target;
	screen->reel = &reel;
	reel_begin(&reel);
	failed = session_run(settings->counting.open_session, &ticks, client, result, error);
	screen->reel = NULL;
	free(target);
	return failed;
}

static int show(struct top_settings *settings, size_t sort_event, struct error *error)
{
	struct top_screen screen = { .run = settings->counting.source->run };
	const struct run_info *run = &screen.run;
	const struct session_client client = {
		.context = &screen,
		.started = on_start,
		.snapshot = on_snapshot,
		.readable = on_keys,
		.fd = STDIN_FILENO,
		.resized = redraw,
	};
	struct session_result result;
	int failed;

	browser_init(&screen.browser, &run->events, &settings->views, sort_event);
	if (settings->states ||
	    (sort_event < run->events.count && run->events.infos[sort_event].is_implied))
		browser_toggle_states(&screen.browser, settings->sort);
	policy_divert_warnings(screen.warning);
	failed = run->is_replay ? replay(settings, &screen, &client, &result, error) :
				  counting_run(&settings->counting, &client, &result, error);
	policy_divert_warnings(NULL);
	terminal_close();
	if (!failed && result.end == SESSION_TARGETS_GONE)
		log_notice("nothing is left of %s", run->target);
	top_screen_free(&screen);
	return failed;
}

static int run(struct top_settings *settings, source_opener *open_source, struct error *error)
{
	struct counting_options *counting = &settings->counting;
	int result = counting_open(counting, open_source, error);

	/* Only now is it known which of the default events this machine has. */
	if (!result)
		result = counting_options_sort_event(counting, settings->sort, error);
	if (result >= 0)
		result = show(settings,
			      settings->sort ? (size_t)result :
					       view_default_sort(&counting->source->run.events),
			      error);
	counting_close(counting);
	return result;
}

/* With the recording on standard input, the keys come from the terminal, as for a pager. */
static int check_terminal(const struct top_settings *settings, struct error *error)
{
	const char *path = settings->counting.replaying.path;
	const int terminal = path && !strcmp(path, "-") ? open("/dev/tty", O_RDWR | O_CLOEXEC) : -1;

	if (terminal >= 0) {
		dup2(terminal, STDIN_FILENO);
		close(terminal);
	}
	return terminal_check(error);
}

int command_top(int argc, char **argv, source_opener *open_source)
{
	struct top_settings settings = {
		.counting.replaying.seeks = true,
		.counting.request.more_defaults = "runqueue-wait",
	};
	struct error error;
	bool failed = read_settings(&settings, argc, argv, &error) ||
		      check_terminal(&settings, &error) || run(&settings, open_source, &error);

	counting_options_free(&settings.counting);
	return failed ? command_fail(&error) : EXIT_SUCCESS;
}
