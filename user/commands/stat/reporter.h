/* SPDX-License-Identifier: MIT */
/* stat's way from snapshots to the output: intervals, the summary, repeated runs. */
#ifndef BPFSTAT_COMMANDS_STAT_REPORTER_H
#define BPFSTAT_COMMANDS_STAT_REPORTER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "commands/stat/output.h"
#include "commands/stat/settings.h"
#include "session/session.h"

struct reporter;

/* Both must outlive it, and the source must be open. */
struct reporter *reporter_new(struct stat_settings *settings, struct report_output *output);
void reporter_free(struct reporter *reporter);

/* Runs the session once, and writes what is due. */
int reporter_run(struct reporter *reporter, struct session_result *result, struct error *error);
/* Writes the rest. `command_status` is -1 if there is none. */
int reporter_finish(struct reporter *reporter, int command_status, struct error *error);

/* False, after a warning, if any total failed --min-coverage or --max-margin. */
bool reporter_check_trust(const struct reporter *reporter);

#endif
