// SPDX-License-Identifier: MIT
/* bpfstat top: the last interval's table, refreshed in place. */
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "commands/commands.h"
#include "commands/options/counting.h"
#include "commands/policy.h"
#include "commands/top/screen.h"
#include "commands/top/terminal.h"

struct top_settings {
	struct counting_options counting;
	struct row_keys keys;
	const char *sort;
	bool states;
	struct top_views views;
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
	  .help = "start sorted by this event; the default is the first",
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
			      .dimensions = settings->keys.dimensions };

	label_options_apply(labels, &first);
	top_views_init(&settings->views, &first, !labels->no_commands);
	collector->needs |= top_views_needs(&settings->views);
	collector->cgroups_are_optional = !(view_needs(&first) & NEED_CGROUPS);
	return label_options_check(labels, collector->needs, error);
}

static int read_settings(struct top_settings *settings, int argc, char **argv, struct error *error)
{
	const struct option_group groups[] = {
		{ "Targets", target_options, &settings->counting },
		{ "Events", event_options, &settings->counting },
		{ "Counting", session_options, &settings->counting },
		{ "Screen", top_options, settings },
		{ "Labels", view_label_options, &settings->counting.labels },
		{ NULL, naming_options, &settings->counting.labels },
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

	if (!options_parse(&syntax, argc, argv, error))
		return -1;
	settings->counting.states = settings->states || !settings->counting.event_texts.count;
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

	browser_add(&screen->browser, snapshot, place == SNAPSHOT_ENDS_INTERVAL);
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

static int show(struct top_settings *settings, size_t sort_event, struct error *error)
{
	const struct run_info *run = &settings->counting.source->run;
	struct top_screen screen = { .run = *run };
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
	if (settings->states || run->events.infos[sort_event].is_implied)
		browser_toggle_states(&screen.browser, settings->sort);
	policy_divert_warnings(screen.warning);
	failed = counting_run(&settings->counting, &client, &result, error);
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
		result = show(settings, (size_t)result, error);
	counting_close(counting);
	return result;
}

int command_top(int argc, char **argv, source_opener *open_source)
{
	struct top_settings settings = {
		.counting.session.interval_ns = NS_PER_SECOND,
		.counting.request.more_defaults = "runqueue-wait",
	};
	struct error error;
	bool failed = read_settings(&settings, argc, argv, &error) || terminal_check(&error) ||
		      run(&settings, open_source, &error);

	counting_options_free(&settings.counting);
	return failed ? command_fail(&error) : EXIT_SUCCESS;
}
