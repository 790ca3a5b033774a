/* SPDX-License-Identifier: MIT */
/* What --record, --replay and --baseline mean for stat's other options. */
#ifndef BPFSTAT_COMMANDS_STAT_HISTORY_H
#define BPFSTAT_COMMANDS_STAT_HISTORY_H

#include "commands/stat/settings.h"

/* First of all: refuses conflicts, opens a replay, and takes the number of runs from it. */
int history_resolve_options(struct stat_settings *settings, struct error *error);
/* Once the view, the target and the interval are known. */
int history_resolve_view(struct stat_settings *settings, struct error *error);
/* For a page without -I. */
uint64_t history_page_interval_ns(const struct stat_settings *settings);

#endif
