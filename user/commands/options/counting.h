/* SPDX-License-Identifier: MIT */
/* The options that stat, top and serve share: whom to count, what, and how often to look. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_COUNTING_H
#define BPFSTAT_COMMANDS_OPTIONS_COUNTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/parse.h"
#include "base/text_list.h"
#include "collect/collector.h"
#include "commands/options/labels.h"
#include "commands/options/metrics.h"
#include "commands/options/options.h"
#include "commands/options/recording.h"
#include "commands/options/replaying.h"
#include "events/event_list.h"
#include "session/session.h"

/* How -G was written. perf pairs its names with the events before it. */
struct cgroup_pairing {
	size_t name_count;   /* with repeats and blanks */
	size_t lists_before; /* of -e, at the last -G */
	bool has_blank;
};

/* Start from a zeroed struct, or one with defaults in `session`. */
struct counting_options {
	/* What the options come to, once resolved. The command adds its own wishes. */
	struct collector_options collector;
	struct session_options session;
	struct event_list events;

	/* While counting is open. */
	struct session *open_session;
	struct source *source;

	/* As typed. */
	struct id_list pids;
	struct id_list tids;
	struct text_list cgroups;
	struct cgroup_pairing cgroup_pairing;
	bool all_cpus;
	char *cpus_text;
	struct text_list event_texts;
	struct text_list filters; /* for the first of those, each one's or NULL */
	const char *tables_path;
	struct metric_options metrics;
	struct event_request request;
	struct label_options labels;
	struct recording recording;
	struct replaying replaying;
	uint64_t max_threads;
	bool verbose;
	bool states;
	bool blame;
};

/* Tables for option groups whose settings are a struct counting_options. */
extern const struct option_spec target_options[];  /* -p -t -G -a -C --tree -i */
extern const struct option_spec event_options[];   /* -e -d --all-user --all-kernel */
extern const struct option_spec wait_options[];    /* --states --blame */
extern const struct option_spec session_options[]; /* -I --max-threads -v */

/* struct text_list: adds up to `max` distinct names, separated by commas. */
option_taker take_cgroups;

/* Right after parsing, for a command that has --replay: what follows depends on the recording. */
int counting_options_open_replay(struct counting_options *options, struct error *error);
/*
 * After parsing: refuses conflicts, fills in the target and parses the events. Without a target
 * option, the target is `session.command` if that is set, or else the host.
 */
int counting_options_resolve(struct counting_options *options, struct error *error);
bool counting_options_name_target(const struct counting_options *options);
/* What --sort names, as a view's `sort_event`; 0 if `name` is NULL; -1 if it is not counted. */
int counting_options_sort_event(const struct counting_options *options, const char *name,
				struct error *error);

/* Whatever happened before, but after counting_close(). */
void counting_options_free(struct counting_options *options);

/* For people: --metric-only, which --topdown implies unless events are named too. */
bool counting_options_hide_events(const struct counting_options *options);
/* Whether command lines can be shown. */
bool counting_options_have_commands(const struct counting_options *options);
/* Refuses labels that contradict what the views, and a recording, need. */
int counting_options_check_labels(const struct counting_options *options, struct error *error);

/* Opens the recording, the session, and then the source. Close them whatever the result. */
int counting_open(struct counting_options *options, source_opener *open_source,
		  struct error *error);
/* Without the request's `more_defaults`. */
int counting_reopen_with_fewer_defaults(struct counting_options *options,
					source_opener *open_source, struct error *error);
/* As session_run(). */
int counting_run(struct counting_options *options, const struct session_client *client,
		 struct session_result *result, struct error *error);
void counting_close(struct counting_options *options);

#endif
