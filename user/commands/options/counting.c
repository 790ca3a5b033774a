// SPDX-License-Identifier: MIT
#include "commands/options/counting.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/options/conflict.h"
#include "commands/options/event_tables.h"
#include "commands/options/picking.h"
#include "commands/policy.h"
#include "model/metrics/ratio.h"
#include "model/rows/view.h"

#define LOOKUP_DESCRIPTORS 3

static bool names_tasks(const struct counting_options *options)
{
	return options->pids.count || options->tids.count;
}

bool counting_options_name_target(const struct counting_options *options)
{
	return names_tasks(options) || options->cgroups.count || options->all_cpus ||
	       options->collector.target.has_cpus;
}

static enum target_kind target_kind_of(const struct counting_options *options)
{
	if (names_tasks(options))
		return TARGET_TASKS;
	if (options->cgroups.count)
		return TARGET_CGROUPS;
	if (options->session.command && !counting_options_name_target(options))
		return TARGET_COMMAND;
	return TARGET_HOST;
}

static int refuse_conflicts(const struct counting_options *options, struct error *error)
{
	const struct target *target = &options->collector.target;

	if (names_tasks(options) && (options->all_cpus || options->cgroups.count)) {
		error_usage(error, "%s and %s name different targets",
			    options->pids.count ? "-p" : "-t",
			    options->cgroups.count ? "a cgroup" : "-a");
		return error_hint(error, "choose one; several bpfstat can run at once");
	}
	if (target->with_descendants && !options->pids.count) {
		error_usage(error, "--tree needs -p");
		return error_hint(error, "a COMMAND's descendants are counted without it");
	}
	if (options->blame && target_kind_of(options) != TARGET_HOST) {
		error_usage(error, "--blame needs every thread of a CPU to be counted");
		return error_hint(error, "count with -a or -C; --comm and --where choose rows");
	}
	if (options->request.all_user && options->request.all_kernel) {
		error_usage(error, "--all-user and --all-kernel exclude each other");
		return error_hint(error, "leave both out to count in both modes");
	}
	return 0;
}

static int refuse_for_replay(const struct counting_options *options, struct error *error)
{
	const struct target *target = &options->collector.target;
	const struct event_request *request = &options->request;
	const struct conflict conflicts[] = {
		{ options->recording.path, "--replay and --record exclude each other",
		  "a recording is a file: copy it" },
		{ target->has_cpus, "--replay excludes -C, since threads are not kept per CPU",
		  "for a row for each CPU, use --by cpu" },
		{ target->with_descendants, "--replay excludes --tree",
		  "name every process with -p, or their cgroup with -G" },
		{ target->no_inherit, "--replay excludes -i",
		  "a replay has only the processes that -p names, and the threads that -t does" },
		{ request->detail || request->all_user || request->all_kernel || request->reference,
		  "--replay excludes -d, --all-user, --all-kernel and --reference",
		  "the events are those that were recorded; -e picks among them" },
		{ options->filters.count, "--replay excludes --filter", "give it when recording" },
		{ options->max_threads, "--replay excludes --max-threads",
		  "give it when recording" },
		{ options->labels.name_rules, "--replay excludes --name",
		  "apps are named when they are recorded; give it then" },
	};

	return refuse_first(conflicts, ARRAY_SIZE(conflicts), error);
}

static int check_whole_host(const struct replaying *replaying, struct error *error)
{
	const struct description *first = replaying_description(replaying);
	const bool is_mixed = replaying->survey->has_other_targets;

	if (first->target_kind == TARGET_HOST && !is_mixed)
		return 0;
	error_usage(error, "-a asks for the whole host, and the recording is of %s",
		    is_mixed ? "several targets" : first->run.target);
	return error_hint(error, "leave -a out to replay all that it has");
}

int counting_options_open_replay(struct counting_options *options, struct error *error)
{
	struct replaying *replaying = &options->replaying;

	if ((replaying->path && refuse_for_replay(options, error)) ||
	    replaying_open(replaying, error))
		return -1;
	return replaying->path && options->all_cpus ? check_whole_host(replaying, error) : 0;
}

/* Events are looked up in sysfs and tracefs, where they seem missing if no folder will open. */
static int explain_unparsed_events(struct error *error)
{
	int fds[LOOKUP_DESCRIPTORS];

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open("/", O_PATH | O_CLOEXEC);
	if (fds[ARRAY_SIZE(fds) - 1] < 0)
		error_system(error, errno, "cannot look up events");
	for (size_t i = 0; i < ARRAY_SIZE(fds) && fds[i] >= 0; i++)
		close(fds[i]);
	return -1;
}

int counting_options_resolve(struct counting_options *options, struct error *error)
{
	struct collector_options *collector = &options->collector;
	struct target *target = &collector->target;

	if (refuse_conflicts(options, error))
		return -1;
	/* Those of this machine may not be the recorded one's. */
	if ((options->tables_path || !options->replaying.path) &&
	    event_tables_option_open(&options->request.tables, options->tables_path, error))
		return -1;

	target->kind = target_kind_of(options);
	target->command = options->session.command;
	target->hides_arguments = options->labels.no_commands;
	target->pids = options->pids.ids;
	target->pid_count = options->pids.count;
	target->tids = options->tids.ids;
	target->tid_count = options->tids.count;
	target->cgroups = (const char *const *)options->cgroups.texts;
	target->cgroup_count = options->cgroups.count;

	policy_set_verbose(options->verbose);
	options->session.command_open_files = policy_callers_open_files();
	collector->name_rules = options->labels.name_rules;
	collector->max_threads = (uint32_t)options->max_threads;
	collector->without_read_value = collector_is_told_to_fall_back();

	if (options->states)
		options->request.implied = IMPLIES_STATES;
	else if (options->blame)
		options->request.implied = IMPLIES_CPU_WAITS;
	options->request.texts = (const char *const *)options->event_texts.texts;
	options->request.text_count = options->event_texts.count;
	options->request.metrics = metric_options_request(&options->metrics);
	options->request.metrics.wants_whole_groups = options->request.as_perf;
	options->request.filters = (const char *const *)options->filters.texts;
	options->request.filter_count = options->filters.count;
	if (options->replaying.path) {
		const struct event_set recorded = replaying_events(&options->replaying);

		return events_pick(&options->events, &recorded, &options->request, error);
	}
	if (event_list_parse(&options->events, &options->request, error))
		return explain_unparsed_events(error);
	return 0;
}

static int find_sort_key(const struct event_list *list, const char *name)
{
	const struct event_set events = event_list_set(list);
	size_t count;
	struct ratio *ratios = ratios_find(&events, &count);
	const struct ratio *ratio = ratios_find_key(ratios, count, name);
	const int key = ratio ? SORT_BY_RATIO + (int)(ratio - ratios) : event_list_find(list, name);

	ratios_free(ratios, count);
	return key;
}

int counting_options_sort_event(const struct counting_options *options, const char *name,
				struct error *error)
{
	const struct event_list *events = &options->events;
	const int event = name ? find_sort_key(events, name) : 0;

	if (event >= 0)
		return event;
	error_usage(error, "--sort: '%s' is not among the events counted", name);
	return error_hint(error, "%s",
			  strstr(events->note, EVENTS_LEFT_OUT) ?
				  events->note :
				  "name it with -e as well, or a metric with -M");
}

bool counting_options_hide_events(const struct counting_options *options)
{
	return options->metrics.metric_only ||
	       (options->metrics.topdown && !options->event_texts.count &&
		!options->request.detail);
}

bool counting_options_have_commands(const struct counting_options *options)
{
	const struct replaying *replaying = &options->replaying;

	return !options->labels.no_commands &&
	       (!replaying->path || replaying->survey->needs & NEED_LABEL(LABEL_COMMAND));
}

int counting_options_check_labels(const struct counting_options *options, struct error *error)
{
	const struct label_options *labels = &options->labels;

	return label_options_check(labels,
				   options->collector.needs | recording_needs(&options->recording,
									      labels->no_commands),
				   error);
}

void counting_options_free(struct counting_options *options)
{
	replaying_close(&options->replaying);
	label_options_free(&options->labels);
	event_list_free(&options->events);
	event_tables_free(options->request.tables);
	metric_options_free(&options->metrics);
	text_list_free(&options->event_texts);
	text_list_free(&options->filters);
	text_list_free(&options->cgroups);
	free(options->cpus_text);
	free(options->tids.ids);
	free(options->pids.ids);
}

static struct source *open_replay(struct counting_options *options, struct error *error)
{
	const struct event_set events = event_list_set(&options->events);

	if (replaying_check_needs(&options->replaying, options->collector.needs, error))
		return NULL;
	return replaying_open_source(&options->replaying, NULL, &options->collector, &events,
				     error);
}

int counting_open(struct counting_options *options, source_opener *open_source, struct error *error)
{
	if (recording_open(&options->recording, &options->collector, error))
		return -1;
	options->open_session = session_open(&options->session, error);
	if (!options->open_session)
		return -1;
	options->source = options->replaying.path ?
				  open_replay(options, error) :
				  open_source(&options->collector, &options->events, error);
	return options->source ? 0 : -1;
}

int counting_reopen_with_fewer_defaults(struct counting_options *options,
					source_opener *open_source, struct error *error)
{
	options->source->ops->close(options->source);
	options->source = NULL;
	event_list_free(&options->events);
	options->request.more_defaults = NULL;
	if (!event_list_parse(&options->events, &options->request, error))
		options->source = open_source(&options->collector, &options->events, error);
	return options->source ? 0 : -1;
}

int counting_run(struct counting_options *options, const struct session_client *client,
		 struct session_result *result, struct error *error)
{
	if (recording_run(&options->recording, options->open_session, &options->session,
			  options->source, client, result, error))
		return -1;
	if (options->replaying.path) {
		const struct run_end end = replay_end_of_run(options->source);

		result->command_status = end.command_status;
		result->command_times = end.command_times;
		result->is_cut_short |= end.is_cut_short;
	}
	return 0;
}

void counting_close(struct counting_options *options)
{
	recording_close(&options->recording);
	if (options->source)
		options->source->ops->close(options->source);
	session_close(options->open_session);
}
