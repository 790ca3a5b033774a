/* SPDX-License-Identifier: MIT */
/* A recording gathers everything. A view must still see only what it would have asked for. */
#ifndef BPFSTAT_STORE_TRIM_H
#define BPFSTAT_STORE_TRIM_H

#include "model/source.h"

/* `needs` is a set of enum source_need. The samples must be the caller's to change. */
void snapshot_trim(struct snapshot *snapshot, unsigned int needs);

#endif
