/* SPDX-License-Identifier: MIT */
/* What stat does besides, while it may yet leave the run to the real perf. */
#ifndef BPFSTAT_COMMANDS_STAT_HAND_OVER_H
#define BPFSTAT_COMMANDS_STAT_HAND_OVER_H

#include "commands/stat/settings.h"

/* Refuses a command line that bpfstat would take, but in another sense than perf. */
int hand_over_check(const struct stat_settings *settings, struct error *error);
/*
 * Keeps the FIFOs of -o and of --control, which may be NULL, open across an exec. Whoever has the
 * other end would otherwise see it closed, or lose what they wrote, before perf has opened it.
 */
void hand_over_fifos(const struct report_output *output, const char *control);

#endif
