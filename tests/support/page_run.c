// SPDX-License-Identifier: MIT
#include "support/page_run.h"

#include <string.h>

#include "base/memory.h"

struct scene *scene_with_clock(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "task-clock", ROLE_TASK_CLOCK);
	return scene;
}

struct page_run *page_run_start(struct scene *scene, struct view view)
{
	struct page_run *run = test_own(xcalloc(1, sizeof(*run)));

	run->scene = scene;
	run->interval = scene_accumulator(scene, &view);
	view.limit = format_html.default_limit;
	run->summary = scene_accumulator(scene, &view);
	run->context = (struct format_context){
		.out = memory_check(open_memstream(&run->text, &run->size)),
		.run = { .events = scene->events, .target = "the test" },
		.interval_ns = scene->snapshot.period_ns,
	};
	run->writer = writer_new(&format_html, &run->context);
	scene->snapshot.time_ns = scene->snapshot.period_ns;
	scene->snapshot.realtime_ns = START_NS + scene->snapshot.period_ns;
	return run;
}

static void write_report(const struct page_run *run, struct accumulator *accumulator)
{
	struct report *report = accumulator_report(accumulator);
	struct error error;

	report->is_summary = accumulator == run->summary;
	assert_int_equal(writer_report(run->writer, report, &error), 0);
	report_free(report);
}

void page_run_interval(const struct page_run *run)
{
	scene_show(run->scene, run->summary);
	scene_flush(run->scene, run->interval);
	run->scene->snapshot.realtime_ns += run->scene->snapshot.period_ns;
	write_report(run, run->interval);
}

void page_run_lapse(const struct page_run *run, enum lapse_kind kind, int64_t seconds)
{
	struct snapshot *next = &run->scene->snapshot;
	struct lapse lapse = { .kind = kind, .from_ns = next->realtime_ns - next->period_ns };
	struct error error;

	next->realtime_ns += (uint64_t)seconds * SECOND;
	if (lapse_is_hole(&lapse))
		next->time_ns += (uint64_t)seconds * SECOND;
	lapse.to_ns = next->realtime_ns - next->period_ns;
	lapse.time_ns = next->time_ns - next->period_ns;
	assert_int_equal(writer_lapse(run->writer, &lapse, &error), 0);
}

const char *page_checked(const char *page)
{
	assert_page_is_sound(page);
	assert_true(strlen(page) < PAGE_LIMIT);
	return page;
}

const char *page_run_finish(struct page_run *run)
{
	struct error error;

	write_report(run, run->summary);
	assert_int_equal(writer_finish(run->writer, NULL, &error), 0);
	writer_free(run->writer);
	fclose(run->context.out);
	return page_checked(test_own(run->text));
}
