/* SPDX-License-Identifier: MIT */
/* The times that end perf stat's text. */
#ifndef BPFSTAT_REPORT_PERF_ELAPSED_H
#define BPFSTAT_REPORT_PERF_ELAPSED_H

#include "report/format.h"

void perf_elapsed_write(const struct format_context *context, const struct report *report);
/* "  ( +-  1.25% )", or nothing for 0. */
void perf_noise_write(FILE *out, double percent);

#endif
