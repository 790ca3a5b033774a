/* SPDX-License-Identifier: MIT */
/* Reports to compare, of one event named "ops". */
#ifndef BPFSTAT_SUPPORT_SIDES_H
#define BPFSTAT_SUPPORT_SIDES_H

#include "base/clock.h"
#include "model/comparison/comparison.h"
#include "report/format.h"
#include "support/random.h"
#include "support/scene_report.h"

#define US NS_PER_US
#define series(...) \
	side_of_runs((uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((uint64_t[]){ __VA_ARGS__ })))

extern const struct view side_view;

struct scene *side_counting(const char *event);
void side_work(struct scene *scene, const char *comm, uint64_t count);
struct report *side_of_reading(struct reading reading);
struct report *side_of_run(uint64_t count);
struct report *side_of_runs(const uint64_t *counts, size_t runs);
struct comparison *sides_compare(const struct report *before, const struct report *after,
				 size_t limit);
/* Nearly normal: twelve uniform numbers together have a variance of 1. */
uint64_t side_draw(struct random *random, double mean, double deviation);
char *sides_render(const struct comparison *comparison, const struct format *format,
		   unsigned int width);

#endif
