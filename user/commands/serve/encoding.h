/* SPDX-License-Identifier: MIT */
/* In which form a client wants the page, and its compression. A header may be NULL. */
#ifndef BPFSTAT_COMMANDS_SERVE_ENCODING_H
#define BPFSTAT_COMMANDS_SERVE_ENCODING_H

#include <stdbool.h>

#include "commands/serve/exporter.h"
#include "report/prometheus/prometheus.h"

/* OpenMetrics if Accept names it and likes plain text no better. */
enum dialect encoding_choose_dialect(const char *accept);
bool encoding_allows_gzip(const char *accept_encoding);

/* Replaces the page's bytes. */
void encoding_gzip(struct rendered_page *page);

#endif
