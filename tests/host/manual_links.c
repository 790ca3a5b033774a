// SPDX-License-Identifier: MIT
/* The links between the pages of the manual. */
#include <ctype.h>
#include <glob.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "support/scratch.h"

/* "## The `run` line" has the anchor "the-run-line". */
static const char *anchor_of(const char *heading)
{
	char *anchor = test_format("%.*s", (int)strcspn(heading, "\n"), heading), *end = anchor;

	for (const char *at = anchor; *at; at++) {
		if (*at == ' ')
			*end++ = '-';
		else if (isalnum((unsigned char)*at) || *at == '-' || *at == '_')
			*end++ = (char)tolower((unsigned char)*at);
	}
	*end = '\0';
	return anchor;
}

static bool has_anchor(const char *path, const char *anchor)
{
	for (const char *line = scratch_read(path); line; line = strchr(line, '\n')) {
		const size_t level = strspn(line += *line == '\n', "#");

		if (level && line[level] == ' ' && !strcmp(anchor_of(line + level + 1), anchor))
			return true;
	}
	return false;
}

static void check_link(const char *page, const char *link)
{
	char *anchor = test_format("%s", link);
	const char *file = strsep(&anchor, "#");
	const char *folder = dirname(test_format("%s", page));
	const char *path = *file ? test_format("%s/%s", folder, file) : page;

	if (access(path, F_OK) || (anchor && !has_anchor(path, anchor)))
		test_fail("%s links to \"%s\", which is not there", page, link);
}

static void every_link_leads_to_a_page_and_a_heading(void)
{
	static glob_t pages;
	size_t links = 0;

	assert_int_equal(glob("{,docs/}*.md", GLOB_BRACE, NULL, &pages), 0);
	for (size_t i = 0; i < pages.gl_pathc; i++) {
		const char *page = pages.gl_pathv[i];

		for (const char *at = scratch_read(page); (at = strstr(at, "](")); links++) {
			at += strlen("](");
			if (strncmp(at, "https://", strlen("https://")) != 0)
				check_link(page, test_format("%.*s", (int)strcspn(at, ")"), at));
		}
	}
	globfree(&pages);
	assert_true(links > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(every_link_leads_to_a_page_and_a_heading) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
