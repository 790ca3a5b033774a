/* SPDX-License-Identifier: MIT */
/* stat's options for repeated runs, and for what surrounds each. */
#ifndef BPFSTAT_COMMANDS_STAT_RUN_OPTIONS_H
#define BPFSTAT_COMMANDS_STAT_RUN_OPTIONS_H

#include "commands/options/options.h"

/* For an option group whose settings are a struct stat_settings. */
extern const struct option_spec run_options[];

#endif
