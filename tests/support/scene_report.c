// SPDX-License-Identifier: MIT
#include "support/scene_report.h"

#include "base/memory.h"
#include "report/writer.h"

static void free_accumulator(void *accumulator)
{
	accumulator_free(accumulator);
}

struct accumulator *scene_accumulator(const struct scene *scene, const struct view *view)
{
	struct accumulator *accumulator = accumulator_new(&scene->events, view);

	test_defer(free_accumulator, accumulator);
	return accumulator;
}

void scene_show(struct scene *scene, struct accumulator *accumulator)
{
	accumulator_add(accumulator, &scene->snapshot, false);
}

void scene_flush(struct scene *scene, struct accumulator *accumulator)
{
	scene_show(scene, accumulator);
	scene_advance(scene);
}

static void free_report(void *report)
{
	report_free(report);
}

struct report *scene_take_report(struct accumulator *accumulator)
{
	struct report *report = accumulator_report(accumulator);

	test_defer(free_report, report);
	return report;
}

struct report *scene_view(struct scene *scene, const struct view *view)
{
	struct accumulator *accumulator = scene_accumulator(scene, view);

	scene_show(scene, accumulator);
	return scene_take_report(accumulator);
}

char *scene_render(const struct report *report, const struct format *format,
		   const struct format_context *context)
{
	struct format_context own =
		context ? *context : (struct format_context){ .separator = "," };
	struct writer *writer;
	struct error error;
	char *text = NULL;
	size_t size;
	bool failed;

	own.out = memory_check(open_memstream(&text, &size));
	own.run.events = report->events;
	writer = writer_new(format, &own);
	failed = writer_report(writer, report, &error) || writer_finish(writer, NULL, &error);
	writer_free(writer);
	fclose(own.out);
	test_own(text);
	if (failed)
		test_fail("%s", error.cause);
	return text;
}
