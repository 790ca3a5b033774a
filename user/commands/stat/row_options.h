/* SPDX-License-Identifier: MIT */
/* stat's options for which rows a report has, and in what order. */
#ifndef BPFSTAT_COMMANDS_STAT_ROW_OPTIONS_H
#define BPFSTAT_COMMANDS_STAT_ROW_OPTIONS_H

#include "commands/options/options.h"

/* For an option group whose settings are a struct stat_settings. */
extern const struct option_spec row_options[];

#endif
