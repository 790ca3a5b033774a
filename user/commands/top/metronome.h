/* SPDX-License-Identifier: MIT */
/* A source of empty snapshots by the real clock. In a replay, it keeps top's session going. */
#ifndef BPFSTAT_COMMANDS_TOP_METRONOME_H
#define BPFSTAT_COMMANDS_TOP_METRONOME_H

#include "model/source.h"

/* There is nothing to close. */
struct source metronome(void);

#endif
