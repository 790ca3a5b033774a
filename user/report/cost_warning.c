// SPDX-License-Identifier: MIT
#include "report/cost_warning.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/text_stream.h"
#include "model/hook_load.h"
#include "report/table/quantity.h"

#define NAMED_EVENTS 4
/* A part that is smaller than this is not worth going after. */
#define WORTHWHILE 0.25

static int dearest_first(const void *left, const void *right, void *read_ns)
{
	const size_t a = *(const size_t *)left, b = *(const size_t *)right;
	const uint64_t *ns = read_ns;

	if (ns[a] != ns[b])
		return ns[a] > ns[b] ? -1 : 1;
	return a < b ? -1 : 1;
}

char *cost_name_dearest(const struct run_info *run)
{
	const uint64_t *ns = run->read_ns;
	size_t *order, dear = 0;
	char *text = NULL;

	if (!ns || !run->events.count)
		return NULL;
	order = xcalloc(run->events.count, sizeof(*order));
	for (size_t i = 0; i < run->events.count; i++)
		order[i] = i;
	qsort_r(order, run->events.count, sizeof(*order), dearest_first, (void *)ns);
	while (dear < run->events.count &&
	       (double)ns[order[dear]] > WORTHWHILE * (double)ns[*order])
		dear++;
	if (dear) {
		struct text_stream stream;
		FILE *out = text_stream_open(&stream);

		for (size_t i = 0; i < dear && i < NAMED_EVENTS; i++)
			fprintf(out, "%s%s %s", i ? ", " : "", run->events.infos[order[i]].key,
				quantity_time((double)ns[order[i]]).text);
		if (dear > NAMED_EVENTS)
			fprintf(out, " and %zu more", dear - NAMED_EVENTS);
		text = text_stream_close(&stream);
	}
	free(order);
	return text;
}

static char *advise(const struct run_info *run, const struct hook_load *load)
{
	char *dearest = load->reading >= WORTHWHILE ? cost_name_dearest(run) : NULL, *advice;

	if (dearest)
		advice = xasprintf(
			"drop the events that cost most at each switch (%s), or count a narrower target",
			dearest);
	else if (load->of_targets >= WORTHWHILE)
		advice =
			xstrdup("little of that is for reading events, so count a narrower target");
	else
		advice = xstrdup(
			"most switches were of threads that are not counted, so only a shorter run costs less");
	free(dearest);
	return advice;
}

bool cost_warning_log(const struct run_info *run, const struct overhead *overhead)
{
	char *advice;

	if (overhead->peak.share <= HOOK_LOAD_LIMIT)
		return false;
	advice = advise(run, &overhead->peak);
	log_warning("the hooks took up to %s%% of the counted CPUs; %s",
		    quantity_percent(overhead->peak.share).text, advice);
	free(advice);
	return true;
}
