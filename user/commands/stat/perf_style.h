/* SPDX-License-Identifier: MIT */
/* The options that shape perf's formats, and what its text calls the target. */
#ifndef BPFSTAT_COMMANDS_STAT_PERF_STYLE_H
#define BPFSTAT_COMMANDS_STAT_PERF_STYLE_H

#include "commands/stat/settings.h"

/* For an option group whose settings are a struct stat_settings. */
extern const struct option_spec perf_style_options[];

/* Once the format and the target are known: refuses what does not apply, and fills in the rest. */
int perf_style_resolve(struct stat_settings *settings, struct error *error);

#endif
