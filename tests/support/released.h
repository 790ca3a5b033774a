/* SPDX-License-Identifier: MIT */
/*
 * What each release promised, kept in tests/released/VERSION/TOPIC.txt. A line there is a fact,
 * "SUBJECT: VALUE", as in "column 4: serial". One rule covers them all: the present binary may
 * have more subjects, but must give each released subject its released value.
 */
#ifndef BPFSTAT_SUPPORT_RELEASED_H
#define BPFSTAT_SUPPORT_RELEASED_H

#include <jansson.h>

#include "support/metrics.h"
#include "support/test.h"

/* No facts yet. They go when the test ends. */
json_t *facts_new(void);
/* A subject that is given different values keeps them all, as "A | B". */
void facts_add(json_t *facts, const char *value, const char *subject_format, ...) PRINTF_LIKE(3, 4);
/*
 * The type of `value`, which is at `path`, and of all in it: "run .losses.failed_reads: integer".
 * A missed switch can change readings and ratios, so it leaves out the `reason` that says so, and
 * enters `events` and `metrics` only if `path` leads there.
 */
void facts_add_json(json_t *facts, const char *name, const char *path, json_t *value);
/* Each metric's type and labels, and the values of the labels that do not come from the machine. */
void facts_add_metrics(json_t *facts, const struct metrics *page, const char *suffix);
/* A line of -x, without its values: "  12.50,CPU3,/a/b" is "N.nn,CPUN,CGROUP". */
const char *facts_shape(const char *line);

/*
 * Fails, naming every broken fact, unless `facts` keep those of each release that has the topic.
 * With TEST_WRITE_RELEASE=VERSION, first writes them for that release, but never over a file.
 */
void released_check(const char *topic, json_t *facts);

#endif
