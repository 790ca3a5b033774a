// SPDX-License-Identifier: MIT
#include "store/trim.h"

void snapshot_trim(struct snapshot *snapshot, unsigned int needs)
{
	struct thread_sample *samples = (struct thread_sample *)snapshot->threads;

	for (size_t i = 0; i < snapshot->thread_count; i++) {
		if (!(needs & NEED_CGROUPS))
			samples[i].cgroup = NULL;
		if (!(needs >> NEED_LABELS_SHIFT))
			samples[i].labels = NULL;
		if (!(needs & NEED_BLAME))
			samples[i].holding_count = 0;
	}
}
