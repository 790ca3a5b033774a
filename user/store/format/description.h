/* SPDX-License-Identifier: MIT */
/* What a recording says of itself: the machine, the target and the events. */
#ifndef BPFSTAT_STORE_FORMAT_DESCRIPTION_H
#define BPFSTAT_STORE_FORMAT_DESCRIPTION_H

#include "collect/targets/target.h"
#include "model/source.h"
#include "store/format/wire.h"

struct description {
	struct run_info run;
	const char *writer; /* bpfstat's version */
	const char *boot_id;
	enum target_kind target_kind;
	const char *target_key; /* see target_key() */
	unsigned int needs;     /* what was gathered: a set of enum source_need */
	uint64_t interval_ns;
	uint64_t repeat; /* runs that were asked for; 0 for no end */
};

void description_put(struct wire_out *out, const struct description *description);
/* It then owns all that it points to. Free it whatever the result. */
void description_get(struct wire_in *in, struct description *description);
void description_free(struct description *description);

bool is_same_target(const struct description *left, const struct description *right);

#endif
