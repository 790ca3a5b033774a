/* SPDX-License-Identifier: MIT */
/* A snapshot's figures, column by column: most are zero, or repeat another. */
#ifndef BPFSTAT_STORE_WRITING_COLUMNS_H
#define BPFSTAT_STORE_WRITING_COLUMNS_H

#include "store/format/fields.h"

void columns_put(struct wire_out *out, const struct snapshot *snapshot, size_t event_count);

#endif
