/* SPDX-License-Identifier: MIT */
/* What stat's command line asks for. */
#ifndef BPFSTAT_COMMANDS_STAT_SETTINGS_H
#define BPFSTAT_COMMANDS_STAT_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "commands/options/counting.h"
#include "commands/stat/baseline.h"
#include "commands/stat/gate.h"
#include "commands/stat/output.h"
#include "model/rows/view.h"
#include "report/format.h"

#define NOT_GIVEN UINT64_MAX
#define REPEAT_FOREVER 0

/* One of several options that exclude each other. */
struct view_choice {
	const struct option_spec *option; /* NULL if none was given */
	struct row_keys keys;
};

struct format_choice {
	const struct option_spec *option;
	const struct format *format;
	const char *separator;
};

enum digits {
	DIGITS_DEFAULT,
	DIGITS_GROUPED,
	DIGITS_PLAIN,
};

struct stat_settings {
	struct counting_options counting;
	struct output_options output;
	struct view view;
	struct format_choice format;
	uint64_t repeat;
	uint64_t warmup;
	struct baseline baseline;
	struct gate gate;
	struct perf_style perf;
	char *subject; /* of that */
	bool as_perf;
	bool summary;
	bool clears_screen;
	double min_coverage; /* percent */
	double max_margin;   /* percent; infinite if not given */

	/* As typed; resolving moves them into the above. */
	struct view_choice view_choice;
	struct text_list subtrees;
	const char *sort;
	uint64_t limit;
	uint64_t timeout_ns;
	enum digits digits;
	bool is_quiet;
	bool no_merge;
	bool hybrid_merge;
};

/* Free the settings whatever the result. They point into `argv`. */
int stat_settings_parse(struct stat_settings *settings, int argc, char **argv, struct error *error);
/* Refuses conflicts, applies defaults and parses the events. */
int stat_settings_resolve(struct stat_settings *settings, struct error *error);
/* Call it again once the session is open: that can take default events off the list. */
int stat_settings_find_sort_event(struct stat_settings *settings, struct error *error);
void stat_settings_free(struct stat_settings *settings);

#endif
