/* SPDX-License-Identifier: MIT */
/* What is the same on every page: its style, its script and its security policy. */
#ifndef BPFSTAT_REPORT_HTML_ASSETS_H
#define BPFSTAT_REPORT_HTML_ASSETS_H

#include <stdio.h>

#include "report/html/tracks.h"

/* The classes that colour the tracks that are drawn. */
extern const char *const track_styles[DRAWN_LIMIT];

/* For the head, before all else. */
void assets_write_head(FILE *out);
/* The hatching that the charts refer to. */
void assets_write_patterns(FILE *out);
/* After the table, which it makes sortable. */
void assets_write_script(FILE *out);

#endif
