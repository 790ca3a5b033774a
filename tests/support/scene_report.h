/* SPDX-License-Identifier: MIT */
/* A scene as the model groups it, and as a format prints it. */
#ifndef BPFSTAT_SUPPORT_SCENE_REPORT_H
#define BPFSTAT_SUPPORT_SCENE_REPORT_H

#include "model/rows/accumulator.h"
#include "report/format.h"
#include "support/scene.h"

struct accumulator *scene_accumulator(const struct scene *scene, const struct view *view);
/* Gives the slices so far to the accumulator as one snapshot, and keeps them. */
void scene_show(struct scene *scene, struct accumulator *accumulator);
/* The same, and starts the next snapshot. */
void scene_flush(struct scene *scene, struct accumulator *accumulator);
struct report *scene_take_report(struct accumulator *accumulator);

/* The report of the slices so far, as in scene_report(scene, .kind = VIEW_COMM). */
#define scene_report(scene, ...) scene_view(scene, &(struct view){ __VA_ARGS__ })
struct report *scene_view(struct scene *scene, const struct view *view);

/* A whole run's output. The context gets its `out` and `events` here. */
char *scene_render(const struct report *report, const struct format *format,
		   const struct format_context *context);

#endif
