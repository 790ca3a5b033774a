// SPDX-License-Identifier: MIT
#include "support/sides.h"

#include "base/memory.h"
#include "report/writer.h"

const struct view side_view = { .kind = VIEW_COMM };

struct scene *side_counting(const char *event)
{
	struct scene *scene = scene_new();

	scene_event(scene, event, ROLE_OTHER);
	return scene;
}

void side_work(struct scene *scene, const char *comm, uint64_t count)
{
	scene_slice(scene, .serial = scene->snapshot.thread_count + 1, .comm = comm, .ns = US,
		    .readings = { WHOLE(count, US) });
}

struct report *side_of_reading(struct reading reading)
{
	struct scene *scene = side_counting("ops");

	scene_slice(scene, .serial = 1, .comm = "app", .ns = US, .readings = { reading },
		    .total_reasons = reading.reasons);
	return scene_view(scene, &side_view);
}

struct report *side_of_run(uint64_t count)
{
	return side_of_reading((struct reading)WHOLE(count, US));
}

struct report *side_of_runs(const uint64_t *counts, size_t runs)
{
	struct scene *scene = side_counting("ops");
	struct accumulator *accumulator = scene_accumulator(scene, &side_view);

	for (size_t i = 0; i < runs; i++) {
		side_work(scene, "app", counts[i]);
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	return scene_take_report(accumulator);
}

static void free_comparison(void *comparison)
{
	comparison_free(comparison);
}

struct comparison *sides_compare(const struct report *before, const struct report *after,
				 size_t limit)
{
	struct comparison *comparison = comparison_new(before, after, limit);

	test_defer(free_comparison, comparison);
	return comparison;
}

uint64_t side_draw(struct random *random, double mean, double deviation)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += (double)random_below(random, UINT32_MAX) / UINT32_MAX;
	return (uint64_t)(mean + deviation * sum);
}

char *sides_render(const struct comparison *comparison, const struct format *format,
		   unsigned int width)
{
	struct format_context context = {
		.width = width,
		.run.events = comparison->after->events,
		.labels = *view_labels(&comparison->after->view),
		.baseline = "base\033.rec",
		.repeat_option = "-r",
	};
	struct writer *writer;
	struct error error;
	char *text;
	size_t size;

	context.out = memory_check(open_memstream(&text, &size));
	writer = writer_new(format, &context);
	assert_int_equal(writer_compare(writer, comparison, &error), 0);
	assert_int_equal(writer_finish(writer, NULL, &error), 0);
	writer_free(writer);
	fclose(context.out);
	return test_own(text);
}
