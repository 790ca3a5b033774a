/* SPDX-License-Identifier: MIT */
/* Pages from scenes, and checks of what they draw. */
#ifndef BPFSTAT_SUPPORT_PAGE_RUN_H
#define BPFSTAT_SUPPORT_PAGE_RUN_H

#include <math.h>

#include "base/clock.h"
#include "report/writer.h"
#include "support/page.h"
#include "support/scene_report.h"

#define MS NS_PER_MS
#define SECOND NS_PER_SECOND
/* 2001-09-09T01:46:40Z */
#define START_NS (1000000000 * SECOND)
#define PAGE_LIMIT 3000000
/* Of a shape, on an axis that goes up to 2 or so. */
#define PRECISION 0.005

/* A thread, or with .owner another account, that was on a CPU for `ms`. */
#define busy(scene, ms, ...) \
	scene_slice(scene, .ns = (ms)*MS, .readings = { WHOLE((ms)*MS, (ms)*MS) }, __VA_ARGS__)

#define assert_extent(chart, style, place, low_, high_) \
	do { \
		const struct extent extent = page_extent(chart, style, place); \
		assert_between(extent.low, (low_)-PRECISION, (low_) + PRECISION); \
		assert_between(extent.high, (high_)-PRECISION, (high_) + PRECISION); \
	} while (0)
#define assert_row(chart, name, ...) assert_extent(chart, page_style_of(chart, name), __VA_ARGS__)
#define assert_blank(chart, style, place) assert_true(isnan(page_extent(chart, style, place).low))

/* As stat drives a page, but with any events, any number of intervals, and lapses. */
struct page_run {
	struct scene *scene;
	struct accumulator *interval;
	struct accumulator *summary;
	struct format_context context;
	struct writer *writer;
	char *text;
	size_t size;
};

struct scene *scene_with_clock(void);
struct page_run *page_run_start(struct scene *scene, struct view view);
void page_run_interval(const struct page_run *run);
/* Ahead of the next interval. */
void page_run_lapse(const struct page_run *run, enum lapse_kind kind, int64_t seconds);
const char *page_run_finish(struct page_run *run);
const char *page_checked(const char *page);

#endif
