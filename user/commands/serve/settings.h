/* SPDX-License-Identifier: MIT */
/* The command line of `bpfstat serve`. */
#ifndef BPFSTAT_COMMANDS_SERVE_SETTINGS_H
#define BPFSTAT_COMMANDS_SERVE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "commands/options/counting.h"
#include "commands/serve/credentials.h"
#include "commands/serve/listener.h"
#include "report/prometheus/series.h"

struct serve_settings {
	struct counting_options counting;
	struct series_options series;
	uint64_t max_series;

	bool has_server;
	struct listen_address address;
	struct credentials credentials; /* only their paths are set */
	const char *textfile;           /* or NULL */
};

/* Free the settings whatever the result. */
int serve_settings_parse(struct serve_settings *settings, int argc, char **argv,
			 struct error *error);
void serve_settings_free(struct serve_settings *settings);

#endif
