// SPDX-License-Identifier: MIT
#include "support/metrics.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "support/report.h"

#define HOST_PREFIX "bpfstat_host_"
#define THREADS_SCOPE "{scope=\"threads\""
#define NAME_SIZE 128

static void free_metrics(void *subject)
{
	struct metrics *page = subject;

	hashmap_clear(&page->by_series, NULL);
	free(page->samples);
	free(page);
}

static void parse_sample(struct metric_sample *sample, char *line)
{
	char *space = strrchr(line, ' '), *end;

	if (!space || strncmp(line, "bpfstat_", strlen("bpfstat_")))
		test_fail("not a sample: %s", line);
	*sample = (struct metric_sample){ .series = line, .value = strtod(space + 1, &end) };
	if (*end || end == space + 1 || !isfinite(sample->value) || signbit(sample->value))
		test_fail("bad value: %s", line);
	for (const char *at = space + 1; *at; at++)
		if (*at >= '0' && *at <= '9')
			sample->units = sample->units * 10 + (uint64_t)(*at - '0');
	*space = '\0';
}

const struct metrics *metrics_parse(const char *text)
{
	struct metrics *page = xcalloc(1, sizeof(*page));
	char *rest = test_format("%s", text);
	size_t capacity = 0;

	test_defer(free_metrics, page);
	page->text = text;
	if (!*text || text[strlen(text) - 1] != '\n' || !test_is_utf8(text))
		test_fail("the page is cut short, or not UTF-8:\n%.2000s", text);
	while (*rest) {
		char *line = strsep(&rest, "\n");

		if (line[0] == '#')
			continue;
		page->samples =
			xreserve(page->samples, &capacity, page->count + 1, sizeof(*page->samples));
		parse_sample(&page->samples[page->count++], line);
	}
	for (struct metric_sample *at = page->samples; at < page->samples + page->count; at++) {
		if (hashmap_get(&page->by_series, at->series, strlen(at->series)))
			test_fail("repeated series: %s", at->series);
		hashmap_put(&page->by_series, at->series, strlen(at->series), at);
	}
	return page;
}

const struct metric_sample *metrics_find(const struct metrics *page, const char *series_format, ...)
{
	char *series;

	TEST_FORMAT_ARGUMENTS(series, series_format);
	return hashmap_get(&page->by_series, series, strlen(series));
}

const struct metric_sample *metrics_get(const struct metrics *page, const char *series_format, ...)
{
	const struct metric_sample *sample;
	char *series;

	TEST_FORMAT_ARGUMENTS(series, series_format);
	sample = hashmap_get(&page->by_series, series, strlen(series));
	if (!sample)
		test_fail("the page has no %s", series);
	return sample;
}

static uint64_t sum_matching(const struct metrics *page, const char *name, const char *part,
			     size_t *matches)
{
	const size_t length = strlen(name);
	uint64_t sum = 0;

	*matches = 0;
	for (size_t i = 0; i < page->count; i++) {
		const char *series = page->samples[i].series;

		if (strncmp(series, name, length) || !strchr("{", series[length]) ||
		    !strstr(series + length, part))
			continue;
		sum += page->samples[i].units;
		++*matches;
	}
	return sum;
}

uint64_t metrics_sum(const struct metrics *page, const char *name, const char *part)
{
	size_t matches;

	return sum_matching(page, name, part, &matches);
}

static void check_level(const struct metrics *page, const struct metric_sample *host,
			const char *level, double tolerance)
{
	const char *metric = host->series + strlen(HOST_PREFIX);
	const char *labels = strchr(metric, '{');
	char name[NAME_SIZE];
	uint64_t sum, off_by;
	size_t matches;

	snprintf(name, sizeof(name), "bpfstat_%s_%.*s", level, (int)(labels - metric), metric);
	sum = sum_matching(page, name, labels + strlen(THREADS_SCOPE), &matches);
	off_by = sum > host->units ? sum - host->units : host->units - sum;
	if ((double)off_by > tolerance * (double)host->units)
		test_fail("%s is %" PRIu64
			  ", but its %zu series at the %s level add up to %" PRIu64,
			  host->series, host->units, matches, level, sum);
}

void metrics_check_levels(const struct metrics *page, double tolerance)
{
	size_t checked = 0;

	for (size_t i = 0; i < page->count; i++) {
		const struct metric_sample *host = &page->samples[i];
		/* Only counts are estimated; times and gauges add up whatever the gaps. */
		const double allowed = strstr(host->series, "_events_total{") ? tolerance : 0;

		/* A row can have a margin where its parts have none. */
		if (strncmp(host->series, HOST_PREFIX, strlen(HOST_PREFIX)) ||
		    !strstr(host->series, THREADS_SCOPE) || strstr(host->series, "_margin_"))
			continue;
		check_level(page, host, "cgroup", allowed);
		check_level(page, host, "process", allowed);
		check_level(page, host, "thread", allowed);
		if (strstr(page->text, "\nbpfstat_app_"))
			check_level(page, host, "app", allowed);
		checked++;
	}
	if (!checked)
		test_fail("the page has no series of the host's threads");
}

static bool is_counter(const char *series)
{
	const size_t length = strcspn(series, "{");

	return !strncmp(series + length - strlen("_total"), "_total", strlen("_total"));
}

bool metrics_has_new_series(const struct metrics *earlier, const struct metrics *later)
{
	for (size_t i = 0; i < later->count; i++) {
		const char *series = later->samples[i].series;

		if (is_counter(series) && !hashmap_get(&earlier->by_series, series, strlen(series)))
			return true;
	}
	return false;
}

void metrics_check_growth(const struct metrics *earlier, const struct metrics *later)
{
	for (size_t i = 0; i < earlier->count; i++) {
		const struct metric_sample *was = &earlier->samples[i];
		const struct metric_sample *is =
			hashmap_get(&later->by_series, was->series, strlen(was->series));

		if (!is_counter(was->series))
			continue;
		if (!is)
			test_fail("%s has left the page", was->series);
		if (is->value < was->value)
			test_fail("%s fell from %.9f to %.9f", was->series, was->value, is->value);
	}
}
