/* SPDX-License-Identifier: MIT */
/* What this process holds besides memory. Nothing here asserts, so a child can use it. */
#ifndef BPFSTAT_EMBEDDING_HOLDINGS_H
#define BPFSTAT_EMBEDDING_HOLDINGS_H

struct holdings {
	int descriptors;
	int threads;
	int mappings; /* of BPF maps, of files, and those that a fork wipes */
};

struct holdings holdings_now(void);
/* NULL, or the kind of which it has more or fewer. It waits for threads that are exiting. */
const char *holdings_changed_since(struct holdings before);

#endif
