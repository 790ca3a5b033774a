/* SPDX-License-Identifier: MIT */
/* Sums of raw usage. Each usage has `event_count` readings. A sum owns its samples and blame. */
#ifndef BPFSTAT_MODEL_READINGS_USAGE_H
#define BPFSTAT_MODEL_READINGS_USAGE_H

#include <stdbool.h>
#include <stddef.h>

#include "model/snapshot.h"

void usage_clear(struct usage *usage, size_t event_count);
/* Frees what it owns. */
void usage_release(struct usage *usage);
void usage_add(struct usage *sum, const struct usage *usage, size_t event_count);
/* Stops at zero. What is in doubt in the part is so in the rest. */
void usage_subtract(struct usage *rest, const struct usage *part, size_t event_count);
/* Takes as much of each figure off both as they both have. */
void usage_take(struct usage *from, struct usage *owed, size_t event_count);
/* Notes that `usage` may lack, or wrongly hold, any or all of `stray`. */
void usage_doubt(struct usage *usage, const struct usage *stray, enum reason reason,
		 size_t event_count);
/* Whether every figure is zero, whatever the reasons. */
bool usage_is_empty(const struct usage *usage, size_t event_count);
/* Also true of a thread that only a missed switch tells of: its counts are in another row. */
bool usage_shows_a_run(const struct usage *usage, size_t event_count);
/* A run, or a wait. */
bool usage_shows_anything(const struct usage *usage, size_t event_count);
/* Whether a recording lacks one of its events. */
bool usage_lacks_event(const struct usage *usage, size_t event_count);
/* No figure, and no mark. */
bool usage_is_blank(const struct usage *usage, size_t event_count);

#endif
