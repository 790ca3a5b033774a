/* SPDX-License-Identifier: MIT */
/* --record: its options, and the recorder's place between a session and its client. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_RECORDING_H
#define BPFSTAT_COMMANDS_OPTIONS_RECORDING_H

#include "collect/collector.h"
#include "commands/options/options.h"
#include "session/session.h"
#include "store/writing/recorder.h"

/* Start from zero. Without a path, every call only passes things on. */
struct recording {
	/* As typed. */
	const char *path;
	uint64_t keep_ns;
	uint64_t keep_bytes;

	/* The command's wishes. */
	uint64_t interval_ns;
	uint64_t repeat;
	bool appends;
	bool feeds_client; /* which then gets what is stored, and so reports what a replay will */

	struct recorder *recorder;
	const struct collector_options *collector;
	unsigned int client_needs;
	char *target_key;
	bool was_signalled;
	bool is_finished;
};

/* For an option group whose settings are a struct recording. */
extern const struct option_spec recording_options[];

/* What the source gathers for it: a set of enum source_need. */
unsigned int recording_needs(const struct recording *recording, bool no_commands);
bool recording_uses_stdout(const struct recording *recording);
/* NULL unless it goes to a folder. */
const char *recording_folder(const struct recording *recording);

/* Before the session, since a FIFO makes it wait. Adds its needs to the collector's. */
int recording_open(struct recording *recording, struct collector_options *collector,
		   struct error *error);
/* As session_run(). */
int recording_run(struct recording *recording, struct session *session,
		  const struct session_options *options, struct source *source,
		  const struct session_client *client, struct session_result *result,
		  struct error *error);
/* While the session is open: waits for the last frames, and fails if any are missing. */
int recording_finish(struct recording *recording, struct error *error);
void recording_close(struct recording *recording);

#endif
