/* SPDX-License-Identifier: MIT */
/* The names of users, as this process's name service has them. */
#ifndef BPFSTAT_COLLECT_LABELS_USERS_H
#define BPFSTAT_COLLECT_LABELS_USERS_H

#include <stdint.h>

#include "base/hashmap.h"
#include "collect/labels/errands.h"

/* Start from zero, with the errands. */
struct users {
	struct errands *errands;
	struct hashmap by_uid;
};

/* Has the name looked up, if it is new or a minute old. */
void users_ask(struct users *users, uint32_t uid, uint64_t now_ns);
/* The uid's digits if it has no name; NULL until the first answer. Valid until the next of those.
 */
const char *users_name(const struct users *users, uint32_t uid);
void users_free(struct users *users);

#endif
