// SPDX-License-Identifier: MIT
#include "commands/stat/perf_options.h"

#include <stdbool.h>
#include <string.h>

/* Those of perf 6.1, of builds with more libraries, and of later versions. */
static const struct {
	const char *names; /* each between spaces */
	const char *cure;
} foreign[] = {
	{ " --metric-no-group --metric-no-merge --metric-no-threshold ",
	  "leave it out; metrics share weak groups, and have no thresholds" },
	{ " -T --transaction --smi-cost --record-tpebs ",
	  "name the events with -e, or a metric with -M or --metric" },
	{ " -g --group ", "put the events in braces: -e '{cycles,instructions}'" },
	{ " --percore-show-thread ", "use -A, --per-core or --per-socket, or choose CPUs with -C" },
	{ " -b --bpf-prog --bpf-attr-map ",
	  "leave it out; bpfstat always counts threads, and always with BPF" },
	{ " --pfm-events ", "give those events to -e" },
	{ " --iostat --skip-unsupported-events ",
	  "there is no equivalent; leave it out, or use perf" },
};

static bool is_among(const char *name, const char *names)
{
	const size_t length = strlen(name);

	for (const char *at = strstr(names, name); at; at = strstr(at + 1, name))
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

void perf_options_explain(const char *name, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(foreign); i++) {
		if (is_among(name, foreign[i].names)) {
			error_usage(error, "perf stat's option %s is not supported", name);
			error_hint(error, "%s", foreign[i].cure);
		}
	}
}
