// SPDX-License-Identifier: MIT
#include "model/rows/thread_tally.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "model/readings/usage.h"

static bool is_same_cgroup(const char *left, const char *right)
{
	return left && right ? strcmp(left, right) == 0 : left == right;
}

static void set_cgroup(struct share *share, const char *cgroup)
{
	if (is_same_cgroup(share->cgroup, cgroup))
		return;
	free(share->cgroup);
	share->cgroup = cgroup ? xstrdup(cgroup) : NULL;
}

static struct share *find_share(struct thread_tally *thread, const char *cgroup, bool by_cgroup,
				size_t event_count)
{
	struct share *share;

	for (share = thread->shares; share; share = share->next) {
		if (!by_cgroup || is_same_cgroup(share->cgroup, cgroup))
			return share;
	}
	share = xcalloc(1, sizeof(*share) + event_count * sizeof(share->readings[0]));
	share->usage.readings = share->readings;
	set_cgroup(share, cgroup);
	share->next = thread->shares;
	thread->shares = share;
	return share;
}

void thread_tally_add(struct thread_tally *thread, const struct thread_sample *sample,
		      uint64_t snapshot_number, bool by_cgroup, size_t event_count)
{
	struct share *share = find_share(thread, sample->cgroup, by_cgroup, event_count);

	usage_add(&share->usage, &sample->usage, event_count);

	/* Accounts come in any order, and one that the thread has left knows an older name. */
	if (sample->state != ACCOUNT_MOVED)
		thread->current_in = snapshot_number;
	else if (thread->current_in == snapshot_number || thread->exited)
		return;
	thread->identity = sample->identity;
	thread->exited |= sample->state == ACCOUNT_EXITED || sample->state == ACCOUNT_EXECED;
	thread->ends_process |= sample->ends_process || sample->state == ACCOUNT_EXECED;
	set_cgroup(share, sample->cgroup);
}

void thread_tally_zero(struct thread_tally *thread, size_t event_count)
{
	for (struct share *share = thread->shares; share; share = share->next) {
		share->usage = (struct usage){ .readings = share->readings };
		memset(share->readings, 0, event_count * sizeof(share->readings[0]));
	}
}

void thread_tally_free(struct thread_tally *thread)
{
	while (thread->shares) {
		struct share *share = thread->shares;

		thread->shares = share->next;
		free(share->cgroup);
		free(share);
	}
	free(thread);
}
