// SPDX-License-Identifier: MIT
#include "report/format.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"

/* The others have options of their own. */
static const struct format *const formats[] = {
	&format_table, &format_jsonl, &format_csv, &format_html, &format_perf_text,
};

const struct format *format_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (strcmp(formats[i]->name, name) == 0)
			return formats[i];
	}
	return NULL;
}

char *format_names(void)
{
	char *names = xstrdup(formats[0]->name);

	for (size_t i = 1; i < ARRAY_SIZE(formats); i++) {
		char *longer = xasprintf("%s, %s", names, formats[i]->name);

		free(names);
		names = longer;
	}
	return names;
}
