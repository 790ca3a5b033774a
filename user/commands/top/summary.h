/* SPDX-License-Identifier: MIT */
/* The two lines above top's table: what is listed, and how the whole target did. */
#ifndef BPFSTAT_COMMANDS_TOP_SUMMARY_H
#define BPFSTAT_COMMANDS_TOP_SUMMARY_H

#include "commands/top/browser.h"

/* After the first interval. Each is untrusted text, for the caller to free. */
char *summary_of_listing(const struct browser *browser, const char *target);
char *summary_of_host(const struct browser *browser);

#endif
