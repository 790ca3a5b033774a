/* SPDX-License-Identifier: MIT */
/* The options that ask for metrics, which stat and top share. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_METRICS_H
#define BPFSTAT_COMMANDS_OPTIONS_METRICS_H

#include "base/text_list.h"
#include "commands/options/options.h"
#include "events/metrics/request.h"

/* Start from zero. */
struct metric_options {
	struct metric_definition *own; /* their names are owned */
	size_t own_count;
	struct text_list names;
	bool topdown;
	uint64_t topdown_level;
	bool metric_only;
};

/* For an option group whose settings are a struct metric_options. */
extern const struct option_spec metric_option_specs[];

/* It points into the options. */
struct metric_request metric_options_request(const struct metric_options *options);
void metric_options_free(struct metric_options *options);

#endif
