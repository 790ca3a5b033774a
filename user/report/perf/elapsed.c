// SPDX-License-Identifier: MIT
#include "report/perf/elapsed.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"

#define TIME_WIDTH 17
#define NS_DECIMALS 9
/* Beyond the first digit of the standard error. */
#define SPARE_DECIMALS 2
/* A bar has one mark, and another for each such part of its run that lies off the mean. */
#define PERCENT_PER_MARK 5
#define MOST_MARKS 1000

static double seconds_of(double ns)
{
	return ns / NS_PER_SECOND;
}

static void put_time(FILE *out, uint64_t ns, const char *what)
{
	fprintf(out, " %*.*f seconds %s", TIME_WIDTH, NS_DECIMALS, seconds_of((double)ns), what);
}

static void put_one_run(FILE *out, const struct report *report)
{
	const struct command_times *times = &report->command_times;

	put_time(out, report->period_ns, "time elapsed");
	if (!times->are_known)
		return;
	fputs("\n\n", out);
	put_time(out, times->user_ns, "user\n");
	put_time(out, times->system_ns, "sys\n");
}

static void put_table(FILE *out, const struct report *report, int decimals, double mean)
{
	const int indent = 1 + MAX(TIME_WIDTH - snprintf(NULL, 0, "%.*f", decimals, mean), 0);

	fprintf(out, "%*s# Table of individual measurements:\n", indent, "");
	for (size_t i = 0; i < report->runs; i++) {
		const double run = seconds_of((double)report->run_periods_ns[i]);
		const double steps = run > 0 ? 100 * fabs(run - mean) / run / PERCENT_PER_MARK : 0;

		fprintf(out, " %*.*f (%+.*f) ", TIME_WIDTH, decimals, run, decimals, run - mean);
		for (int marks = 1 + (int)fmin(steps, MOST_MARKS); marks; marks--)
			putc('#', out);
		putc('\n', out);
	}
	fprintf(out, "\n%*s# Final result:\n", indent, "");
}

static void put_runs(const struct format_context *context, const struct report *report)
{
	const struct spread_summary period = report_mean_period(report);
	const double mean = seconds_of(period.mean), error = mean * period.error_percent / 100;
	const int decimals =
		error > 0 ? SPARE_DECIMALS + MAX((int)ceil(-log10(error)), 0) : NS_DECIMALS;

	if (context->perf.lists_runs)
		put_table(context->out, report, decimals, mean);
	fprintf(context->out, " %*.*f +- %.*f seconds time elapsed", TIME_WIDTH, decimals, mean,
		decimals, error);
	perf_noise_write(context->out, period.error_percent);
}

void perf_elapsed_write(const struct format_context *context, const struct report *report)
{
	if (!context->perf.is_null_run)
		putc('\n', context->out);
	if (report->runs > 1)
		put_runs(context, report);
	else
		put_one_run(context->out, report);
	fputs("\n\n", context->out);
}

void perf_noise_write(FILE *out, double percent)
{
	if (percent > 0)
		fprintf(out, "  ( +-%6.2f%% )", percent);
}
