/* SPDX-License-Identifier: MIT */
/* The name of a file, without what mktemp and its kin choose anew each time. */
#ifndef BPFSTAT_COLLECT_LABELS_STABLE_NAME_H
#define BPFSTAT_COLLECT_LABELS_STABLE_NAME_H

#include "collect/labels/words.h"

/* "job-*.sh" for "/tmp/job-4711.sh". At most NAME_MAX bytes, for the caller to free. */
char *stable_name(struct word path);

#endif
