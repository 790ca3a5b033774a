/* SPDX-License-Identifier: MIT */
/* Reading separated values back, strictly. The results go when the test ends. */
#ifndef BPFSTAT_SUPPORT_FIELDS_H
#define BPFSTAT_SUPPORT_FIELDS_H

#include <jansson.h>

#include "support/test.h"

/* An array of the lines of `text`, which must be valid UTF-8 and end its last line. */
json_t *fields_lines(const char *text);
/* An array of the fields of a line that has no quoting, as perf's -x. */
json_t *fields_split(const char *line, const char *separator);
/* Fails unless `text` is RFC 4180 with a header. An array of objects, keyed by that header. */
json_t *fields_parse_csv(const char *text);

/* The string at `index` of an array, which must have one there. */
const char *fields_at(const json_t *fields, size_t index);

#endif
