// SPDX-License-Identifier: MIT
/* What stat's options mean together. */
#include <string.h>

#include "commands/options/conflict.h"
#include "commands/stat/history.h"
#include "commands/stat/perf_mode.h"
#include "commands/stat/perf_style.h"
#include "commands/stat/settings.h"
#include "model/readings/states.h"
#include "session/control.h"

static int resolve_target(struct stat_settings *settings, struct error *error)
{
	struct counting_options *counting = &settings->counting;
	const bool has_subtrees = settings->subtrees.count;
	const struct conflict conflicts[] = {
		{ has_subtrees &&
			  (counting->cgroups.count || counting->pids.count || counting->tids.count),
		  "--for-each-cgroup is a target itself, so it excludes -G, -p and -t",
		  "to split another target by cgroup, use --by cgroup" },
		{ !has_subtrees && !counting->session.command && !counting->replaying.path &&
			  !counting_options_name_target(counting) && !settings->as_perf,
		  "nothing to count",
		  "give a COMMAND, -p PID, -t TID, -G CGROUP, or -a for the whole host; see 'bpfstat --help'" },
	};

	if (refuse_first(conflicts, ARRAY_SIZE(conflicts), error))
		return -1;
	if (has_subtrees) {
		counting->cgroups = settings->subtrees;
		counting->collector.target.cgroup_patterns = true;
		settings->subtrees = (struct text_list){ 0 };
	}
	return 0;
}

static int resolve_time(struct stat_settings *settings, struct error *error)
{
	struct session_options *session = &settings->counting.session;
	const bool repeats = settings->repeat != 1 && !settings->counting.replaying.path;
	const struct conflict conflicts[] = {
		{ settings->summary && !session->interval_ns && !settings->as_perf,
		  "--summary needs -I", "without -I, the report is of the whole run already" },
		{ session->interval_count && !session->interval_ns, "--interval-count needs -I",
		  "give the interval too, as in -I 1000" },
		{ session->duration_ns && settings->timeout_ns,
		  "--duration and --timeout exclude each other",
		  "they do the same, in seconds and in milliseconds; keep one" },
		{ session->start_paused && !session->control,
		  "-D -1 starts paused, and nothing could resume",
		  "add --control fifo:CTL[,ACK], or give a delay in milliseconds" },
		{ repeats && !session->command, "-r needs a COMMAND to repeat",
		  "to count a running target for 5 s each time, end the line with: -- sleep 5" },
		{ repeats && session->interval_ns && !settings->as_perf,
		  "-r and -I exclude each other",
		  "-r compares whole runs; for intervals, run bpfstat in a loop with --append" },
	};

	if (refuse_first(conflicts, ARRAY_SIZE(conflicts), error))
		return -1;
	if (settings->timeout_ns)
		session->duration_ns = settings->timeout_ns;
	return 0;
}

static int resolve_output(struct stat_settings *settings, struct error *error)
{
	struct output_options *output = &settings->output;
	const bool has_fd = output->fd != NOT_GIVEN;
	const struct conflict conflicts[] = {
		{ output->path && has_fd, "-o and --log-fd exclude each other",
		  "the report goes to one place; keep one" },
		{ output->append && !output->path && !has_fd, "--append needs -o",
		  "name the file to add to, as in -o FILE --append" },
		{ settings->clears_screen && !settings->counting.session.interval_ns &&
			  !settings->as_perf,
		  "--interval-clear needs -I", "give the interval too, as in -I 1000" },
	};

	if (!settings->format.format)
		settings->format.format = &format_table;
	output->prefers_stderr |= settings->counting.session.command ||
				  settings->format.format->is_perf ||
				  recording_uses_stdout(&settings->counting.recording);
	return refuse_first(conflicts, ARRAY_SIZE(conflicts), error);
}

static int resolve_page(struct stat_settings *settings, struct error *error)
{
	struct session_options *session = &settings->counting.session;
	const struct conflict conflicts[] = {
		{ settings->repeat != 1, "a page shows one run over time, so it excludes -r",
		  "leave -r out, or choose another format" },
		{ settings->output.append, "a page is a file of its own, so it excludes --append",
		  "name a new file with -o" },
	};

	if (!settings->format.format->is_page)
		return 0;
	settings->summary = true;
	if (!session->interval_ns)
		session->interval_ns = history_page_interval_ns(settings);
	return refuse_first(conflicts, ARRAY_SIZE(conflicts), error);
}

static enum view_kind view_kind_of(const struct stat_settings *settings)
{
	const struct view_choice *choice = &settings->view_choice;
	const struct format *format = settings->format.format;

	/* perf's formats have no row for idle time to go to. */
	if (choice->option)
		return format->is_perf && choice->keys.kind == VIEW_CPU ? VIEW_WHOLE_CPU :
									  choice->keys.kind;
	if (format->is_perf)
		return VIEW_TOTAL;
	if (settings->baseline.recording.path)
		return VIEW_COMM;
	/* Each run has new threads: only a name has a mean worth reading. */
	return (format->for_people || settings->counting.labels.fold) && settings->repeat > 1 &&
			       !settings->counting.labels.shown.count ?
		       VIEW_COMM :
		       VIEW_THREAD;
}

static int refuse_view_conflicts(const struct stat_settings *settings, struct error *error)
{
	const struct view *view = &settings->view;
	const bool is_perf = settings->format.format->is_perf;
	const struct conflict conflicts[] = {
		{ view->fold && !dimension_list_has(view_dimensions(view), DIMENSION_COMM),
		  "--fold needs --by comm", "add it, to get one row for each folded name" },
		{ view->comm_glob && view_is_of_cpus(view),
		  "--comm excludes --by cpu, -A, --per-core and the like, since threads are not kept per CPU",
		  "name the threads with -p or -t, or the CPUs with -C" },
		{ view->condition_count && view_is_of_cpus(view),
		  "--where excludes --by cpu, -A, --per-core and the like, since threads are not kept per CPU",
		  "name the threads with -p, -t or -G, or the CPUs with -C" },
		{ is_perf && (view->kind == VIEW_PROCESS || view->kind == VIEW_COMM),
		  "perf's formats have no rows by process or by comm",
		  "use --per-thread, or --format csv or jsonl" },
		{ is_perf && (view->kind == VIEW_GROUP || view->shown.count),
		  "perf's formats have no labels", "use --format csv or jsonl" },
		{ view->shown.count && view->kind != VIEW_THREAD && view->kind != VIEW_PROCESS,
		  "--show needs rows of threads or processes",
		  "to tell other rows apart by a label, add it to --by, as in --by comm,user" },
		{ view->kind == VIEW_TOTAL && (settings->sort || settings->limit != NOT_GIVEN),
		  "--sort and --limit need rows, and perf's formats give only totals",
		  "add --per-thread" },
		{ settings->counting.blame && view_is_of_cpus(view),
		  "--blame excludes --by cpu, -A, --per-core and the like, since it names threads",
		  "for the threads of some CPUs, use -C" },
		{ settings->counting.blame && !settings->format.format->has_blame,
		  "this format has no place for --blame", "use the table, or --format jsonl" },
	};

	return refuse_first(conflicts, ARRAY_SIZE(conflicts), error);
}

static bool has_target_of_tasks(const struct counting_options *counting)
{
	if (counting->pids.count || counting->tids.count)
		return true;
	return counting->replaying.path && !counting->cgroups.count &&
	       replaying_description(&counting->replaying)->target_kind == TARGET_TASKS;
}

static int resolve_view(struct stat_settings *settings, struct error *error)
{
	struct counting_options *counting = &settings->counting;
	const struct format *format = settings->format.format;
	struct view *view = &settings->view;

	view->kind = view_kind_of(settings);
	view->dimensions = settings->view_choice.keys.dimensions;
	label_options_apply(&counting->labels, view);
	if (format->for_people && view->kind == VIEW_PROCESS &&
	    counting_options_have_commands(counting))
		dimension_list_add(&view->shown, DIMENSION_COMMAND);
	view->with_lifetimes = view->kind == VIEW_PROCESS;
	view->is_sorted = settings->sort;
	view->metric_only = format->for_people || format->is_perf ?
				    counting_options_hide_events(counting) :
				    counting->metrics.metric_only;
	view->limit = settings->limit == NOT_GIVEN ? format->default_limit : settings->limit;
	/* perf lists every thread that it attached to, whether or not it ran. */
	view->with_sleepers =
		format->is_perf && view->kind == VIEW_THREAD && has_target_of_tasks(counting);
	view->hides_idle = format->is_perf;

	counting->collector.needs = view_needs(view);
	counting->collector.grain = view_grain(view);
	if (refuse_view_conflicts(settings, error))
		return -1;
	return counting_options_check_labels(counting, error);
}

int stat_settings_find_sort_event(struct stat_settings *settings, struct error *error)
{
	const int event = counting_options_sort_event(&settings->counting, settings->sort, error);
	const struct event_set events = event_list_set(&settings->counting.events);

	if (event < 0)
		return -1;
	if (event >= SORT_BY_RATIO && settings->baseline.recording.path) {
		error_usage(
			error,
			"--sort: a comparison is in the order of an event's change, and '%s' is a metric",
			settings->sort);
		return error_hint(error, "name one of its events");
	}
	settings->view.sort_event = (size_t)event;
	if (!settings->sort && settings->format.format->for_people)
		settings->view.sort_event = view_default_sort(&events);
	/* A thread that is starved, or stuck on the disk, uses no CPU. */
	if (!settings->sort && settings->counting.states && settings->format.format->for_people)
		settings->view.sort_event = SORT_BY_DEMAND;
	return 0;
}

/* Who waited for whom would be most of a recording, so only --blame stores that. */
static bool has_holders_to_spare(const struct stat_settings *settings)
{
	const struct counting_options *counting = &settings->counting;

	if (counting->recording.path || settings->baseline.recording.path)
		return false;
	return counting->collector.target.kind == TARGET_HOST &&
	       (!counting->replaying.path || counting->replaying.survey->needs & NEED_BLAME);
}

/* Once the events are known. The table of states names a neighbour wherever it can. */
static void resolve_waits(struct stat_settings *settings)
{
	struct counting_options *counting = &settings->counting;
	const struct event_set events = event_list_set(&counting->events);
	struct view *view = &settings->view;

	view->with_waiters = states_any(&events);
	view->blames =
		counting->blame || (counting->states && settings->format.format->for_people &&
				    has_holders_to_spare(settings) && !view_is_of_cpus(view));
	counting->collector.needs = view_needs(view);
}

static void resolve_core_types(struct stat_settings *settings)
{
	struct core_type_choice *choice = &settings->counting.request.core_types;
	const struct target *target = &settings->counting.collector.target;

	choice->splits = settings->no_merge || (settings->as_perf && !settings->hybrid_merge);
	choice->cpus = target->has_cpus ? &target->cpus : NULL;
}

/* A run needs an event, and this one reads nothing. */
static void resolve_null_run(struct stat_settings *settings)
{
	static const char stand_in[] = "duration_time";
	struct counting_options *counting = &settings->counting;

	if (!settings->perf.is_null_run)
		return;
	counting->request.detail = 0;
	settings->perf.hides_duration = !counting->event_texts.count;
	if (settings->perf.hides_duration)
		text_list_add(&counting->event_texts, stand_in, strlen(stand_in));
}

/* Last, so that the other options are held against the format that they were meant for. */
static void resolve_quiet(struct stat_settings *settings)
{
	if (!settings->is_quiet)
		return;
	settings->format.format = &format_quiet;
	settings->output = (struct output_options){ .fd = NOT_GIVEN, .prefers_stderr = true };
	settings->clears_screen = settings->counting.session.announce = false;
}

int stat_settings_resolve(struct stat_settings *settings, struct error *error)
{
	const char *control = settings->counting.session.control;

	if (settings->as_perf)
		perf_mode_apply(settings);
	resolve_null_run(settings);
	if (history_resolve_options(settings, error) || resolve_target(settings, error) ||
	    resolve_time(settings, error) || resolve_output(settings, error) ||
	    resolve_page(settings, error) || resolve_view(settings, error))
		return -1;
	if ((control && control_check(control, error)) || output_check(&settings->output, error))
		return -1;
	resolve_core_types(settings);
	if (counting_options_resolve(&settings->counting, error) ||
	    history_resolve_view(settings, error) || perf_style_resolve(settings, error))
		return -1;
	if (settings->as_perf && perf_mode_check_cgroups(&settings->counting, error))
		return -1;
	resolve_waits(settings);
	/* The gate judges the whole run. */
	settings->summary |= settings->gate.count && settings->counting.session.interval_ns;
	/* A COMMAND that is the target speaks for itself. */
	settings->counting.session.announce =
		settings->counting.collector.target.kind != TARGET_COMMAND &&
		!settings->counting.replaying.path && !settings->as_perf;
	resolve_quiet(settings);
	return stat_settings_find_sort_event(settings, error);
}
