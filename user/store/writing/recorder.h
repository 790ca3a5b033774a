/* SPDX-License-Identifier: MIT */
/* Stores a source's snapshots, an interval to a frame. Once it is open, no failure stops a run. */
#ifndef BPFSTAT_STORE_WRITING_RECORDER_H
#define BPFSTAT_STORE_WRITING_RECORDER_H

#include "store/format/description.h"
#include "store/format/fields.h"
#include "store/writing/destination.h"

struct recorder;

/* NULL on failure. */
struct recorder *recorder_open(const struct destination_options *options, struct error *error);
bool recorder_has_folder(const struct recorder *recorder);
/* Before the first snapshot. It adds the machine. What it points to must outlive the runs. */
void recorder_describe(struct recorder *recorder, const struct description *description);

/*
 * An interval can end only with a snapshot that `is_tick`. Returns NULL, or the sum of the
 * snapshots that it has just stored, as merger_take() does. `started_ns` is the run's.
 */
struct snapshot *recorder_add(struct recorder *recorder, const struct snapshot *snapshot,
			      bool is_tick, uint64_t started_ns);
/* The last snapshot of a run is held back for this. */
void recorder_end_run(struct recorder *recorder, const struct run_end *end);

/* False if frames are still waiting to be written after that time. */
bool recorder_await(struct recorder *recorder, uint64_t ns);
/* Fails if any interval is not in the recording. */
int recorder_check(struct recorder *recorder, struct error *error);
/* Takes NULL too. */
void recorder_close(struct recorder *recorder);

#endif
